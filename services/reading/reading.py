"""What readers ask for. Everything here starts from a publication, so nothing else can leak."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import AwareDatetime

from domain.content import typed_fields
from domain.content.blocks import sections
from domain.content.bylines import Profiles
from domain.content.terms import Term, TermRequest, proposal_in, proposed_term, terms_in
from domain.content.typed_fields import Kind
from domain.core.actors import ANONYMOUS, Actor
from domain.core.errors import Invalid
from domain.core.paging import Order, Page, Window
from domain.core.slugs import composed
from domain.media import keys, mentions
from domain.media.files import Addressed, File
from domain.publishing.publications import (
    FeedFilter,
    Placement,
    PreviewedPublication,
    Publication,
    PublicationRef,
)
from domain.reading.articles import Article, main_term
from services.accounts import profiles
from services.content.product import Product
from services.content.rendering import with_profiles
from services.media import library
from services.publishing import catching_up, translations
from services.publishing.visibility import link_clearance, readable, visible
from services.reading.catalogues import wordings
from services.reading.term_cache import TermCache
from stores.content.entries import EntryStore
from stores.content.terms import TermStore
from stores.publishing.listings import FeedPage, ListingStore
from stores.publishing.publications import PublicationStore
from stores.reading.neighbours import NeighbourStore

NEWEST_FIRST = Order[PublicationRef]("feed", published_at=AwareDatetime, id=str)


async def find(
    product: Product,
    actor: Actor,
    slug: str | None,
    type: str | None,
    entry_id: str | None,
    language: str | None,
    *,
    fallback: bool,
) -> PublicationRef | None:
    """Find by id or slug. Where several share a slug, the default language and type win.

    One that is not in the language asked for leads to its translation.
    """
    config = product.config
    preferred, wanted = config.known_type(type), config.known_language(language)
    was_rebuilding = product.service(catching_up.Progress).rebuild
    if entry_id is not None and slug is None:
        by_id = await product.batched(product.store(PublicationStore).by_id).get(entry_id)
        found = [by_id] if by_id else []
    elif slug is not None and entry_id is None:
        found = (
            await product.batched(product.store(PublicationStore).by_slug).get(composed(slug)) or []
        )
    elif entry_id is None and type and product.config.types[type].singleton:
        ids = [each.id for each in await product.read(product.store(EntryStore).of_type, type)]
        placed = await product.batched(product.store(PublicationStore).by_id).load(ids)
        found = [placed[id] for id in ids if id in placed]
    else:
        raise Invalid("slug", "Give either a slug or an id.")
    if was_rebuilding:
        await catching_up.of_entries(product, ids := [each.id for each in found])
        placed = await product.batched(product.store(PublicationStore).by_id).load(ids)
        found = [placed[id] for id in ids if id in placed]

    def order(each: Placement) -> tuple[Any, ...]:
        rank = config.languages.index(each.language)
        return each.language != wanted, rank, each.type != preferred, each.type

    clearance = actor.clearance
    found = [each for each in found if each.secrecy <= clearance and type in {None, each.type}]
    best = found[0] if len(found) == 1 else min(found, key=order, default=None)
    if best and language and best.language != wanted:
        (siblings,) = await translations.of_entries(product, actor, [best.id])
        best = min([best, *siblings], key=order)
        best = best if fallback or best.language == wanted else None
    return visible(best, clearance)


async def translations_of(
    product: Product, actor: Actor, publications: list[Publication]
) -> list[list[PublicationRef]]:
    found = await translations.of_entries(product, actor, [each.id for each in publications])
    clearance = link_clearance(actor)
    return [[ref for each in its if (ref := visible(each, clearance))] for its in found]


async def feed(product: Product, where: FeedFilter, window: Window) -> Page[PublicationRef]:
    product.config.known_type(where.type)
    product.config.require_vocabulary(where.vocabulary)
    if where.language is not None:
        where = where._replace(language=product.config.among_several(where.language))
    start = NEWEST_FIRST.start(window)
    page = FeedPage(where, window.first + 1, *start or ())
    refs = await product.batched(product.store(ListingStore).pages).get(page) or []
    return NEWEST_FIRST.page(
        window, refs, partial(product.read, product.store(ListingStore).count, where)
    )


async def neighbours(
    product: Product, of: list[Publication], term: str | None, *, older: bool
) -> list[PublicationRef | None]:
    nearest = product.store(NeighbourStore).nearest
    return await product.read(nearest, of, term, older=older, languages=product.config.languages)


async def load(
    product: Product, refs: Sequence[PublicationRef], bulky: frozenset[str]
) -> list[Publication | None]:
    """Load the publications as they now are, leaving out any that was hidden meanwhile."""
    await catching_up.of_entries(product, (ref.id for ref in refs))
    batcher = product.batched(product.store(PublicationStore).loader(bulky))
    found = await batcher.load(ref.id for ref in refs)
    if "html" in bulky and (
        signed := [id for id, row in found.items() if sections.has_bylines(row.html)]
    ):
        found = {**found, **await _with_profiles(product, signed, bulky)}
    return [
        row if (row := found.get(ref.id)) and row.secrecy <= ref.clearance else None for ref in refs
    ]


async def _with_profiles(
    product: Product, ids: list[str], bulky: frozenset[str]
) -> dict[str, Publication]:
    """Only the body says whose its sections are, so these are loaded again with that."""
    found = await product.batched(product.store(PublicationStore).loader(bulky | {"body"})).load(
        ids
    )
    return {
        id: replace(row, html=await with_profiles(product, row.body, row.html, row.epoch))
        for id in ids
        if (row := found.get(id))
    }


async def terms_by_id(product: Product, id_lists: Iterable[Sequence[str]]) -> list[list[Term]]:
    """Look up several lists of terms at once. A term that was removed is left out."""
    id_lists = list(id_lists)
    found = await product.batched(product.store(TermStore).get).load(
        id for ids in id_lists for id in ids
    )
    if absent := {id for ids in id_lists for id in ids} - found.keys():
        asked = {id: TermRequest(**each) for id in absent if (each := proposal_in(id))}
        found = {**found, **{id: proposed_term(request) for id, request in asked.items()}}
    return [terms_in(found, ids) for ids in id_lists]


async def terms_of(product: Product, publications: list[Publication]) -> list[list[Term]]:
    """The terms of each, named in its language."""
    if not any(isinstance(each, PreviewedPublication) for each in publications):
        return await product.service(TermCache).of(publications)
    found = await terms_by_id(product, (each.term_ids for each in publications))
    return [
        [term.in_language(each.language) for term in terms]
        for each, terms in zip(publications, found, strict=True)
    ]


async def relatives(
    product: Product, terms: Sequence[Term | None], ids: Callable[[Term], list[str]]
) -> list[list[Term]]:
    """Look up other terms for each, named in the same language."""
    found = await terms_by_id(product, (ids(term) if term else [] for term in terms))
    return [
        [each.in_language(term.language) for each in its] if term else []
        for term, its in zip(terms, found, strict=True)
    ]


async def profiles_for(product: Product, publications: list[Publication]) -> Profiles:
    """No older than these publications, which are loaded with their authorship."""
    epochs = [each.epoch for each in publications if each.authorship.get("authors")]
    return await profiles.public(product, max(epochs)) if epochs else {}


async def articles(product: Product, publications: list[Publication]) -> list[Article]:
    """Join publications, loaded with the columns that an article needs, to their terms."""
    terms = await terms_of(product, publications)
    trails = await relatives(product, list(map(main_term, terms)), lambda term: term.lineage)
    files = await _files_in_fields(product, publications)
    words = [product.service(wordings)[each.language] for each in publications]
    named = await profiles_for(product, publications)
    return [
        Article(product.config, *parts, named)
        for parts in zip(publications, terms, trails, files, words, strict=True)
    ]


async def with_translations(product: Product, found: list[Article]) -> list[Article]:
    ids = [each.publication.id for each in found]
    siblings = await translations.of_entries(product, ANONYMOUS, ids)
    return [replace(each, translations=its) for each, its in zip(found, siblings, strict=True)]


async def _files_in_fields(
    product: Product, publications: list[Publication]
) -> list[dict[str, Addressed]]:
    """By id. A preview's have addresses that work as long as its link does."""
    named = [mentions.in_fields(each.fields) for each in publications]
    held = await library.held(product, [id for ids in named for id in ids])

    def addressed(file: File, shown: Publication) -> Addressed:
        if isinstance(shown, PreviewedPublication):
            return Addressed(file, key=keys.make(file, shown.link_id, product.now()))
        return Addressed(file)

    return [
        {id: addressed(held[id], shown) for id in ids if id in held}
        for shown, ids in zip(publications, named, strict=True)
    ]


async def readable_fields(
    product: Product, actor: Actor, publications: list[Publication]
) -> list[dict[str, Any]]:
    """Give each publication's fields without references to what the actor may not read."""
    pairs = [(product.config.types[each.type].fields, each.fields) for each in publications]
    held: list[str] = []
    for declared, fields in pairs:
        typed_fields.rewrite(declared, fields, {Kind.REFERENCE}, held.append)
    shown = {id: id for id in await readable(product, actor, held)}
    return [typed_fields.rewrite(*pair, {Kind.REFERENCE}, shown.get) for pair in pairs]
