"""The GraphQL workloads on Masthead and its peers, side by side: `scripts/bench api`."""

import argparse
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import count

import httpx

from bench.harness import HERE, WORK, Figures, Postgres, masthead, measure, postgres, print_table
from tests.support.processes import free_port, wait_until

ENTRIES = 10_000
SCALED = ("feed", "entry", "desk", "publish")
QUERIES = HERE / "queries"
PEERS = {  # the Node version, the path and the workloads of each
    "postgraphile": (22, "/graphql", ["feed", "entry"]),
    "directus": (22, "/graphql", ["publish"]),
    "payload": (24, "/api/graphql", ["publish"]),
}


@contextmanager
def serving_peer(pg: Postgres, name: str, database: str) -> Iterator[tuple[str, int]]:
    """Give the peer's URL and process id."""
    version, path, _ = PEERS[name]
    node, work, entries = WORK / f"node{version}", WORK / name, WORK / "entries.jsonl"
    if not node.exists():
        install = ["micromamba", "create", "-yq", "-c", "conda-forge", f"nodejs={version}"]
        subprocess.run([*install, "-p", node], check=True)
    if not entries.exists():
        make = [sys.executable, HERE / "make_entries.py", str(ENTRIES)]
        entries.write_bytes(subprocess.check_output(make))
    if not pg.has(database):
        pg.fresh(database)

    # Native modules must be built against this Node's headers, not the system's.
    env = {"PATH": f"{node}/bin:{os.environ['PATH']}", "CPATH": f"{node}/include"}
    env = os.environ | env | {"LIBRARY_PATH": f"{node}/lib", "npm_config_nodedir": str(node)}
    port = free_port()
    command = [HERE / "peers/run.sh", name, work, pg.url(database), entries, str(port)]
    with subprocess.Popen(command, env=env, stdout=sys.stderr) as server:

        def listening() -> bool:
            if server.poll() is not None:
                sys.exit(f"{name} did not start")
            socket.create_connection(("127.0.0.1", port)).close()
            return True

        try:
            wait_until(listening, OSError, timeout=1800)
            yield f"http://127.0.0.1:{port}{path}", server.pid
        finally:
            server.terminate()


def measure_peer(pg: Postgres, name: str) -> dict[str, Figures]:
    workloads, folder = PEERS[name][2], HERE / "peers" / name
    with serving_peer(pg, name, name) as (url, pid):
        key = (WORK / name / "authorization").read_text() if "publish" in workloads else ""
        return {w: measure(url, folder / f"{w}.graphql", pid, ENTRIES, key) for w in workloads}


def measure_large_peer(pg: Postgres) -> Figures:
    folder, database = HERE / "peers/postgraphile", "postgraphile_large"
    if not pg.has(database):
        pg.fresh("loading", "postgraphile")
        for statement in ((folder / "multiply.sql").read_text(), "vacuum analyze"):
            pg.sql(statement, "loading")
        pg.sql(f"alter database loading rename to {database}")
    with serving_peer(pg, "postgraphile", database) as (url, pid):
        return measure(url, folder / "entry.graphql", pid, 10 * ENTRIES)


@contextmanager
def publishing(url: str, authorization: str, rate: int) -> Iterator[None]:
    """Publish a new body at a steady rate, and fail if that rate is not kept."""
    query, stop, done = (QUERIES / "publish.graphql").read_text(), threading.Event(), []
    start = time.monotonic()

    def publish(numbers: Iterator[int]) -> None:
        for n in numbers:
            if stop.wait(max(0, start + n / rate - time.monotonic())):
                return
            variables = {"slug": f"entry-{ENTRIES - n * 7 % ENTRIES}", "body": f"word{n} " * 400}
            if "errors" not in http.post(url, json={"query": query, "variables": variables}).json():
                done.append(n)

    with httpx.Client(headers={"Authorization": authorization}, trust_env=False) as http:
        numbers = count()
        threads = [threading.Thread(target=publish, args=[numbers]) for _ in range(4)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()
    if len(done) < 0.95 * rate * (time.monotonic() - start):
        sys.exit(f"Fewer than {rate} publishes a second went through.")


@contextmanager
def routing_in_step(pg: Postgres) -> Iterator[None]:
    """Look at the router's inbox throughout, and fail if anything waited there for a second."""
    late = "select count(*) from masthead_inbox where queued_at < now() - interval '1 s'"
    stop, samples = threading.Event(), []

    def sample() -> None:
        while not stop.wait(2):
            samples.append(int(pg.sql(late, "product")))

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield
    finally:
        stop.set()
        sampler.join()
    if max(samples):
        sys.exit("The router did not keep up.")


def measure_masthead(pg: Postgres, entries: int, workloads: list[str]) -> dict[str, Figures]:
    database, figures = pg.with_entries(entries), {}
    with masthead(database) as command:
        key = f"Bearer {command.token()}"
        for name in workloads:
            query, _, variant = name.partition(" ")
            if variant == "stock":
                command.program = [sys.executable, "-m", "bench.stock_server"]
            server = command.serve(
                *(["--workers", 2] if variant == "twice" else []),
                **{"MASTHEAD_API__MEMORY_MB": "0"} if variant == "cold" else {},
            )
            command.program = [sys.executable, "-m", "masthead"]
            url = f"{server.url}/graphql"
            with (
                publishing(url, key, 50) if variant == "busy" else nullcontext(),
                routing_in_step(pg) if query == "publish" else nullcontext(),
            ):
                token = key if query in {"publish", "desk"} else ""
                figures[name] = measure(
                    url, QUERIES / f"{query}.graphql", server.pid, entries, token
                )
            server.terminate()
            server.wait()
    return figures


def row(workload: str, ours: Figures, name: str, theirs: Figures, goal: str) -> list[object]:
    return [
        *(workload, f"{ours.rate:,.0f}", name, f"{theirs.rate:,.0f}"),
        *(f"{ours.rate / theirs.rate:.2f}×", goal),
        *(f"{ours.p99:.1f} / {theirs.p99:.1f}", f"{ours.rss_mb} / {theirs.rss_mb}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also run on 100,000 entries")
    parser.add_argument("--only", nargs="+", help="only these of Masthead's workloads, no peers")
    options = parser.parse_args()
    with postgres() as pg:
        if options.only:
            measure_masthead(pg, 100_000 if options.large else ENTRIES, options.only)
            return
        # A machine's speed drifts, so each workload runs right beside what it is compared with.
        peers = {"postgraphile": measure_peer(pg, "postgraphile")}
        reading = ["entry", "feed", "feed busy", "feed cold", "entry cold", "desk", "desk stock"]
        ours = measure_masthead(pg, ENTRIES, reading)
        peers["directus"] = measure_peer(pg, "directus")
        ours |= measure_masthead(pg, ENTRIES, ["publish"])
        peers["payload"] = measure_peer(pg, "payload")
        ours |= measure_masthead(pg, ENTRIES, [f"{name} twice" for name in SCALED])
        large = measure_masthead(pg, 100_000, ["publish", "feed", "entry"]) if options.large else {}
        large_peer = measure_large_peer(pg) if large else None

    reads = peers["postgraphile"]
    rows = [
        row("feed", ours["feed"], "PostGraphile", reads["feed"], "5×"),
        row("entry", ours["entry"], "PostGraphile", reads["entry"], "3×"),
        row("entry, nothing cached", ours["entry cold"], "PostGraphile", reads["entry"], "2×"),
        row("feed, nothing cached", ours["feed cold"], "PostGraphile", reads["feed"], "2×"),
        row(
            "feed, 50 publishes a second", ours["feed busy"], "itself, quiet", ours["feed"], "0.7×"
        ),
        row("publish", ours["publish"], "Directus", peers["directus"]["publish"], "3×"),
        row("publish", ours["publish"], "Payload", peers["payload"]["publish"], "2×"),
        row("editor's list", ours["desk"], "stock executor", ours["desk stock"], "4×"),
    ]
    for name in SCALED:
        twice = ours[f"{name} twice"]
        rows.append(row(f"{name}, 2 workers", twice, "itself, 1", ours[name], "none"))
    if large_peer:
        rows += [
            row("feed, 100,000", large["feed"], "itself, 10,000", ours["feed"], "0.67×"),
            row("publish, 100,000", large["publish"], "itself, 10,000", ours["publish"], "0.67×"),
            row("entry, 100,000", large["entry"], "PostGraphile, 100,000", large_peer, "2×"),
        ]
    header = ["Workload", "Masthead /s", "Against", "Its /s", "Ratio", "Goal", "p99 ms", "RSS MB"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
