"""How much of the primary's CPU a replica takes away. It reads /proc, and so needs Linux."""

import argparse
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from bench.harness import HERE, WORK, masthead, measure, postgres, print_table
from tests.support.postgres import Postgres, running_replica

WORKLOADS = {"as it comes": "64", "cache off": "0"}
QUERIES = ("entry", "feed", "search-common")


def cpu_seconds(pids: list[int]) -> float:
    """Of these processes, and of their children that have ended."""
    ticks = 0
    for pid in pids:
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except FileNotFoundError:
            continue
        ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def requests_served(url: str) -> float:
    text = httpx.get(f"{url}/metrics", trust_env=False).text
    return sum(
        map(float, re.findall(r"^masthead_request_seconds_count\S* (.+)", text, re.MULTILINE))
    )


def cost(
    servers: list[Postgres], url: str, query: str, entries: int, **variables: str
) -> list[float]:
    """Microseconds of CPU for each request: Masthead's, and then each database server's."""
    with masthead(url, **variables) as command:
        server = command.serve()

        def sample() -> list[float]:
            measure(f"{server.url}/graphql", HERE / f"queries/{query}.graphql", server.pid, entries)
            groups = [server.pid], *(each.pids() for each in servers)
            return [requests_served(server.url), *map(cpu_seconds, groups)]

        before, after = sample(), sample()
    requests, *seconds = (late - early for early, late in zip(before, after, strict=True))
    return [each / requests * 1e6 for each in seconds]


def main(entries: int) -> None:
    rows = []
    with postgres() as pg, TemporaryDirectory() as folder:
        url = pg.with_entries(entries)
        primary = Postgres(WORK, "")
        primary.url = url
        with masthead(url) as command:
            command.run("settings", "apply")
        with running_replica(Path(folder), primary) as replica:
            read_url = replica.url.removesuffix("postgres") + "product"
            for query in QUERIES:
                for name, memory in WORKLOADS.items():
                    given = [primary, replica], url, query, entries
                    own = {"MASTHEAD_API__MEMORY_MB": memory}
                    app, alone, _ = cost(*given, **own)
                    app_with, left, moved = cost(*given, **own, DATABASE_READ_URL=read_url)
                    figures = (round(each) for each in (alone, left, moved, app, app_with))
                    rows.append([f"{query}, {name}", *figures, f"{1 - left / alone:.0%}"])
    header = "Primary alone", "With a replica", "The replica", "Masthead alone", "With a replica"
    print_table(["µs of CPU a request", *header, "Taken away"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    main(parser.parse_args().entries)
