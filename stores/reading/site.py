"""What the site reads: numbered pages of lists, their indexes, and the rows of sitemaps."""

from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from asyncpg import Record
from sqlalchemy import BigInteger, ColumnElement, Table, bindparam, exists, func, select, tuple_

from domain.content.terms import Term
from domain.core.actors import Secrecy
from domain.publishing.publications import FeedFilter, PublicationRef
from stores.core.database import Connection
from stores.core.sql import Statement, among, array_param, equals, param
from stores.core.state import current_epoch
from stores.core.tables import Tables
from stores.publishing.publications import listed_ref

PAGES_AHEAD = 50
"""A list is counted only this far past the page shown, so that its length costs nothing."""
_LIMIT, _OFFSET = (bindparam(name, type_=BigInteger) for name in ("limit", "offset"))
_Names = tuple[str, ...]


class Slice(NamedTuple):
    where: FeedFilter
    offset: int
    limit: int
    tags: tuple[str, ...] = ()
    """The search index has one of them for the live revision."""
    period: tuple[datetime, datetime] | None = None


class Counted(NamedTuple):
    refs: list[PublicationRef]
    total: int


def _tests(source: Table, given: _Names, without: _Names) -> list[ColumnElement[bool]]:
    """For publications or listings: the type and language asked for, and none of these types."""
    wanted = (equals(source.c[name]) for name in ("type", "language") if name in given)
    listed = [source.c.secrecy == Secrecy.LISTED.value] if "secrecy" in source.c else []
    return [*listed, *wanted, *(source.c.type != each for each in without)]


class SiteStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        live = tables["publications"]
        # Oldest first, so that a new publication changes only the last file.
        order = live.c.published_at, live.c.id
        listed = select(*order).where(live.c.secrecy == Secrecy.LISTED.value).order_by(*order)
        # Skipping to the first row reads the index alone.
        first = listed.limit(1).offset(_OFFSET).correlate(None).scalar_subquery()
        image = live.c.fields.op("->")("image")
        rows = listed.with_only_columns(
            *live.c["type", "path", "updated_at", "facts"], image, *live.c["id", "language"]
        )
        self._sitemap = Statement(rows.where(tuple_(*order) >= first).limit(_LIMIT))
        self._sitemap_of = Statement(rows.where(among(live.c.id, "ids")).order_by(None))
        ends = func.min(live.c.published_at), func.max(live.c.published_at)
        self._span = Statement(listed.order_by(None).with_only_columns(*ends))
        self._slice = cache(self._slice_statement)
        self._terms = cache(self._terms_statement)
        self._periods = cache(self._periods_statement)

    def _slice_statement(self, given: _Names, without: _Names = ()) -> Statement:
        terms, listings, live = (self._tables[n] for n in ("terms", "listings", "publications"))
        if "term" in given:
            term = select(terms.c.id).where(
                equals(terms.c.slug, "term"), equals(terms.c.vocabulary)
            )
            rows = select(listings.c.entry_id.label("id"), listings.c.published_at)
            rows = rows.where(listings.c.term_id == term.scalar_subquery())
        else:
            rows = select(live.c.id, live.c.published_at)
        rows = rows.where(*_tests(listings if "term" in given else live, given, without))
        if "period" in given:
            time = live.c.published_at
            rows = rows.where(time >= param(time, "since"), time < param(time, "before"))
        if "tags" in given:
            indexed = self._tables["documents"].c
            own = indexed.entry_id == live.c.id, indexed.revision == live.c.revision
            rows = rows.where(*own, indexed.tags.bool_op("&&")(param(indexed.tags)))
        rows = rows.order_by(*(rows.selected_columns[n].desc() for n in ("published_at", "id")))
        ahead = rows.limit(_LIMIT * PAGES_AHEAD).offset(_OFFSET).cte("ahead")
        newest = ahead.c.published_at.desc(), ahead.c.id.desc()
        page = select(ahead).order_by(*newest).limit(_LIMIT).subquery()
        version = select(live.c.version).where(live.c.id == page.c.id).scalar_subquery()
        total = _OFFSET + select(func.count()).select_from(ahead).scalar_subquery()
        epoch = current_epoch(self._tables)
        query = select(page.c.id, version, epoch, page.c.published_at, total)
        return Statement(query.order_by(page.c.published_at.desc(), page.c.id.desc()))

    async def slice(self, conn: Connection, wanted: Slice) -> Counted:
        """Find the slice with its list's length. One beyond the end has a length of 0."""
        params: dict[str, Any] = wanted.where._asdict() | wanted._asdict()
        params["since"], params["before"] = wanted.period or (None, None)
        given = (*wanted.where.given, *(name for name in ("tags", "period") if params[name]))
        statement = self._slice(given, wanted.where.without)
        # A rare tag wants the index and a common one a walk by date.
        rows = await (statement.replanned if wanted.tags else statement.all)(conn, **params)
        return Counted(list(map(listed_ref, rows)), rows[0][4] if rows else 0)

    def _terms_statement(self, given: _Names, without: _Names) -> Statement:
        terms, listings = self._tables["terms"], self._tables["listings"]
        in_use = exists().where(listings.c.term_id == terms.c.id, *_tests(listings, given, without))
        columns = (terms.c[name] for name in Term.__dataclass_fields__ if name in terms.c)
        rows = select(*columns).where(equals(terms.c.vocabulary), in_use)
        return Statement(rows.order_by(terms.c.name_key, terms.c.id).limit(_LIMIT).offset(_OFFSET))

    async def terms(
        self, conn: Connection, where: FeedFilter, offset: int, limit: int
    ) -> list[Term]:
        """The terms of a vocabulary whose lists hold something, by name."""
        statement = self._terms(where.given, where.without)
        rows = await statement.all(conn, **where._asdict(), offset=offset, limit=limit)
        return [Term(*row) for row in rows]

    async def span(self, conn: Connection) -> tuple[datetime, datetime] | None:
        """The times of the oldest and the newest listed publication."""
        ((oldest, newest),) = await self._span.all(conn)
        return (oldest, newest) if oldest else None

    def _periods_statement(self, given: _Names, without: _Names) -> Statement:
        live = self._tables["publications"]
        time = live.c.published_at
        ends = (array_param(time, name) for name in ("since", "before"))
        asked = func.unnest(*ends).table_valued("since", "before").render_derived()
        within = time >= asked.c.since, time < asked.c.before
        one = select(time).where(*within, *_tests(live, given, without)).limit(1)
        return Statement(select(asked.c.since).where(one.scalar_subquery().is_not(None)))

    async def used_periods(
        self, conn: Connection, where: FeedFilter, borders: list[datetime]
    ) -> set[datetime]:
        """Those borders after which, and before the next, something was published."""
        params = where._asdict() | {"since": borders[:-1], "before": borders[1:]}
        return set(await self._periods(where.given, where.without).column(conn, **params))

    async def sitemap_rows(self, conn: Connection, offset: int, limit: int) -> list[Record]:
        return await self._sitemap.all(conn, offset=offset, limit=limit)

    async def sitemap_rows_of(self, conn: Connection, ids: list[str]) -> list[Record]:
        return await self._sitemap_of.all(conn, ids=ids)
