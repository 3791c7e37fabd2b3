"""Routing domains as data, and the one function that applies them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from domain.routing.channels import Channel, is_channel_name
from domain.routing.item import Item
from domain.validation import Model

_UNSAFE_VALUE = re.compile("^$|:")


@dataclass(frozen=True, slots=True)
class Route:
    channel: str
    domain: str
    channel_id: str | None = None


class Output(Model):
    """A channel for each value of one of the item's fields."""

    channel: str
    source: str = Field(alias="from")
    skip: frozenset[str] = Field(frozenset(), alias="except")

    def channels(self, item: Item) -> Iterator[str]:
        for value in getattr(item, self.source) or ():
            if value not in self.skip and not _UNSAFE_VALUE.search(value):
                yield self.channel.replace("{}", value)


class Domain(Model):
    name: str
    emit: list[Output]


TOPIC = Domain.model_validate(
    {
        "name": "topic",
        "emit": [
            {
                "channel": "content:{}",
                "from": "topics",
                # A bare tag must not bypass the classifier of its subject.
                "except": [
                    *("mining", "indigenous", "coforge", "recipe", "recipes", "jobs"),
                    *("rfp", "rfps", "need_signal", "need-signals"),
                ],
            }
        ],
    }
)


def route(item: Item, channels: Sequence[Channel]) -> list[Route]:
    """Return the item's routes in order. A channel counts once, where it first comes."""
    candidates = [Route(name, TOPIC.name) for out in TOPIC.emit for name in out.channels(item)]
    candidates += [
        Route(channel.redis_channel, "admin", channel.id)
        for channel in channels
        if channel.enabled and channel.rules.match(item)
    ]
    routes: dict[str, Route] = {}
    for candidate in candidates:
        if is_channel_name(candidate.channel):
            routes.setdefault(candidate.channel, candidate)
    return list(routes.values())
