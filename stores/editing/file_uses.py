"""Where files are used. A mention only says which entries to read: a draft may have dropped it."""

from enum import IntEnum
from typing import Any

from sqlalchemy import (
    ARRAY,
    Boolean,
    ColumnElement,
    Table,
    Text,
    all_,
    bindparam,
    case,
    cast,
    func,
    or_,
    select,
    union,
)

from domain.core.actors import Actor, Secrecy
from stores.content.entries import entry_from
from stores.content.reach import reach_of, within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, equals, param
from stores.core.tables import Tables
from stores.media.files import file_from, file_rows


class Use(IntEnum):
    NONE = 0
    EARLIER = 1
    """Only by revisions that are neither live nor the head."""
    CURRENT = 2


class FileUseStore:
    def __init__(self, tables: Tables) -> None:
        files, shown, entries = tables["files"], tables["shown"], tables["entries"]
        mentions, attachments = tables["mentions"], tables["attachments"]
        revisions, drafts, reviews = tables["revisions"], tables["drafts"], tables["reviews"]

        def named_by(texts: Table, *more: ColumnElement[bool]) -> ColumnElement[bool]:
            names_it = func.strpos(cast(texts.c.content, Text), mentions.c.media_id) > 0
            found = select(1).where(texts.c.entry_id == mentions.c.entry_id, names_it, *more)
            return found.correlate(mentions, entries).exists()

        ever = or_(named_by(drafts), named_by(revisions))
        is_current = revisions.c.number.in_([entries.c.head, entries.c.live])
        now = or_(named_by(drafts), named_by(revisions, is_current))

        def used(when: ColumnElement[bool], *which: Any) -> ColumnElement[bool]:
            """Whether one of these entries uses the file."""
            by_text, by_attachment = (
                select(1).select_from(table.join(entries)).where(table.c.media_id == files.c.id)
                for table in (mentions, attachments)
            )
            uses = by_text.where(when), by_attachment
            return or_(*(each.where(*which).correlate(files).exists() for each in uses))

        is_portrait = select(1).where(tables["people"].c.picture_id == files.c.id).exists()
        users = union(
            select(attachments.c.entry_id).where(equals(attachments.c.media_id)),
            select(mentions.c.entry_id).where(equals(mentions.c.media_id), ever),
        )
        using = select(entries).where(entries.c.id.in_(users), within_reach(entries))
        self.users = Paged("media users", using, entries.c.id, read=entry_from)

        self._use = Statement(
            select(
                case(
                    (used(now) | is_portrait, Use.CURRENT.value),
                    (used(ever), Use.EARLIER.value),
                    else_=0,
                )
            )
            .select_from(files)
            .where(equals(files.c.id))
        )
        owner, entry = param(files.c.owner), param(entries.c.id, "entry_id")
        reviewed = select(1).where(reviews.c.entry_id == entries.c.id, reviews.c.approved)
        by_an_editor = entries.c.planned | reviewed.correlate(entries).exists()
        is_author = param(entries.c.owner, "reach_own").is_not(None)
        chosen = ~within_reach(entries) | (is_author & by_an_editor)
        self._chosen = Statement(
            select(files.c.id).where(equals(files.c.id), used(ever, chosen) | is_portrait)
        )
        candidates = union(
            *(select(t.c.media_id).where(t.c.entry_id == entry) for t in (mentions, attachments))
        )
        self._only_used_by = Statement(
            select(files.c.id)
            .where(files.c.id.in_(candidates))
            .where(
                used(ever, entries.c.id == entry), ~used(ever, entries.c.id != entry), ~is_portrait
            )
            .order_by(files.c.digest)
        )

        in_settings = among(files.c.id, "in_settings")
        listed = select(1).where(
            shown.c.media_id == files.c.id, shown.c.secrecy == Secrecy.LISTED.value
        )
        unused, kind = bindparam("unused", type_=Boolean), param(files.c.media_type)
        library = file_rows(tables).where(
            or_(
                owner.is_(None),
                files.c.owner == owner,
                in_settings,
                listed.exists(),
                used(ever, within_reach(entries)),
            ),
            files.c.words.like(all_(bindparam("patterns", type_=ARRAY(Text)))),
            func.starts_with(files.c.media_type, kind),
            case(
                (unused.is_(None), True), else_=unused != or_(in_settings, is_portrait, used(ever))
            ),
        )
        order = files.c.created_at, files.c.id
        self.library = Paged("files", library, *order, read=file_from, descending=True)

    async def use(self, conn: Connection, media_id: str) -> Use:
        return Use(await self._use.value(conn, id=media_id))

    async def is_chosen(self, conn: Connection, media_id: str, actor: Actor) -> bool:
        """Whether an entry uses it that is another's or, for an author, approved or planned."""
        return bool(await self._chosen.all(conn, id=media_id, **reach_of(actor)))

    async def only_used_by(self, conn: Connection, entry_id: str) -> list[str]:
        return await self._only_used_by.column(conn, entry_id=entry_id)
