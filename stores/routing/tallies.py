"""How much the router has done in all."""

from collections.abc import Mapping

from sqlalchemy import BigInteger, select
from sqlalchemy.dialects.postgresql import insert

from stores.core.database import Connection
from stores.core.sql import Statement, unnest
from stores.core.tables import Key, Tables, primary, required
from stores.core.writes import Writes


class TallyStore:
    def __init__(self, tables: Tables) -> None:
        tallies = tables.declare("tallies", primary("name", Key), required("count", BigInteger))

        more = insert(tallies).from_select(list(tallies.c), unnest(*tallies.c))
        self._add = Statement(
            more.on_conflict_do_update(
                index_elements=[tallies.c.name],
                set_={"count": tallies.c["count"] + more.excluded["count"]},
            )
        )
        self._all = Statement(select(tallies))

    def add(self, writes: Writes, counts: Mapping[str, int]) -> None:
        writes.append(self._add, name=list(counts), count=list(counts.values()))

    async def all(self, conn: Connection) -> dict[str, int]:
        return {row[0]: row[1] for row in await self._all.all(conn)}
