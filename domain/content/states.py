"""Where an entry stands, and who may read it."""

from enum import StrEnum


class State(StrEnum):
    DRAFT = "draft"
    SCHEDULED = "scheduled"
    PUBLISHED = "published"
    UNPUBLISHED = "unpublished"
    DELETED = "deleted"


class Visibility(StrEnum):
    PUBLIC = "public"
    UNLISTED = "unlisted"
    PRIVATE = "private"
    GATED = "gated"


class Mark(StrEnum):
    """What an entry can be beside its state."""

    TAKEN_DOWN = "taken_down"
    RETRACTED = "retracted"
    IN_REVIEW = "in_review"
    UNSAVED = "unsaved"
