"""The router: brings the channel log in line with the items that wait in the inbox."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from domain.actors import OPERATOR
from domain.routing.channels import Message, MessageKind
from domain.routing.entries import as_item
from domain.routing.item import Item
from domain.routing.rules import Route, route
from services.product import Product, Unit
from stores.database import Connection

INBOX = "inbox"
LOG = "log"
BATCH = 200
_ITEM_COLUMNS = frozenset({"html", "text", "classification", "facts"})


def enqueue(unit: Unit, item_ids: list[str]) -> None:
    unit.product.channel_log.enqueue(unit.appends, item_ids)
    unit.wakes.add(INBOX)


async def reroute(unit: Unit, item_ids: list[str]) -> None:
    """Look again at those of the items that have been routed."""
    routed = await unit.product.channel_log.routed(unit.conn, item_ids)
    enqueue(unit, list({row.item_id for row in routed}))


async def route_batch(product: Product) -> bool:
    """Route the oldest waiting items. Returns whether more may wait."""
    log = product.channel_log
    async with product.transaction(OPERATOR) as unit:
        # One batch at a time, so that positions become visible in order and no cursor skips one.
        if not await product.state.try_lock(unit.conn, "router"):
            return False
        item_ids = await log.take(unit.conn, BATCH)
        if not item_ids:
            return False
        items = await current_items(product, unit.conn, item_ids)
        channels = await product.channels.all(unit.conn)
        active: defaultdict[str, list[str]] = defaultdict(list)
        for row in await log.routed(unit.conn, item_ids):
            if row.active:
                active[row.item_id].append(row.channel)

        messages: list[Message] = []
        for item_id in dict.fromkeys(item_ids):
            routes = route(items[item_id], channels) if item_id in items else []
            messages += _changes(item_id, routes, active[item_id], unit.now)
        if messages:
            await log.append(unit.conn, messages)
            unit.wakes.add(LOG)
    return len(item_ids) == BATCH


async def current_items(product: Product, conn: Connection, ids: list[str]) -> dict[str, Item]:
    """Return the items as they are now. An entry is one only while it is listable.

    No copy of an entry's text is kept for its channels, so none can outlive its publication.
    """
    publications = await product.publications.loader(_ITEM_COLUMNS)(conn, ids)
    listable = [publication for publication in publications.values() if publication.listable]
    terms = await product.terms.get(conn, [id for each in listable for id in each.term_ids])
    return {
        each.id: as_item(product.config, each, [terms[id] for id in each.term_ids if id in terms])
        for each in listable
    }


def _changes(
    item_id: str, routes: list[Route], active: list[str], now: datetime
) -> Iterator[Message]:
    wanted = {each.channel for each in routes}
    for channel in active:
        if channel not in wanted:
            yield Message(0, channel, MessageKind.WITHDRAWN, item_id, None, now)
    for each in routes:
        if each.channel not in active:
            yield Message(0, each.channel, MessageKind.PUBLISHED, item_id, each.channel_id, now)
