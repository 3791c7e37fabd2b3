"""Writers, readers and subscribers that go on through every fault, and note what they were told."""

import asyncio
import json
import re
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from itertools import count, takewhile

import httpx
from redis.asyncio import Redis
from redis.exceptions import ConnectionError as RedisConnectionError
from websockets.exceptions import WebSocketException

from tests.support.client import eventually, mutation

SECRET = "unpublishedword"
LOST = "lost-"
WRITERS = 4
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
    consumed: list = field(default_factory=list)
    """The (channel, id) pairs that a Redis consumer got, in one list for each connection."""
    owed: set = field(default_factory=set)
    """The raw items that were sent since its last connection began."""
    leaks: list = field(default_factory=list)
    stale_reads: list = field(default_factory=list)
    odd_errors: list = field(default_factory=list)


class Load:
    def __init__(self, world, random):
        self.world, self.random, self.evidence = world, random, Evidence()
        self.writing = True
        self._keys = count()
        self._turns = [asyncio.Lock() for _ in range(WRITERS)]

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
        own = []
        for n in takewhile(lambda _: self.writing, count()):
            async with self._turns[writer]:
                await self._write_once(writer, n, own)
            await asyncio.sleep(0.02)

    async def _write_once(self, writer, n, own):
        evidence, random = self.evidence, self.random
        topic, roll = random.choice(TOPICS), random.random()
        publish = random.random() < 0.7
        body = f"Text {writer}-{n}" + ("" if publish else f" {SECRET}")
        if roll < 0.2:
            evidence.owed.add(f"{writer}-{n}")
            await self.mutate(
                "routeItems", "accepted", items=[{"id": f"{writer}-{n}", "topics": [topic]}]
            )
            evidence.topic_of[f"{writer}-{n}"] = topic
            return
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
                    id := (await self.mutate("createEntry", content=content, publish=publish))["id"]
                )
                evidence.topic_of[id] = topic
            evidence.bodies[id].append(body)
            if publish:
                evidence.live[id] = body
        await self.read_back(id)

    async def read_back(self, id, readers=None):
        query, settings = (
            "query($id: ID) { publication(id: $id) { body path } }",
            self.world.settings,
        )
        result = await self.send(readers or self.world.readers, query, {"id": id})
        shown = result["data"]["publication"] or {"body": None, "path": f"/v{settings}/"}
        if (
            shown["body"] != self.evidence.live.get(id)
            or int(shown["path"].split("/")[1][1:]) < settings
        ):
            self.evidence.stale_reads.append((id, result))

    async def fail_over(self, _):
        """Lose commits that every server has read. The writers wait, so that it is known which."""
        world, evidence = self.world, self.evidence
        async with AsyncExitStack() as stack:
            for turn in self._turns:
                await stack.enter_async_context(turn)
            content = {"body": "Kept", "terms": [{"name": TOPICS[0]}]}
            id = (await self.mutate("createEntry", content=content, publish=True))["id"]
            evidence.topic_of[id], evidence.bodies[id] = TOPICS[0], ["Kept"]
            await eventually(self._routing_is_idle, timeout=60)
            await asyncio.to_thread(world.postgres.back_up)
            for body in ("Lost", "Rewritten"):
                saved = {"entryId": id, "expectedRevision": 1, "content": {"body": body}}
                await self.mutate("saveRevision", **saved, publish=True)
                evidence.live[id] = body
                for reader in world.readers:
                    await self.read_back(id, [reader])
                if body == "Lost":
                    items = [
                        {"id": f"{LOST}{next(self._keys)}", "topics": TOPICS} for _ in range(50)
                    ]
                    await self.mutate("routeItems", "accepted", items=items)
                    await eventually(self._routing_is_idle, timeout=60)
                    await asyncio.to_thread(world.postgres.fail_over)
            evidence.bodies[id].append(body)
        await world.renew_replica()

    async def _routing_is_idle(self):
        result = await self.send(
            self.world.editors, "{ routerStatus { waiting redisBacklog } }", {}
        )
        return not any(result["data"]["routerStatus"].values())

    async def consume(self):
        """As a plain Redis client, which misses what is sent while it is not connected."""
        evidence = self.evidence
        while True:
            with suppress(RedisConnectionError):
                client = Redis.from_url(self.world.redis.url, retry=None)
                async with client, client.pubsub() as subscription:
                    await subscription.psubscribe("content:*")
                    async for message in subscription.listen():
                        if message["type"] == "psubscribe":
                            evidence.consumed.append([])
                            evidence.owed = set()
                            continue
                        evidence.consumed[-1].append(
                            (message["channel"], json.loads(message["data"])["id"])
                        )
                        if SECRET.encode() in message["data"]:
                            evidence.leaks.append(message)
            await asyncio.sleep(0.05)

    async def read_once(self):
        texts = [str(await self.send(self.world.readers, PUBLIC, {}))]
        with suppress(httpx.TransportError):
            texts.append((await self.random.choice(self.world.readers).http.get("/feed.xml")).text)
        self.evidence.leaks += [text for text in texts if SECRET in text]

    async def reads_on_replica(self):
        """By the servers that now run."""
        await self.read_once()
        texts = [(await each.http.get("/metrics")).text for each in self.world.readers]
        return sum(map(float, re.findall(r'reads_total{on="replica".*} (.+)', "".join(texts))))

    async def read(self):
        while True:
            await self.read_once()
            await asyncio.sleep(0.1)

    async def subscribe(self, channel, number, after):
        seen = self.evidence.cursors[channel, number]
        while True:
            client = self.random.choice(self.world.editors)
            with suppress(OSError, WebSocketException):
                async with client.subscribe(OUTPUT, channel=channel, after=after) as stream:
                    while (message := await stream.message(None))["type"] == "next":
                        if SECRET in str(message):
                            self.evidence.leaks.append(message)
                        if "errors" in message["payload"]:
                            break
                        output = message["payload"]["data"]["channelOutput"]
                        after = output["cursor"]
                        seen += [] if output["itemId"].startswith(LOST) else [after]
            await asyncio.sleep(0.05)
