"""Work that is due at a set time."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from domain.editing.intents import Intent

LEASE = timedelta(seconds=60)
BACKOFF = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600))
MAX_ATTEMPTS = 5
KEPT = timedelta(days=90)
"""How long a job that has ended is still listed."""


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
    seen: int = 0

    @property
    def due(self) -> datetime:
        """A time in the past means at once."""
        return max(self.run_at, self.created_at)

    @property
    def intent(self) -> Intent:
        """Of an entry's job. Each member of a release has its own."""
        return Intent(self.entry_id or "", self.revision, self.seen, self.due)

    def end(self, status: JobStatus, now: datetime, reason: str | None = None) -> None:
        self.status, self.next_at, self.last_error = status, now, reason

    def put_off(self, reason: str, now: datetime) -> None:
        """For an obstacle that passes by itself, and so costs no attempt."""
        self.attempts -= 1
        self.end(JobStatus.PENDING, now + BACKOFF[0], reason)

    def fail(self, error: str, now: datetime) -> None:
        self.last_error = error
        if self.attempts >= MAX_ATTEMPTS:
            self.status = JobStatus.FAILED
        else:
            self.status, self.next_at = JobStatus.PENDING, now + BACKOFF[self.attempts - 1]
