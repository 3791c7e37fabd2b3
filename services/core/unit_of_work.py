"""What one actor does in one transaction."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from domain.core.actors import Actor
from domain.core.audit import AuditRecord
from domain.core.config import CoreConfig
from services.core.hooks import Hook
from stores.core import database
from stores.core.audit import AuditStore
from stores.core.idempotency import IdempotencyRecord
from stores.core.state import StateStore
from stores.core.writes import Writes

if TYPE_CHECKING:
    from services.core.product import Product

T = TypeVar("T")
C = TypeVar("C", bound=CoreConfig, covariant=True)


@dataclass(slots=True)
class IdempotencyClaim:
    """An idempotency key, which its request's first transaction records as it commits."""

    record: IdempotencyRecord
    committed: bool = False
    taken: bool = False
    """Whether another request has committed under it."""


@dataclass(frozen=True, slots=True)
class KeyedActor(Actor):
    """An actor whose request has an idempotency key."""

    claim: IdempotencyClaim


@dataclass(slots=True)
class UnitOfWork(Generic[C]):
    product: "Product[C]"
    conn: database.Connection
    actor: Actor
    now: datetime
    writes: Writes
    audit_context: dict[str, Any] = field(default_factory=dict)
    """The job or release on whose behalf it acts. Each of its audit records says so."""
    entry_id: str | None = None
    """The entry that it last did something to."""
    wakes: set[str] = field(default_factory=set)
    """The loops to wake once it has committed."""

    def store(self, kind: type[T]) -> T:
        return self.product.stores[kind]

    def audit(
        self, action: StrEnum, entry_id: str | None = None, revision: int | None = None, **data: Any
    ) -> None:
        actor, self.entry_id = self.actor, entry_id or self.entry_id
        data = self.audit_context | data
        record = AuditRecord(self.now, actor.id, actor.name, action, entry_id, revision, data)
        self.store(AuditStore).add(self.writes, record)

    async def notify(self, hook: Hook[Callable[[Self, T], Awaitable[None]]], event: T) -> None:
        """Hand the event to each of the hook's handlers, within this transaction."""
        for handle in self.product.plugged(hook):
            await handle(self, event)

    async def flush(self) -> None:
        await self.writes.flush()

    async def lock(self, name: str) -> None:
        """Hold the named lock alone until the transaction ends."""
        await self.store(StateStore).lock(self.conn, name)

    async def share_lock(self, name: str) -> None:
        await self.store(StateStore).share_lock(self.conn, name)

    async def try_lock(self, name: str) -> bool:
        return await self.store(StateStore).try_lock(self.conn, name)

    @asynccontextmanager
    async def savepoint(self, actor: Actor, *, keep: bool = True) -> AsyncIterator[Self]:
        """Give a part of the work that an error undoes alone. Without `keep`, it always is."""
        async with self.writes.savepoint(keep=keep):
            yield replace(self, actor=actor, audit_context={})
