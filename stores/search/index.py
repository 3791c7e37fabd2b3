"""The index of head and live revisions: their words, their tags and their measures."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Integer,
    Select,
    Table,
    Text,
    cast,
    column,
    delete,
    exists,
    func,
    literal,
    or_,
    select,
)
from sqlalchemy.dialects.postgresql import TSVECTOR, insert

from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.sql import Statement, among, unnest
from stores.core.state import current_epoch
from stores.core.tables import Key, Tables, primary, required
from stores.core.writes import Writes

_CHANGES = "publication changes"


class SearchIndexStore:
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
            primary("value", Key),
            required("term_bits", BigInteger),
        )
        tables.index(
            "measures_value", *measures.c["name", "value", "entry_id", "revision", "term_bits"]
        )

        texts = [column(name, Text) for name in ("tags", "words")]
        given = unnest(documents.c.entry_id, documents.c.revision, *texts).subquery()
        tags = func.string_to_array(given.c.tags, " ")
        rows = select(*given.c[:2], tags, cast(given.c.words, TSVECTOR))
        self._add = self._adder(documents, rows, given)
        given = unnest(*measures.c).subquery()
        self._add_measures = self._adder(measures, select(given), given)
        self._prune = {
            each: Statement(delete(each).where(among(each.c.entry_id, "ids"), ~self._in_use(each)))
            for each in (documents, measures)
        }
        # A count that every change of a publication raises as it commits, without a shared row.
        changes = tables["changes"]
        ticks = select(
            literal(_CHANGES), literal(""), literal(""), *unnest(changes.c.n).selected_columns
        )
        self._note_change = Statement(insert(changes).from_select(list(changes.c), ticks))
        self._changes = Statement(
            total(counted(tables, _CHANGES)).add_columns(current_epoch(tables))
        )
        self._forget = [
            Statement(delete(each).where(among(each.c.entry_id, "id")))
            for each in (documents, measures)
        ]

    def _in_use(self, rows: Any) -> ColumnElement[bool]:
        entries = self._tables["entries"]
        shown = or_(rows.c.revision == entries.c.head, rows.c.revision == entries.c.live)
        return exists().where(entries.c.id == rows.c.entry_id, shown).correlate_except(entries)

    def _adder(self, into: Table, rows: Select[*tuple[Any, ...]], given: Any) -> Statement:
        new = insert(into).from_select(list(into.c), rows.where(self._in_use(given)))
        return Statement(new.on_conflict_do_nothing())

    def add(
        self,
        writes: Writes,
        entry_id: str,
        revision: int,
        measures: set[tuple[str, str]],
        term_bits: int,
        **texts: str,
    ) -> None:
        """Index a revision, and forget those that the entry no longer has as head or live."""
        key: dict[str, list[Any]] = {"entry_id": [entry_id], "revision": [revision]}
        writes.append(self._add, **key, **{name: [text] for name, text in texts.items()})
        writes.append(self._prune[self._documents], ids=[entry_id])
        writes.append(self._prune[self._measures], ids=[entry_id])
        key["term_bits"] = [term_bits]
        for name, value in measures:
            writes.append(self._add_measures, **key, name=[name], value=[value])

    def note_change(self, writes: Writes) -> None:
        writes.append(self._note_change, n=[1])

    async def proof(self, conn: Connection, _: list[None]) -> dict[None, tuple[int, int]]:
        """For `batched`: a value that stays the same only while every search's result does."""
        ((changes, epoch),) = await self._changes.all(conn)
        return {None: (changes, epoch)}

    def forget(self, writes: Writes, entry_id: str) -> None:
        """It is sent before what is added, and so makes room for that."""
        for statement in self._forget:
            writes.put((statement, entry_id), statement, id=entry_id)
