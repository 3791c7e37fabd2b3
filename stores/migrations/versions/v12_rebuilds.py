"""The rebuild that is under way, and the entries that it has yet to reach."""

import sqlalchemy as sa
from alembic import op

revision = "v12"
down_revision = "v11"

_KEY = sa.Text(collation="C")


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_rebuilds",
        sa.Column("entries", sa.Integer, nullable=False),
        sa.Column("changes_text", sa.Boolean, nullable=False),
        sa.Column("moves", sa.Boolean, nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), primary_key=True),
    )
    op.create_table(
        f"{p}_unbuilt", sa.Column("entry_id", _KEY, primary_key=True), sa.Column("left_path", _KEY)
    )
    op.create_index(
        f"{p}_unbuilt_path",
        f"{p}_unbuilt",
        ["left_path"],
        postgresql_where=sa.text("left_path IS NOT NULL"),
    )
