"""`masthead check`: whether the settings hold and each service answers. It changes nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from urllib.parse import urlsplit

from asyncpg import PostgresError

from app import startup
from app.asgi import build_application
from app.graphql.admission import Admission
from app.runtime import Runtime
from app.site.trial import try_theme
from app.wiring import open_product
from domain.content.config import Config
from domain.core.errors import Refusal, SetupError
from domain.reading.settings import SiteConfig
from domain.routing.settings import RoutingConfig
from services.accounts.oidc import issuer_of
from services.content.product import Product
from services.core import redis_client
from services.media import moving
from services.publishing import rebuilding, settings
from services.routing import poller, redis_check
from stores.core import privileges
from stores.core.replica import Replica
from stores.core.state import StateStore
from stores.migrations import NotMigrated

TIMEOUT = 10
Check = Callable[[], Awaitable[object]]


async def run(config: Config, url: str) -> int:
    """Print a line for each check, and return the exit status."""
    print("ok      settings")
    if not config.database_url:
        print("note    DATABASE_URL is not set, so this is the folder's private database")
    migrated = True

    async def database() -> None:
        nonlocal migrated
        try:
            await startup.migrate(config, url, allowed=False)
        except NotMigrated:
            if not config.auto_migrate:
                raise
            migrated = False
            print("note    the next command that uses the database will migrate it")

    if not await _report("database", database):
        return 1
    async with open_product(config, url) as product:
        checks = [*(_of_tables(product) if migrated else ()), *_of_the_rest(product)]
        results = [await _report(name, check) for name, check in checks]
    return 0 if all(results) else 1


def _of_tables(product: Product) -> Iterator[tuple[str, Check]]:
    async def granted() -> None:
        if lacking := await product.read(privileges.lacking, product.stores.tables):
            raise SetupError(f"The role lacks {lacking[0]}, and {len(lacking) - 1} more rights.")

    async def in_force() -> None:
        if await settings.is_superseded(product):
            await settings.take_up(product)
            raise SetupError(
                "Newer settings are in force than these, and every process uses those. "
                "See them with `masthead settings show`, or go back with `masthead settings apply`."
            )

    yield "privileges", granted
    yield "files", partial(moving.require_whole, product)
    yield "settings in force", in_force
    if product.replica:
        yield "replica", partial(_require_replica, product, product.replica)
    if product.redis:
        yield "redis feed", partial(redis_check.check, product, product.redis)
    if source := product.config.section(RoutingConfig).poller:
        yield "poller's start", partial(poller.require_start, product, source)
    yield "types and search language", partial(product.read, rebuilding.require_suited, product)


async def _require_replica(product: Product, replica: Replica) -> None:
    state = product.store(StateStore)
    async with replica.pool.lend() as conn:
        if not await conn.fetchval("SELECT pg_is_in_recovery()"):
            raise SetupError("DATABASE_READ_URL leads to a server that is no standby.")
        theirs = await state.get(conn)
    if theirs.id != (await product.read(state.get)).id:
        raise SetupError("DATABASE_READ_URL leads to a standby of another database.")


def _of_the_rest(product: Product) -> Iterator[tuple[str, Check]]:
    config, runtime = product.config, Runtime(product)
    yield (
        "schema and templates",
        partial(asyncio.to_thread, build_application, runtime, Admission(runtime)),
    )
    if config.section(SiteConfig).theme:
        yield "sample pages of the theme", partial(asyncio.to_thread, try_theme, product)
    if product.redis:
        yield "redis", product.redis.ping
    if issuer := product.service(issuer_of):
        yield "oidc", issuer.discovery
    for name, section in (
        dict(config) | {"routing.poller": config.section(RoutingConfig).poller}
    ).items():
        if address := getattr(section, "url", None) or getattr(section, "endpoint", None):
            yield f"{name} accepts connections", partial(_connect, str(address))


async def _connect(url: str) -> None:
    parts = urlsplit(url)
    _, writer = await asyncio.open_connection(
        parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    )
    writer.close()
    await writer.wait_closed()


async def _report(name: str, check: Check) -> bool:
    try:
        async with asyncio.timeout(TIMEOUT):
            await check()
    except redis_client.FAILURES as error:
        print(f"FAILED  {name}: {redis_client.explain(error)}")
        return False
    except (OSError, PostgresError, Refusal, SetupError) as error:
        print(f"FAILED  {name}: {str(error) or 'no answer in time'}")
        return False
    print(f"ok      {name}")
    return True
