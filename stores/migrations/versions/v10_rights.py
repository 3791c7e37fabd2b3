"""What rights are judged by: an entry's assignee and terms, and the scope of a token."""

import sqlalchemy as sa
from alembic import op

revision = "v10"
down_revision = "v9"


def upgrade(p: str) -> None:
    op.add_column(f"{p}_entries", sa.Column("assignee", sa.Text(collation="C")))
    for name in ("head_terms", "live_terms"):
        op.add_column(
            f"{p}_entries", sa.Column(name, sa.ARRAY(sa.Text), nullable=False, server_default="{}")
        )
    op.add_column(f"{p}_tokens", sa.Column("scope", sa.JSON))
    op.add_column(f"{p}_ai_requests", sa.Column("actor_scope", sa.JSON))
    op.create_index(
        f"{p}_entries_assignee",
        f"{p}_entries",
        ["assignee"],
        postgresql_where=sa.text("assignee IS NOT NULL"),
    )
    for statement in backfill(p):
        op.execute(statement)


def backfill(p: str) -> list[str]:
    """Also run on an older export."""

    def terms(number: str) -> str:
        return f"""ARRAY(
            SELECT term ->> 'id' FROM {p}_revisions, json_array_elements(content -> 'terms') term
            WHERE entry_id = e.id AND number = e.{number})"""

    return [f"UPDATE {p}_entries e SET head_terms = {terms('head')}, live_terms = {terms('live')}"]
