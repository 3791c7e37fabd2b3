"""Idempotency keys, and the age of what waits to be routed."""

import sqlalchemy as sa
from alembic import op

revision = "operations"
down_revision = ("deliveries", "routing")


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_receipts",
        sa.Column("id", sa.LargeBinary(), autoincrement=False, nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_receipts_age", f"{p}_receipts", ["created_at"], unique=False)
    op.add_column(
        f"{p}_inbox",
        sa.Column(
            "queued_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
    )
    op.add_column(f"{p}_deliveries", sa.Column("trace", sa.JSON()))
    op.create_index(f"{p}_rejections_time", f"{p}_rejections", ["rejected_at"])
