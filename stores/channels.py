"""The channels that admins define."""

from sqlalchemy import JSON, Boolean, Text, delete, select

from domain.routing.channels import Channel
from stores.database import Connection
from stores.sql import Statement, equals, insert_one
from stores.tables import Key, Tables, Time, primary, required


class ChannelStore:
    def __init__(self, tables: Tables) -> None:
        channels = tables.declare(
            "channels",
            primary("id", Key),
            required("name", Text),
            required("slug", Key),
            required("redis_channel", Key),
            required("rules", JSON),
            required("enabled", Boolean),
            required("created_at", Time),
        )
        tables.index("channels_slug", channels.c.slug, unique=True)
        tables.index("channels_redis", channels.c.redis_channel, unique=True)

        self._add = Statement(
            insert_one(channels).on_conflict_do_nothing().returning(channels.c.id)
        )
        self._all = Statement(select(channels).order_by(channels.c.name, channels.c.slug))
        self._remove = Statement(
            delete(channels).where(equals(channels.c.id)).returning(channels.c.id)
        )

    async def add(self, conn: Connection, channel: Channel) -> bool:
        """Store the channel, unless its slug or Redis channel is taken."""
        return bool(await self._add.all(conn, **vars(channel)))

    async def all(self, conn: Connection) -> list[Channel]:
        return [Channel(**row) for row in await self._all.all(conn)]

    async def remove(self, conn: Connection, channel_id: str) -> bool:
        return bool(await self._remove.all(conn, id=channel_id))
