"""Jobs, releases, reviews, preview links and the search index."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "newsroom"
down_revision = "v1"


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_releases",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.Column("created_by", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        f"{p}_documents",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tags", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "revision"),
    )
    op.create_index(
        f"{p}_documents_tags", f"{p}_documents", ["tags"], unique=False, postgresql_using="gin"
    )
    op.create_index(
        f"{p}_documents_words", f"{p}_documents", ["words"], unique=False, postgresql_using="gin"
    )
    op.create_table(
        f"{p}_jobs",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("action", sa.Text(collation="C"), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("release_id", sa.Text(collation="C"), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("run_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("next_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(collation="C"), nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.Text(collation="C"), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["release_id"], [f"{p}_releases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_jobs_due",
        f"{p}_jobs",
        ["next_at"],
        unique=False,
        postgresql_where=sa.text("status = 'pending' OR status = 'running'"),
    )
    op.create_index(f"{p}_jobs_entry", f"{p}_jobs", ["entry_id"], unique=False)
    op.create_index(f"{p}_jobs_release", f"{p}_jobs", ["release_id"], unique=False)
    op.create_index(f"{p}_jobs_status", f"{p}_jobs", ["status", "run_at", "id"], unique=False)
    op.create_table(
        f"{p}_measures",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("value", sa.Numeric(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "revision", "name", "value"),
    )
    op.create_index(f"{p}_measures_value", f"{p}_measures", ["name", "value"], unique=False)
    op.create_table(
        f"{p}_members",
        sa.Column("release_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("previous", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["release_id"], [f"{p}_releases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("release_id", "entry_id"),
    )
    op.create_index(f"{p}_members_entry", f"{p}_members", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_previews",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_previews_entry", f"{p}_previews", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_submissions",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("submitted_by", sa.Text(collation="C"), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("submitted_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id"),
    )
    op.create_index(
        f"{p}_submissions_order", f"{p}_submissions", ["submitted_at", "entry_id"], unique=False
    )
    op.create_index(f"{p}_entries_published", f"{p}_entries", ["published_at"], unique=False)
    op.add_column(f"{p}_tokens", sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True))
