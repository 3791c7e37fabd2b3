"""When a comment was last edited."""

import sqlalchemy as sa
from alembic import op

revision = "v13"
down_revision = "v12"


def upgrade(p: str) -> None:
    op.add_column(f"{p}_comments", sa.Column("edited_at", sa.DateTime(timezone=True)))
