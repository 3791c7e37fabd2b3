"""One run: load, faults, and then time to settle."""

import asyncio
import time
from contextlib import asynccontextmanager
from itertools import cycle
from random import Random

from tests.faults.checker import LOG, broken_promises
from tests.faults.load import TOPICS, WRITERS, Load
from tests.faults.world import running_world
from tests.support.client import eventually

SETTLE_SECONDS = 60


@asynccontextmanager
async def trial(seed, faults):
    """Give the load, with its world still running, and the promises that were broken."""
    random = Random(seed)
    async with running_world(random) as world, asyncio.TaskGroup() as group:
        load, admin = Load(world, random), world.editors[0]
        watchers = [group.create_task(load.read()), group.create_task(load.consume())]
        for topic in TOPICS:
            channel, first = f"content:{topic}", {"id": f"first-{topic}", "topics": [topic]}
            await load.mutate("routeItems", "accepted", items=[first])
            start = (await admin(LOG, channel=channel))["pageInfo"]["endCursor"]
            watchers += [group.create_task(load.subscribe(channel, n, start)) for n in range(2)]
        writers = [group.create_task(load.write(n)) for n in range(WRITERS)]

        kinds = [
            world.kill_a_server,
            world.crash_postgres,
            world.restart_redis,
            world.change_settings,
            world.trouble_replica,
            load.fail_over,
        ]
        random.shuffle(kinds)
        for fault, _ in zip(cycle(kinds), range(faults)):
            await asyncio.sleep(random.uniform(0.3, 1))
            await fault(random)
        await asyncio.sleep(1)
        load.writing = world.receiver.failing = False
        await asyncio.gather(*writers)

        await eventually(lambda: _all_ready(world))
        deadline = time.monotonic() + SETTLE_SECONDS
        while (
            broken := await broken_promises(world, load.evidence)
        ) and time.monotonic() < deadline:
            # As an operator would, so as not to wait out each backoff.
            await admin("mutation { retryFailedDeliveries }")
            await asyncio.sleep(1)
        for watcher in watchers:
            watcher.cancel()
        yield load, broken


async def _all_ready(world):
    return all([await each.is_ready() for each in world.readers])
