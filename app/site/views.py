"""Each kind of page: what it reads, and when its cached copy still holds."""

import asyncio
from collections.abc import Hashable, Iterable
from contextlib import nullcontext
from dataclasses import replace

from app.site.cache import Cached, PageCache
from app.site.pages import Pages
from app.site.responses import Document
from domain.core.actors import ANONYMOUS
from domain.core.errors import Gone, Invalid, NotFound
from domain.core.text import collapse
from domain.publishing.gate import can_age
from domain.publishing.publications import Placement, PublicationRef
from domain.reading.lists import Selection
from domain.reading.pagination import Pagination
from domain.reading.settings import SiteConfig
from domain.search.queries import MAX_LENGTH
from services.content.product import Product
from services.editing import preview_links
from services.publishing import translations
from services.reading import reading, site, sitemaps
from services.search.change_count import ChangeCount
from stores.core.state import StateStore

TERMS_PER_PAGE = 1000
DEEP = 1000
"""How many publications come before a page that is costly to find."""


class Views:
    def __init__(self, product: Product, pages: Pages) -> None:
        self._product, self._pages = product, pages
        self._settings = product.config.section(SiteConfig)
        self._cache = PageCache(self._settings.memory_mb)
        self._changes = product.service(ChangeCount)
        self._crawling = asyncio.Lock()
        """Sitemaps and deep pages are built one at a time, so that readers go first."""

    async def _unchanged(self, key: Hashable) -> Document | None:
        kept = self._cache.get(key)
        return kept.document if kept and await self._changes.is_still(kept.as_of) else None

    async def sitemap(self, number: int | None) -> Document | None:
        key = "sitemap", number
        if document := await self._unchanged(key):
            return document
        async with self._crawling:
            if document := await self._unchanged(key):  # built while this request waited
                return document
            as_of = self._changes.last
            if not (sitemap := await sitemaps.build(self._product, number)):
                return None
            document = self._pages.file(sitemap.body, "application/xml")
            if sitemap.is_ageing:
                return document
            return self._cache.keep(key, Cached(None, document, as_of=as_of))

    async def publication(self, ref: PublicationRef) -> Document | None:
        """Its page also shows its translations and the titles of what its fields refer to."""
        product, now = self._product, self._product.now()
        (siblings,) = await translations.of_entries(product, ANONYMOUS, [ref.id])
        if kept := self._cache.get(ref.id):
            targets = await site.targets(product, kept.references, kept.language)
            robots = kept.ageing and kept.ageing.decision(product.config, now).robots
            is_same = kept.proof == (_proof([ref, *siblings, *targets.values()]), *targets)
            if is_same and robots in {None, kept.document.headers["x-robots-tag"]}:
                return kept.document
        if not (found := await site.articles(product, [ref], "html")):
            return None
        article = replace(found[0], translations=siblings)
        publication, references, ageing = article.publication, article.references, None
        targets = await site.targets(product, references, publication.language)
        if can_age(publication.facts):
            ageing = replace(publication, html="", text="", fields=None, citations=())
        parts = await site.field_parts(product, article, targets)
        page = self._pages.publication(article, parts, now)
        proof = (_proof([ref, *siblings, *targets.values()]), *targets)
        return self._cache.keep(
            ref.id, Cached(proof, page, ageing, references, publication.language)
        )

    async def preview(self, token: str) -> Document | None:
        product = self._product
        try:
            publication = await preview_links.show(product, token)
        except NotFound:
            return None
        except Gone:
            return self._pages.error(410)
        (article,) = await reading.articles(product, [publication])
        targets = await site.targets(product, article.references, publication.language)
        parts = await site.field_parts(product, article, targets)
        return self._pages.publication(article, parts, product.now())

    async def listing(self, which: Selection, page: int) -> Document | None:
        product, size = self._product, self._settings.page_size
        if document := await self._unchanged(key := (which, page)):
            return document
        async with self._crawling if page * size > DEEP else nullcontext():
            as_of = self._changes.last
            refs, total = await site.numbered_page(product, which, page, size)
        is_front = page == 1 and which == Selection(which.language)
        fronts = await site.front_page_alternates(product, which.language) if is_front else {}
        proof = _proof(refs), total, *fronts
        if document := self._cache.current(key, proof, as_of):
            return document
        articles = await site.articles(product, refs)
        if (page > 1 and not refs) or not (listing := await site.listing(product, which, articles)):
            return None
        pagination = Pagination(listing.path, page, size, total)
        document = self._pages.listing(which.language, listing, articles, pagination, fronts)
        return self._cache.keep(key, Cached(proof, document, as_of=as_of))

    async def feed(self, which: Selection, name: str) -> Document | None:
        product = self._product
        if document := await self._unchanged(key := (which, name)):
            return document
        as_of = self._changes.last
        refs = await site.newest(product, which)
        proof = _proof(refs)
        if document := self._cache.current(key, proof, as_of):
            return document
        articles = await site.articles(product, refs, "html")
        if not (listing := await site.listing(product, which, articles)):
            return None
        changes = [each.changed_at for each in articles]
        updated = max(changes or [(await product.read(product.store(StateStore).get)).created_at])
        document = self._pages.feed(which.language, listing, articles, name, updated)
        return self._cache.keep(key, Cached(proof, document, as_of=as_of))

    async def terms(self, which: Selection, page: int) -> Document | None:
        offset = (page - 1) * TERMS_PER_PAGE
        terms = await site.terms(self._product, which, offset, TERMS_PER_PAGE + 1)
        if page > 1 and not terms:
            return None
        path = which.prefix(self._product.config)
        pagination = Pagination(path, page, TERMS_PER_PAGE, offset + len(terms))
        return self._pages.terms(which, terms[:TERMS_PER_PAGE], pagination)

    async def archive(self, language: str) -> Document:
        product = self._product
        every = [Selection(language, vocabulary=name) for name in product.config.vocabularies]
        used = [which for which in every if await site.terms(product, which, 0, 1)]
        return self._pages.archive(language, used, await site.months(product, language))

    async def search(self, language: str, text: str, after: str | None) -> Document | None:
        text = collapse("".join(c if c >= " " else " " for c in text[:MAX_LENGTH]))
        try:
            results = await site.search(self._product, language, text, after)
        except Invalid:  # it is no cursor of ours
            return None
        return self._pages.search(language, text, results)


def _proof(shown: Iterable[PublicationRef | Placement]) -> Hashable:
    """No two publications ever have the same version, so the versions name them too."""
    return tuple([(each.epoch, each.version) for each in shown])
