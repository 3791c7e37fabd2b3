"""What intents are judged by: the part of the audit log that follows what each has seen."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import literal, select, true, update

from domain.core.audit import AuditRecord
from domain.editing.intents import RELEVANT, Intent
from stores.core.database import Connection
from stores.core.sql import Statement, among, unnest
from stores.core.tables import Tables


class IntentStore:
    def __init__(self, tables: Tables) -> None:
        audit, entries = tables["audit"], tables["entries"]
        self._mark = Statement(
            update(entries)
            .where(among(entries.c.id, "ids"), ~entries.c.planned)
            .values(planned=true())
        )
        wanted = unnest(audit.c.entry_id, audit.c.id).subquery()
        self._since = Statement(
            select(audit)
            .where(audit.c.entry_id == wanted.c.entry_id, audit.c.id > wanted.c.id)
            .where(audit.c.action.in_([literal(each.value) for each in sorted(RELEVANT)]))
            .order_by(audit.c.id)
        )

    async def mark_planned(self, conn: Connection, entry_ids: list[str]) -> None:
        await self._mark.all(conn, ids=entry_ids)

    async def preload(self, conn: Connection, intents: Sequence[Intent]) -> None:
        """For intents on different locked entries, which will be judged one by one."""
        records = await self.records_since(conn, intents)
        conn.buffer.preloaded.update(
            ((self, each.entry_id, each.seen), records[each.entry_id]) for each in intents
        )

    async def records_since(
        self, conn: Connection, intents: Sequence[Intent]
    ) -> dict[str, list[AuditRecord]]:
        """Return each entry's decisions and reviews since the oldest of these intents."""
        if len(intents) == 1:
            (only,) = intents
            if (known := conn.take_preloaded((self, only.entry_id, only.seen))) is not None:
                return {only.entry_id: known}
        oldest = {each.entry_id: each.seen for each in sorted(intents, key=lambda i: -i.seen)}
        records = defaultdict[str, list[AuditRecord]](list)
        for row in await self._since.all(conn, entry_id=list(oldest), id=list(oldest.values())):
            records[row["entry_id"]].append(AuditRecord(**row))
        return records
