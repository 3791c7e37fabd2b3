"""Each version of the product's shared settings, and the stamp that ties a process to one."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import (
    JSON,
    Integer,
    Text,
    bindparam,
    case,
    func,
    select,
    update,
)

from stores.core.database import Connection, Fence
from stores.core.sql import Statement, attributes, insert_one, param, upsert_one
from stores.core.state import lock_key
from stores.core.tables import Tables, Time, primary, required

LOCK = "settings"
"""Every transaction shares it, and whoever applies new settings holds it alone."""
_MARK = "primary's stamp"


@dataclass(slots=True)
class SettingsVersion:
    version: int
    shared: dict[str, Any]
    fingerprint: str
    """Of what the publications were built with: part of these settings, and the renderer."""
    applied_at: datetime


def _mark(stamp: str) -> int:
    return int.from_bytes(sha256(stamp.encode()).digest()[:7], "big")


class SettingsStore:
    def __init__(self, tables: Tables) -> None:
        versions = tables.declare(
            "settings",
            primary("version", Integer),
            required("shared", JSON),
            required("fingerprint", Text),
            required("applied_at", Time),
        )
        stamp, require, self._hold = (
            getattr(func, tables.name(name)) for name in ("stamp", "require_stamp", "hold_stamp")
        )
        self._lock = lock_key(tables, LOCK)
        self._condition = select(require(bindparam("stamp", type_=Text))).scalar_subquery()
        self._current = Statement(select(stamp()))
        self._all = Statement(select(versions).order_by(versions.c.version))
        self._add = Statement(insert_one(versions))
        self._point_at = Statement(
            update(tables["product"]).values(settings_version=param(versions.c.version))
        )
        # Without synchronous commits, a change is visible before it is flushed.
        is_lax = func.current_setting("synchronous_commit") == "off"
        written, flushed = func.pg_current_wal_insert_lsn(), func.pg_current_wal_flush_lsn()
        self._committed = Statement(select(case((is_lax, written), else_=flushed)))
        cursors = tables["cursors"]
        self._set_mark = Statement(upsert_one(cursors))
        mark = select(cursors.c.position).where(cursors.c.name == _MARK).scalar_subquery()
        replayed = case((func.pg_is_in_recovery(), func.pg_last_wal_replay_lsn()))
        self._replayed = Statement(select(stamp(), replayed, mark))

    def fence(self, stamp: str) -> Fence:
        opening, _ = Statement(select(self._hold(self._lock, stamp))).compiled
        return Fence(stamp, self._condition, opening)

    async def stamp(self, conn: Connection) -> str:
        return str(await self._current.value(conn))

    async def stamps(self, conn: Connection, keys: list[None]) -> dict[None, str]:
        """The stamp, for callers that share one query."""
        return dict.fromkeys(keys, await self.stamp(conn))

    async def history(self, conn: Connection) -> list[SettingsVersion]:
        """Oldest first, so the last is in force."""
        return [SettingsVersion(*row) for row in await self._all.all(conn)]

    async def add(self, conn: Connection, settings: SettingsVersion) -> None:
        await self._add.all(conn, **attributes(settings))
        await self._point_at.all(conn, version=settings.version)

    async def leave_mark(self, conn: Connection, stamp: str) -> None:
        """Only a replica of this very primary will show it. After a failover, one that followed
        the old primary has a higher position than the new one, and commits that were lost."""
        await self._set_mark.all(conn, name=_MARK, position=_mark(stamp))

    async def committed(self, conn: Connection) -> int:
        """A position in the primary's log that lies after all that readers can see there."""
        return int(await self._committed.value(conn))

    async def replayed(self, conn: Connection, primary_stamp: str) -> tuple[str, int]:
        """A replica's own stamp, and its position: 0 unless it follows that primary, and still
        has its settings. The stamps then differ only in the time at which each server started."""
        ((stamp, position, mark),) = await self._replayed.all(conn)
        is_alike = stamp.rpartition(":")[0] == primary_stamp.rpartition(":")[0]
        return stamp, position if position and is_alike and mark == _mark(primary_stamp) else 0
