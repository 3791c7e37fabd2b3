"""The stream of changes to publications: writing its log, and following it."""

import asyncio
from collections.abc import AsyncGenerator

from domain.content.states import State
from domain.content.terms import TermChange
from domain.core.actors import OPERATOR, Actor, Secrecy
from domain.core.errors import Gone, Invalid
from domain.core.paging import Window
from domain.publishing.changes import PublicationChange
from domain.reading.events import IN_ORDER, RETENTION, Event, position_at
from services.content.product import Product, UnitOfWork
from services.core.turns import next_tick
from services.publishing.visibility import link_clearance
from services.search import links
from stores.core.state import StateStore
from stores.reading.events import BATCH, EventStore

TOPIC = "publication events"
TICK = 0.1
_END, _HORIZON = "publication events given", "publication events pruned"


async def follow_publication(unit: UnitOfWork, change: PublicationChange) -> None:
    if not change.is_visible:
        return
    (was, now), entry = change.secrecies, change.after
    events = [Event(entry.id, was, now, entry.state is State.DELETED)]
    for referrer in await links.pages_showing(unit, change):
        seen_by = max(referrer.secrecy, min(was, now))
        events.append(Event(referrer.id, seen_by, seen_by))
    _log(unit, events)


async def follow_term(unit: UnitOfWork, change: TermChange) -> None:
    pages = await links.pages_under(unit, change.term)
    _log(unit, [Event(page.id, page.secrecy, page.secrecy) for page in pages])


async def follow_profile(unit: UnitOfWork, person_id: str) -> None:
    pages = await links.pages_by(unit, person_id)
    _log(unit, [Event(page.id, page.secrecy, page.secrecy) for page in pages])


def _log(unit: UnitOfWork, events: list[Event]) -> None:
    visible = [event for event in events if event.kind(Secrecy.MEMBERS)]
    unit.store(EventStore).add(unit.writes, visible)
    unit.wakes.add(TOPIC)


async def number_new(product: Product) -> bool:
    """Give committed events their positions. Returns whether more may wait."""
    events, state = product.store(EventStore), product.store(StateStore)
    if not await product.read(events.any_new):
        return False
    async with product.transaction(OPERATOR) as unit:
        await unit.lock(TOPIC)
        last = max(await state.cursor(unit.conn, _END) or 0, position_at(unit.now))
        count = await events.number(unit.conn, last)
        await state.set_cursor(unit.conn, _END, last + count)
    if count < BATCH:
        await asyncio.sleep(TICK)  # a stream of publishes is cheaper in batches
    return count == BATCH


async def prune(product: Product) -> bool:
    async with product.db.transaction() as conn:
        gone = await product.store(EventStore).prune(conn, position_at(product.now() - RETENTION))
        if gone:
            await product.store(StateStore).advance_cursor(conn, _HORIZON, max(gone))
    return len(gone) == BATCH


async def changes(product: Product, actor: Actor, after: str | None) -> AsyncGenerator[Event]:
    """What the actor could see, in order: none missed and none twice."""
    state, clearance = product.store(StateStore), link_clearance(actor)
    end = await product.read(state.cursor, _END) or 0
    (position,) = IN_ORDER.start(Window(0, after)) or (end,)
    if position > max(end, position_at(product.now())):
        raise Invalid("after", "This cursor lies beyond the end of the log.")
    # Subscribers that have caught up ask for the same position at the same tick, and share a query.
    later, is_behind = product.batched(product.store(EventStore).after), True
    while True:
        events = await later.get(position) or []
        # Asked second, so that a removal between the two queries cannot go unnoticed.
        if is_behind and (await product.read(state.cursor, _HORIZON) or 0) > position:
            problem = "Events after this cursor are no longer kept. Start again without it."
            raise Gone("cursor.expired", problem)
        for event in events:
            position = event.position
            if event.kind(clearance):
                yield event
        if not (is_behind := len(events) == BATCH):
            await next_tick(TICK)
