"""Telling an editor UI of changes to the entry that it has open."""

from collections.abc import AsyncGenerator

from domain.content.entries import no_such_entry
from domain.core.actors import Actor, Role
from domain.core.audit import AuditRecord
from services.content.access import require_own
from services.content.product import Product
from services.core.turns import next_tick
from services.editing import lookups
from stores.core.audit import AuditStore

TICK = 0.25


async def entry_changes(
    product: Product, actor: Actor, entry_id: str
) -> AsyncGenerator[AuditRecord]:
    """An entry's records are written under its lock, so they become visible in order."""
    actor.require(Role.AUTHOR)
    latest = product.batched(product.store(AuditStore).latest)
    seen = await latest.get(entry_id) or 0
    entry = await lookups.find(product, actor, entry_id, None, None, None)
    if entry is None:
        raise no_such_entry(entry_id)
    while True:
        await next_tick(TICK)
        if (await latest.get(entry_id) or 0) > seen:
            records = await product.read(product.store(AuditStore).since, entry_id, seen)
            if not actor.edits_all:  # it may have been moved or assigned away
                entry = (await lookups.entries_by_id(product, [entry_id])).get(entry_id, entry)
                require_own(actor, entry)
            for record in records:
                seen = record.id
                yield record
