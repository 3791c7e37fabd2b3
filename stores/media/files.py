"""The library of files, and which publications show them."""

from typing import Any

from asyncpg import Record
from sqlalchemy import (
    BigInteger,
    Double,
    ForeignKey,
    Integer,
    Select,
    SmallInteger,
    Text,
    any_,
    column,
    delete,
    func,
    select,
    true,
    union,
)
from sqlalchemy.dialects.postgresql import JSONB, insert

from domain.core.actors import Actor, Secrecy
from domain.core.text import normalize
from domain.media.attachments import MediaState
from domain.media.files import File
from stores.content.reach import reach_of, within_reach
from stores.core.database import Connection
from stores.core.sql import (
    Statement,
    among,
    attributes,
    equals,
    or_replace,
    unnest,
    upsert_one,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.core.writes import Writes
from stores.media.attachments import WITHOUT_FILES


def file_rows(tables: Tables) -> Select[*tuple[Any, ...]]:
    files, shown = tables["files"], tables["shown"]
    secrecy = select(func.min(shown.c.secrecy)).where(shown.c.media_id == files.c.id)
    people = tables["people"]
    in_byline = select(func.min(Secrecy.LISTED.value)).where(
        people.c.picture_id == files.c.id, people.c.is_public
    )
    least = func.least(secrecy.scalar_subquery(), in_byline.scalar_subquery())
    return select(*files.c[:-1], least.label("secrecy"))


def file_from(row: Record) -> File:
    return File(*row)


def folded(text: str) -> str:
    """As it is searched: without case, and without the accents of Latin and Greek letters."""
    letters = normalize("NFKD", text).casefold()
    return "".join(each for each in letters if not "\u0300" <= each <= "\u036f")


class FileStore:
    def __init__(self, tables: Tables) -> None:
        files = tables.declare(
            "files",
            primary("id", Key),
            required("owner", Key),
            required("name", Text),
            required("digest", Key, ForeignKey(tables["originals"].c.id)),
            required("bytes", BigInteger),
            required("media_type", Key),
            optional("served_type", Key),
            optional("width", Integer),
            optional("height", Integer),
            optional("alt", Text),
            optional("caption", Text),
            optional("credit", Text),
            required("focal_x", Double),
            required("focal_y", Double),
            required("version", Integer),
            required("created_at", Time),
            required("updated_at", Time),
            required("secret", Key),
            required("blanks", JSONB, server_default="[]"),
            required("words", Text),
        )
        tables.index("files_recent", files.c.created_at, files.c.id)
        tables.index("files_digest", files.c.digest)
        shown = tables.declare(
            "shown",
            primary("media_id", Key, tables.belongs_to("files")),
            primary("entry_id", Key, tables.belongs_to("entries")),
            required("secrecy", SmallInteger),
        )
        tables.index("shown_entry", shown.c.entry_id)

        self._put = Statement(upsert_one(files))
        self._get = Statement(file_rows(tables).where(among(files.c.id, "ids")))
        self._remove = Statement(delete(files).where(equals(files.c.id)))
        self._with_digest = Statement(select(files.c.id).where(among(files.c.digest, "digests")))

        attachments, states = tables["attachments"], tables["media"]
        given = unnest(
            shown.c.entry_id, attachments.c.revision, column("ids", Text), shown.c.secrecy
        ).subquery()
        live = given.c.revision
        attached = select(attachments.c.media_id).where(
            attachments.c.entry_id == given.c.entry_id,
            func.coalesce(attachments.c.revision, live) == live,
        )
        named = func.array_cat(
            func.string_to_array(given.c.ids, " "),
            func.array(attached.correlate(given).scalar_subquery()),
        )
        broken = select(1).where(
            states.c.id == files.c.id, states.c.state == MediaState.BROKEN.value
        )
        wanted = select(files.c.id).where(files.c.id == any_(named), ~broken.exists())
        wanted = wanted.correlate(given)
        self._hide = Statement(
            delete(shown).where(
                shown.c.entry_id == given.c.entry_id,
                among(shown.c.entry_id, "entry_id"),
                shown.c.media_id.not_in(wanted),
            )
        )
        each = wanted.offset(0).lateral()
        rows = select(each, *given.c["entry_id", "secrecy"]).select_from(given.join(each, true()))
        self._show = Statement(or_replace(insert(shown).from_select(list(shown.c), rows)))
        self._shown_by = Statement(
            select(shown.c.entry_id, shown.c.media_id)
            .where(among(shown.c.entry_id, "ids"))
            .order_by(shown.c.media_id)
        )
        entries = tables["entries"]
        self._in_entries_of = Statement(
            select(
                union(
                    *(
                        select(table.c.media_id)
                        .join(entries)
                        .where(among(table.c.media_id, "ids"), within_reach(entries))
                        for table in (tables["mentions"], tables["attachments"])
                    )
                ).subquery()
            )
        )

    async def put(self, conn: Connection, file: File) -> None:
        words = " ".join(filter(None, (file.name, file.alt, file.caption, file.credit)))
        await self._put.all(conn, **attributes(file), words=folded(words))

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, File]:
        return {row[0]: file_from(row) for row in await self._get.all(conn, ids=ids)}

    async def remove(self, conn: Connection, media_id: str) -> None:
        await self._remove.all(conn, id=media_id)

    async def with_digests(self, conn: Connection, digests: list[str]) -> list[str]:
        return await self._with_digest.column(conn, digests=digests)

    def show(
        self, writes: Writes, entry_id: str, revision: int | None, ids: list[str], secrecy: int
    ) -> None:
        """Record that the entry shows these files and its live revision's attachments, and no
        others. With no revision it has no attachments to show."""
        if writes.preloaded.pop((WITHOUT_FILES, entry_id), False) and not ids:
            return
        row = {"entry_id": entry_id, "revision": revision, "ids": " ".join(ids), "secrecy": secrecy}
        for statement in (self._hide, self._show):
            writes.put((statement, entry_id), statement, **row)

    async def shown_by(self, conn: Connection, entry_ids: list[str]) -> list[tuple[str, str]]:
        return [(row[0], row[1]) for row in await self._shown_by.all(conn, ids=entry_ids)]

    async def in_entries_of(self, conn: Connection, actor: Actor, ids: list[str]) -> set[str]:
        """Those that an entry within the actor's rights names or has attached."""
        return set(await self._in_entries_of.column(conn, ids=ids, **reach_of(actor)))
