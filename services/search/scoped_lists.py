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
MAX_CROSSED = 1000


class _Members(NamedTuple):
    log: Tail
    """Read before the rest, which therefore shows all that it records."""
    length: int
    ids: frozenset[str] | None
    """None if they are too many to keep."""
    crossed: frozenset[str] = frozenset()
    """Those that have entered or left since `ids` were read, so that these need no copying."""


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
    is_vast = kept and kept.length > MAX_KEPT
    members = None if is_vast else await _members(product, params, kept, log)
    known[key] = members = members or _Members(log, await count(), None)
    return members.length


async def _members(
    product: Product, params: Mapping[str, Any], kept: _Members | None, log: Tail
) -> _Members | None:
    async def listed(**narrowing: Any) -> frozenset[str]:
        read = product.store(FinderStore).entry_ids
        return frozenset(await product.read(read, {**params, **narrowing}, MAX_KEPT + 1))

    changed = log.entries_since(kept.log) if kept and len(kept.crossed) < MAX_CROSSED else None
    if not kept or kept.ids is None or changed is None:
        ids = await listed()
        return _Members(log, len(ids), ids) if len(ids) <= MAX_KEPT else None
    before = (kept.ids & changed) ^ (kept.crossed & changed)
    now = await listed(ids=list(changed)) if changed else frozenset()
    length = kept.length + len(now) - len(before)
    return _Members(log, length, kept.ids, kept.crossed ^ before ^ now)
