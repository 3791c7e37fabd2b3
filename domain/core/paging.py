"""Keyset paging with opaque cursors."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Awaitable, Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from pydantic import TypeAdapter

from domain.core.errors import Invalid
from domain.core.validation import require_storable

MAX_PAGE = 100
T = TypeVar("T")


class Window(NamedTuple):
    """What a caller asked for."""

    first: int
    after: str | None = None


class Edge(NamedTuple):
    node: Any
    cursor: str


@dataclass(slots=True)
class Page(Generic[T]):
    nodes: list[T]
    has_next_page: bool
    has_previous_page: bool
    order: "Order[T]"
    count: Callable[[], Awaitable[int]]

    @property
    def edges(self) -> list[Edge]:
        return [Edge(node, self.order.cursor(node)) for node in self.nodes]

    @property
    def start_cursor(self) -> str | None:
        return self.order.cursor(self.nodes[0]) if self.nodes else None

    @property
    def end_cursor(self) -> str | None:
        return self.order.cursor(self.nodes[-1]) if self.nodes else None


class Order(Generic[T]):
    """The sort key of one list. A cursor holds the list's name and a node's key."""

    def __init__(self, name: str, /, *, max_page: int = MAX_PAGE, **key_types: Any) -> None:
        self._name = name
        self._max_page = max_page
        self._key_of: Callable[[Any], Iterable[Any]] = lambda node: (
            getattr(node, name) for name in key_types
        )
        self._key = TypeAdapter[tuple[Any, ...]](tuple[*key_types.values()])  # type: ignore[arg-type,misc]

    def keyed(self, keys: Mapping[str, Iterable[Any]]) -> "Order[T]":
        """For nodes that do not hold their own keys, which are given by id."""
        order = copy(self)
        order._key_of = lambda node: keys[node.id]
        return order

    def cursor(self, node: T) -> str:
        parts = [self._name, *self._key_of(node)]
        return urlsafe_b64encode(orjson.dumps(parts)).decode().rstrip("=")

    def start(self, window: Window) -> tuple[Any, ...] | None:
        """Check the window, and return the key after which it starts."""
        if not 0 <= window.first <= self._max_page:
            raise Invalid("first", f"Ask for 0 to {self._max_page} at a time.")
        if window.after is None:
            return None
        try:
            name, *parts = orjson.loads(_decode(window.after))
            if name == self._name:
                key = self._key.validate_python(parts)
                require_storable(list(key), "after")
                return key
        except (ValueError, TypeError):
            pass
        raise Invalid("after", "This is not a cursor of this list.")

    def page(self, window: Window, rows: list[T], count: Callable[[], Awaitable[int]]) -> Page[T]:
        """Make a page from up to `first + 1` rows."""
        first = window.first
        return Page(rows[:first], len(rows) > first, window.after is not None, self, count)


def _decode(cursor: str) -> bytes:
    if not re.fullmatch("[A-Za-z0-9_-]+", cursor):
        raise ValueError("It is not URL-safe Base64.")
    return urlsafe_b64decode(cursor + "=" * (-len(cursor) % 4))
