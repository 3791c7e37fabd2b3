"""Connections and transactions, each checked against the settings that its process knows."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import asyncpg
from sqlalchemy import ColumnElement

from stores.core.pool import Pool
from stores.core.replica import NEVER, ReplicaReads
from stores.core.writes import Writes

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Fence:
    """Fails every query and transaction once the database no longer has this stamp.

    The check travels with the statement that it guards, so it costs no round trip.
    """

    stamp: str
    condition: ColumnElement[bool]
    """For a query. It takes the stamp as the parameter `stamp`."""
    opening: str
    """For a transaction. It also keeps the settings from changing until that ends."""
    barred: dict[str, Callable[["Connection"], Awaitable[None]]] = field(default_factory=dict)
    """The tables that are being rebuilt, each with the check that a query of it must pass."""

    async def admit(self, conn: "Connection", tables: frozenset[str]) -> None:
        for check in {self.barred[name] for name in tables & self.barred.keys()}:
            await check(conn)


if TYPE_CHECKING:
    _Connection = asyncpg.Connection[asyncpg.Record]
else:
    _Connection = asyncpg.Connection


class Connection(_Connection):
    fence: Fence | None = None
    """What each query must check by itself, outside a transaction."""
    writes: Writes | None = None
    """The write buffer, within a transaction."""

    def set_use(self, fence: Fence | None, writes: Writes | None) -> None:
        """The pool lends a proxy, which passes on calls but not assignments."""
        self.fence, self.writes = fence, writes

    @property
    def buffer(self) -> Writes:
        if self.writes is None:
            raise TypeError("A write needs a transaction.")
        return self.writes

    def take_preloaded(self, key: Hashable) -> Any:
        return self.writes.preloaded.pop(key, None) if self.writes else None


@dataclass(frozen=True, slots=True)
class Database:
    pool: Pool
    fence: Fence | None = None
    replica: ReplicaReads | None = None

    async def anywhere(self, query: Callable[[Connection], Awaitable[T]], since: float) -> T:
        """Read what was committed by that time: on the replica if it can, else on the primary."""
        if self.replica and since != NEVER:
            for result in await self.replica.run(query, since):
                return result
        async with self.connection() as conn:
            return await query(conn)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """Lend a connection for reading."""
        async with self.pool.lend() as conn:
            conn.set_use(self.fence, None)
            try:
                yield conn
            finally:
                if self.replica:
                    self.replica.note_primary_read()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        pool, fence = self.pool, self.fence
        async with pool.writers, pool.lend() as conn:
            conn.set_use(None, writes := Writes(conn))
            try:
                await conn.execute(f"{pool.begin}; {fence.opening}" if fence else pool.begin)
                yield conn
                await writes.flush()
            except BaseException:
                with suppress(asyncpg.InterfaceError):  # a lost connection has undone it already
                    await conn.execute("ROLLBACK")
                raise
            finally:
                writes.preloaded.clear()
            await conn.execute("COMMIT")
            if self.replica:
                self.replica.note_primary_read()


async def allow_idling(conn: Connection) -> None:
    """For a transaction whose locks hold up no other work."""
    await conn.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
