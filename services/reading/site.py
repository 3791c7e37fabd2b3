"""What the site shows. It reads as the public does, whoever asks."""

from collections.abc import Callable
from typing import NamedTuple

from domain.content import bylines, typed_fields
from domain.content.terms import Term
from domain.content.typed_fields import Kind
from domain.core.actors import ANONYMOUS
from domain.core.paging import Window
from domain.publishing.publications import PublicationRef
from domain.reading import lists
from domain.reading.articles import NEEDS, Article, Named
from domain.reading.lists import MONTHS, Listing, Month, Selection
from domain.reading.settings import SiteConfig
from domain.search.values import author_page_tag, byline_tag
from services.accounts import profiles
from services.content.product import Product
from services.core.hooks import Hook
from services.publishing import translations
from services.reading import field_media, reading
from services.reading.catalogues import wordings
from services.search import finding, ranking
from stores.content.terms import Sight, TermStore
from stores.publishing.listings import FeedPage, ListingStore
from stores.reading.site import Counted, SiteStore, Slice

PAGE_MARKUP = Hook[Callable[[Article], str]]()
"""Hidden markup for machines, which a publication's page has as `rdfa`."""


class Results(NamedTuple):
    hits: list[tuple[Article, str]]
    """Each with its excerpt as HTML."""
    next_cursor: str | None


class FieldParts(NamedTuple):
    """What a page needs to show declared fields, by the value that a field holds."""

    links: dict[str, Named]
    html: dict[str, str]


async def numbered_page(product: Product, which: Selection, page: int, size: int) -> Counted:
    config, month = product.config, which.month
    period = (month.start(config.time_zone), month.next.start(config.time_zone)) if month else None
    tags = await _author_tags(product, which.author) if which.author else ()
    wanted = Slice(which.filter(config), (page - 1) * size, size, tags, period)
    return await product.read(product.store(SiteStore).slice, wanted)


async def _author_tags(product: Product, slug: str) -> tuple[str, ...]:
    """The index has imported names and those of the settings, but no profile's."""
    named = await profiles.public(product)
    ids = (id for id, profile in named.items() if bylines.Author(profile.name).slug == slug)
    return author_page_tag(slug), *map(byline_tag, ids)


async def newest(product: Product, which: Selection) -> list[PublicationRef]:
    size = product.config.section(SiteConfig).feed_size
    if which.author or which.month:
        return (await numbered_page(product, which, 1, size)).refs
    page = FeedPage(which.filter(product.config), size)
    return await product.batched(product.store(ListingStore).pages).get(page) or []


async def articles(product: Product, refs: list[PublicationRef], *more: str) -> list[Article]:
    """Load those that are still visible, with any more bulky columns."""
    loaded = await reading.load(product, refs, NEEDS.union(more))
    return await reading.articles(product, [each for each in loaded if each])


async def listing(product: Product, which: Selection, shown: list[Article]) -> Listing | None:
    """A term or an author with nothing listed has no list, as the name may be a secret."""
    config, lineage = product.config, []
    if shown and which.term and which.vocabulary:
        by_slug = product.store(TermStore).by_slug
        if term := await product.read(by_slug, which.vocabulary, which.term, Sight()):
            named = [term.in_language(which.language)]
            (lineage,) = await reading.relatives(product, named, lambda each: each.lineage)
    credited = shown[0].credited if shown else []
    author = next((each for each in credited if each.slug == which.author), None)
    if (which.term and not lineage) or (which.author and not author) or (which.month and not shown):
        return None
    return lists.describe(config, product.service(wordings)[which.language], which, lineage, author)


async def terms(product: Product, which: Selection, offset: int, limit: int) -> list[Term]:
    where = which.filter(product.config)
    found = await product.read(product.store(SiteStore).terms, where, offset, limit)
    return [term.in_language(which.language) for term in found]


async def months(product: Product, language: str) -> list[Month]:
    """Those that have a list, the latest first."""
    config, store = product.config, product.store(SiteStore)
    if not (span := await product.read(store.span)):
        return []
    first, last = (product.service(wordings)[language].local(time) for time in span)
    every = [max(Month(first.year, first.month), MONTHS[0])]
    while every[-1] <= min(Month(last.year, last.month), MONTHS[1]):
        every.append(every[-1].next)
    starts = {month.start(config.time_zone): month for month in every}
    used = await product.read(store.used_periods, Selection(language).filter(config), list(starts))
    return [starts[start] for start in sorted(used, reverse=True)]


async def search(product: Product, language: str, text: str, after: str | None) -> Results:
    config = product.config
    pageless = [{"type": name} for name in config.pageless_types]
    wanted = await finding.criteria(
        product,
        ANONYMOUS,
        language=language,
        filter={"not_": {"or_": pageless}} if pageless else None,
    )
    window = Window(min(config.section(SiteConfig).page_size, 50), after)
    page = await ranking.search(product, wanted, text, window)
    found = await articles(product, list(page.nodes))
    excerpts = await ranking.highlights(product, [each.publication for each in found], text)
    hits = list(zip(found, excerpts, strict=True))
    return Results(hits, page.end_cursor if page.has_next_page else None)


async def targets(
    product: Product, ids: tuple[str, ...], language: str
) -> dict[str, PublicationRef]:
    found = (
        await translations.follow(product, ANONYMOUS, ((id, language) for id in ids)) if ids else {}
    )
    return {id: ref for (id, _), ref in found.items()}


async def field_parts(
    product: Product, article: Article, referred: dict[str, PublicationRef]
) -> FieldParts:
    config, publication = product.config, article.publication
    loaded = await reading.load(product, list(referred.values()), frozenset()) if referred else []
    links = {
        id: Named(each.title or each.slug, each.path or None)
        for id, each in zip(referred, loaded, strict=True)
        if each
    }
    texts = typed_fields.ids(
        config.types[publication.type].fields, publication.fields, Kind.MARKDOWN
    )
    purpose = getattr(publication, "link_id", None)
    html = {text: (await field_media.render(product, text, purpose)).html for text in texts}
    return FieldParts(links, html)


async def front_pages(product: Product) -> dict[str, str]:
    """The path of each language's front page, unless it is empty."""
    config = product.config
    pages = {tag: FeedPage(Selection(tag).filter(config), 1) for tag in config.languages}
    found = await product.batched(product.store(ListingStore).pages).load(pages.values())
    return {tag: lists.front_page_path(config, tag) for tag, page in pages.items() if found[page]}


async def front_page_alternates(product: Product, language: str) -> dict[str, str]:
    """This language's front page and the others that are not empty, if there are any."""
    config = product.config
    if len(config.languages) == 1:
        return {}
    paths = await front_pages(product) | {language: lists.front_page_path(config, language)}
    return {tag: paths[tag] for tag in config.languages if tag in paths} if len(paths) > 1 else {}
