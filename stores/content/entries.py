"""Entries, and the record of those that were purged."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ARRAY,
    Boolean,
    Integer,
    Text,
    bindparam,
    column,
    delete,
    func,
    select,
    table,
)

from domain.content.entries import Entry, no_such_entry, purged
from domain.content.states import State, Visibility
from stores.core.counts import counted, summed
from stores.core.database import Connection
from stores.core.sql import (
    SetStatement,
    Statement,
    among,
    attributes,
    equals,
    insert_many,
    insert_one,
    or_replace,
    param,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.core.writes import Writes


def entry_from(row: Iterable[Any]) -> Entry:
    entry = Entry(*row)
    entry.state, entry.visibility = State(entry.state), Visibility(entry.visibility)
    return entry


class EntryStore:
    def __init__(self, tables: Tables) -> None:
        entries = tables.declare(
            "entries",
            primary("id", Key),
            required("type", Key),
            required("owner", Key),
            required("created_at", Time),
            required("updated_at", Time),
            required("state", Key),
            required("visibility", Key),
            required("head", Integer),
            required("head_slug", Key),
            optional("live", Integer),
            optional("live_slug", Key),
            optional("takedown", Text),
            optional("retraction", Text),
            optional("published_at", Time),
            required("planned", Boolean, server_default="false"),
            required("language", Key, server_default=""),
            optional("original_id", Key),
            optional("source_id", Key),
            optional("source_revision", Integer),
            optional("notice_changed_at", Time),
            optional("own_date", Time),
            optional("assignee", Key),
            required("head_terms", ARRAY(Text), server_default="{}"),
            required("live_terms", ARRAY(Text), server_default="{}"),
        )
        recency = entries.c.updated_at, entries.c.id
        tables.index("entries_recent", *recency)
        tables.index("entries_owner", entries.c.owner, *recency)
        tables.index("entries_assignee", entries.c.assignee, where=entries.c.assignee.is_not(None))
        tables.index("entries_type", entries.c.type, *recency)
        tables.index("entries_state", entries.c.state, *recency)
        tables.index("entries_published", entries.c.published_at)
        translated = entries.c.original_id.is_not(None)
        key = entries.c["original_id", "language"]
        tables.index("entries_translated", *key, unique=True, where=translated)
        purges = tables.declare(
            "purges",
            primary("entry_id", Key),
            required("reason", Text),
            required("purged_by", Key),
            required("purged_at", Time),
            optional("origins", ARRAY(Text)),
        )
        tables.index("purges_imported", purges.c.origins, using="gin")
        # The hashes of an imported entry stay, so that importing again cannot undo its purge.
        origins = table(tables.name("origins"), column("mark"), column("entry_id"))
        marks = select(func.array_agg(origins.c.mark)).where(
            origins.c.entry_id == param(purges.c.entry_id)
        )

        fixed = {"type", "owner", "created_at", "planned", "language", "original_id"}
        self._put = Statement(or_replace(insert_many(entries), keeping=fixed))
        self._get = Statement(select(entries).where(among(entries.c.id, "ids")))
        # Rows that refer to an entry can still be added while it is locked in this mode.
        self._lock = Statement(
            select(entries).where(equals(entries.c.id)).with_for_update(key_share=True)
        )
        self._ids_after = Statement(
            select(entries.c.id)
            .where(entries.c.id > param(entries.c.id))
            .order_by(entries.c.id)
            .limit(bindparam("limit"))
        )
        counts = counted(tables, "entries", "state", "type")
        self._types = Statement(
            select(counts.c.type).group_by(counts.c.type).having(summed(counts) > 0)
        )
        self._of_type = Statement(
            select(entries)
            .where(equals(entries.c.type), entries.c.state != State.DELETED.value)
            .order_by(entries.c.updated_at.desc(), entries.c.id.desc())
            .limit(100)
        )
        self._was_purged = Statement(select(purges).where(equals(purges.c.entry_id)))
        self._record_purge = Statement(insert_one(purges).values(origins=marks.scalar_subquery()))
        self._delete = Statement(delete(entries).where(equals(entries.c.id)))
        self._lock_many = SetStatement(
            select(entries)
            .where(among(entries.c.id, "ids"))
            .order_by(entries.c.id)
            .with_for_update(key_share=True)
        )

    def put(self, writes: Writes, entry: Entry) -> None:
        """Store an entry that is new or locked."""
        writes.preloaded.pop((Entry, entry.id), None)
        writes.put((Entry, entry.id), self._put, **attributes(entry))

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, Entry]:
        return {row["id"]: entry_from(row) for row in await self._get.all(conn, ids=ids)}

    async def lock(self, conn: Connection, entry_id: str) -> Entry:
        """Return the entry, locked until the transaction ends."""
        locked: Entry | None = conn.take_preloaded((Entry, entry_id))
        if locked:
            return locked
        if row := await self._lock.first(conn, id=entry_id):
            return entry_from(row)
        if await self.was_purged(conn, entry_id):
            raise purged(entry_id)
        raise no_such_entry(entry_id)

    async def types(self, conn: Connection) -> set[str]:
        return set(await self._types.column(conn))

    async def of_type(self, conn: Connection, type: str) -> list[Entry]:
        """The entries of a singleton type that are not deleted, last changed first."""
        return [entry_from(row) for row in await self._of_type.all(conn, type=type)]

    async def was_purged(self, conn: Connection, entry_id: str) -> bool:
        return bool(await self._was_purged.all(conn, entry_id=entry_id))

    async def lock_many(self, conn: Connection, ids: list[str]) -> dict[str, Entry]:
        """Lock those that exist in the order of their ids, so that two callers cannot deadlock."""
        return {row["id"]: entry_from(row) for row in await self._lock_many.all(conn, ids=ids)}

    async def ids_after(self, conn: Connection, entry_id: str, limit: int) -> list[str]:
        return await self._ids_after.column(conn, id=entry_id, limit=limit)

    async def purge(
        self, conn: Connection, entry_id: str, reason: str, by: str, now: datetime
    ) -> None:
        """Delete the entry and all that belongs to it. The purge row is what lifts the guards."""
        await self._record_purge.all(
            conn, entry_id=entry_id, reason=reason, purged_by=by, purged_at=now
        )
        await self._delete.all(conn, id=entry_id)
