"""Work that is due at a set time."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

LEASE = timedelta(seconds=60)
BACKOFF = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600))
MAX_ATTEMPTS = 5


class JobAction(StrEnum):
    PUBLISH = "publish"
    UNPUBLISH = "unpublish"
    RELEASE = "release"


class JobStatus(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(slots=True)
class Job:
    id: str
    action: JobAction
    entry_id: str | None
    release_id: str | None
    revision: int | None
    run_at: datetime
    next_at: datetime
    """When a worker may next take it: its time, its retry, or the end of its lease."""
    actor: str
    actor_name: str
    created_at: datetime
    status: JobStatus = JobStatus.PENDING
    attempts: int = 0
    last_error: str | None = None

    def fail(self, error: str, now: datetime) -> None:
        self.last_error = error
        if self.attempts >= MAX_ATTEMPTS:
            self.status = JobStatus.FAILED
        else:
            self.status, self.next_at = JobStatus.PENDING, now + BACKOFF[self.attempts - 1]
