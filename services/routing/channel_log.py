"""Reading the channel log: pages, subscriptions, history and statistics."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from domain.core.actors import Actor, Role
from domain.core.errors import Invalid
from domain.core.paging import Order, Page, Window
from domain.routing.channels import Message, MessageKind, channel_pattern
from domain.routing.intake import is_entry_id
from domain.routing.settings import RoutingConfig
from domain.routing.statistics import Activity, HistoryFilter, Period, Volume
from services.content.product import Product
from services.publishing import catching_up
from services.routing import poller, redis_feed, router
from services.routing.tail import Tail
from stores.core.state import StateStore
from stores.routing.channel_history import ChannelHistoryStore, parameters
from stores.routing.channel_log import ChannelLogStore
from stores.routing.channels import ChannelStore
from stores.routing.tallies import TallyStore

LOG_ORDER = Order[Message]("messages", max_page=1000, position=int)
MAX_HOURS = 24 * 3660


def _require_pattern(channel: str) -> None:
    try:
        channel_pattern(channel)
    except ValueError as error:
        raise Invalid("channel", str(error)) from None


def _admit(product: Product, actor: Actor, channel: str) -> None:
    _require_pattern(channel)
    if not product.config.section(RoutingConfig).is_public(channel):
        actor.require(Role.READER)


async def messages(product: Product, actor: Actor, channel: str, window: Window) -> Page[Message]:
    _admit(product, actor, channel)
    if start := LOG_ORDER.start(window):
        rows = await product.service(Tail).read(channel, start[0], window.first + 1)
    else:
        rows = await product.read(
            product.store(ChannelLogStore).after, 0, window.first + 1, channel
        )
    return LOG_ORDER.page(
        window, rows, partial(product.read, product.store(ChannelLogStore).count, channel)
    )


async def subscribe(
    product: Product, actor: Actor, channel: str, after: str | None
) -> AsyncGenerator[Message]:
    _admit(product, actor, channel)
    end = await product.read(product.store(ChannelLogStore).end)
    (position,) = LOG_ORDER.start(Window(0, after)) or (end,)
    if position > end and position > await product.read(product.store(ChannelLogStore).last_given):
        raise Invalid("after", "This cursor lies beyond the end of the log.")
    async with aclosing(product.service(Tail).follow(channel, position)) as stream:
        async for message in stream:
            yield message


async def items_of(product: Product, batch: list[Message]) -> list[bytes | None]:
    """Give the JSON of each message's item as it is now, unless it is withdrawn."""
    ids = {message.item_id for message in batch if message.kind is MessageKind.PUBLISHED}
    entries = list(filter(is_entry_id, ids))
    await catching_up.of_entries(product, entries)
    async with product.db.connection() as conn:
        encoded = await router.encoded_items(product, conn, ids)
        routed = await product.store(ChannelLogStore).routed(conn, entries) if entries else []
    withdrawn = {(row.item_id, row.channel) for row in routed if not row.active}
    return [
        encoded.get(each.item_id)
        if each.kind is MessageKind.PUBLISHED and (each.item_id, each.channel) not in withdrawn
        else None
        for each in batch
    ]


async def history(
    product: Product, actor: Actor, where: HistoryFilter, window: Window
) -> Page[Message]:
    actor.require(Role.READER)
    if where.channel is not None:
        _require_pattern(where.channel)
    given = parameters(where)
    return await product.page(product.store(ChannelHistoryStore).newest(*given), window, **given)


async def overview(product: Product, actor: Actor, period: Period, zone: str) -> Volume:
    actor.require(Role.READER)
    since = period.start(product.now(), zone)
    return Volume(await product.read(product.store(ChannelHistoryStore).activity, since))


async def volume(product: Product, actor: Actor, hours: int) -> Volume:
    actor.require(Role.READER)
    if not 1 <= hours <= MAX_HOURS:
        raise Invalid("hours", f"Ask for 1 to {MAX_HOURS:,}.")
    since = product.now() - timedelta(hours=hours)
    return Volume(await product.read(product.store(ChannelHistoryStore).activity, since))


async def activity(product: Product, actor: Actor, since: datetime | None) -> list[Activity]:
    """List every admin channel, and then each other name in the log."""
    actor.require(Role.READER)
    found = await product.read(product.store(ChannelHistoryStore).activity, since)
    others = {each.name: each for each in found}
    defined = []
    for channel in await product.read(product.store(ChannelStore).all):
        name = channel.redis_channel
        seen = others.pop(name, None) or Activity(name, "admin")
        defined.append(Activity(name, "admin", seen.count, seen.last_at, channel))
    return [*defined, *others.values()]


async def topics(product: Product, actor: Actor) -> list[Activity]:
    return [each for each in await activity(product, actor, None) if each.domain == "topic"]


@dataclass(slots=True)
class Status:
    waiting: int
    redis_backlog: int | None
    polled_up_to: datetime | None
    items: int = 0
    deliveries: int = 0
    duplicates: int = 0
    dropped_routes: int = 0


async def status(product: Product, actor: Actor) -> Status:
    actor.require_unscoped(Role.EDITOR)
    async with product.db.connection() as conn:
        fed = await product.store(StateStore).cursor(conn, redis_feed.CURSOR) or 0
        return Status(
            await product.store(ChannelLogStore).waiting(conn),
            await product.store(ChannelLogStore).count_after(conn, fed) if product.redis else None,
            await poller.polled_up_to(product, conn),
            **await product.store(TallyStore).all(conn),
        )
