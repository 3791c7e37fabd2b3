"""The connection pool."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
import orjson
from pydantic import BaseModel

from domain.errors import Unavailable

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
else:
    Connection, Pool = asyncpg.pool.PoolConnectionProxy, asyncpg.Pool

CONNECT_TIMEOUT = 2
_OUTAGES = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.TooManyConnectionsError,
    asyncpg.DeadlockDetectedError,
)


class Database:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """Lend a connection on which each statement commits by itself."""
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
        except TimeoutError as error:
            raise Unavailable("database.timeout", "The database took too long.") from error
        except _OUTAGES as error:
            message = "The database is not answering. Try again shortly."
            raise Unavailable("database.unavailable", message) from error


def _is_lost(conn: Connection) -> bool:
    try:
        return conn.is_closed()
    except asyncpg.InterfaceError:  # the pool takes a broken connection back by itself
        return True


def connect_options(url: str) -> dict[str, Any]:
    """With `?pgbouncer=true` in the URL, no prepared statement outlives its transaction."""
    address, _, query = url.partition("?")
    options = query.split("&")
    pooled = "pgbouncer=true" in options
    others = "&".join(option for option in options if option != "pgbouncer=true")
    dsn = f"{address}?{others}" if others else address
    return {"dsn": dsn, "timeout": CONNECT_TIMEOUT, "statement_cache_size": 0 if pooled else 500}


@asynccontextmanager
async def connect(url: str, pool_size: int, statement_timeout: float) -> AsyncIterator[Database]:
    async with asyncpg.create_pool(
        **connect_options(url),
        min_size=1,
        max_size=pool_size,
        command_timeout=statement_timeout,
        init=_speak_json,
        reset=_keep_session,
    ) as pool:
        yield Database(pool)


async def _speak_json(conn: Any) -> None:
    options = {"schema": "pg_catalog", "format": "binary"}
    await conn.set_type_codec("json", encoder=_encode, decoder=orjson.loads, **options)
    # The binary form of jsonb starts with a version byte.
    await conn.set_type_codec(
        "jsonb",
        encoder=lambda value: b"\1" + _encode(value),
        decoder=lambda data: orjson.loads(data[1:]),
        **options,
    )


def _encode(value: object) -> bytes:
    return orjson.dumps(value, default=_encode_model)


def _encode_model(model: BaseModel) -> object:
    return model.model_dump(mode="json", exclude_defaults=True)


async def _keep_session(_: object) -> None:
    """Masthead leaves no state in a session, so the pool's reset query would be wasted."""
