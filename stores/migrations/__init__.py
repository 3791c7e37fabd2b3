"""Alembic migrations, for any prefix."""

from io import StringIO
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, func, select
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from domain.core.errors import SetupError
from stores.core.connecting import connect_options
from stores.core.privileges import revoke_default_grants
from stores.core.tables import Tables


class NotMigrated(SetupError):
    pass


def alembic_config(prefix: str, **attributes: Any) -> Config:
    config = Config(attributes={"prefix": prefix, **attributes})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _closing_config(tables: Tables, **attributes: Any) -> Config:
    """Its migrations end by closing the tables to roles that no one named."""
    closing = revoke_default_grants(tables, version_table(tables.prefix))
    return alembic_config(tables.prefix, closing=[closing], **attributes)


def version_table(prefix: str) -> str:
    return f"{prefix}_alembic"


def engine(url: str) -> AsyncEngine:
    # Unnamed statements leave nothing behind on a connection that a pooler shares.
    unnamed = {"prepared_statement_cache_size": 0, "prepared_statement_name_func": str}
    options = connect_options(url) | unnamed
    return create_async_engine("postgresql+asyncpg://", connect_args=options, poolclass=NullPool)


async def upgrade(url: str, tables: Tables, *, allowed: bool = True) -> None:
    """Bring the product's tables up to date in one transaction, one process at a time."""
    async with engine(url).begin() as conn:
        await conn.run_sync(_upgrade, tables, allowed)


def upgrade_sql(tables: Tables) -> str:
    """Return the SQL that makes the product's tables in an empty database."""
    config = _closing_config(tables)
    config.output_buffer = output = StringIO()
    command.upgrade(config, "head", sql=True)
    return output.getvalue()


def _upgrade(conn: Connection, tables: Tables, allowed: bool) -> None:
    prefix = tables.prefix
    if conn.scalar(select(func.pg_is_in_recovery())):
        raise SetupError(
            "DATABASE_URL leads to a standby, which takes no writes. Give it the primary, "
            "and name the standby in DATABASE_READ_URL."
        )
    conn.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"{prefix}:migrate", 0))))
    config = _closing_config(tables, connection=conn)
    scripts = ScriptDirectory.from_config(config)
    context = MigrationContext.configure(conn, opts={"version_table": version_table(prefix)})
    current = set(context.get_current_heads())
    if current == set(scripts.get_heads()):
        return
    if not current <= {script.revision for script in scripts.walk_revisions()}:
        raise SetupError("A newer Masthead has migrated this database. Upgrade this one too.")
    if not allowed:
        raise NotMigrated("The database needs migrating. Run `masthead migrate`.")
    command.upgrade(config, "head")
