"""The first tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

from stores.migrations.ddl import compress_quickly, create_guard_function, guard

revision = "v1"
down_revision = None


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_audit",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(collation="C"), nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(collation="C"), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=True),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_audit_entry", f"{p}_audit", ["entry_id", "id"], unique=False)
    op.create_table(
        f"{p}_channels",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("slug", sa.Text(collation="C"), nullable=False),
        sa.Column("redis_channel", sa.Text(collation="C"), nullable=False),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_channels_redis", f"{p}_channels", ["redis_channel"], unique=True)
    op.create_index(f"{p}_channels_slug", f"{p}_channels", ["slug"], unique=True)
    op.create_table(
        f"{p}_cursors",
        sa.Column("name", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        f"{p}_entries",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("owner", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", sa.Text(collation="C"), nullable=False),
        sa.Column("visibility", sa.Text(collation="C"), nullable=False),
        sa.Column("head", sa.Integer(), nullable=False),
        sa.Column("head_slug", sa.Text(collation="C"), nullable=False),
        sa.Column("live", sa.Integer(), nullable=True),
        sa.Column("live_slug", sa.Text(collation="C"), nullable=True),
        sa.Column("takedown", sa.Text(), nullable=True),
        sa.Column("retraction", sa.Text(), nullable=True),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("origin", sa.Text(collation="C"), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_entries_origin",
        f"{p}_entries",
        ["origin"],
        unique=True,
        postgresql_where=sa.text("origin IS NOT NULL"),
    )
    op.create_index(
        f"{p}_entries_owner", f"{p}_entries", ["owner", "updated_at", "id"], unique=False
    )
    op.create_index(f"{p}_entries_recent", f"{p}_entries", ["updated_at", "id"], unique=False)
    op.create_index(
        f"{p}_entries_state", f"{p}_entries", ["state", "updated_at", "id"], unique=False
    )
    op.create_index(f"{p}_entries_type", f"{p}_entries", ["type", "updated_at", "id"], unique=False)
    op.create_table(
        f"{p}_inbox",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("item_id", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        f"{p}_messages",
        sa.Column("position", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("channel", sa.Text(collation="C"), nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("item_id", sa.Text(collation="C"), nullable=False),
        sa.Column("channel_id", sa.Text(collation="C"), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_index(f"{p}_messages_channel", f"{p}_messages", ["channel", "position"], unique=False)
    op.create_table(
        f"{p}_product",
        sa.Column("id", sa.Uuid(), autoincrement=False, nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        f"{p}_purges",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("purged_by", sa.Text(collation="C"), nullable=False),
        sa.Column("purged_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("entry_id"),
    )
    op.create_table(
        f"{p}_routed",
        sa.Column("item_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("channel", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("on_redis", sa.Boolean(), server_default="false", nullable=False),
        sa.PrimaryKeyConstraint("item_id", "channel"),
    )
    op.create_table(
        f"{p}_terms",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("vocabulary", sa.Text(collation="C"), nullable=False),
        sa.Column("slug", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("ancestor_ids", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("name_key", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_terms_ancestors", f"{p}_terms", ["ancestor_ids"], unique=False, postgresql_using="gin"
    )
    op.create_index(f"{p}_terms_name", f"{p}_terms", ["name_key", "id"], unique=False)
    op.create_index(f"{p}_terms_slug", f"{p}_terms", ["slug", "vocabulary"], unique=True)
    op.create_table(
        f"{p}_tokens",
        sa.Column("name", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(collation="C"), nullable=False),
        sa.Column("role", sa.SmallInteger(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index(f"{p}_tokens_hash", f"{p}_tokens", ["hash"], unique=True)
    op.create_table(
        f"{p}_drafts",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("owner", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("base_revision", sa.Integer(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "owner"),
    )
    op.create_table(
        f"{p}_listings",
        sa.Column("term_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(["term_id"], [f"{p}_terms.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("term_id", "published_at", "entry_id"),
    )
    op.create_index(f"{p}_listings_entry", f"{p}_listings", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_paths",
        sa.Column("path", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(f"{p}_paths_entry", f"{p}_paths", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_publications",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("secrecy", sa.SmallInteger(), nullable=False),
        sa.Column("type", sa.Text(collation="C"), nullable=False),
        sa.Column("slug", sa.Text(collation="C"), nullable=False),
        sa.Column("path", sa.Text(collation="C"), nullable=False),
        sa.Column("term_ids", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=True),
        sa.Column("retraction", sa.Text(), nullable=True),
        sa.Column("citations", sa.JSON(), nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("authorship", sa.JSON(), nullable=False),
        sa.Column("classification", sa.JSON(), nullable=False),
        sa.Column("fields", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("html", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_publications_feed",
        f"{p}_publications",
        ["published_at", "id"],
        unique=False,
        postgresql_where=sa.text("secrecy = 0"),
    )
    op.create_index(f"{p}_publications_slug", f"{p}_publications", ["slug"], unique=False)
    op.create_index(
        f"{p}_publications_type",
        f"{p}_publications",
        ["type", "published_at", "id"],
        unique=False,
        postgresql_where=sa.text("secrecy = 0"),
    )
    op.create_table(
        f"{p}_redirects",
        sa.Column("path", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.Column("reason", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(f"{p}_redirects_entry", f"{p}_redirects", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_revisions",
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("reverted_to", sa.Integer(), nullable=True),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("word_count", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(collation="C"), nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("source_items", sa.ARRAY(sa.Text()), nullable=True),
        sa.CheckConstraint("number >= 1"),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "number"),
    )
    op.create_index(
        f"{p}_revisions_source",
        f"{p}_revisions",
        ["source_items"],
        unique=False,
        postgresql_using="gin",
        postgresql_where=sa.text("source_items IS NOT NULL"),
    )
    op.create_table(
        f"{p}_reviews",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("reviewer", sa.Text(collation="C"), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("reviewed_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["entry_id", "revision"],
            [f"{p}_revisions.entry_id", f"{p}_revisions.number"],
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_reviews_revision", f"{p}_reviews", ["entry_id", "revision", "id"], unique=False
    )

    op.execute(f"CREATE SEQUENCE {p}_versions")
    op.execute(f"INSERT INTO {p}_product VALUES (gen_random_uuid(), 0, '', now())")
    create_guard_function(p)
    guard(p, "revisions", purgeable=True)
    guard(p, "reviews", purgeable=True)
    guard(p, "purges")
    guard(p, "audit")
    compress_quickly(f"{p}_revisions", "content")
    compress_quickly(f"{p}_publications", "citations", "body", "html", "text")
