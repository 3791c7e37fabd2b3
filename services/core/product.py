"""One running product: its settings, its connections, and what is plugged into it."""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Mapping
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast

from domain.core.actors import Actor
from domain.core.config import CoreConfig
from domain.core.errors import Conflict
from domain.core.paging import Page, Window
from services.core.batching import Batcher
from services.core.hooks import Hook, Plug
from services.core.redis_client import RedisClient
from services.core.signals import Signals
from services.core.unit_of_work import KeyedActor, UnitOfWork
from stores.core.database import Connection, Database
from stores.core.idempotency import IdempotencyStore
from stores.core.paging import Paged
from stores.core.registry import Stores
from stores.core.replica import Replica, ReplicaReads, arrival
from stores.core.settings import SettingsStore

P = ParamSpec("P")
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
C = TypeVar("C", bound=CoreConfig, covariant=True)


@dataclass(slots=True)
class TaskRecord:
    """What a background loop has done in this process."""

    steps: int = 0
    failures: int = 0
    seconds: float = 0


class Product(Generic[C]):
    def __init__(
        self,
        config: C,
        db: Database,
        redis: RedisClient | None,
        stores: Stores,
        plugs: Iterable[Plug],
        replica: Replica | None = None,
    ) -> None:
        self.config = config
        self.db = db
        self.replica = replica
        self.tasks = defaultdict[str, TaskRecord](TaskRecord)
        self.redis = redis
        self.stores = stores
        self.now: Callable[[], datetime] = partial(datetime.now, UTC)
        self.signals = Signals(config.prefix)
        self._plugged: dict[Hook[Any], list[Any]] = {}
        for hook, parts in plugs:
            self._plugged.setdefault(hook, []).extend(parts)
        self._services: dict[Hashable, Any] = {}

    def under(self, config: CoreConfig, stamp: str | None) -> Self:
        """The same product under other settings, for as long as the database has that stamp."""
        product = copy(self)
        product.config = cast("C", config)
        store, pool = self.store(SettingsStore), self.db.pool
        fence = store.fence(stamp) if stamp else None
        reads = ReplicaReads(self.replica, pool, fence, store) if self.replica and fence else None
        product.db, product._services = Database(pool, fence, reads), {}
        return product

    def store(self, kind: type[T]) -> T:
        return self.stores[kind]

    def plugged(self, hook: Hook[T]) -> list[T]:
        return self._plugged.get(hook, [])

    def service(self, make: Callable[[Self], T]) -> T:
        """Return the one object that this function makes for the product, such as a client."""
        if make not in self._services:
            self._services[make] = make(self)
        return cast("T", self._services[make])

    def batched(
        self, fetch: Callable[[Connection, list[K]], Awaitable[Mapping[K, T]]]
    ) -> Batcher[K, T]:
        """Return the process's batcher for a store method that looks up many keys."""
        if fetch not in self._services:
            self._services[fetch] = Batcher(self.db, fetch)
        return cast("Batcher[K, T]", self._services[fetch])

    async def read(
        self,
        query: Callable[Concatenate[Connection, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call one store method that only reads, outside any transaction."""
        if self.db.replica:
            return await self.db.anywhere(lambda conn: query(conn, *args, **kwargs), arrival())
        async with self.db.connection() as conn:
            return await query(conn, *args, **kwargs)

    async def write(
        self,
        change: Callable[Concatenate[Connection, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call one store method in a transaction of its own, for upkeep that no one audits."""
        async with self.db.transaction() as conn:
            return await change(conn, *args, **kwargs)

    async def page(self, nodes: Paged[T], window: Window, /, **where: object) -> Page[T]:
        rows = await self.read(nodes.rows, window, where)
        return nodes.order.page(window, rows, partial(self.read, nodes.count, where))

    @asynccontextmanager
    async def transaction(self, actor: Actor) -> AsyncIterator[UnitOfWork[C]]:
        """The one way to get a unit of work."""
        claim = actor.claim if isinstance(actor, KeyedActor) and not actor.claim.committed else None
        records = self.store(IdempotencyStore)
        async with self.db.transaction() as conn:
            if claim and not await records.add(conn, claim.record):
                claim.taken = True
                raise Conflict("idempotency.already_applied", "This mutation has taken effect.")
            unit = UnitOfWork(self, conn, actor, self.now(), conn.buffer)
            yield unit
            if claim and unit.entry_id:
                claim.record.entry_id = unit.entry_id
                await records.update(conn, claim.record)
        if claim:
            claim.committed = True
        for topic in unit.wakes:
            self.signals.wake(topic)
