"""The listable publication just before or just after another."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import exists, func, select, true, tuple_

from domain.core.actors import Secrecy
from domain.publishing.publications import Publication, PublicationRef
from stores.core.database import Connection
from stores.core.sql import Statement, array_param, equals, transpose
from stores.core.state import current_epoch
from stores.core.tables import Tables
from stores.publishing.listings import listed_as
from stores.publishing.publications import listed_ref

_GIVEN = ("id", "type", "language", "published_at")


class NeighbourStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._next = cache(self._statement)

    def _statement(
        self, older: bool, under_term: bool, by_language: bool, translated: bool
    ) -> Statement:
        live, listings, terms = (self._tables[n] for n in ("publications", "listings", "terms"))
        arrays = (array_param(live.c[name]) for name in _GIVEN)
        given = func.unnest(*arrays).table_valued(*_GIVEN, with_ordinality="n").render_derived()
        position, own = live.c["published_at", "id"], tuple_(given.c.published_at, given.c.id)
        rows = select(live.c.id, live.c.version, current_epoch(self._tables), live.c.published_at)
        rows = rows.where(
            live.c.secrecy == Secrecy.LISTED.value,
            # No index has both. A further language is mostly rarer than a type, so use its index.
            (live.c.type + "" if translated else live.c.type) == given.c.type,
            live.c.id != given.c.id,  # a preview may give itself another date
            tuple_(*position) < own if older else tuple_(*position) > own,
        )
        if by_language:
            rows = rows.where(live.c.language == given.c.language)
        if under_term:
            named = listings.c.term_id == listed_as(terms)
            has = exists().where(listings.c.entry_id == live.c.id, named, equals(terms.c.slug))
            rows = rows.where(has.correlate(live))
        nearest = rows.order_by(*(c.desc() if older else c for c in position)).limit(1).lateral()
        return Statement(select(nearest, given.c.n).select_from(given.join(nearest, true())))

    async def nearest(
        self,
        conn: Connection,
        of: list[Publication],
        term: str | None,
        *,
        older: bool,
        languages: Sequence[str],
    ) -> list[PublicationRef | None]:
        """Of the same type and, among several, the same language."""
        translated = any(each.language != languages[0] for each in of)
        statement = self._next(older, term is not None, len(languages) > 1, translated)
        rows = await statement.all(conn, slug=term, **transpose(of, *_GIVEN))
        found = {row[4]: listed_ref(row) for row in rows}
        return [found.get(n) for n in range(1, len(of) + 1)]
