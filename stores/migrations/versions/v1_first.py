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
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("rules_version", sa.Integer(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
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
        f"{p}_deliveries",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("destination", sa.Text(collation="C"), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=False),
        sa.Column("event", sa.Text(collation="C"), nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("status", sa.Text(collation="C"), server_default="pending", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("claim", sa.Uuid(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("history", sa.JSON(), nullable=True),
        sa.Column("payload", sa.JSON(), nullable=True),
        sa.Column("text", sa.JSON(), nullable=True),
        sa.Column("trace", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_deliveries_due",
        f"{p}_deliveries",
        ["destination", "due_at", "id"],
        unique=False,
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_index(
        f"{p}_deliveries_ended",
        f"{p}_deliveries",
        ["status", "finished_at"],
        unique=False,
        postgresql_where=sa.text("finished_at IS NOT NULL"),
    )
    op.create_index(f"{p}_deliveries_entry", f"{p}_deliveries", ["entry_id"], unique=False)
    op.create_index(
        f"{p}_deliveries_key",
        f"{p}_deliveries",
        ["key", "destination", "id"],
        unique=False,
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_index(
        f"{p}_deliveries_task",
        f"{p}_deliveries",
        ["key"],
        unique=True,
        postgresql_where=sa.text("destination = 'lblod' AND status != 'done'"),
    )
    op.create_table(
        f"{p}_destinations",
        sa.Column("name", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("paused_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_run_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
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
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        f"{p}_entries_owner", f"{p}_entries", ["owner", "updated_at", "id"], unique=False
    )
    op.create_index(f"{p}_entries_published", f"{p}_entries", ["published_at"], unique=False)
    op.create_index(f"{p}_entries_recent", f"{p}_entries", ["updated_at", "id"], unique=False)
    op.create_index(
        f"{p}_entries_state", f"{p}_entries", ["state", "updated_at", "id"], unique=False
    )
    op.create_index(f"{p}_entries_type", f"{p}_entries", ["type", "updated_at", "id"], unique=False)
    op.create_table(
        f"{p}_horizons",
        sa.Column("channel", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("channel"),
    )
    op.create_table(
        f"{p}_inbox",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("item_id", sa.Text(collation="C"), nullable=False),
        sa.Column(
            "queued_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.PrimaryKeyConstraint("id"),
    )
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
        f"{p}_items",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("json", sa.LargeBinary(), nullable=False),
        sa.Column("stored_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_items_time", f"{p}_items", ["stored_at"], unique=False)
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
        f"{p}_messages",
        sa.Column("position", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("channel", sa.Text(collation="C"), nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("item_id", sa.Text(collation="C"), nullable=False),
        sa.Column("channel_id", sa.Text(collation="C"), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("domain", sa.Text(collation="C"), nullable=True),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_index(f"{p}_messages_channel", f"{p}_messages", ["channel", "position"], unique=False)
    op.create_index(f"{p}_messages_item", f"{p}_messages", ["item_id"], unique=False)
    op.create_index(
        f"{p}_messages_time", f"{p}_messages", ["created_at"], unique=False, postgresql_using="brin"
    )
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
        sa.Column("origins", sa.ARRAY(sa.Text()), nullable=True),
        sa.PrimaryKeyConstraint("entry_id"),
    )
    op.create_index(
        f"{p}_purges_imported", f"{p}_purges", ["origins"], unique=False, postgresql_using="gin"
    )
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
    op.create_table(
        f"{p}_rejections",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=True), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Text(collation="C"), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("excerpt", sa.Text(), nullable=False),
        sa.Column("rejected_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_rejections_item", f"{p}_rejections", ["item_id"], unique=True)
    op.create_index(f"{p}_rejections_time", f"{p}_rejections", ["rejected_at"], unique=False)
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
        f"{p}_routed",
        sa.Column("item_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("channel", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("on_redis", sa.Boolean(), server_default="false", nullable=False),
        sa.PrimaryKeyConstraint("item_id", "channel"),
    )
    op.create_table(
        f"{p}_seen_events",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_seen_events_age", f"{p}_seen_events", ["received_at"], unique=False)
    op.create_table(
        f"{p}_sequencer",
        sa.Column("key", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("previous_url", sa.Text(), nullable=True),
        sa.Column("touched", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        f"{p}_tallies",
        sa.Column("name", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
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
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index(f"{p}_tokens_hash", f"{p}_tokens", ["hash"], unique=True)
    op.create_table(
        f"{p}_webhooks",
        sa.Column("id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("events", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("types", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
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
        f"{p}_ingest_keys",
        sa.Column("digest", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", "entry_id"),
    )
    op.create_index(f"{p}_ingest_keys_entry", f"{p}_ingest_keys", ["entry_id"], unique=False)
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
    op.create_table(
        f"{p}_origins",
        sa.Column("mark", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("mark", "entry_id"),
    )
    op.create_index(f"{p}_origins_entry", f"{p}_origins", ["entry_id"], unique=False)
    op.create_table(
        f"{p}_paths",
        sa.Column("path", sa.Text(collation="C"), autoincrement=False, nullable=False),
        sa.Column("entry_id", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(f"{p}_paths_entry", f"{p}_paths", ["entry_id"], unique=False)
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
        sa.Column("entry_id", sa.Text(collation="C"), nullable=True),
        sa.Column("reason", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("location", sa.Text(collation="C"), nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(f"{p}_redirects_entry", f"{p}_redirects", ["entry_id"], unique=False)
    op.create_index(
        f"{p}_redirects_location",
        f"{p}_redirects",
        [sa.literal_column("split_part(translate(location, '#', '?'), '?', 1)")],
        unique=False,
        postgresql_using="hash",
    )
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
    compress_quickly(f"{p}_items", "json")
    op.execute(f"ALTER TABLE {p}_items ALTER json SET STORAGE MAIN")
