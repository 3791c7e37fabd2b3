"""Webhooks, signed by the Standard Webhooks specification."""

import secrets
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import datetime

import standardwebhooks
from ada_url import URL

from domain.core.audit import Action
from domain.core.errors import Invalid, Refusal, TooLarge
from domain.core.ip_addresses import is_plainly_private
from domain.core.urls import MAX_URL, http_url
from domain.deliveries.events import EventType
from domain.deliveries.queue import WEBHOOK
from domain.editing.comments import CommentKind

ENTRY_EVENTS = {each: f"entry.{each}" for each in EventType}
MEDIA_CHANGED, REFERENCE_CHANGED = "media.changed", "reference.changed"
PROFILE_CHANGED = "profile.changed"
REVIEW_EVENTS = {
    CommentKind.REVIEW_REQUEST: "review.requested",
    CommentKind.APPROVAL: "review.approved",
    CommentKind.CHANGE_REQUEST: "review.changes_requested",
}
EVENT_NAMES: list[str] = [
    *ENTRY_EVENTS.values(),
    *(MEDIA_CHANGED, REFERENCE_CHANGED),
    *(Action.TERM_RENAMED, Action.TERM_MOVED, Action.TERM_MERGED, Action.TERM_REMOVED),
    *(Action.REDIRECT_SET, Action.REDIRECT_REMOVED),
    *(PROFILE_CHANGED, *REVIEW_EVENTS.values()),
]
EVERY_TYPE = ""
"""The type of an event that is about no one entry."""
LISTED_UNDER = "listed_under"
"""In a queued event: the terms whose lists it changes. They become keys as it is sent."""
_SECRET_PREFIX = "whsec_"


@dataclass(slots=True)
class Webhook:
    id: str
    url: str
    enabled: bool
    events: list[str]
    types: list[str]
    secret: str = field(repr=False)
    created_at: datetime
    version: int = 1

    @property
    def destination(self) -> str:
        return WEBHOOK + self.id


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, now: datetime, body: bytes) -> dict[str, str]:
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(secret).sign(message_id, now, body),
    }


def checked_url(text: str, *, allow_private: bool) -> str:
    if len(text) > MAX_URL:
        raise TooLarge("the length of url", MAX_URL, field="url")
    try:
        url = http_url(text)
    except ValueError as error:
        raise Invalid("url", str(error)) from None
    if URL(url).username or URL(url).password:
        raise Invalid("url", "Leave out the user and password: the signature proves the sender.")
    if not allow_private and is_plainly_private(url):
        message = "This address is private. To allow such, set webhooks.allow_private."
        raise Refusal("webhook.private_address", message, field="url")
    return url


def checked_events(names: list[str]) -> list[str]:
    if not set(names) <= set(EVENT_NAMES):
        raise Invalid("events", f"Choose from {', '.join(EVENT_NAMES)}.")
    return list(dict.fromkeys(names))
