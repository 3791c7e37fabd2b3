"""The one-delivery-at-a-time router that Masthead is measured against.

Usage: router_baseline.py ITEMS.jsonl DATABASE_URL REDIS_URL

Choosing the channels is left out, in the baseline's favour: each item goes to six.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import asyncpg
from redis.asyncio import Redis

CHANNELS = [f"baseline:{number}" for number in range(6)]
TABLE = """
    drop table if exists baseline_history;
    create table baseline_history (
        id uuid primary key default gen_random_uuid(),
        item text, channel text, title text, published_at timestamptz default now());
    create index on baseline_history (item, channel);
    create index on baseline_history (published_at);
"""
SEEN = "select exists(select from baseline_history where item = $1 and channel = $2)"
RECORD = "insert into baseline_history (item, channel, title) values ($1, $2, $3)"


async def main(lines: list[str], database_url: str, redis_url: str) -> None:
    db = await asyncpg.connect(database_url)
    await db.execute(TABLE)
    async with Redis.from_url(redis_url) as redis:
        start = time.perf_counter()
        for line in lines:
            item = json.loads(line)
            for channel in CHANNELS:
                if not await db.fetchval(SEEN, item["id"], channel):
                    await redis.publish(channel, json.dumps({**item, "channel": channel}))
                    await db.execute(RECORD, item["id"], channel, item["title"])
        seconds = time.perf_counter() - start
    await db.execute("drop table baseline_history")
    await db.close()
    print(f"items/s={len(lines) / seconds:.1f}")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).read_text().splitlines(), *sys.argv[2:]))
