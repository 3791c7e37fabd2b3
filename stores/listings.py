"""Feeds: the listable publications, in all or under a term."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Select, any_, delete, exists, func, insert, select, true

from domain.gate import Secrecy
from domain.publications import PublicationRef
from stores.database import Connection
from stores.sql import Statement, after, among, count, equals, equals_if_given, keyset
from stores.state import current_epoch
from stores.tables import END_OF_TIME, Key, Tables, Time, primary, required


@dataclass(slots=True)
class FeedFilter:
    term: str | None = None
    vocabulary: str | None = None
    type: str | None = None

    @property
    def shape(self) -> tuple[bool, bool, bool]:
        return self.term is not None, self.vocabulary is not None, self.type is not None

    @property
    def params(self) -> dict[str, Any]:
        return {"slug": self.term, "vocabulary": self.vocabulary, "type": self.type}


class ListingStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        # A publication is listed under its terms and all their ancestors,
        # so that any term's feed is one range of the primary key.
        listings = tables.declare(
            "listings",
            primary("term_id", Key, tables.belongs_to("terms")),
            primary("published_at", Time),
            primary("entry_id", Key),
            required("type", Key),
        )
        tables.index("listings_entry", listings.c.entry_id)

        terms, live = tables["terms"], tables["publications"]
        lineage = func.unnest(func.array_append(terms.c.ancestor_ids, terms.c.id))
        rows = select(lineage, live.c.published_at, live.c.id, live.c.type).distinct()
        rows = rows.where(
            among(live.c.id, "ids"),
            live.c.secrecy == Secrecy.LISTED.value,
            terms.c.id == any_(live.c.term_ids),
        )
        self._clear = Statement(delete(listings).where(among(listings.c.entry_id, "ids")))
        self._fill = Statement(insert(listings).from_select(list(listings.c), rows))
        self._entries = Statement(select(listings.c.entry_id).where(equals(listings.c.term_id)))
        self._page = lru_cache(200)(self._page_statement)
        self._count = cache(lambda shape: count(self._listed(shape, limit=None)))

    def _listed(self, shape: tuple[bool, ...], limit: int | None) -> Select[*tuple[Any, ...]]:
        """Select (id, published_at), newest first: one page, or all without a limit."""
        by_term, by_vocabulary, by_type = shape
        terms, listings, live = (self._tables[n] for n in ("terms", "listings", "publications"))
        source = listings if by_term else live
        id = listings.c.entry_id if by_term else live.c.id

        query = select(id.label("id"), source.c.published_at)
        if by_type:
            query = query.where(equals(source.c.type))
        if limit is not None:
            key, start = keyset(source.c.published_at, id)
            query = query.where(key < start).order_by(source.c.published_at.desc(), id.desc())
        query = query.limit(limit)
        if not by_term:
            if by_vocabulary:
                query = query.where(
                    exists().where(terms.c.id == any_(live.c.term_ids), equals(terms.c.vocabulary))
                )
            return query.where(live.c.secrecy == Secrecy.LISTED.value)

        # Several vocabularies may have a term of this slug: merge the newest of each.
        newest = query.where(listings.c.term_id == terms.c.id).lateral()
        return (
            select(newest)
            .select_from(terms.join(newest, true()))
            .where(equals(terms.c.slug), equals_if_given(terms.c.vocabulary))
            .distinct()
            .order_by(newest.c.published_at.desc(), newest.c.id.desc())
            .limit(limit)
        )

    def _page_statement(self, shape: tuple[bool, ...], limit: int) -> Statement:
        # The limit is part of the SQL, so that PostgreSQL plans it once and not on each call.
        page = self._listed(shape, limit).subquery()
        live = self._tables["publications"].alias()
        version = select(live.c.version).where(live.c.id == page.c.id).scalar_subquery()
        return Statement(
            select(page.c.id, version, current_epoch(self._tables), page.c.published_at).order_by(
                page.c.published_at.desc(), page.c.id.desc()
            )
        )

    async def rebuild(self, conn: Connection, entry_ids: list[str]) -> None:
        """List these entries as their publications and the term tree now stand."""
        await self._clear.all(conn, ids=entry_ids)
        await self._fill.all(conn, ids=entry_ids)

    async def entries_under(self, conn: Connection, term_id: str) -> list[str]:
        return await self._entries.column(conn, term_id=term_id)

    async def page(
        self, conn: Connection, where: FeedFilter, start: tuple[Any, ...] | None, limit: int
    ) -> list[PublicationRef]:
        statement = self._page(where.shape, limit)
        rows = await statement.all(conn, **where.params, **after(start or (END_OF_TIME, "")))
        listed = Secrecy.LISTED
        return [PublicationRef(*row, listed) for row in rows]  # type: ignore[call-arg]

    async def count(self, conn: Connection, where: FeedFilter) -> int:
        return int(await self._count(where.shape).value(conn, **where.params))
