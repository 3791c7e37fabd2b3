"""Keeping a scoped list as quick as a whole one, with no index or count that writers must keep."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from cachetools import LRUCache, TTLCache

from domain.core.errors import Unfinished
from services.content.product import Product
from stores.content import reach
from stores.core.audit import AuditStore, Tail
from stores.search.finder import Criteria, FinderStore

_AUDITED = {*reach.PARAMS, "type", "written_in", "assignee"}
"""An entry enters or leaves a list by these only in a commit whose audit record names it."""
MAX_KEPT = 300_000
"""How many ids a process keeps for all lists together."""


class _Members(NamedTuple):
    log: Tail
    """Read before the rest, which therefore shows all that it records."""
    length: int
    ids: frozenset[str] | None
    """None if they are too many to keep."""


def _known(_: Product) -> LRUCache[object, _Members]:
    return LRUCache(MAX_KEPT, lambda members: max(len(members.ids or ()), MAX_KEPT // 200))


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
    """Keep the list's ids, and check again only the entries that the audit log has named since."""
    if not params.keys() <= _AUDITED:
        return await count()
    known, key = product.service(_known), tuple(params.items())
    kept, log = known.get(key), await product.read(product.store(AuditStore).tail)
    if kept and kept.log.length == log.length:
        return kept.length
    ids = None if kept and kept.length > MAX_KEPT else await _ids(product, params, kept, log)
    if ids is None or len(ids) > MAX_KEPT:
        known[key] = members = _Members(log, await count(), None)
    else:
        known[key] = members = _Members(log, len(ids), ids)
    return members.length


async def _ids(
    product: Product, params: Mapping[str, Any], kept: _Members | None, log: Tail
) -> frozenset[str]:
    async def listed(**narrowing: Any) -> frozenset[str]:
        read = product.store(FinderStore).entry_ids
        return frozenset(await product.read(read, {**params, **narrowing}, MAX_KEPT + 1))

    if not kept or kept.ids is None or (changed := log.entries_since(kept.log)) is None:
        return await listed()
    inside = await listed(ids=list(changed)) if changed else frozenset()
    crossed = inside ^ (kept.ids & changed)
    return kept.ids ^ crossed if crossed else kept.ids
