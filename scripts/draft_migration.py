"""Print a migration from what the existing ones build to what the stores declare.

Usage: python scripts/draft_migration.py REVISION PARENT > draft.py

Read it and move it to stores/migrations/versions. Add triggers and data moves yourself.
"""

import asyncio
import re
import sys
import tempfile
from pathlib import Path

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection

from app.wiring import stores_of
from stores import migrations
from stores.core.cluster import private_cluster
from stores.core.tables import Tables

PREFIX = "prefix"
TEMPLATE = '''"""Describe the change here."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "{revision}"
down_revision = "{parent}"


def upgrade(p: str) -> None:
{steps}
'''


def steps(conn: Connection) -> str:
    options = {"version_table": migrations.version_table(PREFIX)}
    context = MigrationContext.configure(conn, opts=options)
    script = produce_migrations(context, stores_of(PREFIX).tables.metadata)
    code = render_python_code(script.upgrade_ops, migration_context=context)
    code = re.sub(rf"'{PREFIX}_([\w.]+)'", r"f'{p}_\1'", code)
    return re.sub(r" *# ###.*\n?", "", code)


async def draft(url: str) -> str:
    await migrations.upgrade(url, Tables(PREFIX))  # the stores may declare tables that none makes
    async with migrations.engine(url).connect() as conn:
        return await conn.run_sync(steps)


if __name__ == "__main__":
    revision, parent = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, private_cluster(Path(folder)) as url:
        print(TEMPLATE.format(revision=revision, parent=parent, steps=asyncio.run(draft(url))))
