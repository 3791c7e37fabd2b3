"""Media objects, their attachments, and the entries whose bodies have named them."""

from datetime import datetime

from sqlalchemy import (
    Boolean,
    Integer,
    Text,
    bindparam,
    delete,
    func,
    or_,
    select,
    true,
    union,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from domain.media.attachments import Attachment, Check, MediaObject, MediaState
from stores.core.database import Connection
from stores.core.sql import (
    Statement,
    among,
    attributes,
    equals,
    equals_if_given,
    insert_one,
    longest_due,
    param,
    unnest,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.core.writes import Writes

WITHOUT_FILES = "without files"
"""Preloaded for an entry that has no attachment and shows no file."""


class MediaStore:
    def __init__(self, tables: Tables) -> None:
        objects = tables.declare(
            "media",
            primary("id", Key),
            required("state", Key),
            optional("reason", Text),
            optional("checked_at", Time),
            required("due_at", Time),
        )
        tables.index("media_due", objects.c.due_at)
        attachments = tables.declare(
            "attachments",
            primary("id", Key),
            required("entry_id", Key, tables.belongs_to("entries")),
            required("media_id", Key),
            optional("revision", Integer),
            required("role", Key),
            optional("variant", Key),
            required("position", Integer),
            optional("alt", Text),
            optional("caption", Text),
        )
        tables.index("attachments_entry", attachments.c.entry_id)
        tables.index("attachments_object", attachments.c.media_id, attachments.c.entry_id)
        mentions = tables.declare(
            "mentions",
            primary("media_id", Key),
            primary("entry_id", Key, tables.belongs_to("entries")),
            required("outdated", Boolean),
        )
        tables.index("mentions_entry", mentions.c.entry_id)
        tables.index("mentions_outdated", mentions.c.entry_id, where=mentions.c.outdated)

        limit = bindparam("limit", type_=Integer)
        self._register, self._mention = (
            Statement(insert(table).from_select(parts, unnest(*parts)).on_conflict_do_nothing())
            for table, parts in (
                (objects, list(objects.c["id", "state", "due_at"])),
                (mentions, list(mentions.c)),
            )
        )
        self._objects = Statement(select(*objects.c[:4]).where(among(objects.c.id, "ids")))
        new = insert_one(objects)
        self._record = Statement(
            new.on_conflict_do_update(
                index_elements=[objects.c.id],
                set_={column.name: new.excluded[column.name] for column in objects.c[1:]},
                where=or_(
                    objects.c.checked_at.is_(None), objects.c.checked_at <= new.excluded.checked_at
                ),
            ).returning(objects.c.id)
        )
        due = longest_due(objects.c.id, objects.c.due_at)
        in_use = (
            select(t).where(t.c.media_id == due.c.id).exists() for t in (attachments, mentions)
        )
        self._claim = Statement(
            update(objects)
            .where(objects.c.id == due.c.id)
            .values(due_at=param(objects.c.due_at))
            .returning(objects.c.id, or_(*(each.correlate(due) for each in in_use)))
        )

        self._attach = Statement(insert_one(attachments))
        self._detach = Statement(delete(attachments).where(equals(attachments.c.id)))
        state = func.coalesce(objects.c.state, MediaState.UNVERIFIED.value)
        self._attachments = Statement(
            select(attachments, state)
            .outerjoin(objects, objects.c.id == attachments.c.media_id)
            .where(among(attachments.c.entry_id, "ids"))
            .order_by(attachments.c.position, attachments.c.id)
        )
        self._mentioned = Statement(select(mentions.c.media_id).where(equals(mentions.c.entry_id)))

        flag = update(mentions).values
        users = union(
            *(
                select(*t.c["media_id", "entry_id"], true()).where(equals(t.c.media_id, "key"))
                for t in (attachments, mentions)
            )
        )
        self._outdate = Statement(
            insert(mentions)
            .from_select(list(mentions.c), users)
            .on_conflict_do_update(index_elements=mentions.primary_key, set_={"outdated": true()})
        )
        self._clear_outdated = Statement(
            flag(outdated=False)
            .where(equals(mentions.c.entry_id, "key"), mentions.c.outdated)
            .returning(mentions.c.entry_id)
        )
        self._outdated = Statement(
            select(mentions.c.entry_id)
            .where(mentions.c.outdated, equals_if_given(mentions.c.media_id))
            .limit(limit)
        )

    def register(self, writes: Writes, ids: list[str], now: datetime) -> None:
        """Make objects known, and due for a check if they are new."""
        states = [MediaState.UNVERIFIED] * len(ids)
        writes.append(self._register, id=ids, state=states, due_at=[now] * len(ids))

    def mention(self, writes: Writes, entry_id: str, ids: list[str]) -> None:
        entry_ids, flags = [entry_id] * len(ids), [False] * len(ids)
        writes.append(self._mention, media_id=ids, entry_id=entry_ids, outdated=flags)

    async def objects(self, conn: Connection, ids: list[str]) -> list[MediaObject]:
        """In the order given. One that was never seen is unverified."""
        rows = await self._objects.all(conn, ids=ids)
        found = {id: MediaObject(id, MediaState(state), *rest) for id, state, *rest in rows}
        return [found.get(id) or MediaObject(id) for id in ids]

    async def record(self, conn: Connection, check: Check, at: datetime, due_at: datetime) -> bool:
        """Store a verdict, unless there is newer evidence. Returns whether it was stored."""
        values = {**attributes(check), "id": check.media_id, "checked_at": at, "due_at": due_at}
        return bool(await self._record.all(conn, **values))

    async def claim(
        self, conn: Connection, now: datetime, until: datetime, limit: int
    ) -> dict[str, bool]:
        """Put off the objects that are due, and say of each whether an entry uses it."""
        rows = await self._claim.all(conn, now=now, due_at=until, limit=limit)
        return {row[0]: row[1] for row in rows}

    async def attach(self, conn: Connection, attachment: Attachment) -> None:
        conn.take_preloaded((WITHOUT_FILES, attachment.entry_id))
        await self._attach.all(conn, **attributes(attachment))

    async def detach(self, conn: Connection, attachment_id: str) -> None:
        await self._detach.all(conn, id=attachment_id)

    async def attachments(self, conn: Connection, entry_ids: list[str]) -> list[Attachment]:
        found = [Attachment(*row) for row in await self._attachments.all(conn, ids=entry_ids)]
        for attachment in found:
            attachment.state = MediaState(attachment.state)
        return found

    async def mentioned(self, conn: Connection, entry_id: str) -> list[str]:
        return await self._mentioned.column(conn, entry_id=entry_id)

    async def outdate(self, conn: Connection, media_id: str) -> None:
        await self._outdate.all(conn, key=media_id)

    async def outdated(self, conn: Connection, limit: int, media_id: str | None) -> list[str]:
        """Entries whose publication may show an object in a state that it has left."""
        return sorted(set(await self._outdated.column(conn, limit=limit, media_id=media_id)))

    async def clear_outdated(self, conn: Connection, entry_id: str) -> bool:
        """False if another process has done so meanwhile."""
        return bool(await self._clear_outdated.all(conn, key=entry_id))
