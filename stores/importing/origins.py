"""Hashes by which an importer knows what it has imported before."""

from typing import NamedTuple

from sqlalchemy import any_, false, func, insert, select, true, union_all

from stores.core.database import Connection
from stores.core.sql import Statement, array_param, unnest
from stores.core.tables import Key, Tables, primary
from stores.core.writes import Writes


class Origin(NamedTuple):
    mark: str
    entry_id: str
    purged: bool


class OriginStore:
    def __init__(self, tables: Tables) -> None:
        origins = tables.declare(
            "origins", primary("mark", Key), primary("entry_id", Key, tables.belongs_to("entries"))
        )
        tables.index("origins_entry", origins.c.entry_id)
        purges = tables["purges"]
        marks = array_param(origins.c.mark, "marks")
        self._add = Statement(insert(origins).from_select(list(origins.c), unnest(*origins.c)))
        self._find = Statement(
            union_all(
                select(origins, false()).where(origins.c.mark == any_(marks)),
                select(func.unnest(purges.c.origins).collate("C"), purges.c.entry_id, true()).where(
                    purges.c.origins.op("&&")(marks)
                ),
            )
        )

    def add(self, writes: Writes, entry_id: str, marks: set[str]) -> None:
        writes.append(self._add, mark=list(marks), entry_id=[entry_id] * len(marks))

    async def find(self, conn: Connection, marks: list[str]) -> list[Origin]:
        return [Origin(*row) for row in await self._find.replanned(conn, marks=marks)]
