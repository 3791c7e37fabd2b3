"""One query for the look-ups that concurrent requests make at the same moment."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

from stores.database import Connection, Database

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Batcher(Generic[K, V]):
    """Nothing is cached. The query starts after each caller asked, so no answer is stale."""

    def __init__(
        self, db: Database, fetch: Callable[[Connection, list[K]], Awaitable[Mapping[K, V]]]
    ) -> None:
        self._db = db
        self._fetch = fetch
        self._keys: set[K] = set()
        self._waiters: list[asyncio.Future[Mapping[K, V]]] = []
        self._running: set[asyncio.Task[None]] = set()

    async def get(self, key: K) -> V | None:
        return (await self.load([key])).get(key)

    def load(self, keys: Iterable[K]) -> Awaitable[Mapping[K, V]]:
        """Find these keys. The answer may hold other callers' keys too."""
        loop = asyncio.get_running_loop()
        if not self._waiters:
            task = loop.create_task(self._run())
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        self._keys.update(keys)
        self._waiters.append(waiter := loop.create_future())
        return waiter

    async def _run(self) -> None:
        keys, waiters = list(self._keys), self._waiters
        self._keys, self._waiters = set(), []
        try:
            found: Mapping[K, V] = {}
            if keys:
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
