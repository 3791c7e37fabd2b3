"""Comparing every entry with what search was told. Each page of that is a row on the queue."""

from hashlib import sha256

import httpx

from domain.actors import OPERATOR, Actor, Role
from domain.audit import Action
from domain.deliveries.queue import REINDEX, Delivery, Outcome, Parcel, Verdict
from domain.errors import Conflict, Gone
from services.deliveries.announcing import describe
from services.deliveries.destination import Destination, doubling
from services.deliveries.queueing import enqueue, index, keeps_index
from services.product import Product, Unit

PAGE = 100
DAY = 86_400
_COLUMNS = frozenset({"text", "fields", "authorship", "facts"})


def require_index(product: Product) -> None:
    if not keeps_index(product.config):
        raise Conflict("search.not_configured", "Set up [search] or [opensearch] first.")


async def reindex(product: Product, actor: Actor) -> bool:
    """Send every entry again, at a new revision."""
    actor.require(Role.ADMIN)
    require_index(product)
    async with product.transaction(actor) as unit:
        _queue_page(unit, "", again=True)
        unit.audit(Action.SEARCH_REINDEXED)
    return True


async def start_if_due(product: Product) -> None:
    """Send everything to a new destination. Each day, and when terms change, send what differs."""
    config, state = product.config, product.state
    targets = [
        bool(config.search),
        config.opensearch and (config.opensearch.url, config.opensearch.index),
        bool(config.events and config.events.index_documents),
        config.network.client_id,
    ]
    cursor = f"reindex {sha256(repr(targets).encode()).hexdigest()[:16]}"
    async with product.transaction(OPERATOR) as unit:
        await state.lock(unit.conn, REINDEX)
        last = await state.cursor(unit.conn, cursor)
        # Both parts only ever grow, so their sum does whenever either does.
        position = int(unit.now.timestamp() // DAY) + (await state.get(unit.conn)).epoch
        if last is None or last < position:
            await state.advance_cursor(unit.conn, cursor, position)
            if await product.entries.ids_after(unit.conn, "", 1):
                _queue_page(unit, "", again=last is None)


def _queue_page(unit: Unit, after: str, *, again: bool) -> None:
    enqueue(unit, REINDEX, [Parcel(REINDEX, "page", {"after": after, "again": again})])


class Reindexer(Destination):
    name = REINDEX
    timeout = 30
    batch = 2

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        product, again = self.product, rows[0].payload["again"]
        ids = await product.read(product.entries.ids_after, rows[0].payload["after"], PAGE)
        async with product.transaction(OPERATOR) as unit:
            held = await product.sequencer.hold_entries(unit.conn, ids)
            await _sync(unit, held, again)
        # Waiting for one entry while holding others could deadlock with a writer.
        for busy in set(ids) - set(held):
            try:
                async with product.transaction(OPERATOR) as unit:
                    await _sync(
                        unit, {busy: (await product.entries.lock(unit.conn, busy)).type}, again
                    )
            except Gone:
                continue
        if len(ids) == PAGE:
            async with product.transaction(OPERATOR) as unit:
                _queue_page(unit, ids[-1], again=again)
        return [Outcome(Verdict.DONE)]

    def backoff(self, failures: int) -> float:
        return doubling(failures)


async def _sync(unit: Unit, types: dict[str, str], again: bool) -> None:
    unit.quiet = True
    publications = await unit.product.publications.loader(_COLUMNS)(unit.conn, list(types))
    await index(unit, await describe(unit, types, publications), again=again)
