"""The index by which head and live revisions are found: their words, tags and measures."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from asyncpg import Record
from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Integer,
    Numeric,
    Select,
    Table,
    Text,
    and_,
    bindparam,
    cast,
    column,
    delete,
    exists,
    func,
    literal_column,
    or_,
    select,
    table,
)
from sqlalchemy.dialects.postgresql import REGCONFIG, TSVECTOR, insert

from domain.editing.entries import Entry
from domain.live.gate import Secrecy, State
from stores.database import Connection
from stores.editing.entries import entry_from
from stores.sql import Appends, Statement, after, among, attributes, equals, keyset, param, unnest
from stores.state import current_epoch
from stores.tables import END_OF_TIME, Key, Tables, primary, required

_LANGUAGE = cast(bindparam("language", type_=Text), REGCONFIG)
_TEXT = bindparam("text", type_=Text)
_WORDS = func.websearch_to_tsquery(_LANGUAGE, _TEXT)


@dataclass(slots=True)
class Criteria:
    """What to find. All that is given must hold."""

    language: str
    text: str | None = None
    type: str | None = None
    tag_sets: list[list[str]] = field(default_factory=list)
    """The revision has a tag of each set."""
    ranges: list[tuple[str, Decimal, Decimal]] = field(default_factory=list)
    # For entries alone:
    state: State | None = None
    owner: str | None = None
    changed_since: datetime | None = None
    changed_before: datetime | None = None
    published_since: datetime | None = None
    published_before: datetime | None = None

    @property
    def params(self) -> dict[str, Any]:
        """Their names are also the shape of the query."""
        params = {name: value for name, value in attributes(self).items() if value is not None}
        params |= {f"tags_{n}": tags for n, tags in enumerate(params.pop("tag_sets"))}
        for n, (name, low, high) in enumerate(params.pop("ranges")):
            params |= {f"range_{n}": name, f"low_{n}": low, f"high_{n}": high}
        return params


_Shape = tuple[str, ...]
_Select = Select[*tuple[Any, ...]]


class FinderStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._documents = documents = tables.declare(
            "documents",
            primary("entry_id", Key, tables.belongs_to("entries")),
            primary("revision", Integer),
            required("tags", ARRAY(Text)),
            required("words", TSVECTOR),
        )
        tables.index("documents_words", documents.c.words, using="gin")
        tables.index("documents_tags", documents.c.tags, using="gin")
        self._measures = measures = tables.declare(
            "measures",
            primary("entry_id", Key, tables.belongs_to("entries")),
            primary("revision", Integer),
            primary("name", Key),
            primary("value", Numeric),
        )
        tables.index("measures_value", measures.c.name, measures.c.value)

        texts = [column(name, Text) for name in ("language", "tags", "title", "summary", "body")]
        given = unnest(documents.c.entry_id, documents.c.revision, *texts).subquery()
        title, summary, body = (
            func.setweight(
                func.to_tsvector(cast(given.c.language, REGCONFIG), given.c[name]),
                literal_column(f"'{weight}'"),
            )
            for name, weight in (("title", "A"), ("summary", "B"), ("body", "D"))
        )
        tags = func.string_to_array(given.c.tags, " ")
        rows = select(*given.c[:2], tags, title.op("||")(summary).op("||")(body))
        self._add = self._adder(documents, rows, given)
        given = unnest(*measures.c).subquery()
        self._add_measures = self._adder(measures, select(given), given)
        self._prune = {
            each: Statement(delete(each).where(among(each.c.entry_id, "ids"), ~self._in_use(each)))
            for each in (documents, measures)
        }
        self._clear = [Statement(delete(each)) for each in (documents, measures)]
        self._statement = lru_cache(200)(lambda build, shape: Statement(build(shape)))
        self._stems = Statement(select(func.tsvector_to_array(func.to_tsvector(_LANGUAGE, _TEXT))))
        self._languages = Statement(
            select(column("cfgname")).select_from(table("pg_ts_config")).order_by("cfgname")
        )

    def _in_use(self, rows: Any) -> ColumnElement[bool]:
        entries = self._tables["entries"]
        shown = or_(rows.c.revision == entries.c.head, rows.c.revision == entries.c.live)
        return exists().where(entries.c.id == rows.c.entry_id, shown).correlate_except(entries)

    def _adder(self, into: Table, rows: Select[*tuple[Any, ...]], given: Any) -> Statement:
        new = insert(into).from_select(list(into.c), rows.where(self._in_use(given)))
        return Statement(new.on_conflict_do_nothing())

    def add(
        self,
        appends: Appends,
        entry_id: str,
        revision: int,
        measures: set[tuple[str, Decimal]] | None,
        **texts: str,
    ) -> None:
        """Index a revision, and forget those that the entry no longer has as head or live.

        `measures` is None if its type declares nothing that has any.
        """
        key: dict[str, list[Any]] = {"entry_id": [entry_id], "revision": [revision]}
        appends.add(self._add, **key, **{name: [text] for name, text in texts.items()})
        appends.add(self._prune[self._documents], ids=[entry_id])
        if measures is not None:
            appends.add(self._prune[self._measures], ids=[entry_id])
            for name, value in measures:
                appends.add(self._add_measures, **key, name=[name], value=[value])

    async def clear(self, conn: Connection) -> None:
        for statement in self._clear:
            await statement.all(conn)

    async def languages(self, conn: Connection) -> list[str]:
        return await self._languages.column(conn)

    async def stems(self, conn: Connection, language: str, text: str) -> list[str]:
        return list(await self._stems.value(conn, language=language, text=text))

    async def publications(
        self, conn: Connection, criteria: Criteria, start: tuple[Any, ...] | None, limit: int
    ) -> list[Record]:
        """Return (id, version, epoch, published_at, rank) of listable ones, newest first."""
        return await self._run(conn, self._publications_page, criteria, start, limit)

    async def count_publications(self, conn: Connection, criteria: Criteria) -> int:
        return int((await self._run(conn, self._publications_count, criteria))[0][0])

    async def entries(
        self, conn: Connection, criteria: Criteria, start: tuple[Any, ...] | None, limit: int
    ) -> list[Entry]:
        """Last changed first."""
        return list(
            map(entry_from, await self._run(conn, self._entries_page, criteria, start, limit))
        )

    async def count_entries(self, conn: Connection, criteria: Criteria) -> int:
        return int((await self._run(conn, self._entries_count, criteria))[0][0])

    async def _run(
        self,
        conn: Connection,
        build: Callable[[_Shape], _Select],
        criteria: Criteria,
        start: tuple[Any, ...] | None = None,
        limit: int = 0,
    ) -> list[Record]:
        statement = self._statement(build, tuple(params := criteria.params))
        # A rare word wants the index and a common one a walk by date, so no one plan suits all.
        simple = params.keys() <= {"language", "type", "state", "owner"}
        run = statement.all if simple else statement.replanned
        return await run(conn, **params, **after(start or (END_OF_TIME, "")), limit=limit)

    def _publications(self, shape: _Shape) -> _Select:
        live, epoch = self._tables["publications"], current_epoch(self._tables).label("epoch")
        rows = select(live.c.id, live.c.version, epoch, live.c.published_at)
        listed = live.c.secrecy == Secrecy.LISTED.value
        return rows.where(listed, *self._matches(shape, live, live.c.revision))

    def _publications_count(self, shape: _Shape) -> _Select:
        return select(func.count()).select_from(self._publications(shape).subquery())

    def _publications_page(self, shape: _Shape) -> _Select:
        live = self._tables["publications"]
        rows = _page(self._publications(shape), live.c.published_at, live.c.id)
        if "text" not in shape:
            return rows
        page = rows.add_columns(self._documents.c.words).subquery()
        ranked = select(
            *page.c[:4], func.ts_rank(page.c.words, select(_WORDS).scalar_subquery(), 1)
        )
        return ranked.order_by(page.c.published_at.desc(), page.c.id.desc())

    def _entries(self, shape: _Shape) -> _Select:
        entries = self._tables["entries"]
        tests = {
            "state": (entries.c.state, operator.eq),
            "owner": (entries.c.owner, operator.eq),
            "changed_since": (entries.c.updated_at, operator.ge),
            "changed_before": (entries.c.updated_at, operator.lt),
            "published_since": (entries.c.published_at, operator.ge),
            "published_before": (entries.c.published_at, operator.lt),
        }
        rows = select(entries).where(
            *(test(c, param(c, name)) for name, (c, test) in tests.items() if name in shape),
            *self._matches(shape, entries, entries.c.head),
        )
        return rows if "state" in shape else rows.where(entries.c.state != State.DELETED.value)

    def _entries_count(self, shape: _Shape) -> _Select:
        return select(func.count()).select_from(self._entries(shape).subquery())

    def _entries_page(self, shape: _Shape) -> _Select:
        return _page(self._entries(shape), *self._tables["entries"].c["updated_at", "id"])

    def _matches(
        self, shape: _Shape, source: Table, revision: ColumnElement[Any]
    ) -> Iterator[ColumnElement[Any]]:
        documents = self._documents
        if "text" in shape or "tags_0" in shape:
            yield and_(documents.c.entry_id == source.c.id, documents.c.revision == revision)
        for name in shape:
            match name.partition("_"):
                case "type", _, _:
                    yield equals(source.c.type)
                case "text", _, _:
                    yield documents.c.words.op("@@")(_WORDS)
                case "tags", _, _:
                    yield documents.c.tags.op("&&")(param(documents.c.tags, name))
                case "range", _, n:
                    each = self._measures.alias()
                    low, high = (param(each.c.value, f"{end}_{n}") for end in ("low", "high"))
                    own = each.c.entry_id == source.c.id, each.c.revision == revision
                    yield exists().where(
                        *own, equals(each.c.name, name), each.c.value.between(low, high)
                    )


def _page(rows: _Select, *order: ColumnElement[Any]) -> _Select:
    key, start = keyset(*order)
    return rows.where(key < start).order_by(*(c.desc() for c in order)).limit(bindparam("limit"))
