"""Managing the channels that admins define."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, NotFound, expect_version
from domain.core.validation import parse_input
from domain.routing.channels import Channel
from services.content.product import Product, UnitOfWork
from stores.routing.channels import ChannelStore


async def list_channels(product: Product, actor: Actor, enabled: bool | None) -> list[Channel]:
    actor.require(Role.READER)
    channels = await product.read(product.store(ChannelStore).all)
    return [each for each in channels if enabled in (None, each.enabled)]


async def get(product: Product, actor: Actor, channel_id: str) -> Channel | None:
    channels = await list_channels(product, actor, None)
    return next((each for each in channels if each.id == channel_id), None)


async def create(product: Product, actor: Actor, values: Mapping[str, Any]) -> Channel:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        assigned = {"id": str(uuid4()), "created_at": unit.now, "updated_at": unit.now}
        channel = parse_input(Channel, {**_trimmed(values), **assigned})
        await _put(unit, channel, await _lock_all(unit), Action.CHANNEL_CREATED)
    return channel


async def update(
    product: Product,
    actor: Actor,
    channel_id: str,
    changes: Mapping[str, Any],
    expected: int | None,
) -> Channel:
    actor.require(Role.ADMIN)
    if not changes:
        raise Invalid("id", "Give at least one field to change beside it.")
    async with product.transaction(actor) as unit:
        others = await _lock_all(unit)
        before = others.pop(channel_id, None)
        if before is None:
            raise _not_found(channel_id)
        expect_version("channel", expected, before.version)
        assigned = {"updated_at": unit.now, "version": before.version + 1}
        after = parse_input(Channel, {**vars(before), **_trimmed(changes), **assigned})
        if after.rules != before.rules:
            after = after.model_copy(update={"rules_version": before.rules_version + 1})
        await _put(unit, after, others, Action.CHANNEL_UPDATED)
    return after


async def adopt(unit: UnitOfWork, channels: list[Channel]) -> None:
    """Add channels from elsewhere under their own ids. One that is here already stays as it is."""
    known = await _lock_all(unit)
    for channel in (each for each in channels if each.id not in known):
        await _put(unit, channel, known, Action.CHANNEL_CREATED)


async def delete(product: Product, actor: Actor, channel_id: str) -> str:
    """Stop routing to the channel. Its log stays."""
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        if channel_id not in await _lock_all(unit):
            raise _not_found(channel_id)
        await product.store(ChannelStore).remove(unit.conn, channel_id)
        unit.audit(Action.CHANNEL_DELETED, channel=channel_id)
    return channel_id


def _trimmed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Names that differ only by spaces at their ends would look the same."""
    return {
        key: value.strip() if isinstance(value, str) else value for key, value in values.items()
    }


async def _lock_all(unit: UnitOfWork) -> dict[str, Channel]:
    await unit.lock("channels")
    return {each.id: each for each in await unit.store(ChannelStore).all(unit.conn)}


async def _put(
    unit: UnitOfWork, channel: Channel, others: dict[str, Channel], action: Action
) -> None:
    for field, name in (("slug", "slug"), ("redisChannel", "redis_channel")):
        if any(getattr(each, name) == getattr(channel, name) for each in others.values()):
            message = f"Another channel has the {field} {getattr(channel, name)}."
            raise Conflict("channel.exists", message, field=field)
    prefix = unit.product.config.prefix
    if channel.redis_channel in (f"{prefix}:wake", f"{prefix}:withdrawn"):
        raise Invalid("redisChannel", "Masthead uses this Redis channel itself.")
    await unit.store(ChannelStore).put(unit.conn, channel)
    unit.audit(action, channel=channel.id, name=channel.redis_channel)


def _not_found(channel_id: str) -> NotFound:
    return NotFound("channel.not_found", f"No channel has the id {channel_id}.")
