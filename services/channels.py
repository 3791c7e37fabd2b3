"""Managing channels, previewing routes and reading the log."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any
from uuid import uuid4

from domain.actors import Actor, Role
from domain.audit import Action
from domain.entries import Revision
from domain.errors import Conflict, Invalid, NotFound
from domain.paging import Order, Page, Window
from domain.publications import project
from domain.routing.channels import Channel, Message, MessageKind
from domain.routing.entries import as_item
from domain.routing.rules import Route, route
from domain.validation import parse_input
from services import desk, reading, router
from services.product import Product
from services.rendering import render

LOG_ORDER = Order[Message]("messages", max_page=1000, position=int)


async def list_channels(product: Product, actor: Actor) -> list[Channel]:
    actor.require(Role.READER)
    return await product.read(product.channels.all)


async def create(product: Product, actor: Actor, values: Mapping[str, Any]) -> Channel:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        channel = parse_input(Channel, {**values, "id": str(uuid4()), "created_at": unit.now})
        if not await product.channels.add(unit.conn, channel):
            raise Conflict("channel.exists", "Another channel has this slug or redisChannel.")
        unit.audit(Action.CHANNEL_CREATED, channel=channel.id, name=channel.redis_channel)
    return channel


async def delete(product: Product, actor: Actor, channel_id: str) -> str:
    """Stop routing to the channel. Its log stays."""
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        if not await product.channels.remove(unit.conn, channel_id):
            raise NotFound("channel.not_found", f"No channel has the id {channel_id}.")
        unit.audit(Action.CHANNEL_DELETED, channel=channel_id)
    return channel_id


async def future_routes(product: Product, revisions: list[Revision]) -> list[list[Route]]:
    """Say where each revision would go if it went live now."""
    config, now = product.config, product.now()
    channels = await product.read(product.channels.all)
    publications = [
        project(config, entry, revision, await render(config, revision.content), now)
        for entry, revision in zip(await desk.if_live(product, revisions), revisions, strict=True)
    ]
    terms = await reading.terms_by_id(product, (each.term_ids for each in publications))
    return [
        route(as_item(config, publication, its_terms), channels) if publication.listable else []
        for publication, its_terms in zip(publications, terms, strict=True)
    ]


async def messages(product: Product, actor: Actor, channel: str, window: Window) -> Page[Message]:
    actor.require(Role.READER)
    (position,) = LOG_ORDER.start(window) or (0,)
    rows = await product.read(product.channel_log.after, position, window.first + 1, channel)
    return LOG_ORDER.page(window, rows, partial(product.read, product.channel_log.count, channel))


async def subscribe(
    product: Product, actor: Actor, channel: str, after: str | None
) -> AsyncGenerator[Message]:
    actor.require(Role.READER)
    end = await product.read(product.channel_log.end)
    (position,) = LOG_ORDER.start(Window(0, after)) or (end,)
    if position > end:
        raise Invalid("after", "This cursor lies beyond the end of the log.")
    async with aclosing(product.tail.follow(channel, position)) as stream:
        async for message in stream:
            yield message


async def payloads(product: Product, batch: list[Message]) -> list[dict[str, Any] | None]:
    """Build each message's payload from its item as it is now, unless it is withdrawn."""
    ids = list({message.item_id for message in batch})
    async with product.db.connection() as conn:
        items = await router.current_items(product, conn, ids)
        routed = await product.channel_log.routed(conn, ids)
    active = {(row.item_id, row.channel) for row in routed if row.active}
    shared = {item_id: item.message() for item_id, item in items.items()}
    return [
        message.payload(shared[message.item_id])
        if message.kind is MessageKind.PUBLISHED
        and message.item_id in shared
        and (message.item_id, message.channel) in active
        else None
        for message in batch
    ]
