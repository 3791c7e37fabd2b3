"""The record of who did what. It never holds an entry's text, so it can outlive a purge."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any


class Action(StrEnum):
    ENTRY_CREATED = "entry.created"
    ENTRY_SAVED = "entry.saved"
    ENTRY_REVERTED = "entry.reverted"
    ENTRY_SUBMITTED = "entry.submitted"
    ENTRY_REVIEWED = "entry.reviewed"
    ENTRY_PUBLISHED = "entry.published"
    ENTRY_UNPUBLISHED = "entry.unpublished"
    ENTRY_KEPT_LIVE = "entry.kept_live"
    ENTRY_KEPT_OFFLINE = "entry.kept_offline"
    ENTRY_VISIBILITY_SET = "entry.visibility_set"
    ENTRY_TAKEN_DOWN = "entry.taken_down"
    ENTRY_TAKEDOWN_LIFTED = "entry.takedown_lifted"
    ENTRY_RETRACTED = "entry.retracted"
    ENTRY_RETRACTION_LIFTED = "entry.retraction_lifted"
    ENTRY_DELETED = "entry.deleted"
    ENTRY_RESTORED = "entry.restored"
    ENTRY_PURGED = "entry.purged"
    ENTRY_ASSIGNED = "entry.assigned"
    ENTRY_MERGED = "entry.merged"
    ENTRY_SOURCE_FOLLOWED = "entry.source_followed"

    COMMENT_ADDED = "comment.added"
    COMMENT_EDITED = "comment.edited"
    COMMENT_RESOLVED = "comment.resolved"
    COMMENT_REOPENED = "comment.reopened"
    COMMENT_DELETED = "comment.deleted"

    AI_DRAFT_REQUESTED = "ai_draft.requested"

    REDIRECT_SET = "redirect.set"
    REDIRECT_REMOVED = "redirect.removed"

    JOB_SCHEDULED = "job.scheduled"
    JOB_CANCELLED = "job.cancelled"

    RELEASE_CREATED = "release.created"
    RELEASE_MEMBER_ADDED = "release.member_added"
    RELEASE_PUBLISHED = "release.published"
    RELEASE_ROLLED_BACK = "release.rolled_back"
    RELEASE_DELETED = "release.deleted"

    PREVIEW_CREATED = "preview.created"
    PREVIEW_REVOKED = "preview.revoked"

    MEDIA_UPLOADED = "media.uploaded"
    MEDIA_UPDATED = "media.updated"
    MEDIA_REPLACED = "media.replaced"
    MEDIA_DELETED = "media.deleted"
    MEDIA_MOVED = "media.moved"
    MEDIA_ATTACHED = "media.attached"
    MEDIA_DETACHED = "media.detached"
    MEDIA_MARKED = "media.marked"
    DISCUSSION_SET = "discussion.set"

    TERM_CREATED = "term.created"
    TERM_RENAMED = "term.renamed"
    TERM_MOVED = "term.moved"
    TERM_MERGED = "term.merged"
    TERM_REMOVED = "term.removed"

    CHANNEL_CREATED = "channel.created"
    CHANNEL_UPDATED = "channel.updated"
    CHANNEL_DELETED = "channel.deleted"
    CHANNEL_HISTORY_CLEARED = "channel.history_cleared"
    BACKFILL_STARTED = "poller.backfill_started"

    WEBHOOK_CREATED = "webhook.created"
    WEBHOOK_UPDATED = "webhook.updated"
    WEBHOOK_DELETED = "webhook.deleted"
    DELIVERY_RETRIED = "delivery.retried"
    DELIVERY_DISCARDED = "delivery.discarded"
    SEARCH_REINDEXED = "search.reindexed"

    PERSON_INVITED = "person.invited"
    PERSON_RESET_OFFERED = "person.reset_offered"
    PERSON_PASSWORD_SET = "person.password_set"
    PERSON_RIGHTS_SET = "person.rights_set"
    PERSON_EMAIL_SET = "person.email_set"
    PERSON_PROFILE_SET = "person.profile_set"
    PERSON_DEACTIVATED = "person.deactivated"
    PERSON_REACTIVATED = "person.reactivated"
    SESSION_STARTED = "session.started"
    SESSION_ENDED = "session.ended"

    TOKEN_CREATED = "token.created"
    TOKEN_EXPIRY_SET = "token.expiry_set"
    TOKEN_REVOKED = "token.revoked"


@dataclass(slots=True)
class AuditRecord:
    at: datetime
    actor: str
    actor_name: str
    action: str
    entry_id: str | None
    revision: int | None
    data: dict[str, Any]
    id: int = 0
