"""Admin channels, and the messages in every channel's log."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from domain.routing.item import Item, whole_seconds
from domain.validation import Model

_CHANNEL_NAME = re.compile(r"[^*?\[\]\\\x00-\x1f\x7f-\x9f]{1,255}")


def is_channel_name(name: str) -> bool:
    return _CHANNEL_NAME.fullmatch(name) is not None


def _channel_name(name: str) -> str:
    if not is_channel_name(name):
        raise ValueError(r"Use 1 to 255 characters, without *?[]\ or control characters.")
    return name


class Rules(Model):
    """An item matches when it passes every test. An empty list is no test."""

    include_topics: tuple[str, ...] = ()
    exclude_topics: tuple[str, ...] = ()
    min_quality_score: int = Field(0, ge=0, le=100)
    content_types: tuple[str, ...] = ()

    def match(self, item: Item) -> bool:
        topics = set(item.topics or ())
        return (
            (not self.min_quality_score or item.quality_score >= self.min_quality_score)
            and (not self.content_types or item.content_type in self.content_types)
            and topics.isdisjoint(self.exclude_topics)
            and not (self.include_topics and topics.isdisjoint(self.include_topics))
        )


class Channel(Model):
    id: str
    name: str = Field(min_length=1, max_length=255)
    slug: str = Field(min_length=1, max_length=255)
    redis_channel: Annotated[str, AfterValidator(_channel_name)]
    rules: Rules = Rules()
    enabled: bool = True
    created_at: datetime


class MessageKind(StrEnum):
    PUBLISHED = "published"
    WITHDRAWN = "withdrawn"


@dataclass(slots=True)
class Message:
    """One row of the channel log. The item's text is looked up when it is sent."""

    position: int
    channel: str
    kind: MessageKind
    item_id: str
    channel_id: str | None
    created_at: datetime

    def payload(self, item_message: dict[str, Any]) -> dict[str, Any]:
        publisher = {
            "channel": self.channel,
            "channel_id": self.channel_id,
            "published_at": whole_seconds(self.created_at),
        }
        return {"publisher": publisher, **item_message}
