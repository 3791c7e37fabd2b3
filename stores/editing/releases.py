"""Releases and their members."""

from asyncpg import Record
from sqlalchemy import BigInteger, ColumnElement, Integer, Text, delete, select
from sqlalchemy.dialects.postgresql import insert

from domain.core.actors import Actor
from domain.core.errors import NotFound
from domain.editing.releases import Member, Release, ReleaseState
from stores.content.reach import reach_of, within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import (
    Statement,
    among,
    attributes,
    equals,
    equals_if_given,
    param,
    transpose,
    unnest,
    upsert_one,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required


def _release(row: Record) -> Release:
    release = Release(*row)
    release.state = ReleaseState(release.state)
    return release


def release_within_reach(tables: Tables) -> ColumnElement[bool]:
    """All its members are. One that has none is its maker's, who is the `caller`."""
    releases, members, entries = (tables[name] for name in ("releases", "members", "entries"))
    its = select(1).select_from(members.join(entries)).where(members.c.release_id == releases.c.id)
    its = its.correlate(releases)
    is_known = its.exists() | equals(releases.c.created_by, "caller")
    return is_known & ~its.where(~within_reach(entries)).exists()


class ReleaseStore:
    def __init__(self, tables: Tables) -> None:
        releases = tables.declare(
            "releases",
            primary("id", Key),
            required("name", Text),
            required("state", Key),
            required("created_by", Key),
            required("created_at", Time),
            optional("published_at", Time),
            required("version", Integer, server_default="1"),
        )
        members = tables.declare(
            "members",
            primary("release_id", Key, tables.belongs_to("releases")),
            primary("entry_id", Key, tables.belongs_to("entries")),
            optional("revision", Integer),
            optional("previous", Integer),
            required("seen", BigInteger, server_default="0"),
        )
        tables.index("members_entry", members.c.entry_id)

        self._put = Statement(upsert_one(releases))
        self._get = Statement(select(releases).where(among(releases.c.id, "ids")))
        self._lock = Statement(
            select(releases).where(equals(releases.c.id)).with_for_update(key_share=True)
        )
        self._delete = Statement(delete(releases).where(equals(releases.c.id)))
        holding = releases.c.id.in_(select(members.c.release_id).where(equals(members.c.entry_id)))
        listed = select(releases).where(
            equals_if_given(releases.c.state), param(members.c.entry_id).is_(None) | holding
        )
        self.newest = Paged("releases", listed, releases.c.id, read=_release, descending=True)
        reached = release_within_reach(tables)
        self.newest_in_scope = Paged(
            "releases", listed.where(reached), releases.c.id, read=_release, descending=True
        )
        self._reached = Statement(select(releases.c.id).where(equals(releases.c.id), reached))

        new = insert(members).from_select(list(members.c), unnest(*members.c))
        self._put_members = Statement(
            new.on_conflict_do_update(
                index_elements=members.primary_key,
                set_={column.name: new.excluded[column.name] for column in members.c[2:]},
            )
        )
        self._remove_members = Statement(
            delete(members).where(equals(members.c.release_id), among(members.c.entry_id, "ids"))
        )
        self._open_members = Statement(
            select(members)
            .join(releases)
            .where(equals(members.c.entry_id), releases.c.state == ReleaseState.OPEN.value)
        )
        self._members = Statement(
            select(members).where(among(members.c.release_id, "ids")).order_by(members.c.entry_id)
        )

    async def put(self, conn: Connection, release: Release) -> None:
        await self._put.all(conn, **attributes(release))

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, Release]:
        return {row[0]: _release(row) for row in await self._get.all(conn, ids=ids)}

    async def is_reached(self, conn: Connection, release_id: str, actor: Actor) -> bool:
        return actor.edits_all or bool(
            await self._reached.all(conn, id=release_id, caller=actor.id, **reach_of(actor))
        )

    async def lock(self, conn: Connection, release_id: str, actor: Actor) -> Release:
        row = await self._lock.first(conn, id=release_id)
        if row and await self.is_reached(conn, release_id, actor):
            return _release(row)
        raise NotFound("release.not_found", f"No release has the id {release_id}.")

    async def delete(self, conn: Connection, release_id: str) -> None:
        await self._delete.all(conn, id=release_id)

    async def put_members(self, conn: Connection, members: list[Member]) -> None:
        await self._put_members.all(conn, **transpose(members, *Member.__dataclass_fields__))

    async def remove_members(self, conn: Connection, release_id: str, ids: list[str]) -> None:
        await self._remove_members.all(conn, release_id=release_id, ids=ids)

    async def open_members(self, conn: Connection, entry_id: str) -> list[Member]:
        """The entry's parts in releases that have not gone out."""
        return [Member(*row) for row in await self._open_members.all(conn, entry_id=entry_id)]

    async def members(self, conn: Connection, release_ids: list[str]) -> list[Member]:
        """By entry id, which is also the order in which their entries are locked."""
        return [Member(*row) for row in await self._members.all(conn, ids=release_ids)]
