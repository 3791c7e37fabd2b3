"""Comparing every entry with what search was told. Each page of that is a row on the queue."""

from hashlib import sha256

import httpx

from domain.core.actors import OPERATOR, Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Gone
from domain.deliveries.queue import REINDEX, Delivery, NewDelivery, Outcome, Priority, Verdict
from services.content.product import Product, UnitOfWork
from services.deliveries.destination import Destination, doubling
from services.deliveries.indexes import describe, index, indexes_of, keeps_index, owner_of
from services.deliveries.queueing import enqueue
from services.publishing import catching_up
from stores.content.entries import EntryStore
from stores.core.state import StateStore
from stores.deliveries.sequencer import SequencerStore
from stores.publishing.publications import PublicationStore

PAGE = 100
DAY = 86_400
_TARGETS = "reindex targets"
_COLUMNS = frozenset({"text", "fields", "authorship", "facts"})


def require_index(product: Product) -> None:
    if not keeps_index(product):
        raise Conflict("search.not_configured", "Set up a search index first.")


async def reindex(product: Product, actor: Actor) -> bool:
    """Send every entry again, at a new revision."""
    actor.require(Role.ADMIN)
    require_index(product)
    async with product.transaction(actor) as unit:
        _queue_page(unit, "", again=True)
        unit.audit(Action.SEARCH_REINDEXED)
    return True


async def start_if_due(product: Product) -> None:
    """Send everything to a destination that is new or back, and what differs when time, terms or
    settings may have changed documents."""
    config = product.config
    targets = [owner_of(product), *filter(None, (each.identity for each in indexes_of(product)))]
    async with product.transaction(OPERATOR) as unit:
        await unit.lock(REINDEX)
        # Both parts only ever grow, so their sum does whenever either does.
        position = (
            int(unit.now.timestamp() // DAY)
            + (await product.store(StateStore).get(unit.conn)).epoch
        )
        new = await _took_over(unit, targets)
        due = await _first_to_reach(unit, [config.base_url, config.policies], position)
        if (new or due) and await product.store(EntryStore).ids_after(unit.conn, "", 1):
            _queue_page(unit, "", again=new)


async def _took_over(unit: UnitOfWork, targets: object) -> bool:
    """Note that these targets are in use, and return whether others were, or none, until now."""
    state, conn = unit.store(StateStore), unit.conn
    changes = await state.cursor(conn, _TARGETS) or 0
    if changed := await _first_to_reach(unit, targets, changes):
        await _first_to_reach(unit, targets, changes + 1)
        await state.advance_cursor(conn, _TARGETS, changes + 1)
    return changed


async def _first_to_reach(unit: UnitOfWork, settings: object, position: int) -> bool:
    """Advance the cursor of these settings, and return whether it was new or behind."""
    name = f"reindex {sha256(repr(settings).encode()).hexdigest()[:16]}"
    last = await unit.store(StateStore).cursor(unit.conn, name)
    if behind := last is None or last < position:
        await unit.store(StateStore).advance_cursor(unit.conn, name, position)
    return behind


def _queue_page(unit: UnitOfWork, after: str, *, again: bool) -> None:
    enqueue(unit, REINDEX, [NewDelivery(REINDEX, "page", {"after": after, "again": again})])


class Reindexer(Destination):
    name = REINDEX
    timeout = 30
    batch = 2

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        product, again = self.product, rows[0].payload["again"]
        ids = await product.read(
            product.store(EntryStore).ids_after, rows[0].payload["after"], PAGE
        )
        await catching_up.of_entries(product, ids)
        async with product.transaction(OPERATOR) as unit:
            held = await product.store(SequencerStore).hold_entries(unit.conn, ids)
            await _sync(unit, held, again)
        # Waiting for one entry while holding others could deadlock with a writer.
        for busy in set(ids) - set(held):
            try:
                async with product.transaction(OPERATOR) as unit:
                    await _sync(
                        unit,
                        {busy: (await product.store(EntryStore).lock(unit.conn, busy)).type},
                        again,
                    )
            except Gone:
                continue
        if len(ids) == PAGE:
            async with product.transaction(OPERATOR) as unit:
                _queue_page(unit, ids[-1], again=again)
        return [Outcome(Verdict.DONE)]

    def backoff(self, failures: int) -> float:
        return doubling(failures)


async def _sync(unit: UnitOfWork, types: dict[str, str], again: bool) -> None:
    publications = await unit.store(PublicationStore).loader(_COLUMNS)(unit.conn, list(types))
    documents = await describe(unit, types, publications)
    await index(unit, documents, Priority.BACKLOG, is_news=lambda _: False, again=again)


def destinations(product: Product) -> list[Destination]:
    return [Reindexer(product)] if keeps_index(product) else []
