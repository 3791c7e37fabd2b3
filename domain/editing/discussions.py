"""References to comment threads. The comments themselves stay in their own service."""

from dataclasses import dataclass

from domain.urls import HttpUrl
from domain.validation import Model

MAX_THREAD_ID = 200


class DiscussionConfig(Model):
    url: HttpUrl | None = None


@dataclass(slots=True)
class Thread:
    id: str
    created: bool = False
    cached: bool = False
