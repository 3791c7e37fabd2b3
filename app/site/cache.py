"""Finished pages and feeds, each with the proof that the database must repeat before it is used."""

from collections.abc import Hashable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from cachetools import LRUCache

from app.site.responses import HTML, Document
from domain.publishing.publications import Publication


@dataclass(slots=True)
class Cached:
    proof: Hashable
    """The versions and the epoch from which it was built."""
    document: Document
    ageing: Publication | None = None
    """Its publication, if time alone can change the gate's decision."""
    references: tuple[str, ...] = ()
    """The entries that its fields name."""
    language: str = ""
    as_of: object = None
    """A value of `ChangeCount` from before it was last proved."""


class PageCache(LRUCache[Hashable, Cached]):
    def __init__(self, memory_mb: int) -> None:
        super().__init__(memory_mb * 2**20, lambda kept: kept.document.size)

    def current(self, key: Hashable, proof: Hashable, as_of: object) -> Document | None:
        if (kept := self.get(key)) and kept.proof == proof:
            kept.as_of = as_of
            return kept.document
        return None

    def keep(self, key: Hashable, cached: Cached) -> Document:
        # Pages are many and small, so they are kept compressed only. Feeds are few and long.
        fresh = cached.document
        fresh.compress()
        if fresh.media_type == HTML:
            cached.document = copy(fresh)
            cached.document.body = b""
        with suppress(ValueError):  # too large to keep
            self[key] = cached
        return fresh
