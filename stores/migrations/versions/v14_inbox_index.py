"""Finding an item in the router's inbox."""

from alembic import op

revision = "v14"
down_revision = "v13"


def upgrade(p: str) -> None:
    op.create_index(f"{p}_inbox_item", f"{p}_inbox", ["item_id"])
