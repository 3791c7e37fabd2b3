"""What someone is told of. It holds no text of the entry, which is looked up as it is shown."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

KEPT = timedelta(days=90)


class NotificationKind(StrEnum):
    REVIEW_REQUESTED = "review_requested"
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    MENTIONED = "mentioned"
    REPLIED = "replied"
    ASSIGNED = "assigned"
    JOB_FAILED = "job_failed"
    JOB_SKIPPED = "job_skipped"


_SENTENCES = {
    NotificationKind.REVIEW_REQUESTED: "{who} asks for a review of “{what}”",
    NotificationKind.APPROVED: "{who} approved “{what}”",
    NotificationKind.CHANGES_REQUESTED: "{who} asks for changes to “{what}”",
    NotificationKind.MENTIONED: "{who} mentioned you on “{what}”",
    NotificationKind.REPLIED: "{who} replied on “{what}”",
    NotificationKind.ASSIGNED: "{who} assigned “{what}” to you",
    NotificationKind.JOB_FAILED: "A scheduled job for “{what}” failed",
    NotificationKind.JOB_SKIPPED: "A scheduled job for “{what}” was skipped",
}


@dataclass(slots=True)
class Notification:
    id: str
    person_id: str
    kind: NotificationKind
    actor_name: str
    created_at: datetime
    entry_id: str | None = None
    release_id: str | None = None
    comment_id: str | None = None
    reason: str | None = None
    """Why a job failed or was skipped."""
    read_at: datetime | None = None
    # These are joined as it is read.
    title: str | None = None
    comment_body: str | None = None

    @property
    def summary(self) -> str:
        return _SENTENCES[self.kind].format(who=self.actor_name, what=self.title or "Untitled")

    @property
    def detail(self) -> str | None:
        return self.comment_body or self.reason
