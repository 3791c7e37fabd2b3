"""Writers, readers and subscribers that go on through every fault, and note what they were told."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import httpx
from websockets.exceptions import WebSocketException

from tests.support.client import mutation

SECRET = "unpublishedword"
TOPICS = ("sea", "land")
OUTPUT = """subscription($channel: String!, $after: String) {
    channelOutput(channel: $channel, after: $after) { cursor kind itemId payload } }"""
PUBLIC = f'{{ feed {{ nodes {{ body }} }} search(text: "{SECRET}") {{ nodes {{ body }} }} }}'


@dataclass
class Evidence:
    bodies: dict = field(default_factory=lambda: defaultdict(list))
    """Each entry's acknowledged revisions."""
    live: dict = field(default_factory=dict)
    withdrawn: set = field(default_factory=set)
    topic_of: dict = field(default_factory=dict)
    """Of each entry and raw item."""
    cursors: dict = field(default_factory=lambda: defaultdict(list))
    """What each subscriber, named by its channel and number, received."""
    leaks: list = field(default_factory=list)
    stale_reads: list = field(default_factory=list)
    odd_errors: list = field(default_factory=list)


class Load:
    def __init__(self, world, random):
        self.world, self.random, self.evidence = world, random, Evidence()
        self.writing = True
        self._keys = count()

    async def send(self, clients, query, variables, headers=None):
        """Try servers at random until one gives a definite answer."""
        while True:
            client = self.random.choice(clients)
            with suppress(httpx.TransportError):
                body = {"query": query, "variables": variables}
                response = await client.http.post(
                    "/graphql", json=body, headers=client.headers | (headers or {})
                )
                if response.status_code != 503:
                    return response.json()
            await asyncio.sleep(0.05)

    async def mutate(self, name, selection="id", **arguments):
        key = {"Idempotency-Key": str(next(self._keys))}
        result = await self.send(
            self.world.editors, mutation(name, selection, arguments), arguments, key
        )
        if "errors" not in result:
            return result["data"][name]
        error = result["errors"][0]["extensions"]
        if error["code"] != "idempotency.already_applied":
            self.evidence.odd_errors.append((name, error))
        return {"id": error.get("entryId")}

    async def write(self, writer):
        evidence, random, own = self.evidence, self.random, []
        for n in count():
            if not self.writing:
                return
            topic, roll = random.choice(TOPICS), random.random()
            publish = random.random() < 0.7
            body = f"Text {writer}-{n}" + ("" if publish else f" {SECRET}")
            if roll < 0.2:
                await self.mutate(
                    "routeItems", "accepted", items=[{"id": f"{writer}-{n}", "topics": [topic]}]
                )
                evidence.topic_of[f"{writer}-{n}"] = topic
                continue
            if roll < 0.25 and own:
                await self.mutate("unpublish", entryId=(id := random.choice(own)))
                evidence.live.pop(id, None)
                evidence.withdrawn.add(id)
            else:
                if roll < 0.6 and own:
                    head = len(evidence.bodies[id := random.choice(own)])
                    await self.mutate(
                        "saveRevision",
                        entryId=id,
                        expectedRevision=head,
                        content={"body": body},
                        publish=publish,
                    )
                else:
                    content = {
                        "title": f"Post {writer}-{n}",
                        "body": body,
                        "terms": [{"name": topic}],
                    }
                    own.append(
                        id := (await self.mutate("createEntry", content=content, publish=publish))[
                            "id"
                        ]
                    )
                    evidence.topic_of[id] = topic
                evidence.bodies[id].append(body)
                if publish:
                    evidence.live[id] = body
            await self.read_back(id)
            await asyncio.sleep(0.02)

    async def read_back(self, id):
        query = "query($id: ID) { publication(id: $id) { body } }"
        result = await self.send(self.world.readers, query, {"id": id})
        if (result["data"]["publication"] or {}).get("body") != self.evidence.live.get(id):
            self.evidence.stale_reads.append((id, result))

    async def read_once(self):
        texts = [str(await self.send(self.world.readers, PUBLIC, {}))]
        with suppress(httpx.TransportError):
            texts.append((await self.random.choice(self.world.readers).http.get("/feed.xml")).text)
        self.evidence.leaks += [text for text in texts if SECRET in text]

    async def read(self):
        while True:
            await self.read_once()
            await asyncio.sleep(0.1)

    async def subscribe(self, channel, number, after):
        seen = self.evidence.cursors[channel, number]
        while True:
            client = self.random.choice(self.world.editors)
            with suppress(OSError, WebSocketException):
                async with client.subscribe(
                    OUTPUT, channel=channel, after=seen[-1] if seen else after
                ) as stream:
                    while (message := await stream.message(None))["type"] == "next":
                        if SECRET in str(message):
                            self.evidence.leaks.append(message)
                        if "errors" in message["payload"]:
                            break
                        seen.append(message["payload"]["data"]["channelOutput"]["cursor"])
            await asyncio.sleep(0.05)
