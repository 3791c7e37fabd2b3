"""People, their sessions and links, comments, presence and notifications."""

import sqlalchemy as sa
from alembic import op

revision = "v11"
down_revision = "v10"

_KEY = sa.Text(collation="C")
_TIME = sa.DateTime(timezone=True)


def upgrade(p: str) -> None:
    op.create_table(
        f"{p}_attempts",
        sa.Column("key", sa.LargeBinary(), autoincrement=False, nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("until", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("key"),
        info={"exported": False},
    )
    op.create_index(f"{p}_attempts_until", f"{p}_attempts", ["until"])
    op.create_table(
        f"{p}_people",
        sa.Column("id", _KEY, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.SmallInteger(), nullable=True),
        sa.Column("scope", sa.JSON(), nullable=True),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("email", _KEY, nullable=True),
        sa.Column("joined_at", _TIME, nullable=True),
        sa.Column("deactivated_at", _TIME, nullable=True),
        sa.Column("from_issuer", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("is_public", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("biography", sa.Text(), nullable=True),
        sa.Column("picture_id", _KEY, nullable=True),
        sa.Column("muted", sa.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("password", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_people_email", f"{p}_people", ["email"], unique=True)
    op.create_index(f"{p}_people_picture", f"{p}_people", ["picture_id"])
    op.create_table(
        f"{p}_account_links",
        sa.Column("id", _KEY, autoincrement=False, nullable=False),
        sa.Column("purpose", _KEY, nullable=False),
        sa.Column("person_id", _KEY, nullable=True),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("mailed_hash", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["person_id"], [f"{p}_people.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        info={"exported": False},
    )
    op.create_index(f"{p}_account_links_expiry", f"{p}_account_links", ["expires_at"])
    op.create_index(f"{p}_account_links_hash", f"{p}_account_links", ["hash"], unique=True)
    op.create_index(f"{p}_account_links_mailed", f"{p}_account_links", ["mailed_hash"])
    op.create_index(f"{p}_account_links_person", f"{p}_account_links", ["person_id"])
    op.create_table(
        f"{p}_comments",
        sa.Column("id", _KEY, autoincrement=False, nullable=False),
        sa.Column("entry_id", _KEY, nullable=False),
        sa.Column("thread_id", _KEY, nullable=False),
        sa.Column("kind", _KEY, nullable=False),
        sa.Column("author", _KEY, nullable=False),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("mentions", sa.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column("quote", sa.Text(), nullable=True),
        sa.Column("quote_start", sa.Integer(), nullable=True),
        sa.Column("resolved_at", _TIME, nullable=True),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(f"{p}_comments_entry", f"{p}_comments", ["entry_id", "created_at", "id"])
    op.create_table(
        f"{p}_presence",
        sa.Column("entry_id", _KEY, autoincrement=False, nullable=False),
        sa.Column("person_id", _KEY, autoincrement=False, nullable=False),
        sa.Column("until", _TIME, nullable=False),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["person_id"], [f"{p}_people.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("entry_id", "person_id"),
        info={"exported": False},
    )
    op.create_index(f"{p}_presence_until", f"{p}_presence", ["until"])
    op.create_table(
        f"{p}_sessions",
        sa.Column("id", _KEY, autoincrement=False, nullable=False),
        sa.Column("person_id", _KEY, nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("last_seen_at", _TIME, nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.Column("user_agent", sa.Text(), nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], [f"{p}_people.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        info={"exported": False},
    )
    op.create_index(f"{p}_sessions_expiry", f"{p}_sessions", ["expires_at"])
    op.create_index(f"{p}_sessions_hash", f"{p}_sessions", ["hash"], unique=True)
    op.create_index(f"{p}_sessions_person", f"{p}_sessions", ["person_id"])
    op.create_table(
        f"{p}_notifications",
        sa.Column("id", _KEY, autoincrement=False, nullable=False),
        sa.Column("person_id", _KEY, nullable=False),
        sa.Column("kind", _KEY, nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("entry_id", _KEY, nullable=True),
        sa.Column("release_id", _KEY, nullable=True),
        sa.Column("comment_id", _KEY, nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("read_at", _TIME, nullable=True),
        sa.ForeignKeyConstraint(["comment_id"], [f"{p}_comments.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["entry_id"], [f"{p}_entries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["person_id"], [f"{p}_people.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["release_id"], [f"{p}_releases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        info={"exported": False},
    )
    op.create_index(f"{p}_notifications_comment", f"{p}_notifications", ["comment_id"])
    op.create_index(f"{p}_notifications_entry", f"{p}_notifications", ["entry_id"])
    op.create_index(
        f"{p}_notifications_person", f"{p}_notifications", ["person_id", "created_at", "id"]
    )
    op.create_index(f"{p}_notifications_release", f"{p}_notifications", ["release_id"])
    op.create_index(f"{p}_notifications_time", f"{p}_notifications", ["created_at"])
    for statement in backfill(p):
        op.execute(statement)


def backfill(p: str) -> list[str]:
    """The people of tokens, and review notes as comments. Also run on an older export."""
    people = f"""
        INSERT INTO {p}_people (id, name, role, scope, created_at)
        SELECT subject, name, CASE WHEN hash IS NOT NULL THEN role END, scope, created_at
        FROM {p}_tokens WHERE starts_with(subject, 'usr_')
        ON CONFLICT DO NOTHING"""
    notes = f"""
        INSERT INTO {p}_comments
            (id, entry_id, thread_id, kind, author, author_name, body, revision, created_at)
        SELECT id, entry_id, first_value(id) OVER (PARTITION BY entry_id ORDER BY at, id), kind,
            author, coalesce((
                SELECT actor_name FROM {p}_audit WHERE entry_id = notes.entry_id AND actor = author
                ORDER BY id DESC LIMIT 1), author),
            note, revision, at
        FROM (
            SELECT 'cmt_' || lpad(id::text, 26, '0') AS id, entry_id, reviewer AS author, note,
                CASE WHEN approved THEN 'approval' ELSE 'change_request' END AS kind,
                revision, reviewed_at AS at
            FROM {p}_reviews
            UNION ALL
            SELECT 'cmt_' || substr(entry_id, 5), entry_id, submitted_by, note, 'review_request',
                number, submitted_at
            FROM {p}_submissions
        ) AS notes
        WHERE note IS NOT NULL"""
    return [people, notes]
