"""Redirects that lead to a location and not to an entry."""

import sqlalchemy as sa
from alembic import op

revision = "site"
down_revision = "v1"


def upgrade(p: str) -> None:
    op.add_column(f"{p}_redirects", sa.Column("location", sa.Text(collation="C"), nullable=True))
    op.alter_column(f"{p}_redirects", "entry_id", nullable=True)
    op.create_index(
        f"{p}_redirects_location",
        f"{p}_redirects",
        [sa.text("split_part(translate(location, '#', '?'), '?', 1)")],
        postgresql_using="hash",
    )
