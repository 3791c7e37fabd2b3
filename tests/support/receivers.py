"""Loopback stand-ins for the servers that deliveries go to."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Store

HANG = object()
SECRET = "client-secret-9f3"


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


class Receiver:
    """Gives the answers in `script` first. An answer is a status, or (status, body, headers)."""

    def __init__(self):
        self.calls, self.script, self.url = [], [], None

    async def answer(self, call):
        return 200

    async def _respond(self, call):
        self.calls.append(call)
        return self.script.pop(0) if self.script else await self.answer(call)

    async def _converse(self, reader, writer):
        while True:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            method, target, _ = first.split(" ")
            headers = {k.lower(): v.strip() for k, _, v in (line.partition(":") for line in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            url = urlsplit(target)
            answer = await self._respond(
                Call(method, url.path, dict(parse_qsl(url.query)), headers, body)
            )
            if answer is HANG:
                await reader.read()
                return
            status, body, extra = (*answer, {})[:3] if type(answer) is tuple else (answer, b"", {})
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            head = "".join(
                f"{k}: {v}\r\n" for k, v in {**extra, "Content-Length": len(body)}.items()
            )
            writer.write(f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + body)

    @asynccontextmanager
    async def running(self, tls=None):
        tasks = set()

        async def connected(reader, writer):
            tasks.add(asyncio.current_task())
            try:
                with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
                    await self._converse(reader, writer)
            finally:
                writer.close()

        async with await asyncio.start_server(connected, "127.0.0.1", 0, ssl=tls) as server:
            scheme = "https" if tls else "http"
            self.url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            try:
                yield self
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks)


def problem(status, code, **extras):
    body = {"type": f"https://network.example/problems/{code}", "status": status, "code": code}
    return status, body | extras, {"Content-Type": "application/problem+json"}


class Network(Receiver):
    """Hands out tokens, each of which names its audience."""

    @property
    def settings(self):
        return {"url": self.url, "client_id": "press", "client_secret": SECRET}

    async def answer(self, call):
        form = call.form
        if (call.path, form["grant_type"], form["client_secret"]) != (
            "/oauth/token",
            "client_credentials",
            SECRET,
        ):
            return 401, {"error": "invalid_client"}
        token = f"{form['audience']}/{form['scope']}/{len(self.calls)}"
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 300}


class Search(Receiver):
    """Search's owner API, with its rules on revisions."""

    def __init__(self):
        super().__init__()
        self.documents = {}

    @property
    def live(self):
        return {id: each for id, each in self.documents.items() if not each["deleted"]}

    async def answer(self, call):
        if not call.headers["authorization"].startswith(
            "Bearer openvibe.search/search.document.write/"
        ):
            return problem(401, "token.wrong_audience")
        owner, type, id = re.fullmatch("/api/v1/documents/(.+)/(.+)/(.+)", call.path).groups()
        if len(call.body) > 256 * 1024:
            return problem(413, "search.too_large")
        new = {"owner": owner, "type": type, "id": id, "deleted": True}
        new = call.json if call.method == "PUT" else new | {"revision": int(call.query["revision"])}
        old = self.documents.get(id)
        ranks = [(each["revision"], each["deleted"]) for each in (old or new, new)]
        if ranks[1] < ranks[0]:
            held = {"stored_revision": old["revision"], "deleted": old["deleted"]}
            return problem(409, "search.stale_revision", **held)
        if old and ranks[1] == ranks[0] and old != new:
            return problem(409, "search.revision_conflict", stored_revision=old["revision"])
        self.documents[id] = new
        return 200, {"outcome": "unchanged" if old == new else "applied"}


class Events(Receiver):
    def __init__(self):
        super().__init__()
        self.events, self.refused_subjects = {}, set()

    async def answer(self, call):
        if not call.headers["authorization"].startswith(
            "Bearer openvibe.events/events.event.publish/"
        ):
            return problem(401, "token.wrong_audience")
        batch = call.json.get("events", [call.json])
        for event in batch:
            payload = json.dumps(event["payload"], ensure_ascii=False, separators=(",", ":"))
            if len(payload.encode()) > 65_536:
                return problem(413, "events.payload_too_large")
            if event["subject"]["id"] in self.refused_subjects:
                return problem(409, "events.loop_detected")
        for event in batch:
            self.events.setdefault(event["event_id"], event)
        return 201, {}


class OpenSearch(Receiver):
    """Creating an index, and the bulk API with external versions."""

    def __init__(self):
        super().__init__()
        self.documents, self.versions, self.mappings = {}, {}, None

    async def answer(self, call):
        if not re.fullmatch("([0-9a-f]{32})?", call.headers.get("x-request-id", "")):
            return 400
        if call.method == "HEAD":
            return 200 if self.mappings else 404
        if call.method == "PUT":
            self.mappings = call.json["mappings"]
            return 200, {"acknowledged": True}
        if (call.path, call.headers["content-type"], call.body[-1:]) != (
            "/_bulk",
            "application/x-ndjson",
            b"\n",
        ):
            return 400
        lines, items = map(json.loads, call.body.splitlines()), []
        for line in lines:
            ((action, target),) = line.items()
            id, source = target["_id"], next(lines) if action == "index" else None
            if target["version_type"] == "external" and target["version"] <= self.versions.get(
                id, -1
            ):
                reason = (
                    f"[{id}]: version conflict, current version [{self.versions[id]}] is higher"
                )
                error = {"type": "version_conflict_engine_exception", "reason": reason}
                items.append({action: {"status": 409, "error": error}})
                continue
            self.versions[id], had = target["version"], self.documents.pop(id, None)
            if source:
                self.documents[id] = source
            items.append({action: {"status": 200 if had else 201 if source else 404}})
        return 200, {"items": items}


class Melding(Receiver):
    """The receiver of meldings. It also serves a page at any other path."""

    KEY = "example-key"

    def __init__(self):
        super().__init__()
        self.accepted = {}

    @property
    def posted(self):
        return [call.json for call in self.calls if call.method == "POST"]

    async def answer(self, call):
        if call.method == "GET":
            return 200
        body = call.json
        uris = [body.get(key) for key in ("href", "organization", "submittedResource")]
        if (
            call.headers["content-type"] != "application/json"
            or not all(uris)
            or " " in "".join(uris)
        ):
            return 400, {"errors": [{"title": "Missing URI"}]}
        if body["publisher"]["key"] != self.KEY:
            return 401, {"errors": [{"title": f"Wrong key {body['publisher']['key']}"}]}
        if body["submittedResource"] in self.accepted:
            return 409, {"errors": [{"title": 'It is "known" already'}]}
        self.accepted[body["submittedResource"]] = body
        submission = f"http://data.example.org/submissions/{len(self.accepted)}"
        return 201, {"uri": submission, "submission": submission, "job": f"{submission}/job"}


class Triplestore(Receiver):
    """A real SPARQL engine. It answers as the store at /sparql, and with the rules at /rules."""

    GRAPH = "http://mu.semte.ch/graphs/public"

    def __init__(self, turtle):
        super().__init__()
        self.store, self.down = Store(), set()
        self.prefixes = dict(re.findall(r"@prefix (\w*): +<(.+)>", turtle))
        self.store.load(turtle, RdfFormat.TURTLE, to_graph=NamedNode(self.GRAPH))

    def insert(self, triples):
        update = f"INSERT DATA {{ GRAPH <{self.GRAPH}> {{ {triples} }} }}"
        self.store.update(update, prefixes=self.prefixes)

    def select(self, names, pattern):
        query = f"SELECT {names} WHERE {{ GRAPH <{self.GRAPH}> {{ {pattern} }} }}"
        rows = self.store.query(query, prefixes=self.prefixes)
        return sorted(tuple(term.value.rpartition("/")[2] for term in row) for row in rows)

    async def answer(self, call):
        if call.path in self.down:
            return 503
        if (call.headers.get("mu-auth-sudo") == "true") != (call.path == "/sparql"):
            return 403
        if "update" in call.form:
            self.store.update(call.form["update"])
            return 204
        result = self.store.query(call.form["query"], use_default_graph_as_union=True)
        return 200, result.serialize(format=QueryResultsFormat.JSON)


def skip_time(gateway, **span):
    clock = gateway.product.now
    gateway.product.now = lambda: clock() + timedelta(**span)
    gateway.product.signals.wake("deliveries")
