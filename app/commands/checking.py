"""`masthead check`: whether the settings hold and each service answers. It changes nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from urllib.parse import urlsplit

from redis.exceptions import RedisError

from app import startup
from app.asgi import build_application
from domain.config import Config
from domain.errors import Refusal, SetupError
from services.product import Product, open_product
from stores.migrations import NotMigrated

TIMEOUT = 10
_OPTIONAL_SERVICES = ("search", "opensearch", "events", "indexnow", "melding")
Check = Callable[[], Awaitable[object]]


async def run(config: Config, url: str) -> int:
    """Print a line for each check, and return the exit status."""
    print("ok      settings")
    if not await _report("database", partial(_database, config, url)):
        return 1
    async with open_product(config, url) as product:
        results = [await _report(name, check) for name, check in _checks(product)]
    return 0 if all(results) else 1


async def _database(config: Config, url: str) -> None:
    try:
        await startup.migrate(config, url, allowed=False)
    except NotMigrated:
        if not config.auto_migrate:
            raise
        print("note    the next command that uses the database will migrate it")


def _checks(product: Product) -> Iterator[tuple[str, Check]]:
    config = product.config
    yield "schema and templates", partial(asyncio.to_thread, build_application, product)
    if product.redis:
        yield "redis", product.redis.ping
    if product.issuer:
        yield "oidc", product.issuer.discovery
    sections = {name: getattr(config, name) for name in _OPTIONAL_SERVICES}
    for name, section in (sections | {"routing.poller": config.routing.poller}).items():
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
    except (OSError, RedisError, Refusal, SetupError) as error:
        print(f"FAILED  {name}: {str(error) or 'no answer in time'}")
        return False
    print(f"ok      {name}")
    return True
