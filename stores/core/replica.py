"""Public reads on a streaming replica, which is used only once it has all that they must see.

That is all that the primary had committed when the request arrived, and all that this process has
since read from the primary: a cache must never be filled from before the proof that it is kept by.
"""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

import asyncpg
import structlog

from domain.core.errors import Refusal, Unavailable, Unfinished
from stores.core.pool import Pool

if TYPE_CHECKING:
    from stores.core.database import Connection, Fence
    from stores.core.settings import SettingsStore

T = TypeVar("T")
WAIT_SECONDS = 0.05
"""How long readers wait for the replica to catch up."""
REST_SECONDS = 0.5
"""How long it is left alone after it has let them down."""
PATIENCE_SECONDS = 1
"""A query that takes longer is given up, as a frozen server closes no connection."""
_QUIET_SECONDS = 0.1
"""After so long without an answer, it is asked for its position before it is given work."""
_FAILURES = Unavailable, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError
NEVER = math.inf

log = structlog.get_logger()
_arrival = ContextVar[list[float]]("arrival")


@contextmanager
def public_request() -> Iterator[None]:
    """Let the queries of this block go to the replica."""
    token = _arrival.set(box := [monotonic()])
    try:
        yield
    finally:
        box[0] = NEVER  # for any task that was started within it and lives on
        _arrival.reset(token)


def arrival() -> float:
    """When the current public request came. For other work, a time that no replica reaches."""
    box = _arrival.get(None)
    return box[0] if box else NEVER


@dataclass(slots=True)
class Replica:
    pool: Pool
    reads: Counter[str] = field(default_factory=Counter)
    """The public queries that the `replica` and the `primary` have answered."""
    problem: str | None = None
    """Why it was passed over, until it is used again."""


class ReplicaReads:
    """What is known of the replica, for as long as the primary has one stamp."""

    def __init__(
        self, replica: Replica, primary: Pool, fence: "Fence", store: "SettingsStore"
    ) -> None:
        self._replica, self._primary, self._fence, self._store = replica, primary, fence, store
        self._own_fence = fence
        """With the replica's own stamp, so that its queries fail on a restarted or other server."""
        self._replayed = 0
        self._complete_at = self._answered_at = self._rests_until = self._primary_read_at = -NEVER
        self._waiters: list[asyncio.Future[bool]] = []
        self._checker: asyncio.Task[None] | None = None
        self._follower: asyncio.Task[bool] | None = None

    def note_primary_read(self) -> None:
        self._primary_read_at = monotonic()

    async def run(self, query: Callable[["Connection"], Awaitable[T]], since: float) -> list[T]:
        """The query's result, or an empty list if the primary must be asked."""
        replica = self._replica
        if await self._has_all(max(since, self._primary_read_at)):
            try:
                result = await self._ask(query, self._own_fence)
            except Unfinished:
                raise
            except _FAILURES as error:
                self._replayed = 0
                self._rest(str(error))
            else:
                replica.reads["replica"] += 1
                if replica.problem and self._rests_until < self._answered_at:
                    replica.problem = None
                    log.info("the replica is in use again")
                return [result]
        replica.reads["primary"] += 1
        return []

    async def _has_all(self, until: float) -> bool:
        """Those who ask during one check share the next, which starts after they all came."""
        if monotonic() < self._rests_until:
            return False
        if self._complete_at > until:
            return True
        waiter: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        if not self._checker or self._checker.done():
            self._checker = asyncio.create_task(self._check_for_waiters())
        return await waiter

    async def _check_for_waiters(self) -> None:
        while self._waiters:
            waiters, self._waiters, is_complete = self._waiters, [], False
            try:
                is_complete = monotonic() >= self._rests_until and await self._check()
            finally:
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_result(is_complete)

    async def _check(self) -> bool:
        started_at = monotonic()
        try:
            async with self._primary.lend() as conn:
                conn.set_use(self._fence, None)
                target = await self._store.committed(conn)
        except Refusal:
            return False  # the query will meet the same on the primary
        except Exception as error:
            self._rest(f"The primary does not give its position: {error}")
            return False
        is_known = self._replayed >= target and self._answered_at > started_at - _QUIET_SECONDS
        if not (is_known or await self._reaches(target)):
            self._rest()
            return False
        self._complete_at = started_at
        return True

    async def _reaches(self, target: int) -> bool:
        """Cancelling a query would wait for the server, so one that is late is left running."""
        if self._follower and not self._follower.done():
            return False
        self._follower = follower = asyncio.create_task(self._follow(target))
        await asyncio.wait([follower], timeout=WAIT_SECONDS)
        return follower.done() and follower.result()

    async def _follow(self, target: int) -> bool:
        """Wait a little for the replica to have replayed this far."""
        deadline = monotonic() + WAIT_SECONDS
        while True:
            try:
                stamp, replayed = await self._ask(self._position, None)
            except Exception as error:  # a faulty URL, too, costs only speed
                self._rest(str(error.__cause__ or "") or str(error))
                return False
            if stamp != self._own_fence.stamp:
                self._own_fence, self._complete_at = replace(self._fence, stamp=stamp), -NEVER
            self._replayed = replayed
            if replayed >= target:
                return True
            if monotonic() > deadline:
                self._rest("It is behind." if replayed else "It does not follow this primary yet.")
                return False
            await asyncio.sleep(0.002)

    async def _position(self, conn: "Connection") -> tuple[str, int]:
        return await self._store.replayed(conn, self._fence.stamp)

    async def _ask(self, query: Callable[["Connection"], Awaitable[T]], fence: "Fence | None") -> T:
        async with self._replica.pool.lend() as conn:
            conn.set_use(fence, None)
            limit = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, conn.terminate)
            try:
                result = await query(conn)
            finally:
                limit.cancel()
        self._answered_at = monotonic()
        return result

    def _rest(self, problem: str | None = None) -> None:
        """To be late once, as over a new connection, is no problem worth a warning."""
        self._rests_until, self._complete_at = monotonic() + REST_SECONDS, -NEVER
        if problem and not self._replica.problem:
            log.warning("reading from the primary in place of the replica", cause=problem)
            self._replica.problem = problem
