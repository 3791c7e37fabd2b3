"""Ingest, AI drafts, media and discussions."""

import sqlalchemy as sa
from alembic import op

revision = "ingest"
down_revision = "v1"


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_seen_events",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_seen_events_age", f"{p}_seen_events", ["received_at"], unique=False)
    op.create_table(
        f"{p}_ingested",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("category", sa.Text(collation="C"), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("outcome", sa.Text(collation="C"), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("entry_revision", sa.Integer(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("code", sa.Text(collation="C"), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_ingested_due",
        f"{p}_ingested",
        ["retry_at"],
        unique=False,
        postgresql_where=sa.text("retry_at IS NOT NULL"),
    )
    op.create_index(f"{p}_ingested_outcome", f"{p}_ingested", ["outcome", "id"], unique=False)
    op.create_table(
        f"{p}_media",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_media_due", f"{p}_media", ["due_at"], unique=False)
    op.create_table(
        f"{p}_ai_requests",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("base_revision", sa.Integer(), nullable=False),
        sa.Column("workflow", sa.Text(collation="C"), nullable=False),
        sa.Column("input", sa.JSON(), nullable=False),
        sa.Column("actor", sa.Text(collation="C"), nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("actor_role", sa.Integer(), nullable=False),
        sa.Column("traceparent", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("next_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("give_up_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.Text(collation="C"), nullable=False),
        sa.Column("run_id", sa.Text(collation="C"), nullable=True),
        sa.Column("faults", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("code", sa.Text(collation="C"), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_ai_requests_due",
        f"{p}_ai_requests",
        ["next_at"],
        unique=False,
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_index(f"{p}_ai_requests_entry", f"{p}_ai_requests", ["entry_id"], unique=False)
    op.create_index(f"{p}_ai_requests_status", f"{p}_ai_requests", ["status", "id"], unique=False)
    op.create_table(
        f"{p}_attachments",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.Column("media_id", sa.Text(collation="C"), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("role", sa.Text(collation="C"), nullable=False),
        sa.Column("variant", sa.Text(collation="C"), nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("alt", sa.Text(), nullable=True),
        sa.Column("caption", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_attachments_entry", f"{p}_attachments", ["entry_id"], unique=False)
    op.create_index(
        f"{p}_attachments_object", f"{p}_attachments", ["media_id", "entry_id"], unique=False
    )
    op.create_table(
        f"{p}_discussions",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("thread_id", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id"),
    )
    op.create_table(
        f"{p}_ingest_keys",
        sa.Column("digest", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", "entry_id"),
    )
    op.create_index(f"{p}_ingest_keys_entry", f"{p}_ingest_keys", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_mentions",
        sa.Column("media_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("outdated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("media_id", "entry_id"),
    )
    op.create_index(f"{p}_mentions_entry", f"{p}_mentions", ["entry_id"], unique=False)
    op.create_index(
        f"{p}_mentions_outdated",
        f"{p}_mentions",
        ["entry_id"],
        unique=False,
        postgresql_where="outdated",
    )
