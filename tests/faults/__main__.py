import argparse
import asyncio
import secrets
import sys

from tests import faults
from tests.faults.trial import trial


async def main(seed, count):
    print(f"Seed {seed}, {count} faults…")
    async with trial(seed, count) as (load, broken):
        evidence = load.evidence
        revisions, events = (
            sum(map(len, each.values())) for each in (evidence.bodies, evidence.cursors)
        )
        print(
            f"{revisions:,} revisions, {events:,} events to subscribers, "
            f"{len(load.world.receiver.accepted):,} webhooks, "
            f"{await load.reads_on_replica():,.0f} queries on the replica since the last restarts."
        )
    for promise, cases in broken.items():
        print(f"BROKEN: {promise}: {cases[:3]}")
    print(f"{len(broken)} promises broken.")
    return bool(broken)


parser = argparse.ArgumentParser(description=faults.__doc__)
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
parser.add_argument("--faults", type=int, default=40)
options = parser.parse_args()
sys.exit(asyncio.run(main(options.seed, options.faults)))
