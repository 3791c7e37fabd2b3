"""Kept counts, listings by vocabulary, and indexes for the filters of history and deliveries."""

import sqlalchemy as sa
from alembic import op

from stores.migrations.ddl import keep_counts

revision = "v2"
down_revision = "v1"


def upgrade(p: str) -> None:
    for table in ("counts", "changes"):
        op.create_table(
            f"{p}_{table}",
            *(
                sa.Column(
                    name, sa.Text(collation="C"), nullable=False, primary_key=table == "counts"
                )
                for name in ("source", "first", "second")
            ),
            sa.Column("n", sa.BigInteger(), nullable=False),
        )
    keep_counts(p, "entries", "state", "type")
    keep_counts(p, "publications", "secrecy", "type")
    keep_counts(p, "listings", "term_id", "type")
    keep_counts(p, "messages", "channel", "kind")
    keep_counts(p, "deliveries", "destination", "status")
    keep_counts(p, "jobs", "status")
    keep_counts(p, "ingested", "outcome")
    keep_counts(p, "redirects")
    keep_counts(p, "audit")

    op.drop_index(f"{p}_messages_time")
    op.create_index(f"{p}_messages_time", f"{p}_messages", ["created_at"])
    op.create_index(f"{p}_deliveries_sent", f"{p}_deliveries", ["destination", "id"])
    failed = sa.text("status = 'failed'")
    op.create_index(f"{p}_deliveries_failed", f"{p}_deliveries", ["id"], postgresql_where=failed)

    op.drop_constraint(f"{p}_listings_term_id_fkey", f"{p}_listings")
    # `serve` then rebuilds the listings. Other commands refuse, as they may lack its settings.
    op.execute(f"UPDATE {p}_product SET fingerprint = 'outdated' WHERE fingerprint <> ''")
