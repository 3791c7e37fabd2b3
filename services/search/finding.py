"""Filtering: publications for readers, and heads for editors."""

from functools import partial
from typing import Any

from domain.content.entries import Entry
from domain.core.actors import Actor, Role
from domain.core.paging import Page, Window
from domain.publishing.publications import PublicationRef
from services.content.product import Product
from services.search import filtering, ranking, scoped_lists
from stores.content.entries import entry_from
from stores.content.reach import reach_of
from stores.publishing.publications import listed_ref
from stores.search.finder import Criteria, FinderStore

_NARROWING = ("filter", "order_by", "fields", "term", "vocabulary", "author")


async def criteria(
    product: Product,
    reader: Actor | None,
    *,
    type: str | None = None,
    text: str | None = None,
    language: str | None = None,
    **asked: Any,
) -> Criteria:
    """Check what a caller asks for, and put it as the index holds it."""
    config = product.config
    config.known_type(type)
    narrowing = {name: asked.pop(name) for name in _NARROWING if name in asked}
    wanted = Criteria(type=type, **asked)
    wanted.written_in = config.among_several(language)
    if text is not None:
        wanted.text = ranking.parse(config, text, language, by_starts=reader is None).matches
    await filtering.narrow(product, reader, wanted, **narrowing)
    return wanted


async def search(product: Product, wanted: Criteria, text: str, window: Window) -> Page[Any]:
    """Best first, unless the criteria have an order."""
    if not wanted.order:
        return await ranking.search(product, wanted, text, window)
    wanted.text = ranking.parse(product.config, text, wanted.written_in).matches
    return await feed(product, wanted, window)


async def feed(product: Product, wanted: Criteria, window: Window) -> Page[PublicationRef]:
    if wanted.order:
        return await _sorted(product, "publications", wanted, window)
    params = await _narrowed(product, wanted)
    return await product.page(product.store(FinderStore).feed(*params), window, **params)


async def entries(product: Product, actor: Actor, window: Window, **asked: Any) -> Page[Entry]:
    actor.require(Role.AUTHOR)
    wanted = await criteria(product, None, reach=reach_of(actor), **asked)
    if wanted.order:
        return await _sorted(product, "entries", wanted, window)
    params = await _narrowed(product, wanted)
    page = await product.page(product.store(FinderStore).entries(*params), window, **params)
    if actor.scope and (actor.scope.terms or actor.scope.languages):
        page.count = partial(scoped_lists.reused_count, product, params, page.count)
    return page


async def _sorted(product: Product, name: str, wanted: Criteria, window: Window) -> Page[Any]:
    finder, keys, params = product.store(FinderStore), wanted.order, wanted.params
    order, limit = finder.sorted(name, keys, *params).order, window.first + 1
    start, is_feed = order.start(window), name == "publications"
    rows: list[Any] = []
    if is_feed and (walk := wanted.walk(start, limit)):
        rows = await product.batched(finder.walks).get(walk) or []
    if len(rows) < limit:
        params = await _narrowed(product, wanted)
        rows = await product.read(finder.sorted(name, keys, *params).rows, start, limit, params)

    async def count() -> int:
        unsorted = (finder.feed if is_feed else finder.entries)(*params)
        return await product.read(unsorted.count, params)

    end = -len(keys) - 1
    nodes = [listed_ref(row) if is_feed else entry_from(row[:end]) for row in rows]
    return order.keyed({row[0]: row[end:] for row in rows}).page(window, nodes, count)


async def _narrowed(product: Product, wanted: Criteria) -> dict[str, Any]:
    """For a short page. A search asks for so many rows that the planner takes the index itself."""
    if wanted.text is not None or wanted.tag_sets or wanted.term_sets:
        wanted.ids = await product.read(product.store(FinderStore).few_ids, wanted)
    if wanted.ids is None and (terms := wanted.reach.get("reach_terms")):
        wanted.ids = await scoped_lists.few_under(product, terms)
    return wanted.params
