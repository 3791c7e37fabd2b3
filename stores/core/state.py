"""What holds for the whole product: its epoch, its locks and the positions of its readers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Integer,
    ScalarSelect,
    Text,
    Uuid,
    bindparam,
    func,
    select,
    update,
)

from stores.core.database import Connection
from stores.core.sql import Statement, equals, insert_one, param, upsert_one
from stores.core.tables import Key, Tables, Time, primary, required


@dataclass(slots=True)
class ProductState:
    id: str
    epoch: int
    """Raised by each change that alters publications without touching their rows."""
    fingerprint: str
    """Of the settings and renderer with which the publications were built."""
    created_at: datetime


def current_epoch(tables: Tables) -> ScalarSelect[Any]:
    return select(tables["product"].c.epoch).scalar_subquery()


def lock_key(tables: Tables, name: ColumnElement[str] | str) -> ColumnElement[int]:
    return func.hashtextextended(f"{tables.prefix}:" + name, 0)


async def _take(conn: Connection, lock: Statement, name: str) -> None:
    if (lock, name) not in conn.buffer.preloaded:
        await lock.all(conn, name=name)
        conn.buffer.preloaded[lock, name] = True


class StateStore:
    def __init__(self, tables: Tables) -> None:
        product = tables.declare(
            "product",
            primary("id", Uuid),
            required("epoch", BigInteger),
            required("fingerprint", Text),
            required("created_at", Time),
            required("settings_version", Integer, server_default="0"),
        )
        cursors = tables.declare("cursors", primary("name", Key), required("position", BigInteger))

        self._get = Statement(select(*product.c[:4]))
        self._raise_epoch = Statement(update(product).values(epoch=product.c.epoch + 1))
        self._set_fingerprint = Statement(
            update(product).values(fingerprint=param(product.c.fingerprint, "new"))
        )
        key = lock_key(tables, bindparam("name", type_=Text))
        self._lock = Statement(select(func.pg_advisory_xact_lock(key)))
        self._share = Statement(select(func.pg_advisory_xact_lock_shared(key)))
        self._try_lock = Statement(select(func.pg_try_advisory_xact_lock(key)))
        self._cursor = Statement(select(cursors.c.position).where(equals(cursors.c.name)))
        self._set_cursor = Statement(upsert_one(cursors))
        new = insert_one(cursors)
        self._advance = Statement(
            new.on_conflict_do_update(
                index_elements=[cursors.c.name],
                set_={"position": func.greatest(cursors.c.position, new.excluded.position)},
            )
        )

    async def get(self, conn: Connection) -> ProductState:
        (row,) = await self._get.all(conn)
        return ProductState(*row)

    async def raise_epoch(self, conn: Connection) -> None:
        await self._raise_epoch.all(conn)

    async def set_fingerprint(self, conn: Connection, fingerprint: str) -> None:
        await self._set_fingerprint.all(conn, new=fingerprint)

    async def lock(self, conn: Connection, name: str) -> None:
        """Hold the named lock alone until the transaction ends."""
        await _take(conn, self._lock, name)

    async def share_lock(self, conn: Connection, name: str) -> None:
        await _take(conn, self._share, name)

    async def try_lock(self, conn: Connection, name: str) -> bool:
        return bool(await self._try_lock.value(conn, name=name))

    async def cursor(self, conn: Connection, name: str) -> int | None:
        position: int | None = await self._cursor.value(conn, name=name)
        return position

    async def set_cursor(self, conn: Connection, name: str, position: int) -> None:
        await self._set_cursor.all(conn, name=name, position=position)

    async def advance_cursor(self, conn: Connection, name: str, position: int) -> None:
        """Move the cursor forward. It never moves back."""
        await self._advance.all(conn, name=name, position=position)
