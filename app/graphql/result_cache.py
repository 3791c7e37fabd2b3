"""Whole results of public queries, used again for as long as no publication has changed."""

from collections import OrderedDict
from collections.abc import Hashable
from sys import getsizeof
from typing import NamedTuple

import orjson

from app.graphql.requests import GraphQLRequest
from domain.core.errors import Outdated
from schema.execution.run import Result
from services.content.product import Product
from services.search.change_count import ChangeCount

MAX_RESULT_BYTES = 256 * 2**10
_OVERHEAD = 1200
"""The bytes that an entry takes beside its request and its JSON."""


class _Entry(NamedTuple):
    as_of: object
    result: Result
    size: int


class Miss(NamedTuple):
    """Where the result goes, once it has been worked out."""

    key: tuple[str, str | None, bytes]
    as_of: object


class ResultCache:
    """A result holds its publications' cached JSON, not copies, so the two caches share memory."""

    def __init__(self, product: Product) -> None:
        self._max_bytes = product.config.api.memory_mb * 2**20
        self._bytes = 0
        self._entries = OrderedDict[Hashable, _Entry]()
        self._changes = product.service(ChangeCount)

    async def get(self, request: GraphQLRequest) -> Result | Miss | None:
        """None for a request that cannot be cached."""
        if not self._max_bytes:
            return None
        try:
            key = request.query or "", request.operation_name, orjson.dumps(request.variables)
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                if await self._changes.is_still(entry.as_of):
                    return entry.result
        except (orjson.JSONEncodeError, Outdated):  # running it deals with either
            return None
        return Miss(key, self._changes.last)

    def put(self, miss: Miss, result: Result, json_bytes: int) -> None:
        """One that had to load a publication may never be asked for again, and is left out."""
        query, name, variables = miss.key
        size = _OVERHEAD + json_bytes + getsizeof(query) + len(name or "") + len(variables)
        if result.has_loaded or size > MAX_RESULT_BYTES:
            return
        if older := self._entries.pop(miss.key, None):
            self._bytes -= older.size
        # The copy sheds the spare room that orjson leaves in its buffer.
        key = query, name, bytes(memoryview(variables))
        self._entries[key] = _Entry(miss.as_of, result, size)
        self._bytes += size
        while self._bytes > self._max_bytes:
            self._bytes -= self._entries.popitem(last=False)[1].size
