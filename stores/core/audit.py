"""The audit log. A trigger refuses every change to its rows."""

from typing import NamedTuple

from asyncpg import Record
from sqlalchemy import JSON, Integer, Text, func, insert, select

from domain.core.audit import AuditRecord
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, equals, param, transpose, unnest
from stores.core.tables import Key, Tables, Time, optional, required, serial
from stores.core.writes import Writes

TAIL = 200


class Tail(NamedTuple):
    """The log at one moment."""

    length: int
    entry_ids: dict[int, str | None]
    """Of its last records, by their ids."""

    def entries_since(self, earlier: "Tail") -> set[str] | None:
        """None if it lacks some of the records added since. Ids do not commit in their order."""
        added = self.entry_ids.keys() - earlier.entry_ids.keys()
        if len(added) != self.length - earlier.length:
            return None
        return {entry_id for id in added if (entry_id := self.entry_ids[id])}


def _record(row: Record) -> AuditRecord:
    return AuditRecord(**row)


class AuditStore:
    def __init__(self, tables: Tables) -> None:
        audit = tables.declare(
            "audit",
            serial("id"),
            required("at", Time),
            required("actor", Key),
            required("actor_name", Text),
            required("action", Key),
            optional("entry_id", Key),
            optional("revision", Integer),
            required("data", JSON),
        )
        tables.index("audit_entry", audit.c.entry_id, audit.c.id)

        given = [column for column in audit.c if column is not audit.c.id]
        self._names = [column.name for column in given]
        self._add = Statement(insert(audit).from_select(given, unnest(*given)))
        of_entry = select(audit).where(equals(audit.c.entry_id))
        self.whole, self.of_entry = (
            Paged("audit", rows, audit.c.id, read=_record, descending=True, length=length)
            for rows, length in ((select(audit), total(counted(tables, "audit"))), (of_entry, None))
        )
        last = (
            select(audit.c.id, audit.c.entry_id).order_by(audit.c.id.desc()).limit(TAIL).subquery()
        )
        length = total(counted(tables, "audit")).scalar_subquery()
        self._tail = Statement(select(length, *map(func.array_agg, last.c)))
        wanted = unnest(audit.c.entry_id).subquery()
        newest = select(func.max(audit.c.id)).where(audit.c.entry_id == wanted.c.entry_id)
        self._latest = Statement(select(wanted.c.entry_id, newest.scalar_subquery()))
        latest_names = (
            select(func.max(audit.c.id))
            .where(among(audit.c.entry_id, "entry_ids"))
            .group_by(audit.c.entry_id, audit.c.actor)
        )
        self._last_of_each = Statement(
            select(audit).where(audit.c.id.in_(latest_names)).order_by(audit.c.id.desc())
        )
        self._since = Statement(of_entry.where(audit.c.id > param(audit.c.id)).order_by(audit.c.id))

    def add(self, writes: Writes, record: AuditRecord) -> None:
        writes.append(self._add, **transpose([record], *self._names))

    async def tail(self, conn: Connection) -> Tail:
        ((length, ids, entry_ids),) = await self._tail.all(conn)
        return Tail(length, dict(zip(ids or (), entry_ids or (), strict=True)))

    async def latest(self, conn: Connection, entry_ids: list[str]) -> dict[str, int | None]:
        return {row[0]: row[1] for row in await self._latest.all(conn, entry_id=entry_ids)}

    async def last_of_each_actor(self, conn: Connection, entry_ids: list[str]) -> list[AuditRecord]:
        rows = await self._last_of_each.all(conn, entry_ids=entry_ids)
        return list(map(_record, rows))

    async def since(self, conn: Connection, entry_id: str, record_id: int) -> list[AuditRecord]:
        rows = await self._since.all(conn, entry_id=entry_id, id=record_id)
        return list(map(_record, rows))
