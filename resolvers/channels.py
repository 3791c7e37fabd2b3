"""Channels and their output."""

from collections.abc import AsyncGenerator
from typing import Annotated

from strawberry import ID

from domain.actors import Role
from domain.paging import Page, Window
from domain.routing import channels as model
from resolvers.roots import Roots
from schema.channels import Channel, ChannelMessage, ChannelMessageConnection, RulesInput
from schema.context import Info, caller
from schema.fields import After, First, about, as_dict
from services import channels as service

roots = Roots()
ChannelName = Annotated[
    str, about("A routed name such as content:weather, or a Channel's `redisChannel`.")
]


@roots.query(list[Channel], Role.READER)
async def channels(info: Info) -> list[model.Channel]:
    """The channels that admins defined, by name."""
    return await service.list_channels(*caller(info))


@roots.query(ChannelMessageConnection, Role.READER)
async def channel_messages(
    info: Info, channel: ChannelName, first: First = 100, after: After = None
) -> Page[model.Message]:
    """A channel's log, oldest first."""
    return await service.messages(*caller(info), channel, Window(first, after))


@roots.mutation(Channel, Role.ADMIN)
async def create_channel(
    info: Info,
    name: Annotated[str, about("For people.")],
    slug: Annotated[str, about("Unique.")],
    redis_channel: Annotated[str, about("The unique name under which it is subscribed to.")],
    rules: Annotated[RulesInput | None, about("Without any, it gets every item.")] = None,
    enabled: Annotated[bool, about("Whether items are routed to it.")] = True,
) -> model.Channel:
    """Makes a channel. It gets the items that are routed from now on."""
    tests = {key: value for key, value in (as_dict(rules) or {}).items() if value is not None}
    values = {"name": name, "slug": slug, "redis_channel": redis_channel}
    return await service.create(*caller(info), values | {"rules": tests, "enabled": enabled})


@roots.mutation(ID, Role.ADMIN)
async def delete_channel(info: Info, id: Annotated[ID, about("The channel's id.")]) -> str:
    """Stops routing to a channel. Its log stays."""
    return await service.delete(*caller(info), id)


@roots.subscription(ChannelMessage, Role.READER)
def channel_output(
    info: Info, channel: ChannelName, after: After = None
) -> AsyncGenerator[model.Message]:
    """Messages after `after` (from now on without one): in order, none missed, none twice."""
    return service.subscribe(*caller(info), channel, after)
