"""Running background work for as long as the process lives."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import structlog

from domain.core.config import CoreConfig
from domain.core.errors import Outdated, SetupError, Unavailable
from services.core import redis_client
from services.core.hooks import Hook
from services.core.product import Product

MAX_BACKOFF = 5
log = structlog.get_logger()


@dataclass(slots=True)
class Loop:
    name: str
    step: Callable[[], Awaitable[object]]
    """Does one piece of work, and returns something true if more may wait."""
    topic: str = ""
    """The wake-up that ends its wait early."""
    poll: float = 0.25


WORKER_LOOPS = Hook[Callable[[Any], Iterable[Loop]]]()
"""Each is given the product. Any number of processes may share the loops that it gives."""


def is_fault(error: Exception) -> bool:
    """A change of settings is none: the loop is about to be replaced."""
    _, others = ExceptionGroup("", [error]).split(Outdated)
    return others is not None


def _cause(error: Exception) -> dict[str, object]:
    """A traceback is for a fault of Masthead's own."""
    if isinstance(error, redis_client.FAILURES):
        return {"error": f"Redis: {redis_client.explain(error)}"}
    return (
        {"error": str(error)}
        if isinstance(error, SetupError | Unavailable)
        else {"exc_info": error}
    )


async def _run(product: Product[CoreConfig], loop: Loop) -> None:
    alarm = product.signals.listen(loop.topic)
    failures, record = 0, product.tasks[loop.name]
    while True:
        start = time.perf_counter()
        try:
            more = await loop.step()
        except Exception as error:
            record.failures += is_fault(error)
            record.seconds += time.perf_counter() - start
            if not failures and is_fault(error):
                log.warning("background task failed; retrying", task=loop.name, **_cause(error))
            failures += 1
            await asyncio.sleep(min(0.1 * 2 ** min(failures, 10), MAX_BACKOFF))
            continue
        record.steps += 1
        record.seconds += time.perf_counter() - start
        if failures:
            log.info("background task recovered", task=loop.name, failures=failures)
            failures = 0
        if not more:
            await alarm.wait(loop.poll)


@asynccontextmanager
async def running(product: Product[CoreConfig], loops: Iterable[Loop]) -> AsyncIterator[None]:
    """A step that is cancelled rolls back, and any process takes it up again."""
    tasks = [asyncio.create_task(_run(product, loop), name=loop.name) for loop in loops]
    try:
        yield
    finally:
        # A library may swallow one cancellation while it is timing out, so ask until they end.
        while pending := [task for task in tasks if task.cancel()]:
            await asyncio.wait(pending, timeout=1)
