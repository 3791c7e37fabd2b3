"""The items from outside that could not be routed."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Text, delete, select
from sqlalchemy.dialects.postgresql import insert

from domain.routing.intake import Rejection
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, param, transpose, unnest
from stores.core.tables import Key, Tables, Time, required, serial
from stores.core.writes import Writes


class RejectionStore:
    def __init__(self, tables: Tables) -> None:
        rejects = tables.declare(
            "rejections",
            serial("id"),
            required("source", Text),
            required("item_id", Key),
            required("reason", Text),
            required("excerpt", Text),
            required("rejected_at", Time),
        )
        tables.index("rejections_item", rejects.c.item_id, unique=True)
        tables.index("rejections_time", rejects.c.rejected_at)
        self._given = [column.name for column in rejects.c[1:]]
        bad = insert(rejects).from_select(self._given, unnest(*rejects.c[1:]))
        self._reject = Statement(
            bad.on_conflict_do_update(
                index_elements=[rejects.c.item_id],
                set_={name: bad.excluded[name] for name in self._given},
            )
        )
        self._forgive = Statement(delete(rejects).where(among(rejects.c.item_id, "ids")))
        self._prune = Statement(
            delete(rejects).where(rejects.c.rejected_at < param(rejects.c.rejected_at, "before"))
        )
        self.newest = Paged(
            "rejected items",
            select(rejects),
            rejects.c.id,
            read=lambda row: Rejection(**row),
            descending=True,
        )

    def record(self, writes: Writes, verdicts: Mapping[str, Rejection | None]) -> None:
        """Keep each item's latest rejection, until the item is accepted."""
        rejected = [each for each in verdicts.values() if each]
        writes.append(self._forgive, ids=[id for id, each in verdicts.items() if not each])
        writes.append(self._reject, **transpose(rejected, *self._given))

    async def prune(self, conn: Connection, before: datetime) -> None:
        await self._prune.all(conn, before=before)
