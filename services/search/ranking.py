"""Searching: the matches of a query, best first, and excerpts that show them."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Annotated, Any

from cachetools import LRUCache
from pydantic import AwareDatetime, Field

from domain.content.config import Config
from domain.core.actors import Secrecy
from domain.core.errors import TooLarge
from domain.core.paging import Order, Page, Window
from domain.publishing.publications import Publication, PublicationRef
from domain.search import languages, queries
from domain.search.highlights import highlight
from domain.search.queries import Query
from services.content.product import Product
from services.core.turns import taking_turns, work_on
from services.search.change_count import ChangeCount
from stores.core.tables import END_OF_TIME
from stores.search.finder import Criteria, FinderStore
from stores.search.ranking import ELSEWHERE, IN_TITLE, TIERS, WHOLE_TITLE

RANKED_TOGETHER = 500
"""Ranking reads every match, so a tier is ranked in runs of this many, the newest run first."""
_AFTER_EVERY_ID = "~"


@dataclass(slots=True)
class Hit(PublicationRef):
    rank: float
    tier: int
    run_time: datetime
    run_id: str


_BEST_FIRST = Order[Hit](
    "search",
    tier=Annotated[int, Field(ge=ELSEWHERE, le=WHOLE_TITLE)],
    run_time=AwareDatetime,
    run_id=str,
    rank=float,
    id=str,
)


def parse(config: Config, text: str, language: str | None, *, by_starts: bool = False) -> Query:
    if len(text) > queries.MAX_LENGTH:
        raise TooLarge("the length of a search", queries.MAX_LENGTH, field="text")
    tags = [config.known_language(language)] if language else config.languages
    stemmers = {tag: languages.name_of(config, tag) for tag in tags}
    return queries.parse(text, stemmers, by_starts=by_starts)


def _cached_pages(product: Product) -> LRUCache[Hashable, tuple[object, Page[Hit], int]]:
    """Each with the `ChangeCount` from before it was found, and its bytes."""
    return LRUCache(product.config.api.memory_mb * 2**20 // 8, itemgetter(2))


async def search(product: Product, wanted: Criteria, text: str, window: Window) -> Page[Hit]:
    """A page is used again for as long as the database says that no publication has changed."""
    cache, key = product.service(_cached_pages), (text, window, repr(wanted.params))
    if not cache.maxsize:
        return await _search(product, wanted, text, window)
    changes = product.service(ChangeCount)
    if (kept := cache.get(key)) and await changes.is_still(kept[0]):
        return kept[1]
    as_of = changes.last
    page = await _search(product, wanted, text, window)
    size = (
        1000
        + 300 * len(page.nodes)
        + 100 * len(text) * len(product.config.languages)
        + 3 * len(key[2])
    )
    with suppress(ValueError):  # too large to keep
        cache[key] = as_of, page, size
    return page


async def _search(product: Product, wanted: Criteria, text: str, window: Window) -> Page[Hit]:
    """Titles that are the query come first, then titles that hold it, and then the rest."""
    query = parse(product.config, text, wanted.written_in)
    params = wanted.params | {"text": query.matches}
    start = _BEST_FIRST.start(window)
    hits = None if start else await _best_of_few(product, params, query, window.first + 1)
    if hits is None:
        hits = []
        for tier in TIERS:
            if len(hits) <= window.first and not (start and tier > start[0]):
                within = start[1:] if start and tier == start[0] else ()
                hits += await _of_tier(product, params, query, tier, within, window.first + 1)
    count = partial(product.read, product.store(FinderStore).feed(*params).count, params)
    return _BEST_FIRST.page(window, hits, count)


async def _best_of_few(
    product: Product, params: dict[str, Any], query: Query, limit: int
) -> list[Hit] | None:
    """Most searches have so few matches that one prepared statement ranks them all."""
    rows = await product.read(
        product.store(FinderStore).best(*params).all,
        **params,
        **query._asdict(),
        ranked_by=query.ranked_by,
        few=RANKED_TOGETHER,
        limit=limit,
    )
    if rows[0]["found"] == RANKED_TOGETHER:
        return None
    return [_hit(row, row["tier"], (row["newest"], _AFTER_EVERY_ID)) for row in rows if row[0]]


async def _of_tier(
    product: Product,
    params: dict[str, Any],
    query: Query,
    tier: int,
    start: tuple[Any, ...],
    limit: int,
) -> list[Hit]:
    tests = {
        WHOLE_TITLE: f"{query.in_title} & {query.whole_title}",
        IN_TITLE: f"{query.in_title} & !{query.whole_title}",
        ELSEWHERE: f"!{query.in_title}",
    }
    statement = product.store(FinderStore).ranked(*params)
    params = params | {"text": f"{query.matches} & {tests[tier]}", "ranked_by": query.ranked_by}
    run, last = start[:2], start[2:]
    hits: list[Hit] = []
    while len(hits) < limit:
        time, id = run or (END_OF_TIME, "")
        rows = await product.read(
            statement.replanned, **params, time=time, id=id, limit=RANKED_TOGETHER
        )
        if not rows:
            break
        # The first run is pinned just before its newest match, so that new posts shift no run.
        run = run or (rows[0]["published_at"], rows[0]["id"] + "0")
        ranked = sorted(((row["rank"], row["id"], row) for row in rows), reverse=True)
        unseen = [row for rank, id, row in ranked if not last or (rank, id) < last]
        hits += [_hit(row, tier, run) for row in unseen[:limit]]
        if len(rows) < RANKED_TOGETHER:
            break
        run, last = (rows[-1]["published_at"], rows[-1]["id"]), ()
    return hits


def _hit(row: Any, tier: int, run: tuple[Any, ...]) -> Hit:
    return Hit(row[0], row[1], row[2], row[3], Secrecy.LISTED, row["rank"], tier, *run)


async def highlights(product: Product, publications: list[Publication], text: str) -> list[str]:
    config = product.config
    tags = {each.language for each in publications}
    lexemes = {tag: parse(config, text, tag).lexemes for tag in tags}
    return [
        await work_on(
            len(each.text),
            highlight,
            each.text,
            languages.name_of(config, each.language),
            lexemes[each.language],
            text,
        )
        async for each in taking_turns(publications)
    ]
