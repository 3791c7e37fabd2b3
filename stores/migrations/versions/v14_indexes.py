"""Finding an item in the router's inbox, and the preview links that a person made."""

from alembic import op

revision = "v14"
down_revision = "v13"


def upgrade(p: str) -> None:
    op.create_index(f"{p}_inbox_item", f"{p}_inbox", ["item_id"])
    op.create_index(f"{p}_previews_maker", f"{p}_previews", ["created_by"])
