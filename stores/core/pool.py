"""The connection pool, and what its failures mean to a caller."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from errno import EHOSTUNREACH
from typing import Any, Self
from weakref import WeakSet

import asyncpg
import orjson
from pydantic import BaseModel

from domain.core.errors import Contended, Outdated, Unavailable
from stores.core.connecting import connect_options

IDLE_SECONDS = 20
"""PostgreSQL ends a transaction that is silent for this long, or a frozen process would keep its
locks and so stop all the others."""
FULL_SECONDS = 30
"""How long after a write has failed for lack of space the disk still counts as full."""
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
)


class Pool:
    def __init__(
        self,
        url: str,
        size: int,
        statement_timeout: float,
        connection_class: type[Any],
        *,
        is_needed: bool = True,
    ) -> None:
        """Unless it `is_needed`, its server can hold up neither the start nor the end."""
        self._is_needed = is_needed
        self._options = connect_options(url)
        self._is_pooled = not self._options["statement_cache_size"]
        self._idle_limit = f"idle_in_transaction_session_timeout = '{IDLE_SECONDS}s'"
        self.begin = f"BEGIN; SET LOCAL {self._idle_limit}" if self._is_pooled else "BEGIN"
        self.writers = asyncio.Semaphore(size - size // 3)
        """Transactions may wait long for a lock, so some connections are kept for readers."""
        self._connections = WeakSet[Any]()
        self._answered = False
        self._silent = False
        self._full_at = -math.inf
        self._pool = asyncpg.create_pool(
            **self._options,
            min_size=int(is_needed),
            max_size=size,
            command_timeout=statement_timeout,
            connection_class=connection_class,
            connect=self._connect,
            init=self._set_up,
            reset=_keep_session,
        )

    async def __aenter__(self) -> Self:
        await self._pool
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._is_needed:
            await self._pool.close()
        else:
            self._pool.terminate()

    @property
    def disk_is_full(self) -> bool:
        return time.monotonic() < self._full_at + FULL_SECONDS

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Any]:
        try:
            conn = await self._pool.acquire()
            try:
                yield conn
            except (asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
                if _is_lost(conn):
                    raise ConnectionResetError from error
                raise
            finally:
                await self._pool.release(conn)
            self._answered = True
        except TimeoutError as error:
            raise Unavailable("database.timeout", "The database took too long.") from error
        except asyncpg.AssertError as error:  # only a fence raises it
            raise Outdated from error
        except asyncpg.DeadlockDetectedError as error:
            raise Contended from error
        except asyncpg.DiskFullError as error:
            self._full_at = time.monotonic()
            raise Unavailable("database.full", "The database's disk is full.") from error
        except asyncpg.ReadOnlySQLTransactionError as error:
            await self._pool.expire_connections()  # the address may now lead to a new primary
            raise Unavailable("database.read_only", "The database takes no writes.") from error
        except _OUTAGES as error:
            message = "The database is not answering. Try again shortly."
            raise Unavailable("database.unavailable", message) from error

    async def watch(self) -> None:
        """Fail all work at once for as long as the server is silent. Call this every second.

        A host that has vanished or frozen closes no connection, so no one else would notice.
        """
        waiting = self._pool.get_idle_size() < self._pool.get_size() and not self._answered
        self._answered = False
        if waiting or self._silent:
            # Asked twice, as a stall of this process can make one attempt time out.
            self._silent = await self._is_silent() and await self._is_silent()
            for conn in list(self._connections) if self._silent else ():
                conn.terminate()

    async def _is_silent(self) -> bool:
        try:
            await (await asyncpg.connect(**self._options)).close(timeout=self._options["timeout"])
        except (OSError, asyncpg.PostgresError) as error:
            # A refusal is an answer: a server that is full or shutting down may still finish work.
            return isinstance(error, TimeoutError) or getattr(error, "errno", 0) == EHOSTUNREACH
        return False

    async def _connect(self, *arguments: Any, **options: Any) -> Any:
        if self._silent:
            raise ConnectionRefusedError
        self._connections.add(conn := await asyncpg.connect(*arguments, **options))
        return conn

    async def _set_up(self, conn: Any) -> None:
        await _speak_json(conn)
        if not self._is_pooled:
            await conn.execute(f"SET {self._idle_limit}")


def _is_lost(conn: Any) -> bool:
    try:
        return bool(conn.is_closed())
    except asyncpg.InterfaceError:  # the pool takes a broken connection back by itself
        return True


async def _speak_json(conn: Any) -> None:
    options = {"schema": "pg_catalog", "format": "binary"}
    await conn.set_type_codec("json", encoder=encode_json, decoder=orjson.loads, **options)
    # The binary form of jsonb starts with a version byte.
    await conn.set_type_codec(
        "jsonb",
        encoder=lambda value: b"\1" + encode_json(value),
        decoder=lambda data: orjson.loads(data[1:]),
        **options,
    )


def encode_json(value: object) -> bytes:
    return orjson.dumps(value, default=_encode_model)


def _encode_model(model: BaseModel) -> object:
    return model.model_dump(mode="json", exclude_defaults=True)


async def _keep_session(_: object) -> None:
    """No one leaves state in a session, so the pool's reset query would be wasted."""
