"""The audit log. A trigger refuses every change to its rows."""

from sqlalchemy import JSON, Integer, Text, bindparam, func, insert, select

from domain.audit import AuditRecord
from stores.database import Connection
from stores.sql import Appends, Statement, among, count, equals, param, transpose, unnest
from stores.tables import Key, Tables, Time, optional, required, serial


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
        lists = {False: select(audit), True: select(audit).where(equals(audit.c.entry_id))}
        self._count = {of_entry: count(query) for of_entry, query in lists.items()}
        self._page = {
            of_entry: Statement(
                query.where(audit.c.id < param(audit.c.id, "before"))
                .order_by(audit.c.id.desc())
                .limit(bindparam("limit"))
            )
            for of_entry, query in lists.items()
        }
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
        self._since = Statement(
            lists[True].where(audit.c.id > param(audit.c.id)).order_by(audit.c.id)
        )

    def add(self, appends: Appends, record: AuditRecord) -> None:
        appends.add(self._add, **transpose([record], *self._names))

    async def page(
        self, conn: Connection, entry_id: str | None, before: int, limit: int
    ) -> list[AuditRecord]:
        statement = self._page[entry_id is not None]
        rows = await statement.all(conn, entry_id=entry_id, before=before, limit=limit)
        return [AuditRecord(**row) for row in rows]

    async def count(self, conn: Connection, entry_id: str | None) -> int:
        return int(await self._count[entry_id is not None].value(conn, entry_id=entry_id))

    async def latest(self, conn: Connection, entry_ids: list[str]) -> dict[str, int | None]:
        return {row[0]: row[1] for row in await self._latest.all(conn, entry_id=entry_ids)}

    async def last_of_each_actor(self, conn: Connection, entry_ids: list[str]) -> list[AuditRecord]:
        rows = await self._last_of_each.all(conn, entry_ids=entry_ids)
        return [AuditRecord(**row) for row in rows]

    async def since(self, conn: Connection, entry_id: str, record_id: int) -> list[AuditRecord]:
        rows = await self._since.all(conn, entry_id=entry_id, id=record_id)
        return [AuditRecord(**row) for row in rows]
