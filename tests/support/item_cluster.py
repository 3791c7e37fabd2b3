"""Clusters for the poller to read: a loopback stand-in with both dialects, and real OpenSearch."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from datetime import datetime
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx

from tests.support.processes import free_port, wait_until


class BadRequest(Exception):
    pass


def _value(source, field):
    value = source.get(field)
    is_date = value and field.endswith("_at")
    return int(datetime.fromisoformat(value).timestamp() * 1000) if is_date else value


def _matches(source, query):
    ((kind, body),) = query.items()
    if kind == "bool":
        found = {name: [_matches(source, each) for each in body[name]] for name in body}
        return (
            all(found.get("filter", []))
            and not any(found.get("must_not", []))
            and any(found.get("should", [True]))
        )
    if kind == "exists":
        return source.get(body["field"]) is not None
    ((field, test),) = body.items()
    value = _value(source, field)
    return value in test if kind == "terms" else value is not None and value >= test["gte"]


def _selected(index, targets):
    hits = [each for each in targets.split(",") if fnmatchcase(index, each.removeprefix("-"))]
    return bool(hits) and not hits[-1].startswith("-")


class StandIn:
    """Indexing, `_cat/indices`, and searching a point in time, as either product has them."""

    def __init__(self, dialect):
        self.opensearch = dialect == "opensearch"
        self.documents, self.snapshots = {}, {}
        self.authorization = None
        self.spoil = lambda request: {}
        """Gives what to overwrite in the answer to a search."""

    def answer(self, method, path, params, body):
        endpoint = ["_search", "point_in_time"] if self.opensearch else ["_pit"]
        match method, path.strip("/").split("/"):
            case "GET", [""]:
                version = {"distribution": "opensearch"} if self.opensearch else {}
                return {"version": version, "tagline": "You Know, for Search"}
            case "PUT", [index, "_doc", id]:
                self.documents[index, id] = body
                return {"result": "created"}
            case "GET", ["_cat", "indices", targets] if params == {"format": "json"}:
                names = [index for index, _ in self.documents if _selected(index, targets)]
                row = {"health": "yellow", "status": "open"}
                return [row | {"index": n, "docs.count": str(names.count(n))} for n in set(names)]
            case "POST", [targets, *rest] if rest == endpoint and "keep_alive" in params:
                id = os.urandom(8).hex()
                documents = self.documents.items()
                self.snapshots[id] = [each for each in documents if _selected(each[0][0], targets)]
                return {"pit_id" if self.opensearch else "id": id}
            case "DELETE", rest if rest == endpoint:
                (id,) = body["pit_id"] if self.opensearch else [body["id"]]
                del self.snapshots[id]
                return {"succeeded": True}
            case "POST", ["_search"]:
                return self._search(body) | self.spoil(body)
        raise BadRequest(f"no handler found for {method} {path}")

    def _search(self, request):
        id, hits = request["pit"]["id"], []
        for place, ((index, doc_id), source) in enumerate(self.snapshots[id]):
            if _matches(source, request["query"]):
                own = {"_index": index, "_id": doc_id} if self.opensearch else {"_shard_doc": place}
                ((field, options),), *ties = (each.items() for each in request["sort"])
                sort = [_value(source, field) or options["missing"]]
                sort += [own[name] for ((name, _),) in ties]
                hits.append({"_index": index, "_id": doc_id, "_source": source, "sort": sort})
        hits.sort(key=lambda hit: hit["sort"])
        hits = [hit for hit in hits if hit["sort"] > request.get("search_after", [])]
        if not self.opensearch:  # Elasticsearch may change the id with any answer
            self.snapshots[id + "+"] = self.snapshots.pop(id)
            id += "+"
        found = {"hits": hits[: request["size"]]}
        return {"pit_id": id, "timed_out": False, "_shards": {"failed": 0}, "hits": found}


@contextmanager
def stand_in(dialect):
    cluster = StandIn(dialect)

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            status, answer = 401, {"error": "security_exception"}
            if self.headers["Authorization"] == cluster.authorization:
                try:
                    request = self.command, unquote(url.path), dict(parse_qsl(url.query)), body
                    status, answer = 200, cluster.answer(*request)
                except (BadRequest, KeyError) as error:
                    status, answer = 400, {"error": repr(error)}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_PUT = do_POST = do_DELETE = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        cluster.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield cluster
        finally:
            server.shutdown()


@contextmanager
def real_opensearch(home):
    """Run one node on loopback, and give its URL. OpenSearch refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    Path(home, "plugins").mkdir(exist_ok=True)  # conda-forge's package leaves the empty folder out
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        config = shutil.copytree(Path(home, "config"), Path(folder, "config"))
        (config / "jvm.options").write_text("-Xms512m\n-Xmx512m\n" + _agent_options(config))
        for path in (Path(folder), config) if user else ():
            shutil.chown(path, user)
        port = free_port()
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "path.data": f"{folder}/data",
            "path.logs": f"{folder}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [f"{home}/bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
        env = os.environ | {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": folder}
        with subprocess.Popen(command, env=env, user=user) as process:
            try:
                url = f"http://127.0.0.1:{port}"

                def ready():
                    assert process.poll() is None, "OpenSearch ended"
                    return httpx.get(f"{url}/_cluster/health", trust_env=False).is_success

                wait_until(ready, httpx.TransportError, timeout=180)
                yield url
            finally:
                process.terminate()


def _agent_options(config):
    """Keep what OpenSearch needs of its JVM options, and drop those that write into its home."""
    lines = (config / "jvm.options").read_text().splitlines()
    return "\n".join(line for line in lines if "agent" in line or "--add-" in line)
