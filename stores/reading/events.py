"""The log of changes to publications.

Writers add rows without a position, and so wait for no one. One worker at a time then numbers
what has committed, so that positions become visible in order and no cursor skips one.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    SmallInteger,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from domain.reading.events import Event
from stores.core.database import Connection
from stores.core.sql import Statement, param, transpose, unnest
from stores.core.tables import Key, Tables, optional, required, serial
from stores.core.writes import Writes

BATCH = 1000
_GIVEN = ("entry_id", "was", "now", "deleted")


class EventStore:
    def __init__(self, tables: Tables) -> None:
        events = tables.declare(
            "stream",
            serial("id"),
            optional("position", BigInteger),
            required("entry_id", Key),
            required("was", SmallInteger),
            required("now", SmallInteger),
            required("deleted", Boolean),
        )
        position = events.c.position
        tables.index("stream_order", position, where=position.is_not(None))
        tables.index("stream_new", events.c.id, where=position.is_(None))

        self._add = Statement(insert(events).from_select(_GIVEN, unnest(*events.c[_GIVEN])))
        new = select(events.c.id).where(position.is_(None)).order_by(events.c.id)
        self._any_new = Statement(new.limit(1))
        oldest = new.limit(BATCH).subquery()
        ranked = select(oldest, func.row_number().over(order_by=oldest.c.id).label("n")).subquery()
        self._number = Statement(
            update(events)
            .where(events.c.id == ranked.c.id)
            .values(position=bindparam("last", type_=BigInteger) + ranked.c.n)
            .returning(position)
        )
        later = select(*events.c[_GIVEN], position).where(position > param(position))
        self._after = Statement(later.order_by(position).limit(BATCH))
        old = select(events.c.id).where(position < param(position, "before")).order_by(position)
        self._prune = Statement(
            delete(events).where(events.c.id.in_(old.limit(BATCH))).returning(position)
        )

    def add(self, writes: Writes, events: list[Event]) -> None:
        if events:
            writes.append(self._add, **transpose(events, *_GIVEN))

    async def any_new(self, conn: Connection) -> bool:
        return bool(await self._any_new.all(conn))

    async def number(self, conn: Connection, last: int) -> int:
        """Give the oldest new rows the positions after this one. Returns how many they were."""
        return len(await self._number.all(conn, last=last))

    async def after(self, conn: Connection, positions: list[int]) -> dict[int, list[Event]]:
        return {
            each: [Event(*row) for row in await self._after.all(conn, position=each)]
            for each in positions
        }

    async def prune(self, conn: Connection, before: int) -> list[int]:
        """Remove some of the oldest, and return their positions."""
        return await self._prune.column(conn, before=before)
