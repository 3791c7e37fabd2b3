"""Items from outside: each one's JSON, stored once, the rejected ones, and the router's counts."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import (
    BigInteger,
    LargeBinary,
    Text,
    bindparam,
    delete,
    exists,
    func,
    select,
    union_all,
)
from sqlalchemy.dialects.postgresql import insert

from domain.routing.intake import Rejection
from stores.database import Connection
from stores.paging import Paged
from stores.sql import Appends, Statement, among, param, transpose, unnest, upsert_one
from stores.tables import Key, Tables, Time, primary, required, serial


class ItemStore:
    def __init__(self, tables: Tables) -> None:
        items = tables.declare(
            "items", primary("id", Key), required("json", LargeBinary), required("stored_at", Time)
        )
        tables.index("items_time", items.c.stored_at)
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
        tallies = tables.declare("tallies", primary("name", Key), required("count", BigInteger))

        new = insert(items).from_select(
            list(items.c), unnest(items.c.id, items.c.json).add_columns(param(items.c.stored_at))
        )
        self._put = Statement(
            new.on_conflict_do_update(
                index_elements=[items.c.id],
                set_={"json": new.excluded.json, "stored_at": new.excluded.stored_at},
                where=items.c.json != new.excluded.json,
            )
        )
        self._get = Statement(select(items.c.id, items.c.json).where(among(items.c.id, "ids")))
        live = tables["publications"].c
        bulk = (items.c.id, items.c.json), (live.id, live.html)
        self._sizes = Statement(
            union_all(
                *(select(id, func.octet_length(text)).where(among(id, "ids")) for id, text in bulk)
            )
        )
        newest = select(items.c.stored_at, items.c.id).order_by(items.c.stored_at.desc())
        self._recent = Statement(newest.limit(bindparam("limit")))
        unused = select(items.c.id).where(
            items.c.stored_at < param(items.c.stored_at, "before"),
            ~exists().where(tables["messages"].c.item_id == items.c.id),
        )
        unused = unused.limit(bindparam("limit")).with_for_update(skip_locked=True)
        some = func.array(unused.correlate(None).scalar_subquery())
        self._prune = Statement(
            delete(items).where(items.c.id == func.any(some)).returning(items.c.id)
        )

        self._given = [column.name for column in rejects.c[1:]]
        bad = insert(rejects).from_select(self._given, unnest(*rejects.c[1:]))
        self._reject = Statement(
            bad.on_conflict_do_update(
                index_elements=[rejects.c.item_id],
                set_={name: bad.excluded[name] for name in self._given},
            )
        )
        self._forgive = Statement(delete(rejects).where(among(rejects.c.item_id, "ids")))
        self._prune_rejections = Statement(
            delete(rejects).where(rejects.c.rejected_at < param(rejects.c.rejected_at, "before"))
        )
        self.rejections = Paged(
            "rejected items",
            select(rejects),
            rejects.c.id,
            read=lambda row: Rejection(**row),
            descending=True,
        )

        more = insert(tallies).from_select(list(tallies.c), unnest(*tallies.c))
        self._tally = Statement(
            more.on_conflict_do_update(
                index_elements=[tallies.c.name],
                set_={"count": tallies.c["count"] + more.excluded["count"]},
            )
        )
        self._tallies = Statement(select(tallies))
        self._set_cursor = Statement(upsert_one(tables["cursors"]))

    async def put(self, conn: Connection, encoded: Mapping[str, bytes], now: datetime) -> None:
        ids = sorted(encoded)  # so that batches which overlap cannot deadlock
        await self._put.all(conn, id=ids, json=[encoded[id] for id in ids], stored_at=now)

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, bytes]:
        return {row[0]: row[1] for row in await self._get.all(conn, ids=ids)}

    async def sizes(self, conn: Connection, ids: list[str]) -> dict[str, int]:
        """About how many bytes each item or entry has, found without reading them."""
        return {row[0]: row[1] for row in await self._sizes.all(conn, ids=ids)}

    async def recent(self, conn: Connection, limit: int) -> list[tuple[datetime, str]]:
        return [(row[0], row[1]) for row in await self._recent.all(conn, limit=limit)]

    async def prune(self, conn: Connection, before: datetime, limit: int) -> int:
        """Remove old items that the log no longer names."""
        return len(await self._prune.all(conn, before=before, limit=limit))

    def settle(self, appends: Appends, verdicts: Mapping[str, Rejection | None]) -> None:
        """Keep each item's latest rejection, until the item is accepted."""
        rejected = [each for each in verdicts.values() if each]
        appends.add(self._forgive, ids=[id for id, each in verdicts.items() if not each])
        appends.add(self._reject, **transpose(rejected, *self._given))

    async def prune_rejections(self, conn: Connection, before: datetime) -> None:
        await self._prune_rejections.all(conn, before=before)

    def tally(self, appends: Appends, counts: Mapping[str, int]) -> None:
        appends.add(self._tally, name=list(counts), count=list(counts.values()))

    async def tallies(self, conn: Connection) -> dict[str, int]:
        return {row[0]: row[1] for row in await self._tallies.all(conn)}

    async def set_cursor(self, conn: Connection, name: str, position: int) -> None:
        """Unlike the log's cursors, the poller's move back for a backfill."""
        await self._set_cursor.all(conn, name=name, position=position)
