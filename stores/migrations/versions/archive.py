"""The origins of imported entries, which outlive a purge."""

import sqlalchemy as sa
from alembic import op

revision = "archive"
down_revision = "v1"


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_origins",
        sa.Column("mark", sa.Text(collation="C"), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("mark", "entry_id"),
    )
    op.create_index(f"{p}_origins_entry", f"{p}_origins", ["entry_id"])
    op.add_column(f"{p}_purges", sa.Column("origins", sa.ARRAY(sa.Text()), nullable=True))
    op.create_index(f"{p}_purges_origins", f"{p}_purges", ["origins"], postgresql_using="gin")
    op.drop_column(f"{p}_entries", "origin")
