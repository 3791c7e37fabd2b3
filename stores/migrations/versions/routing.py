"""Items from outside, the log's retention, and what editing a channel needs."""

import sqlalchemy as sa
from alembic import op

from stores.migrations.ddl import compress_quickly

revision = "routing"
down_revision = "v1"


def upgrade(p: str) -> None:
    key, time = sa.Text(collation="C"), sa.DateTime(timezone=True)
    for column in (
        sa.Column("description", sa.Text(), nullable=False, server_default=""),
        sa.Column("rules_version", sa.Integer(), nullable=False, server_default="1"),
        sa.Column("updated_at", time, nullable=False, server_default=sa.func.now()),
    ):
        op.add_column(f"{p}_channels", column)
        op.alter_column(f"{p}_channels", column.name, server_default=None)
    op.add_column(f"{p}_messages", sa.Column("domain", key))
    op.create_index(f"{p}_messages_item", f"{p}_messages", ["item_id"])
    op.create_index(f"{p}_messages_time", f"{p}_messages", ["created_at"], postgresql_using="brin")
    op.create_table(
        f"{p}_horizons",
        sa.Column("channel", key, primary_key=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        f"{p}_items",
        sa.Column("id", key, primary_key=True),
        sa.Column("json", sa.LargeBinary(), nullable=False),
        sa.Column("stored_at", time, nullable=False),
    )
    op.create_index(f"{p}_items_time", f"{p}_items", ["stored_at"])
    op.create_table(
        f"{p}_rejections",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), primary_key=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("item_id", key, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("excerpt", sa.Text(), nullable=False),
        sa.Column("rejected_at", time, nullable=False),
    )
    op.create_index(f"{p}_rejections_item", f"{p}_rejections", ["item_id"], unique=True)
    op.create_table(
        f"{p}_tallies",
        sa.Column("name", key, primary_key=True),
        sa.Column("count", sa.BigInteger(), nullable=False),
    )

    compress_quickly(f"{p}_items", "json")
    # An item that fits in a page stays in its row, which saves a second table and index.
    op.execute(f"ALTER TABLE {p}_items ALTER json SET STORAGE MAIN")
