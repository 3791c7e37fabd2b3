"""The inbox."""

from datetime import datetime
from typing import Any

import strawberry

from domain.editing.notifications import NotificationKind
from schema.core.connections import connection
from schema.core.fields import field


@strawberry.type(description="Something that concerns the caller.")
class Notification:
    id: strawberry.ID = field("`ntf_` and a ULID.")
    kind: NotificationKind = field("What it tells of.")
    summary: str = field("One sentence, with the entry's present title.")
    detail: str | None = field("The comment or note, or why the job did not run.")
    entry_id: strawberry.ID | None = field("The entry concerned.")
    release_id: strawberry.ID | None = field("The release concerned.")
    comment_id: strawberry.ID | None = field("The comment concerned.")
    created_at: datetime = field("When it happened.")
    read_at: datetime | None = field("When it was marked as read.")


NotificationConnection: Any = connection(Notification)
