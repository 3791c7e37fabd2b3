"""Keeping a scoped list as quick as a whole one, with no index or count that writers must keep."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from cachetools import LRUCache, TTLCache

from domain.core.errors import Unfinished
from services.content.product import Product
from stores.content import reach
from stores.core.audit import AuditStore
from stores.search.finder import Criteria, FinderStore

_AUDITED = {*reach.PARAMS, "type", "written_in", "assignee"}
"""An entry enters or leaves a list by these only in a commit that adds to the audit log."""


def _known(_: Product) -> LRUCache[object, tuple[int, int]]:
    return LRUCache(200)


def _broad(_: Product) -> TTLCache[object, bool]:
    return TTLCache(200, ttl=60)


async def few_under(product: Product, terms: tuple[str, ...]) -> list[str] | None:
    """The entries under these terms, unless they are so many that a walk by date finds a page.

    That they are many is remembered for a while: it chooses a plan, and never changes a result.
    """
    if terms in (broad := product.service(_broad)):
        return None
    try:
        ids = await product.read(product.store(FinderStore).few_ids, Criteria(term_sets=[[*terms]]))
    except Unfinished:  # the index is being rebuilt, and the walk needs none
        return None
    if ids is None:
        broad[terms] = True
    return ids


async def reused_count(
    product: Product, params: Mapping[str, Any], count: Callable[[], Awaitable[int]]
) -> int:
    """A count holds for as long as the audit log, read before it, has the same length."""
    if not params.keys() <= _AUDITED:
        return await count()
    known, key = product.service(_known), tuple(params.items())
    length = await product.read(product.store(AuditStore).whole.count, {})
    if (kept := known.get(key)) is None or kept[0] != length:
        kept = known[key] = length, await count()
    return kept[1]
