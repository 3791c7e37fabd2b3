"""Webhooks: the rate of draining, the delay when idle, and the cost of a dead destination."""

import asyncio
import multiprocessing
import socket
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import orjson
import uvloop

from bench.harness import Postgres, masthead, postgres, print_table, rss_mb
from domain.deliveries.settings import WebhooksConfig
from tests.support.processes import free_port

QUICK = "--quick" in sys.argv
DELIVERIES, BACKLOG, PUBLISHES, ROUNDS = (
    (1000, 10_000, 20, 1) if QUICK else (10_000, 100_000, 200, 2)
)
EVENTS_PER_ENTRY = 4
PAYLOAD = orjson.dumps(
    {"id": "evt_0", "timestamp": "2027-01-01T00:00:00.000Z", "data": {"id": "ent_0", "revision": 1}}
)
CREATE = (
    'mutation { createEntry(content: {title: "Tides", body: "High water"}, publish: true) { id } }'
)


def receive(listener: socket.socket, arrivals) -> None:
    """Answer 204 to each request, and keep the count and the times of the first and the last."""

    class Quick(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport

        def data_received(self, data):
            if data.endswith(b"}"):
                self.transport.write(b"HTTP/1.1 204 No Content\r\n\r\n")
                arrivals[2] = time.monotonic()
                arrivals[1] = arrivals[1] or arrivals[2]
                arrivals[0] += 1

    async def serve():
        await (await asyncio.get_running_loop().create_server(Quick, sock=listener)).serve_forever()

    uvloop.run(serve())


class Receiver:
    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}/"
        self.arrivals = multiprocessing.Array("d", 3, lock=False)

    def wait_for(self, count: int) -> tuple[float, float]:
        """Return when the first and the last of so many requests came."""
        deadline = time.monotonic() + 120
        while self.arrivals[0] < count:
            if time.monotonic() > deadline:
                sys.exit(f"Only {self.arrivals[0]:.0f} of {count} deliveries came.")
            time.sleep(0.02)
        _, first, last = self.arrivals
        self.arrivals[:] = 0, 0, 0
        return first, last

    def rate(self) -> float:
        first, last = self.wait_for(DELIVERIES)
        return DELIVERIES / (last - first)


@contextmanager
def receiving() -> Iterator[Receiver]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        receiver = Receiver(listener.getsockname()[1])
        process = multiprocessing.Process(target=receive, args=(listener, receiver.arrivals))
        process.start()
        try:
            yield receiver
        finally:
            process.terminate()


async def bare_loop(url: str) -> None:
    work = iter(range(DELIVERIES))

    async def lane():
        for _ in work:
            await http.post(url, content=PAYLOAD)

    async with httpx.AsyncClient(trust_env=False) as http:
        await asyncio.gather(*(lane() for _ in range(WebhooksConfig().concurrency)))


def fill(database: Postgres, webhook: str, count: int) -> None:
    database.sql(
        f"""insert into masthead_deliveries (destination, key, event, created_at, due_at, payload)
        select '{webhook}', 'ent_' || n % {count // EVENTS_PER_ENTRY}, 'entry.updated',
        now(), now(), '{PAYLOAD.decode()}' from generate_series(1, {count}) n""",
        "deliveries",
    )


def main() -> None:
    with (
        postgres() as database,
        receiving() as receiver,
        masthead(database.fresh("deliveries"), MASTHEAD_WEBHOOKS__ALLOW_PRIVATE="true") as command,
    ):
        headers = {"Authorization": f"Bearer {command.token()}"}
        server = command.serve()
        http = httpx.Client(base_url=server.url, headers=headers, trust_env=False)

        def ask(query: str) -> dict:
            return http.post("/graphql", json={"query": query}).json()["data"]

        def add_webhook(url: str) -> str:
            made = ask(
                f'mutation {{ createWebhook(url: "{url}") {{ webhook {{ destination }} }} }}'
            )
            return made["createWebhook"]["webhook"]["destination"]

        def drain() -> float:
            fill(database, live, DELIVERIES)
            return receiver.rate()

        live, delays = add_webhook(receiver.url), []
        for _ in range(PUBLISHES + 1):
            start = time.monotonic()
            ask(CREATE)
            delays.append(1000 * (receiver.wait_for(1)[0] - start))
        p99 = statistics.quantiles(delays[1:], n=100, method="inclusive")[98]

        uvloop.run(bare_loop(receiver.url))
        bare = receiver.rate()
        alone = max(drain() for _ in range(ROUNDS))
        memory = rss_mb(server.pid)
        fill(database, add_webhook(f"http://127.0.0.1:{free_port()}/"), BACKLOG)
        beside = max(drain() for _ in range(ROUNDS))
        grown = rss_mb(server.pid)

    beside_dead = f"beside {BACKLOG:,} for a dead destination"
    print_table(
        ["Measure", "Figure", "Goal", "Ratio"],
        [
            ["Bare httpx loop, a second", f"{bare:,.0f}", "", ""],
            ["Webhooks, a second", f"{alone:,.0f}", "0.80 of the bare loop", f"{alone / bare:.2f}"],
            [f"Webhooks {beside_dead}", f"{beside:,.0f}", "0.90 of that", f"{beside / alone:.2f}"],
            [f"Memory {beside_dead}, MB", grown, f"{memory}, as before", f"{grown / memory:.2f}"],
            ["Publish request to receiver, p99 ms", f"{p99:.1f}", "under 100", f"{p99 / 100:.2f}"],
        ],
    )


if __name__ == "__main__":
    main()
