"""Feeds: the listable publications, in all, under a term or in a vocabulary."""

from collections import defaultdict
from datetime import datetime
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    any_,
    case,
    delete,
    func,
    insert,
    select,
    true,
    tuple_,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by, array

from domain.core.actors import Secrecy
from domain.publishing.publications import FeedFilter, PublicationRef
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.sql import Statement, among, array_param, count, equals, param
from stores.core.state import current_epoch
from stores.core.tables import END_OF_TIME, Key, Tables, Time, primary, required
from stores.core.writes import Writes


class FeedPage(NamedTuple):
    where: FeedFilter
    limit: int
    before_time: datetime = END_OF_TIME
    before_id: str = ""


def listed_as(terms: Table) -> ColumnElement[str]:
    """The slug of a merged term still gives a feed: that of the term that took its place."""
    return func.coalesce(terms.c.merged_into, terms.c.id)


class ListingStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        # A publication is listed under its terms, all their ancestors and the names of their
        # vocabularies, so that the feed of any of those is one range of the primary key.
        listings = tables.declare(
            "listings",
            primary("term_id", Key),
            primary("published_at", Time),
            primary("entry_id", Key),
            required("type", Key),
            required("language", Key, server_default=""),
        )
        tables.index("listings_entry", listings.c.entry_id)

        terms, live = tables["terms"], tables["publications"]
        lineage = func.unnest(
            func.array_cat(terms.c.ancestor_ids, array(terms.c["id", "vocabulary"]))
        )
        rows = select(lineage, *live.c["published_at", "id", "type", "language"]).distinct()
        rows = rows.where(
            among(live.c.id, "ids"),
            live.c.secrecy == Secrecy.LISTED.value,
            terms.c.id == any_(live.c.term_ids),
        )
        self._clear = Statement(delete(listings).where(among(listings.c.entry_id, "ids")))
        self._fill = Statement(insert(listings).from_select(list(listings.c), rows))
        self._entries = Statement(select(listings.c.entry_id).where(equals(listings.c.term_id)))
        self._pages = lru_cache(200)(self._pages_statement)
        self._count = cache(self._count_statement)

    def _listed(
        self, asked: dict[str, Any], limit: int | None = None, without: tuple[str, ...] = ()
    ) -> Select[*tuple[Any, ...]]:
        """Select (id, published_at), newest first: one page, or all without a limit."""
        terms, listings, live = (self._tables[n] for n in ("terms", "listings", "publications"))
        by_terms = asked.keys() & {"term", "vocabulary"}
        source, id = (listings, listings.c.entry_id) if by_terms else (live, live.c.id)

        query = select(id.label("id"), source.c.published_at).correlate_except(source)
        for name in sorted(asked.keys() & {"type", "language"}):
            query = query.where(source.c[name] == asked[name])
        query = query.where(*(source.c.type != type for type in without))
        if limit is not None:
            start = tuple_(asked["before_time"], asked["before_id"])
            query = query.where(tuple_(source.c.published_at, id) < start)
            query = query.order_by(source.c.published_at.desc(), id.desc()).limit(limit)
        if not by_terms:
            return query.where(live.c.secrecy == Secrecy.LISTED.value)
        if "term" not in asked:
            return query.where(listings.c.term_id == asked["vocabulary"])

        # Several vocabularies may have a term of this slug: merge the newest of each.
        newest = query.where(listings.c.term_id == listed_as(terms)).lateral()
        return (
            select(newest)
            .select_from(terms.join(newest, true()))
            .correlate_except(terms, newest)
            .where(*self._named(asked))
            .distinct()
            .order_by(newest.c.published_at.desc(), newest.c.id.desc())
            .limit(limit)
        )

    def _named(self, asked: dict[str, Any]) -> list[ColumnElement[bool]]:
        """The tests that pick the terms of the slug asked for."""
        terms = self._tables["terms"]
        columns = {"term": terms.c.slug, "vocabulary": terms.c.vocabulary}
        return [column == asked[name] for name, column in columns.items() if name in asked]

    def _count_statement(self, given: tuple[str, ...]) -> Statement:
        tables = self._tables
        asked = {name: param(tables["terms"].c.slug, name) for name in given}
        if "language" in asked:  # the kept counts do not tell languages apart
            return count(self._listed(asked))
        by_terms = asked.keys() & {"term", "vocabulary"}
        counts = counted(tables, "listings" if by_terms else "publications", "under", "type")
        kept = total(counts, *([counts.c.type == asked["type"]] if "type" in asked else ()))
        if "term" not in asked:
            under = asked.get("vocabulary", str(Secrecy.LISTED.value))
            return Statement(kept.where(counts.c.under == under))
        # A publication may have several terms of one slug, so their counts cannot be added up.
        ids = select(listed_as(tables["terms"]).label("id")).where(*self._named(asked)).subquery()
        of_one = kept.where(counts.c.under == select(ids).scalar_subquery())
        of_several = select(func.count()).select_from(self._listed(asked).subquery())
        are_several = select(func.count() > 1).select_from(ids).scalar_subquery()
        return Statement(
            select(
                case((are_several, of_several.scalar_subquery()), else_=of_one.scalar_subquery())
            )
        )

    def _pages_statement(
        self, given: tuple[str, ...], limit: int, without: tuple[str, ...] = ()
    ) -> Statement:
        """Select a row for each page asked for, with its ids, versions and times as arrays."""
        live = self._tables["publications"].alias()
        types = dict.fromkeys((*given, "before_id"), live.c.id) | {
            "before_time": live.c.published_at
        }
        # Hidden in a subquery, the arrays' lengths cannot tempt PostgreSQL to plan each call anew.
        arrays = (select(array_param(like, name)).scalar_subquery() for name, like in types.items())
        asked = func.unnest(*arrays).table_valued(*types, with_ordinality="n").render_derived()
        page = self._listed(dict(asked.c.items()), limit, without).lateral()
        version = select(live.c.version).where(live.c.id == page.c.id).scalar_subquery()
        order = page.c.published_at.desc(), page.c.id.desc()
        columns = (
            func.array_agg(aggregate_order_by(column, *order)).label(f"column_{n}")
            for n, column in enumerate((page.c.id, version, page.c.published_at))
        )
        gathered = select(*columns).select_from(page).lateral()
        rows = select(gathered, current_epoch(self._tables)).select_from(
            asked.join(gathered, true())
        )
        return Statement(rows.order_by(asked.c.n))

    def rebuild(self, writes: Writes, entry_ids: list[str]) -> None:
        """List these entries as their publications and the term tree now stand."""
        for entry_id in entry_ids:
            writes.put((self, entry_id), self._clear, ids=entry_id)
        writes.append(self._fill, ids=entry_ids)

    async def entries_under(self, conn: Connection, term_id: str) -> list[str]:
        return await self._entries.column(conn, term_id=term_id)

    async def pages(
        self, conn: Connection, wanted: list[FeedPage]
    ) -> dict[FeedPage, list[PublicationRef]]:
        """Find many pages, with one query for all that have the same filters and length."""
        alike: defaultdict[tuple[Any, ...], list[FeedPage]] = defaultdict(list)
        for page in wanted:
            alike[page.where.given, page.limit, page.where.without].append(page)
        found = {}
        for shape, pages in alike.items():
            values = zip(*((*page.where, *page[2:]) for page in pages), strict=True)
            params = dict(zip((*FeedFilter._fields, *FeedPage._fields[2:]), values, strict=True))
            rows = await self._pages(*shape).all(conn, **params)
            for page, (ids, versions, times, epoch) in zip(pages, rows, strict=True):
                columns = (
                    ids or (),
                    versions or (),
                    repeat(epoch),
                    times or (),
                    repeat(Secrecy.LISTED),
                )
                found[page] = list(map(PublicationRef, *columns))
        return found

    async def count(self, conn: Connection, where: FeedFilter) -> int:
        return int(await self._count(where.given).value(conn, **where._asdict()))
