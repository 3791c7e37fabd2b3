"""Real PostgreSQL and Redis for the whole run, and a fresh product on a real port for each test."""

import asyncio
import gc
import os
import secrets
import tempfile
from contextlib import AsyncExitStack, nullcontext, suppress
from pathlib import Path

import asyncpg
import pytest
from hypothesis import HealthCheck, settings

from app.logs import configure_logs
from domain.config import LogConfig
from stores import migrations
from stores.cluster import private_cluster
from tests.support.bouncer import bouncer
from tests.support.gateway import connect_once, start_gateway
from tests.support.processes import Masthead, RedisServer

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
configure_logs(LogConfig())
gc.set_threshold(100_000)  # as in a server


@pytest.fixture(scope="session")
def database_url():
    """The first `initdb` on PATH makes the cluster. TEST_PGBOUNCER=1 puts PgBouncer before it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        private_cluster(Path(folder)) as direct,
        (bouncer if os.environ.get("TEST_PGBOUNCER") else nullcontext)(direct) as url,
    ):
        # These databases are thrown away. The fault trial has one of its own, with fsync on.
        asyncio.run(execute(url, "alter system set fsync = off", "select pg_reload_conf()"))
        yield url


async def execute(url, *statements):
    conn = await connect_once(url)
    try:
        for statement in statements:
            await conn.execute(statement)
    finally:
        await conn.close()


@pytest.fixture(scope="session")
def tables_sql():
    return migrations.upgrade_sql("any_prefix")


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def prefix():
    return f"t{secrets.token_hex(6)}"


@pytest.fixture
async def launch(database_url, prefix, tables_sql):
    """Start a gateway within this process. Keyword arguments are its settings."""
    # One script is far quicker than Alembic, which the tests of the command line still run.
    script = tables_sql.replace("any_prefix", prefix)
    async with AsyncExitStack() as stack:

        async def start(**config):
            with suppress(asyncpg.DuplicateTableError):
                await execute(database_url, script)
            gateway = start_gateway(database_url, **{"prefix": prefix, **config})
            return await stack.enter_async_context(gateway)

        yield start


@pytest.fixture
async def gateway(launch):
    return await launch()


@pytest.fixture
def editor(gateway):
    return gateway.editor


@pytest.fixture
def masthead(database_url, prefix, tmp_path):
    """The `masthead` command, for this test's product."""
    with Masthead(tmp_path, DATABASE_URL=database_url, MASTHEAD_PREFIX=prefix) as command:
        yield command
