"""What waits to be routed, where each item has gone, and the log that subscribers read."""

from dataclasses import dataclass

from asyncpg import Record
from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    FromClause,
    Text,
    bindparam,
    delete,
    func,
    insert,
    literal,
    select,
    true,
    tuple_,
    union,
    update,
)
from sqlalchemy.dialects.postgresql import insert as upsert

from domain.routing.channels import Message, MessageKind
from domain.routing.intake import is_entry_id
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.sql import Statement, among, count, equals, param, transpose, unnest
from stores.core.tables import Key, Tables, Time, optional, primary, required, serial
from stores.core.writes import Writes

_KINDS = {kind.value: kind for kind in MessageKind}


@dataclass(slots=True)
class Routed:
    """That an item has gone to a channel. It outlives the log, and so does the dedup."""

    item_id: str
    channel: str
    active: bool
    """False once it is withdrawn."""
    on_redis: bool
    """Whether Redis has had it, as it may only once."""


def read_message(row: Record) -> Message:
    message = Message(*row)
    message.kind = _KINDS[message.kind]
    return message


def like(pattern: str) -> str:
    """Turn a channel pattern, which holds no backslash, into one for LIKE."""
    return pattern.replace("%", r"\%").replace("_", r"\_").replace("*", "%")


def on_channel(rows: FromClause, is_pattern: bool) -> ColumnElement[bool]:
    """A test by the parameter `pattern`, or else by `channel`."""
    channel = rows.c.channel
    return channel.like(param(channel, "pattern")) if is_pattern else equals(channel)


class ChannelLogStore:
    def __init__(self, tables: Tables) -> None:
        inbox = tables.declare(
            "inbox",
            serial("id"),
            required("item_id", Key),
            required("queued_at", Time, server_default=func.now()),
        )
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
            optional("domain", Key),
        )
        # The last position that each channel has lost to retention.
        horizons = tables.declare(
            "horizons", primary("channel", Key), required("position", BigInteger)
        )
        tables.index("inbox_item", inbox.c.item_id)
        tables.index("messages_item", log.c.item_id)
        tables.index("messages_time", log.c.created_at)
        tables.index("messages_channel", log.c.channel, log.c.position)

        self._enqueue = Statement(insert(inbox).from_select(["item_id"], unnest(inbox.c.item_id)))
        # One statement, so that an item in the router's open batch is seen in one or the other.
        met = (
            select(each.c.item_id).where(among(each.c.item_id, "ids")) for each in (inbox, routed)
        )
        self._enqueue_again = Statement(insert(inbox).from_select(["item_id"], union(*met)))
        known = select(routed.c.item_id).where(among(routed.c.item_id, "ids")).distinct()
        self._enqueue_routed = Statement(insert(inbox).from_select(["item_id"], known))
        oldest = select(inbox.c.id).order_by(inbox.c.id).limit(bindparam("limit"))
        taken = inbox.c.id == func.any(func.array(oldest.scalar_subquery()))
        self._take = Statement(delete(inbox).where(taken).returning(inbox.c.id, inbox.c.item_id))

        self._routed = Statement(select(routed).where(among(routed.c.item_id, "ids")))
        pair = routed.c.item_id, routed.c.channel
        self._add_routed = Statement(
            insert(routed).from_select([*pair, "active"], unnest(*pair).add_columns(true()))
        )
        sent = unnest(*pair).add_columns(true().label("active"), true().label("on_redis"))
        self._add_sent = Statement(
            upsert(routed).from_select(list(routed.c), sent).on_conflict_do_nothing()
        )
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
        self._waiting = count(select(inbox))
        self._count_after = count(select(log).where(log.c.position > param(log.c.position)))
        positions = func.pg_get_serial_sequence(literal(log.name, Text), "position")
        self._last_given = Statement(select(func.pg_sequence_last_value(positions)))
        self._skip_to = Statement(
            select(
                func.setval(
                    positions, func.greatest(func.nextval(positions), param(log.c.position))
                )
            )
        )
        # Each has a form for a name, which an index serves, and one for a pattern.
        counts = counted(tables, "messages", "channel")
        chosen, lost, kept = (
            {is_pattern: on_channel(rows, is_pattern) for is_pattern in (False, True)}
            for rows in (log, horizons, counts)
        )
        horizon = select(func.coalesce(func.max(horizons.c.position), 0))
        self._of_channel = {key: Statement(later.where(test)) for key, test in chosen.items()}
        self._count = {key: Statement(total(counts, test)) for key, test in kept.items()}
        self._horizon = {key: Statement(horizon.where(test)) for key, test in lost.items()}
        last = select(func.max(log.c.position)).scalar_subquery()
        self._end = Statement(select(func.coalesce(last, horizon.scalar_subquery())))

        gone = delete(log).where(log.c.position <= param(log.c.position))
        cut = gone.returning(log.c.channel, log.c.position).cte("gone")
        ends = upsert(horizons).from_select(
            list(horizons.c),
            select(cut.c.channel, func.max(cut.c.position)).group_by(cut.c.channel),
        )
        self._cut = Statement(
            ends.on_conflict_do_update(
                index_elements=[horizons.c.channel], set_={"position": ends.excluded.position}
            ).add_cte(cut)
        )

    def enqueue(self, writes: Writes, item_ids: list[str]) -> None:
        writes.append(self._enqueue, item_id=item_ids)

    def enqueue_again(self, writes: Writes, item_ids: list[str]) -> None:
        writes.append(self._enqueue_again, ids=item_ids)

    def enqueue_routed(self, writes: Writes, item_ids: list[str]) -> None:
        """Unlike `enqueue_again`, it leaves those that wait in the inbox alone."""
        writes.append(self._enqueue_routed, ids=item_ids)

    async def take(self, conn: Connection, limit: int) -> list[str]:
        """Remove the oldest waiting items, and return their ids in order."""
        return [
            item_id for _, item_id in sorted(map(tuple, await self._take.all(conn, limit=limit)))
        ]

    async def routed(self, conn: Connection, item_ids: list[str]) -> list[Routed]:
        return [Routed(*row) for row in await self._routed.all(conn, ids=item_ids)]

    async def waiting(self, conn: Connection) -> int:
        return int(await self._waiting.value(conn))

    def append(self, writes: Writes, messages: list[Message]) -> None:
        """Log the messages and note their effect. The caller holds the router's lock."""
        columns = transpose(messages, *self._given)
        writes.append(self._append, **columns)
        pairs = {name: columns[name] for name in ("item_id", "channel")}
        if any(map(is_entry_id, {message.item_id for message in messages})):
            active = [message.kind is MessageKind.PUBLISHED for message in messages]
            writes.append(self._set_active, **pairs, active=active)
        else:  # only an entry leaves a channel or returns to one, and a plain insert is cheaper
            writes.append(self._add_routed, **pairs)

    async def add_sent(self, conn: Connection, item_ids: list[str], channels: list[str]) -> None:
        """Note what another router has sent. The caller holds the router's lock."""
        await self._add_sent.all(conn, item_id=item_ids, channel=channels)

    async def mark_on_redis(self, conn: Connection, messages: list[Message]) -> None:
        await self._mark_on_redis.all(conn, **transpose(messages, "item_id", "channel"))

    async def after(
        self, conn: Connection, position: int, limit: int, channel: str = "*"
    ) -> list[Message]:
        statement = self._after if channel == "*" else self._of_channel["*" in channel]
        rows = await statement.all(
            conn, position=position, limit=limit, channel=channel, pattern=like(channel)
        )
        return [read_message(row) for row in rows]

    async def count(self, conn: Connection, channel: str) -> int:
        statement = self._count["*" in channel]
        return int(await statement.value(conn, channel=channel, pattern=like(channel)))

    async def count_after(self, conn: Connection, position: int) -> int:
        return int(await self._count_after.value(conn, position=position))

    async def last_given(self, conn: Connection) -> int:
        """The last position that was given or skipped."""
        return int(await self._last_given.value(conn) or 0)

    async def skip_to(self, conn: Connection, position: int) -> None:
        """Give only later positions from now on. The caller holds the router's lock."""
        await self._skip_to.all(conn, position=position)

    async def horizon(self, conn: Connection, channel: str) -> int:
        """Return the last position that is no longer kept on these channels."""
        statement = self._horizon["*" in channel]
        return int(await statement.value(conn, channel=channel, pattern=like(channel)))

    async def cut(self, conn: Connection, position: int) -> None:
        """Remove the log up to and including the position."""
        await self._cut.all(conn, position=position)

    async def end(self, conn: Connection) -> int:
        return int(await self._end.value(conn))
