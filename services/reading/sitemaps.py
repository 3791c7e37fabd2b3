"""Building a sitemap in small steps, between which other requests go on."""

from typing import NamedTuple

from domain.core.actors import ANONYMOUS
from domain.publishing.gate import can_age
from domain.publishing.publications import FeedFilter
from domain.reading import sitemaps
from services.content.product import Product
from services.core.turns import give_way
from services.publishing import translations
from services.publishing.catching_up import Progress
from services.reading import site
from stores.publishing.listings import ListingStore
from stores.reading.site import SiteStore

STEP = 250


class Sitemap(NamedTuple):
    body: bytes
    is_ageing: bool = False
    """Whether time alone can change it."""


async def build(product: Product, number: int | None) -> Sitemap | None:
    """One numbered file. With no number, the only file or else the index of all."""
    config, size, store = product.config, sitemaps.FILE_SIZE, product.store(SiteStore)
    if number is None:
        total = await product.read(product.store(ListingStore).count, FeedFilter())
        if total > size:
            return Sitemap(sitemaps.index(config, -(-total // size)))
    await product.service(Progress).require_paths()
    offset = ((number or 1) - 1) * size
    rows = await product.read(store.sitemap_rows, offset, size)
    if offset and not rows:
        return None
    urls = [] if offset else sitemaps.front_page_urls(config, await site.front_pages(product))
    is_ageing = False
    for start in range(0, len(rows), STEP):
        await give_way()
        some = rows[start : start + STEP]
        siblings = await translations.of_entries(product, ANONYMOUS, [row["id"] for row in some])
        alternates = {
            row["path"]: {row["language"]: row["path"]} | {each.language: each.path for each in its}
            for row, its in zip(some, siblings, strict=True)
            if its
        }
        ids = list({each.id for its in siblings for each in its})
        others = await product.read(store.sitemap_rows_of, ids) if ids else []
        urls += sitemaps.page_urls(config, some, product.now(), alternates, others)
        is_ageing |= any(can_age(row["facts"]) for row in (*some, *others))
    return Sitemap(sitemaps.urlset(urls), is_ageing)
