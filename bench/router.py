"""The router's rate against the baseline, and the time from a publish to its subscribers.

Usage: python -m bench.router [--quick]
"""

import asyncio
import gc
import json
import random
import subprocess
import sys
import time
from contextlib import AsyncExitStack

import uvloop
from pydantic.alias_generators import to_camel

from bench import harness
from bench.make_items import make_channels, make_item, text
from tests.support.client import Client, Subscription, eventually
from tests.support.gateway import http_client
from tests.support.processes import RedisServer

QUICK = "--quick" in sys.argv
ITEMS, BASELINE_ITEMS, ROWS = (2000, 200, 10_000) if QUICK else (20_000, 2000, 1_000_000)
SUBSCRIBERS, PUBLISHES = (50, 10) if QUICK else (1000, 100)
BATCH, PRODUCERS, WARMUP = 500, 2, 5

ROUTE = "mutation($items: [JSON!]!) { routeItems(items: $items) { accepted } }"
OUTPUT = 'subscription { channelOutput(channel: "content:live") { cursor kind payload } }'
FILL = """
    with rows as (
        insert into masthead_messages (channel, kind, item_id, created_at, domain)
        select 'feeds:' || lpad((n % 20 + 1)::text, 2, '0'), 'published', md5((n / 6)::text),
            now(), 'admin'
        from generate_series(1, {rows}) n returning position, item_id, channel
    ), fed as (
        update masthead_cursors set position = (select max(position) from rows) where name = 'redis'
    )
    insert into masthead_routed select item_id, channel, true from rows
"""


def baseline(database_url: str, redis_url: str) -> float:
    rng, path = random.Random(0), harness.WORK / "items.jsonl"
    path.write_text("\n".join(json.dumps(make_item(rng, n)) for n in range(BASELINE_ITEMS)))
    command = [sys.executable, harness.HERE / "router_baseline.py", path, database_url, redis_url]
    return float(subprocess.check_output(command, text=True).partition("=")[2])


async def rate(client: Client, seed: int) -> float:
    """Items a second, from the first request until Redis has had the last message."""
    rng = random.Random(seed)
    batches = ([make_item(rng, n) for n in range(BATCH)] for _ in range(ITEMS // BATCH))
    bodies = [json.dumps({"query": ROUTE, "variables": {"items": b}}).encode() for b in batches]
    headers = client.headers | {"Content-Type": "application/json"}

    async def produce() -> None:
        while bodies:
            response = await client.http.post("/graphql", content=bodies.pop(), headers=headers)
            assert response.json() == {"data": {"routeItems": {"accepted": BATCH}}}, response.text

    async def fed() -> bool:
        return await client("{ routerStatus { redisBacklog } }") == {"redisBacklog": 0}

    start = time.perf_counter()
    await asyncio.gather(*(produce() for _ in range(PRODUCERS)))
    await eventually(fed, 120)
    return ITEMS / (time.perf_counter() - start)


async def latency(client: Client, subscribers: int, pid: int) -> tuple[float, int]:
    """The p99 in milliseconds from sending a publish to its arrival, and the server's megabytes."""
    rng, delays = random.Random(1), []

    async def arrival(subscription: Subscription) -> float:
        message = await subscription.socket.recv(decode=False)
        assert b'"raw_html"' in message, message
        return time.perf_counter()

    async with AsyncExitStack() as stack:
        streams = [
            await stack.enter_async_context(client.subscribe(OUTPUT)) for _ in range(subscribers)
        ]
        await asyncio.sleep(1)  # the protocol does not confirm a subscription
        gc.freeze()  # or this process's own pauses would count as the server's delay
        for number in range(WARMUP + PUBLISHES):
            body = text(rng, 3000)
            arrivals = asyncio.gather(*map(arrival, streams))
            await asyncio.sleep(rng.uniform(0, 0.05))
            start = time.perf_counter()
            await client.create(f"{subscribers} {number}", body=body, terms=[{"name": "Live"}])
            ends = await asyncio.wait_for(arrivals, 30)
            if number >= WARMUP:
                delays += (end - start for end in ends)
        return 1000 * sorted(delays)[len(delays) * 99 // 100], harness.rss_mb(pid)


async def measure(postgres: harness.Postgres, url: str, token: str, pid: int) -> list[float]:
    async with http_client(url) as http:
        client = Client(http, token)
        one, _ = await latency(client, 1, pid)
        many, megabytes = await latency(client, SUBSCRIBERS, pid)
        for channel in make_channels():
            rules = {to_camel(key): value for key, value in channel.pop("rules").items()}
            arguments = {to_camel(key): value for key, value in channel.items()}
            await client.mutate("createChannel", "id", **arguments, rules=rules)
        empty = await rate(client, 1)
        for statement in (FILL.format(rows=ROWS), "vacuum analyze", "checkpoint"):
            await asyncio.to_thread(postgres.sql, statement, "router")
        return [empty, await rate(client, 2), one, many, megabytes]


def main() -> None:
    with harness.postgres() as postgres, RedisServer() as redis:
        database_url = postgres.fresh("router")
        base = baseline(database_url, redis.url)
        with harness.masthead(database_url, REDIS_URL=redis.url) as masthead:
            token, server = masthead.token(), masthead.serve()
            figures = uvloop.run(measure(postgres, server.url, token, server.pid))
    goals = [
        (f"Items a second (baseline {base:.0f})", 10 * base),
        (f"Items a second after {ROWS:,} log rows", 10 * base),
        ("p99 ms, 1 subscriber", 50),
        (f"p99 ms, {SUBSCRIBERS:,} subscribers", 250),
        (f"MB, {SUBSCRIBERS:,} subscribers", 400),
    ]
    rows = [
        (name, f"{figure:,.0f}", f"{goal:,.0f}", f"{figure / goal:.2f}")
        for (name, goal), figure in zip(goals, figures, strict=True)
    ]
    harness.print_table(["Measure", "Figure", "Goal", "Figure / goal"], rows)


if __name__ == "__main__":
    main()
