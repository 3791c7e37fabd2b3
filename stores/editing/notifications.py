"""Each person's inbox. It shows only what is within their rights at the time of asking."""

from datetime import datetime

from asyncpg import Record
from sqlalchemy import Boolean, Text, bindparam, delete, func, insert, or_, select, update

from domain.core.actors import Actor
from domain.editing.notifications import Notification, NotificationKind
from stores.content.reach import reach_of, within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, array_param, equals, param, transpose, unnest
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.core.writes import Writes
from stores.editing.releases import release_within_reach


def _notification(row: Record) -> Notification:
    notification = Notification(*row)
    notification.kind = NotificationKind(notification.kind)
    return notification


class NotificationStore:
    def __init__(self, tables: Tables) -> None:
        table = tables.declare(
            "notifications",
            primary("id", Key),
            required("person_id", Key, tables.belongs_to("people")),
            required("kind", Key),
            required("actor_name", Text),
            required("created_at", Time),
            optional("entry_id", Key, tables.belongs_to("entries")),
            optional("release_id", Key, tables.belongs_to("releases")),
            optional("comment_id", Key, tables.belongs_to("comments")),
            optional("reason", Text),
            optional("read_at", Time),
        )
        row = table.c
        order = row.created_at, row.id
        tables.index("notifications_person", row.person_id, *order)
        tables.index("notifications_time", row.created_at)
        for name in ("entry", "release", "comment"):
            tables.index(f"notifications_{name}", row[f"{name}_id"])

        entries, revisions = tables["entries"], tables["revisions"]
        releases, comments = tables["releases"], tables["comments"]
        its_entry, its_release = entries.c.id == row.entry_id, releases.c.id == row.release_id
        head = revisions.c.entry_id == entries.c.id, revisions.c.number == entries.c.head
        title = func.coalesce(
            select(revisions.c.content.op("->>")("title"))
            .where(its_entry, *head)
            .scalar_subquery(),
            select(releases.c.name).where(its_release).scalar_subquery(),
        )
        body = select(comments.c.body).where(comments.c.id == row.comment_id).scalar_subquery()
        is_editor = param(entries.c.owner, "reach_own").is_(None)
        reached = or_(
            select(1).where(its_entry, within_reach(entries)).exists(),
            select(1).where(its_release, is_editor, release_within_reach(tables)).exists(),
        )
        theirs = equals(row.person_id, "caller")
        shown = select(table, title.label("title"), body.label("body")).where(theirs, reached)
        unread = ~bindparam("unread", type_=Boolean) | row.read_at.is_(None)
        self.newest = Paged(
            "notifications", shown.where(unread), *order, read=_notification, descending=True
        )
        self._one = Statement(shown.where(equals(row.id)))
        self._names = table.c.keys()
        self._add = Statement(insert(table).from_select(list(row), unnest(*row)))
        named = array_param(row.id, "ids").is_(None) | among(row.id, "ids")
        self._mark = Statement(
            update(table)
            .where(theirs, named, row.read_at.is_(None))
            .values(read_at=param(row.read_at, "now"))
            .returning(row.id)
        )
        self._prune = Statement(delete(table).where(row.created_at < param(row.created_at)))

    def add(self, writes: Writes, notifications: list[Notification]) -> None:
        writes.append(self._add, **transpose(notifications, *self._names))

    async def get(self, conn: Connection, actor: Actor, id: str) -> Notification | None:
        row = await self._one.first(conn, id=id, caller=actor.id, **reach_of(actor))
        return _notification(row) if row else None

    async def mark_read(
        self, conn: Connection, person_id: str, ids: list[str] | None, now: datetime
    ) -> int:
        return len(await self._mark.all(conn, caller=person_id, ids=ids, now=now))

    async def prune(self, conn: Connection, before: datetime) -> None:
        await self._prune.all(conn, created_at=before)
