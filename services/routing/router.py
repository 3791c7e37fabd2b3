"""The router: the one path by which entries and items from outside reach the channel log."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import structlog

from domain.content.classification import Item
from domain.content.terms import TreeChange, terms_in
from domain.core.actors import OPERATOR
from domain.publishing.changes import Cause, PublicationChange
from domain.routing.channels import Message, MessageKind
from domain.routing.entries import as_item
from domain.routing.intake import is_entry_id
from domain.routing.rules import route
from domain.routing.settings import RoutingConfig
from services.content.product import Product, UnitOfWork
from services.core.hooks import Hook
from services.core.turns import taking_turns
from services.publishing import catching_up
from stores.content.terms import TermStore
from stores.core.database import Connection
from stores.publishing.listings import ListingStore
from stores.publishing.publications import PublicationStore
from stores.routing.channel_log import ChannelLogStore
from stores.routing.channels import ChannelStore
from stores.routing.items import ItemStore
from stores.routing.tallies import TallyStore

INBOX = "inbox"
LOG = "log"
BATCH = 200
GATHER_SECONDS = 0.008
"""For each entry of the last batch."""
MAX_GATHER_SECONDS = 0.1
MAX_RATE = 100_000
"""Messages a second, far more than a product can route."""
MANY_CHANNELS = 30
_ITEM_COLUMNS = frozenset({"html", "text", "classification", "facts"})
log = structlog.get_logger()


ROUTED = Hook[Callable[[UnitOfWork, list[tuple[Item, list[str]]]], None]]()
"""Is told of the items that have gained channels, and which, in the router's transaction."""


def enqueue(unit: UnitOfWork, item_ids: list[str]) -> None:
    unit.store(ChannelLogStore).enqueue(unit.writes, item_ids)
    unit.wakes.add(INBOX)


async def follow_publication(unit: UnitOfWork, change: PublicationChange) -> None:
    old, entry = change.old, change.after
    if not any(each and each.listable for each in (old, change.new)):
        return
    # A retraction or review is no reason to announce a post that was imported unannounced.
    same_text = old and old.listable and change.before.live == entry.live
    if same_text and change.cause is Cause.REBUILD:
        # What waits in the inbox is rebuilt before it is routed.
        unit.store(ChannelLogStore).enqueue_routed(unit.writes, [entry.id])
        unit.wakes.add(INBOX)
    elif not (same_text or change.cause is Cause.IMPORT):
        enqueue(unit, [entry.id])
    elif change.before.head:  # a new entry has not been routed
        _reroute(unit, [entry.id])


async def follow_terms(unit: UnitOfWork, change: TreeChange) -> None:
    """It must run while the entries are still listed under the term."""
    if change.removed:
        _reroute(unit, await unit.store(ListingStore).entries_under(unit.conn, change.term_id))


def _reroute(unit: UnitOfWork, item_ids: list[str]) -> None:
    """Look again at those of the items that have been routed, or are about to be."""
    unit.store(ChannelLogStore).enqueue_again(unit.writes, item_ids)
    unit.wakes.add(INBOX)


async def lock(unit: UnitOfWork) -> None:
    """One batch at a time, so that positions become visible in order and no cursor skips one."""
    await unit.lock("router")
    unit.now = unit.product.now()


async def skip_ahead(product: Product) -> None:
    """Move the log's positions on by the clock, so that none is given twice.

    A database restored from a backup would give its lost ones again, and whoever had seen those,
    as Redis or the holder of a cursor has, would miss the new messages.
    """
    async with product.transaction(OPERATOR) as unit:
        await lock(unit)
        await product.store(ChannelLogStore).skip_to(
            unit.conn, int(unit.now.timestamp() * MAX_RATE)
        )


async def route_batch(product: Product) -> bool:
    """Route the entries that have waited longest. Returns whether more may wait."""
    async with product.transaction(OPERATOR) as unit:
        await lock(unit)
        ids = await product.store(ChannelLogStore).take(unit.conn, BATCH)
        if ids:
            await catching_up.within(unit, ids)
            items = await current_items(product, unit.conn, ids)
            await record(unit, [(each, items.get(each)) for each in dict.fromkeys(ids)])
    if 0 < len(ids) < BATCH:
        # A lone publish is routed at once. A stream of them is cheaper in batches.
        await asyncio.sleep(min(len(ids) * GATHER_SECONDS, MAX_GATHER_SECONDS))
    return len(ids) == BATCH


async def record(unit: UnitOfWork, items: Sequence[tuple[str, Item | None]]) -> None:
    """Log the channels that each item gains, and those that an entry loses."""
    product = unit.product
    domains = product.config.section(RoutingConfig).domains
    channels = await product.store(ChannelStore).all(unit.conn)
    chosen = [
        route(item, domains, channels) if item else ([], [])
        async for _, item in taking_turns(items)
    ]

    await lock(unit)
    now = unit.now
    active: defaultdict[str, list[str]] = defaultdict(list)
    for row in await product.store(ChannelLogStore).routed(
        unit.conn, [item_id for item_id, _ in items]
    ):
        if row.active:
            active[row.item_id].append(row.channel)

    messages: list[Message] = []
    news: list[tuple[Item, list[str]]] = []
    counts = Counter(items=len(items))
    for (item_id, item), (routes, dropped) in zip(items, chosen, strict=True):
        had = active[item_id]
        if is_entry_id(item_id):
            wanted = {each.channel for each in routes}
            lost = (name for name in had if name not in wanted)
            messages += (Message(0, n, MessageKind.WITHDRAWN, item_id, None, now) for n in lost)
        known = set(had)
        gained = [each for each in routes if each.channel not in known]
        for name, domain, channel_id in gained:
            had.append(name)
            messages.append(
                Message(0, name, MessageKind.PUBLISHED, item_id, channel_id, now, domain)
            )
        if item and gained:
            news.append((item, [each.channel for each in gained]))
        if len(gained) > MANY_CHANNELS:
            log.warning("an item goes to many channels", item=item_id, channels=len(routes))
        counts["deliveries"] += len(gained)
        counts["duplicates"] += len(routes) - len(gained)
        counts["dropped_routes"] += len(dropped)
    product.store(TallyStore).add(unit.writes, counts)
    if messages:
        product.store(ChannelLogStore).append(unit.writes, messages)
        unit.wakes.add(LOG)
        for tell in product.plugged(ROUTED):
            tell(unit, news)


async def current_items(product: Product, conn: Connection, ids: list[str]) -> dict[str, Item]:
    """Return the entries as they are now. An entry is an item only while it has a listed page.

    No copy of an entry's text is kept for its channels, so none can outlive its publication.
    """
    publications = await product.store(PublicationStore).loader(_ITEM_COLUMNS)(conn, ids)
    listable = [
        publication
        for publication in publications.values()
        if publication.listable and publication.path
    ]
    terms = await product.store(TermStore).get(
        conn, [id for each in listable for id in each.term_ids]
    )
    return {
        each.id: as_item(product.config, each, terms_in(terms, each.term_ids)) for each in listable
    }


async def encoded_items(product: Product, conn: Connection, ids: set[str]) -> dict[str, bytes]:
    """Return the JSON of entries and other items alike."""
    entries = set(filter(is_entry_id, ids))
    encoded = await product.store(ItemStore).get(conn, list(ids - entries)) if ids - entries else {}
    items = await current_items(product, conn, list(entries)) if entries else {}
    return encoded | {item_id: item.encode() for item_id, item in items.items()}
