"""Comments, and who has an entry open."""

from datetime import datetime

from asyncpg import Record
from sqlalchemy import (
    ARRAY,
    Boolean,
    Integer,
    Text,
    bindparam,
    delete,
    func,
    or_,
    select,
    true,
    tuple_,
    update,
)

from domain.editing.comments import Comment, CommentKind
from stores.core.database import Connection
from stores.core.sql import (
    Statement,
    among,
    attributes,
    equals,
    param,
    unnest,
    upsert_one,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required


def _comment(row: Record) -> Comment:
    comment = Comment(*row)
    comment.kind = CommentKind(comment.kind)
    return comment


class CommentStore:
    def __init__(self, tables: Tables) -> None:
        comments = tables.declare(
            "comments",
            primary("id", Key),
            required("entry_id", Key, tables.belongs_to("entries")),
            required("thread_id", Key),
            required("kind", Key),
            required("author", Key),
            required("author_name", Text),
            required("body", Text),
            required("revision", Integer),
            required("created_at", Time),
            required("mentions", ARRAY(Text), server_default="{}"),
            optional("quote", Text),
            optional("quote_start", Integer),
            optional("resolved_at", Time),
            optional("edited_at", Time),
        )
        row = comments.c
        order = row.created_at, row.id
        tables.index("comments_entry", row.entry_id, *order)

        self._put = Statement(upsert_one(comments))
        self._get = Statement(select(comments).where(equals(row.id)))
        self._remove = Statement(delete(comments).where(equals(row.id)))
        thread = equals(row.entry_id, "entry"), equals(row.thread_id, "thread")
        self._resolve = Statement(
            update(comments).where(*thread).values(resolved_at=param(row.resolved_at))
        )
        self._voices = Statement(select(row.author).distinct().where(*thread))
        self._review_thread = Statement(
            select(row.thread_id)
            .where(equals(row.entry_id), row.resolved_at.is_(None))
            .where(row.kind != CommentKind.COMMENT.value)
            .order_by(*(each.desc() for each in order))
            .limit(1)
        )
        resolved = bindparam("resolved", type_=Boolean)
        in_state = or_(resolved.is_(None), row.resolved_at.is_not(None) == resolved)
        wanted = unnest(row.entry_id).subquery()
        page = (
            select(comments)
            .where(row.entry_id == wanted.c.entry_id, in_state)
            .where(tuple_(*order) > tuple_(*map(param, order)))
            .order_by(*order)
            .limit(bindparam("limit"))
            .lateral()
        )
        self._pages = Statement(
            select(page)
            .select_from(wanted.join(page, true()))
            .order_by(*page.c["created_at", "id"])
        )
        self._count = Statement(select(func.count()).where(equals(row.entry_id), in_state))

    async def put(self, conn: Connection, comment: Comment) -> None:
        await self._put.all(conn, **attributes(comment))

    async def get(self, conn: Connection, comment_id: str) -> Comment | None:
        row = await self._get.first(conn, id=comment_id)
        return _comment(row) if row else None

    async def remove(self, conn: Connection, comment_id: str) -> None:
        await self._remove.all(conn, id=comment_id)

    async def resolve(self, conn: Connection, of: Comment, at: datetime | None) -> None:
        await self._resolve.all(conn, entry=of.entry_id, thread=of.thread_id, resolved_at=at)

    async def voices(self, conn: Connection, of: Comment) -> list[str]:
        """Who has written in its thread."""
        return await self._voices.column(conn, entry=of.entry_id, thread=of.thread_id)

    async def review_thread(self, conn: Connection, entry_id: str) -> str | None:
        """The open thread that has the latest review note."""
        found: str | None = await self._review_thread.value(conn, entry_id=entry_id)
        return found

    async def pages(
        self, conn: Connection, entry_ids: list[str], /, **page: object
    ) -> list[Comment]:
        """For each entry, up to `limit` that come after `created_at` and `id`, oldest first."""
        return list(map(_comment, await self._pages.all(conn, entry_id=entry_ids, **page)))

    async def count(self, conn: Connection, entry_id: str, resolved: bool | None) -> int:
        return int(await self._count.value(conn, entry_id=entry_id, resolved=resolved))


class PresenceStore:
    def __init__(self, tables: Tables) -> None:
        presence = tables.declare(
            "presence",
            primary("entry_id", Key, tables.belongs_to("entries")),
            primary("person_id", Key, tables.belongs_to("people")),
            required("until", Time),
        )
        row = presence.c
        tables.index("presence_until", row.until)
        lasts = row.until > param(row.until, "now")
        self._put = Statement(upsert_one(presence))
        self._of = Statement(
            select(*row[:2]).where(among(row.entry_id, "ids"), lasts).order_by(row.person_id)
        )
        self._prune = Statement(delete(presence).where(~lasts))

    async def put(self, conn: Connection, entry_id: str, person_id: str, until: datetime) -> None:
        await self._put.all(conn, entry_id=entry_id, person_id=person_id, until=until)

    async def of(self, conn: Connection, ids: list[str], now: datetime) -> list[tuple[str, str]]:
        return [(row[0], row[1]) for row in await self._of.all(conn, ids=ids, now=now)]

    async def prune(self, conn: Connection, now: datetime) -> None:
        await self._prune.all(conn, now=now)
