"""Revisions and their reviews. Triggers refuse to change either, or to delete without a purge."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    Boolean,
    CheckConstraint,
    ForeignKeyConstraint,
    Integer,
    Select,
    Text,
    bindparam,
    cast,
    false,
    func,
    select,
    true,
)

from domain.content.content import Content
from domain.content.entries import Review, Revision, RevisionKind, no_such_revision
from stores.content.reach import within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import (
    Statement,
    attributes,
    insert_many,
    insert_one,
    param,
    unnest,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required, serial
from stores.core.writes import Writes

RevisionKey = tuple[str, int]


_parse = Content.model_validate_json
_parse_short = lru_cache(500)(_parse)
"""Editors' lists show the same heads again and again, and parsing is most of their cost."""


def _revision(row: Iterable[Any]) -> Revision:
    entry_id, number, kind, reverted_to, text, *rest = row
    content = (_parse_short if len(text) < 16_000 else _parse)(text)
    return Revision(entry_id, number, RevisionKind(kind), reverted_to, content, *rest)


def _keys(keys: Sequence[RevisionKey]) -> dict[str, Any]:
    return {"entry_id": [key[0] for key in keys], "number": [key[1] for key in keys]}


def revision_rows(tables: Tables) -> Select[*tuple[Any, ...]]:
    revisions, reviews = tables["revisions"], tables["reviews"]
    latest_review = (
        select(reviews.c.approved)
        .where(reviews.c.entry_id == revisions.c.entry_id, reviews.c.revision == revisions.c.number)
        .order_by(reviews.c.id.desc())
        .limit(1)
        .scalar_subquery()
    )
    content = cast(revisions.c.content, Text).label("content")
    columns = (content if each.name == "content" else each for each in revisions.c[:-1])
    return select(*columns, func.coalesce(latest_review, false()).label("reviewed"))


class RevisionStore:
    def __init__(self, tables: Tables) -> None:
        revisions = tables.declare(
            "revisions",
            primary("entry_id", Key, tables.belongs_to("entries")),
            primary("number", Integer),
            required("kind", Key),
            optional("reverted_to", Integer),
            required("content", JSON),
            required("word_count", Integer),
            required("author", Key),
            optional("message", Text),
            required("created_at", Time),
            optional("source_items", ARRAY(Text)),
            CheckConstraint("number >= 1"),
        )
        sources = revisions.c.source_items
        tables.index("revisions_source", sources, using="gin", where=sources.is_not(None))
        key = revisions.c.entry_id, revisions.c.number
        reviews = tables.declare(
            "reviews",
            serial("id"),
            required("entry_id", Key),
            required("revision", Integer),
            required("reviewer", Key),
            required("approved", Boolean),
            optional("note", Text),
            required("reviewed_at", Time),
            ForeignKeyConstraint(["entry_id", "revision"], key, ondelete="CASCADE"),
        )
        tables.index("reviews_revision", reviews.c.entry_id, reviews.c.revision, reviews.c.id)

        rows = revision_rows(tables)
        wanted = unnest(*key).subquery()
        of_entry = rows.where(key[0] == wanted.c.entry_id)
        self._add = Statement(insert_many(revisions))
        self._one = Statement(rows.where(key[0] == param(key[0]), key[1] == param(key[1])))
        self._many = Statement(of_entry.where(key[1] == wanted.c.number))
        newest = (
            of_entry.where(key[1] < wanted.c.number)
            .order_by(key[1].desc())
            .limit(bindparam("limit"))
            .lateral()
        )
        self._pages = Statement(
            select(newest).select_from(wanted.join(newest, true())).order_by(newest.c.number.desc())
        )

        entries = tables["entries"]
        citing = rows.join(entries).where(
            sources.is_not(None),
            sources.op("@>")(param(sources)),
            within_reach(entries),
        )
        self.citing = Paged("citing", citing, *key, read=_revision)

        self._add_review = Statement(insert_one(reviews))
        self._reviews = Statement(
            select(*reviews.c[1:])
            .where(reviews.c.entry_id == wanted.c.entry_id, reviews.c.revision == wanted.c.number)
            .order_by(reviews.c.id)
        )

    def add(self, writes: Writes, revision: Revision) -> None:
        items = [c.source_item_id for c in revision.content.citations if c.source_item_id]
        row = attributes(revision) | {"source_items": items or None}
        writes.put((Revision, revision.entry_id, revision.number), self._add, **row)

    async def get(self, conn: Connection, entry_id: str, number: int) -> Revision:
        row = conn.take_preloaded((Revision, entry_id, number))
        if row := row or await self._one.first(conn, entry_id=entry_id, number=number):
            return _revision(row)
        raise no_such_revision(entry_id, number)

    async def get_many(
        self, conn: Connection, keys: list[RevisionKey]
    ) -> dict[RevisionKey, Revision]:
        rows = await self._many.all(conn, **_keys(keys))
        return {(row["entry_id"], row["number"]): _revision(row) for row in rows}

    async def pages(
        self, conn: Connection, before: list[RevisionKey], limit: int
    ) -> list[Revision]:
        """Return up to `limit` revisions before each key, newest first."""
        return [_revision(row) for row in await self._pages.all(conn, **_keys(before), limit=limit)]

    async def add_review(self, conn: Connection, review: Review) -> None:
        conn.take_preloaded((Revision, review.entry_id, review.revision))
        await self._add_review.all(conn, **attributes(review))

    async def reviews(self, conn: Connection, keys: list[RevisionKey]) -> list[Review]:
        return [Review(*row) for row in await self._reviews.all(conn, **_keys(keys))]
