"""One query for the look-ups that concurrent requests make at about the same moment."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Generic, TypeVar

from stores.core.database import Connection, Database
from stores.core.replica import arrival

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Batcher(Generic[K, V]):
    """Up to two queries run at a time, and those who ask meanwhile share the next.

    Nothing is cached. Each query starts after its callers asked, so no answer is stale.
    """

    def __init__(
        self, db: Database, fetch: Callable[[Connection, list[K]], Awaitable[Mapping[K, V]]]
    ) -> None:
        self._db = db
        self._fetch = fetch
        self._keys: set[K] = set()
        self._waiters: list[asyncio.Future[Mapping[K, V]]] = []
        self._since = 0.0
        """When the last of the waiters arrived. One that is not public takes all to the primary."""
        self._runners: list[asyncio.Task[None]] = []

    async def get(self, key: K) -> V | None:
        return (await self.load([key])).get(key)

    async def load(self, keys: Iterable[K]) -> Mapping[K, V]:
        """Find these keys. The answer may hold other callers' keys too."""
        if not (wanted := set(keys)):
            return {}
        loop = asyncio.get_running_loop()
        self._keys |= wanted
        if self._db.replica:
            self._since = max(self._since, arrival())
        waiter: asyncio.Future[Mapping[K, V]] = loop.create_future()
        self._waiters.append(waiter)
        if len(self._waiters) == 1:
            self._runners = [runner for runner in self._runners if not runner.done()]
            if len(self._runners) < 2:
                self._runners.append(loop.create_task(self._run()))
        return await waiter

    def _fetch_for(self, keys: list[K], conn: Connection) -> Awaitable[Mapping[K, V]]:
        return self._fetch(conn, keys)

    async def _run(self) -> None:
        while self._waiters:
            keys, waiters, since = list(self._keys), self._waiters, self._since
            self._keys, self._waiters, self._since = set(), [], 0
            try:
                if since:
                    found = await self._db.anywhere(partial(self._fetch_for, keys), since)
                else:
                    async with self._db.connection() as conn:
                        found = await self._fetch(conn, keys)
            except Exception as error:
                for waiter in waiters:
                    if not waiter.cancelled():
                        waiter.set_exception(error)
            else:
                for waiter in waiters:
                    if not waiter.cancelled():
                        waiter.set_result(found)


def grouped(keys: Iterable[Hashable], pairs: Iterable[tuple[Hashable, V]]) -> list[list[V]]:
    """Give each key its values, for a relation to many."""
    groups: defaultdict[Hashable, list[V]] = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return [groups[key] for key in keys]
