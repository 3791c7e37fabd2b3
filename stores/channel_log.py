"""What waits to be routed, where each item has gone, and the log that subscribers read."""

from dataclasses import dataclass

from asyncpg import Record
from sqlalchemy import Boolean, bindparam, delete, func, insert, select, true, tuple_, update
from sqlalchemy.dialects.postgresql import insert as upsert

from domain.routing.channels import Message, MessageKind
from stores.database import Connection
from stores.sql import Appends, Statement, among, count, equals, param, transpose, unnest
from stores.tables import Key, Tables, Time, optional, primary, required, serial


@dataclass(slots=True)
class Routed:
    """That an item has gone to a channel. It outlives the log, and so does the dedup."""

    item_id: str
    channel: str
    active: bool
    """False once it is withdrawn."""
    on_redis: bool
    """Whether Redis has had it, as it may only once."""


def _message(row: Record) -> Message:
    message = Message(*row)
    message.kind = MessageKind(message.kind)
    return message


class ChannelLogStore:
    def __init__(self, tables: Tables) -> None:
        inbox = tables.declare("inbox", serial("id"), required("item_id", Key))
        routed = tables.declare(
            "routed",
            primary("item_id", Key),
            primary("channel", Key),
            required("active", Boolean),
            required("on_redis", Boolean, server_default="false"),
        )
        log = tables.declare(
            "messages",
            serial("position"),
            required("channel", Key),
            required("kind", Key),
            required("item_id", Key),
            optional("channel_id", Key),
            required("created_at", Time),
        )
        tables.index("messages_channel", log.c.channel, log.c.position)

        self._enqueue = Statement(insert(inbox).from_select(["item_id"], unnest(inbox.c.item_id)))
        oldest = select(inbox.c.id).order_by(inbox.c.id).limit(bindparam("limit"))
        taken = inbox.c.id == func.any(func.array(oldest.scalar_subquery()))
        self._take = Statement(delete(inbox).where(taken).returning(inbox.c.id, inbox.c.item_id))

        self._routed = Statement(select(routed).where(among(routed.c.item_id, "ids")))
        pair = routed.c.item_id, routed.c.channel
        changes = upsert(routed).from_select([*pair, "active"], unnest(*pair, routed.c.active))
        self._set_active = Statement(
            changes.on_conflict_do_update(
                index_elements=pair, set_={"active": changes.excluded.active}
            )
        )
        self._mark_on_redis = Statement(
            update(routed).where(tuple_(*pair).in_(unnest(*pair))).values(on_redis=true())
        )

        self._given = [column.name for column in log.c[1:]]
        self._append = Statement(insert(log).from_select(self._given, unnest(*log.c[1:])))
        later = select(log).where(log.c.position > param(log.c.position))
        later = later.order_by(log.c.position).limit(bindparam("limit"))
        self._after = Statement(later)
        self._of_channel = Statement(later.where(equals(log.c.channel)))
        self._count = count(select(log).where(equals(log.c.channel)))
        self._end = Statement(select(func.coalesce(func.max(log.c.position), 0)))

    def enqueue(self, appends: Appends, item_ids: list[str]) -> None:
        appends.add(self._enqueue, item_id=item_ids)

    async def take(self, conn: Connection, limit: int) -> list[str]:
        """Remove the oldest waiting items, and return their ids in order."""
        return [
            item_id for _, item_id in sorted(map(tuple, await self._take.all(conn, limit=limit)))
        ]

    async def routed(self, conn: Connection, item_ids: list[str]) -> list[Routed]:
        return [Routed(*row) for row in await self._routed.all(conn, ids=item_ids)]

    async def append(self, conn: Connection, messages: list[Message]) -> None:
        """Log the messages and note their effect. The caller holds the router's lock."""
        columns = transpose(messages, *self._given)
        active = [message.kind is MessageKind.PUBLISHED for message in messages]
        await self._append.all(conn, **columns)
        await self._set_active.all(conn, **columns, active=active)

    async def mark_on_redis(self, conn: Connection, messages: list[Message]) -> None:
        await self._mark_on_redis.all(conn, **transpose(messages, "item_id", "channel"))

    async def after(
        self, conn: Connection, position: int, limit: int, channel: str | None = None
    ) -> list[Message]:
        statement = self._after if channel is None else self._of_channel
        rows = await statement.all(conn, position=position, limit=limit, channel=channel)
        return [_message(row) for row in rows]

    async def count(self, conn: Connection, channel: str) -> int:
        return int(await self._count.value(conn, channel=channel))

    async def end(self, conn: Connection) -> int:
        return int(await self._end.value(conn))
