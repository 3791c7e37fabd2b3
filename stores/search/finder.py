"""Finding publications and entries by what the index holds of their revisions."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import orjson
from asyncpg import Record
from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    Text,
    and_,
    bindparam,
    func,
    literal,
    select,
)

from domain.content.entries import Entry
from domain.content.states import Mark, State
from domain.core.actors import Secrecy
from domain.core.json_values import without_none
from domain.publishing.publications import PublicationRef
from domain.search.filters import SortKey, Test
from stores.content import reach
from stores.content.entries import entry_from
from stores.content.reach import within_reach
from stores.content.translations import is_behind
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, attributes, equals, equals_if_given, param
from stores.core.state import current_epoch
from stores.core.tables import Tables
from stores.publishing.publications import listed_ref
from stores.search import filters, marks, ranking, shortcuts
from stores.search.ordering import Sorted, Start
from stores.search.shortcuts import Walk

FEW = 500


@dataclass(slots=True)
class Criteria:
    """What to find. All that is given must hold."""

    text: str | None = None
    """A `tsquery`."""
    type: str | None = None
    tag_sets: list[list[str]] = field(default_factory=list)
    """The revision has a tag of each set."""
    term_sets: list[list[str]] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    order: tuple[SortKey, ...] = ()
    ids: list[str] | None = None
    """All that can match, if those are few."""
    written_in: str | None = None
    reach: dict[str, Any] = field(default_factory=dict)
    """Only what is within someone's rights: see `reach_of`."""
    # For entries alone:
    behind: bool | None = None
    state: State | None = None
    mark: Mark | None = None
    draft_title: str | None = None
    assignee: str | None = None
    changed_since: datetime | None = None
    changed_before: datetime | None = None
    published_since: datetime | None = None
    published_before: datetime | None = None

    @property
    def params(self) -> dict[str, Any]:
        """Their names are also the shape of the query."""
        params = without_none(attributes(self))
        del params["order"]
        if mark := params.pop("mark", None):
            params[f"mark_{mark}"] = True
        params |= without_none(params.pop("reach"))
        sets = params.pop("tag_sets") + params.pop("term_sets")
        params |= {f"tags_{n}": tags for n, tags in enumerate(sets)}
        for test in params.pop("tests"):
            params[f"test_{orjson.dumps(filters.shape_of(test, params)).decode()}"] = True
        return params

    def walk(self, start: Start, limit: int) -> Walk | None:
        """The short cut to a page of it, if there is one."""
        (key, *more_keys), is_missing = self.order, start and start[0] is None
        if more_keys or key.is_column or is_missing or not self.term_sets or self.text is not None:
            return None
        params = replace(self, term_sets=[]).params.items()
        others = tuple((name, tuple(v) if isinstance(v, list) else v) for name, v in params)
        return Walk(key, limit, others, tuple(map(tuple, self.term_sets)), start)


_Shape = tuple[str, ...]


class FinderStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._documents, self._measures = tables["documents"], tables["measures"]
        self.best = lru_cache(200)(self._best_statement)
        self.ranked = lru_cache(200)(self._ranked_statement)
        self._candidates = lru_cache(200)(self._candidates_statement)
        self.feed = lru_cache(200)(self._feed)
        self.entries = lru_cache(200)(self._entries)
        self._entry_ids = lru_cache(200)(self._entry_ids_statement)
        self.sorted = lru_cache(200)(self._sorted)
        self._walks = lru_cache(200)(self._walks_statement)
        self._live = lru_cache(50)(self._live_statement)
        self._by_term = lru_cache(200)(self._by_term_statement)
        self._by_month = lru_cache(200)(self._by_month_statement)

    async def few_ids(self, conn: Connection, criteria: Criteria) -> list[str] | None:
        """Return the entries that have the words and the tags, unless they are many.

        The planner takes a value that it has not seen for a common one, and would walk the whole
        list by date to find a page of it.
        """
        params = criteria.params
        ids = await self._candidates(*params).replanned(conn, **params)
        return [row[0] for row in ids] if len(ids) < FEW else None

    def _candidates_statement(self, *shape: str) -> Statement:
        # Materialized, it is planned without regard to the limit, and still stops there.
        matches = select(self._documents.c.entry_id).where(*self._document_tests(shape))
        return Statement(select(matches.cte().prefix_with("MATERIALIZED")).limit(FEW))

    def _best_statement(self, *shape: str) -> Statement:
        others = tuple(name for name in shape if name != "text")
        return ranking.best_of_few(self._tables, self._publications(others))

    def _ranked_statement(self, *shape: str) -> Statement:
        return ranking.newest_with_ranks(self._tables, self._publications(shape))

    def _feed(self, *shape: str) -> Paged[PublicationRef]:
        """Listable publications, newest first. The shape is the names of `Criteria.params`."""
        key = self._tables["publications"].c["published_at", "id"]
        rows = self._publications(shape)
        return Paged("feed", rows, *key, read=listed_ref, descending=True, replanned=True)

    def _publications(self, shape: _Shape) -> Select[*tuple[Any, ...]]:
        live, epoch = self._tables["publications"], current_epoch(self._tables).label("epoch")
        rows = select(live.c.id, live.c.version, epoch, live.c.published_at)
        listed = live.c.secrecy == Secrecy.LISTED.value
        return rows.where(listed, *self._matches(shape, live, live.c.revision))

    def _sorted(self, name: str, keys: tuple[SortKey, ...], *shape: str) -> Sorted:
        """The list `publications` or `entries` in another order."""
        source = self._tables[name]
        if name == "entries":
            rows, revision = self._entry_rows(shape), source.c.head
        else:
            rows, revision = self._publications(shape), source.c.revision
        return Sorted(name, rows, source, revision, self._measures, keys)

    async def walks(self, conn: Connection, wanted: list[Walk]) -> dict[Walk, list[Any]]:
        """Try the short cut to the rows that `sorted` gives. Only a full page proves anything."""
        alike: dict[tuple[Any, ...], list[Walk]] = {}
        for walk in wanted:
            alike.setdefault(walk.kind, []).append(walk)
        found: dict[Walk, list[Any]] = {walk: [] for walk in wanted}
        for (*kind, others), walks in alike.items():
            params, own = dict(others), [walk.own_params for walk in walks]
            arrays = {name: [each[name] for each in own] for name in own[0]}
            pages = [found[walk] for walk in walks]
            for row in await self._walks(*kind, *params).all(conn, **params, **arrays):
                pages[row[0] - 1].append(row[1:])
        return found

    def _walks_statement(self, key: SortKey, term_sets: int, limit: int, *shape: str) -> Statement:
        rows, live = self._publications(shape), self._tables["publications"]
        return shortcuts.walks(rows, live, self._measures, key, term_sets, limit)

    async def live_ids(self, conn: Connection, criteria: Criteria, limit: int) -> list[str]:
        """The entries whose live revision matches, whoever may read it."""
        params = criteria.params
        return [row[0] for row in await self._live(*params).replanned(conn, **params, limit=limit)]

    def _live_statement(self, *shape: str) -> Statement:
        live = self._tables["publications"]
        rows = select(live.c.id).where(*self._matches(shape, live, live.c.revision))
        if set(shape) & set(reach.PARAMS):
            entries = self._tables["entries"]
            rows = rows.where(entries.c.id == live.c.id, within_reach(entries, shape))
        return Statement(rows.order_by(live.c.id).limit(bindparam("limit")))

    async def term_counts(
        self, conn: Connection, criteria: Criteria, vocabulary: str | None, limit: int
    ) -> list[Record]:
        """Return (term id, count) of listable matches, the greatest count first."""
        params = criteria.params
        statement = self._by_term(*params)
        return await statement.replanned(conn, **params, vocabulary=vocabulary, limit=limit)

    def _by_term_statement(self, *shape: str) -> Statement:
        terms, listings = self._tables["terms"], self._tables["listings"]
        matches = self._publications(shape).with_only_columns(self._tables["publications"].c.id)
        rows = select(terms.c.id, func.count()).where(
            listings.c.term_id == terms.c.id,
            listings.c.entry_id.in_(matches),
            terms.c.merged_into.is_(None),
            equals_if_given(terms.c.vocabulary),
        )
        rows = rows.group_by(terms.c.id).order_by(func.count().desc(), terms.c.name_key, terms.c.id)
        return Statement(rows.limit(bindparam("limit")))

    async def month_counts(self, conn: Connection, criteria: Criteria, zone: str) -> list[Record]:
        """Return (YYYY-MM, count) of listable matches, the latest month first."""
        params = criteria.params
        return await self._by_month(*params).replanned(conn, **params, zone=zone)

    def _by_month_statement(self, *shape: str) -> Statement:
        time = self._publications(shape).subquery().c.published_at
        start = func.date_trunc(
            literal("month"), func.timezone(bindparam("zone", type_=Text), time)
        )
        rows = select(func.to_char(start, literal("YYYY-MM")), func.count())
        return Statement(rows.group_by(start).order_by(start.desc()))

    def _entry_rows(self, shape: _Shape) -> Select[*tuple[Any, ...]]:
        entries = self._tables["entries"]
        tests = {
            "state": (entries.c.state, operator.eq),
            "assignee": (entries.c.assignee, operator.eq),
            "changed_since": (entries.c.updated_at, operator.ge),
            "changed_before": (entries.c.updated_at, operator.lt),
            "published_since": (entries.c.published_at, operator.ge),
            "published_before": (entries.c.published_at, operator.lt),
        }
        rows = select(entries).where(
            *(test(c, param(c, name)) for name, (c, test) in tests.items() if name in shape),
            *self._matches(shape, entries, entries.c.head),
            within_reach(entries, shape),
        )
        if "state" not in shape:
            rows = rows.where(entries.c.state != State.DELETED.value)
        return rows

    async def entry_ids(self, conn: Connection, params: dict[str, Any], limit: int) -> list[str]:
        """Those of the list `entries`, in no order."""
        return (await self._entry_ids(*params).replanned(conn, **params, limit=limit))[0][0] or []

    def _entry_ids_statement(self, *shape: str) -> Statement:
        ids = self._entry_rows(shape).with_only_columns(self._tables["entries"].c.id)
        return Statement(select(func.array_agg(ids.limit(bindparam("limit")).subquery().c.id)))

    def _entries(self, *shape: str) -> Paged[Entry]:
        """Entries by their heads, last changed first."""
        entries, rows = self._tables["entries"], self._entry_rows(shape)
        # A rare word wants the index and a common one a walk by date, so no one plan suits all.
        varies = not {"type", "state"}.issuperset(shape)
        key = entries.c["updated_at", "id"]
        is_kept = {"type", "state", "reach_types"}.issuperset(shape)
        length = self._kept_count(shape) if is_kept else None
        return Paged(
            "entries", rows, *key, read=entry_from, descending=True, replanned=varies, length=length
        )

    def _kept_count(self, shape: _Shape) -> Select[*tuple[Any, ...]]:
        counts = counted(self._tables, "entries", "state", "type")
        tests = [equals(counts.c[name]) for name in ("state", "type") if name in shape]
        if "reach_types" in shape:
            tests.append(among(counts.c.type, "reach_types"))
        if "state" not in shape:
            tests.append(counts.c.state != State.DELETED.value)
        return total(counts, *tests)

    def _document_tests(self, shape: _Shape) -> list[ColumnElement[Any]]:
        words, tags = self._documents.c["words", "tags"]
        tests: list[ColumnElement[Any]] = [ranking.has_words(words)] if "text" in shape else []
        return tests + [tags.op("&&")(param(tags, n)) for n in shape if n.startswith("tags_")]

    def _matches(
        self, shape: _Shape, source: Table, revision: ColumnElement[Any]
    ) -> Iterator[ColumnElement[Any]]:
        documents = self._documents
        if tests := self._document_tests(shape):
            yield and_(
                *tests, documents.c.entry_id == source.c.id, documents.c.revision == revision
            )
        for name in shape:
            match name.partition("_"):
                case "type", _, _:
                    yield equals(source.c.type)
                case "written", _, _:
                    yield equals(source.c.language, name)
                case "behind", _, _:
                    yield is_behind(self._tables, shape)
                case "mark", _, mark:
                    yield marks.has_mark(self._tables, Mark(mark))
                case "draft", _, _:
                    yield marks.has_draft_title(self._tables)
                case "ids", _, _:
                    yield among(source.c.id, name)
                case "test", _, test:
                    yield filters.condition(self._tables, orjson.loads(test), source, revision)
