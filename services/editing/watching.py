"""Telling an editor UI of changes to the entry that it has open."""

import asyncio
from collections.abc import AsyncGenerator

from domain.actors import Actor, Role
from domain.audit import AuditRecord
from domain.editing.entries import no_such_entry
from services.editing import desk
from services.product import Product

TICK = 0.25


async def next_tick(seconds: float) -> None:
    """Sleep until a moment that all sleepers share, so that their look-ups share a query."""
    await asyncio.sleep(seconds - asyncio.get_running_loop().time() % seconds)


async def entry_changes(
    product: Product, actor: Actor, entry_id: str
) -> AsyncGenerator[AuditRecord]:
    """An entry's records are written under its lock, so they become visible in order."""
    actor.require(Role.AUTHOR)
    latest = product.batched(product.audit.latest)
    seen = await latest.get(entry_id) or 0
    if await desk.find(product, actor, entry_id, None, None) is None:
        raise no_such_entry(entry_id)
    while True:
        await next_tick(TICK)
        if (await latest.get(entry_id) or 0) > seen:
            for record in await product.read(product.audit.since, entry_id, seen):
                seen = record.id
                yield record
