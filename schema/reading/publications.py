"""What readers get. No type here has a field that leads to an entry, revision or draft."""

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from domain.content import bylines, terms
from domain.content.blocks.analysis import Analysis
from domain.core.paging import Page, Window
from domain.media.files import rebased
from domain.publishing import publications
from domain.reading import articles, head, jsonld
from schema.content.blocks import Blocks, blocks_field
from schema.content.discussions import thread_ids
from schema.content.terms import Term
from schema.core.connections import connection
from schema.core.context import Context, Info, caller
from schema.core.fields import (
    TEXT_COST,
    After,
    First,
    about,
    computed,
    field,
    of_every_list,
    relation,
)
from schema.media.attachments import Attachment, live_attachments
from schema.media.objects import MediaObject, shown_media
from services.content import rendering
from services.reading import reading
from services.search import links, ranking


@strawberry.type(description="A source that a text names.")
class Citation:
    id: strawberry.ID = field("Made from its values, so it stays the same across revisions.")
    url: str | None = field("The source's address.")
    source_item_id: str | None = field("The source's id in another system.")
    title: str | None = field("The source's title.")
    retrieved_at: datetime | None = field("When the source was read.")
    anchor: str | None = field("The place in the text that it supports.")
    quote: str | None = field("The words quoted.")
    quote_start: int | None = field("Where the quote starts in the source.")
    quote_end: int | None = field("Where the quote ends in the source.")
    license_note: str | None = field("The terms under which the source may be used.")


@strawberry.type(description="What readers are told of a text that people did not write alone.")
class Disclosure:
    short: str = field("A label, such as `AI-generated`.")
    long: str = field("A sentence.")


def _picture_url(root: bylines.Author, info: Info) -> str | None:
    return info.context.product.config.url(bylines.picture_path(root) or "") or None


@strawberry.type(description="A name in a byline.")
class Author:
    id: strawberry.ID | None = field("The person's id. Null for an imported name and for the team.")
    name: str = field("Plain text.")
    url: str | None = field("Their page, if the product has `rendering.person_url`.")
    biography: str | None = field("Plain text, from their profile.")
    picture_url: str | None = computed(_picture_url, "A square picture of them.", stable=True)


@strawberry.type(description="An element for a page's head.")
class HeadTag:
    name: str = field("`title`, `meta`, `link` or `script`.")
    attributes: JSON = field("Its attributes, not escaped.")
    text: str | None = field("The content of a title or script, not escaped.")


@strawberry.type(description="What belongs in the head of a publication's page.")
class Head:
    tags: list[HeadTag] = field("In order, for a framework to render.")
    html: str = field("The same tags as safe HTML.")


async def load_publications(
    context: Context, refs: list[publications.PublicationRef], needs: frozenset[str]
) -> list[publications.Publication | None]:
    """Resolvers give references. The executor calls this for those that it has not cached."""
    return await reading.load(context.product, refs, needs)


def _url(root: publications.Publication, info: Info) -> str:
    return info.context.product.config.url(root.path)


async def _authors(root: list[publications.Publication], info: Info) -> list[list[bylines.Author]]:
    product = info.context.product
    named = await reading.profiles_for(product, root)
    return [bylines.byline(each.authorship, product.config.rendering, named) for each in root]


def html_with_addresses(root: publications.Publication, info: Info) -> str:
    return rebased(root.html, info.context.product.config.base_url)


async def _blocks(root: publications.Publication) -> Analysis:
    return await rendering.analyze(root.body)


def _robots(root: publications.Publication, info: Info) -> str:
    product = info.context.product
    return root.decision(product.config, product.now()).robots


def _canonical(root: publications.Publication, info: Info) -> str | None:
    product = info.context.product
    return root.decision(product.config, product.now()).canonical


async def _highlights(
    root: list[publications.Publication],
    info: Info,
    text: Annotated[str, about("What was searched for.")],
) -> list[str]:
    return await ranking.highlights(info.context.product, root, text)


async def _terms(root: list[publications.Publication], info: Info) -> list[list[terms.Term]]:
    return await reading.terms_of(info.context.product, root)


async def _translations(
    root: list[publications.Publication], info: Info
) -> list[list[publications.PublicationRef]]:
    return await reading.translations_of(*caller(info), root)


async def _heads(root: list[publications.Publication], info: Info) -> list[head.Head]:
    product = info.context.product
    decisions = (each.decision(product.config, product.now()) for each in root)
    found = await reading.with_translations(product, await reading.articles(product, root))
    return [
        head.of_article(article, decision.robots, decision.canonical)
        for article, decision in zip(found, decisions, strict=True)
    ]


async def _json_ld(root: list[publications.Publication], info: Info) -> list[list[jsonld.Node]]:
    return [jsonld.of_article(each) for each in await reading.articles(info.context.product, root)]


_UnderTerm = Annotated[str | None, about("Only among those under the term of this slug.")]


async def _previous(
    root: list[publications.Publication], info: Info, term: _UnderTerm = None
) -> list[publications.PublicationRef | None]:
    return await reading.neighbours(info.context.product, root, term, older=True)


async def _next(
    root: list[publications.Publication], info: Info, term: _UnderTerm = None
) -> list[publications.PublicationRef | None]:
    return await reading.neighbours(info.context.product, root, term, older=False)


async def _referrers(
    root: list[publications.Publication],
    info: Info,
    type: Annotated[str | None, about("Only those of this type.")] = None,
    first: First = 20,
    after: After = None,
) -> list[Page[publications.PublicationRef]]:
    return await links.referring_publications(*caller(info), root, type, Window(first, after))


_ARTICLE = {"needs": tuple(articles.NEEDS), "cost": TEXT_COST}


@strawberry.interface(description="A publication or a preview, so that one fragment serves both.")
class Readable:
    id: strawberry.ID = field("The entry's id.")
    type: str = field("The entry's type.")
    language: str = field("One of the product's languages.")
    translations: list["Publication"] = relation(
        _translations, "It in the other languages, as far as the caller may read those."
    )
    revision: int = field("The number of the live revision.")
    slug: str = field("The live slug.")
    path: str = field("Where it is served, percent-encoded. Empty if its type has no page.")
    url: str = computed(_url, "The product's base URL and the path.", stable=True)
    canonical_url: str | None = computed(
        _canonical,
        "The original's URL for a duplicate, else its own.",
        stable=True,
        needs=("facts",),
    )
    title: str = field("Plain text.")
    summary: str | None = field("Plain text.")
    body: str = field("Markdown.", cost=TEXT_COST, needs=("body",))
    html: str = computed(
        html_with_addresses, "The body as safe HTML.", stable=True, cost=TEXT_COST, needs=("html",)
    )
    text: str = field("The body without markup.", cost=TEXT_COST, needs=("text",))
    fields: JSON = field("The product's own values.", cost=2, needs=("fields",))
    published_at: datetime = field("When the entry first went live.")
    updated_at: datetime = field("When the live revision was written, or else `publishedAt`.")
    terms: list[Term] = relation(_terms, "In the order given, named in its language.", stable=True)
    authors: list[Author] = relation(_authors, "Its byline.", stable=True, needs=("authorship",))
    citations: list[Citation] = field("In the order given.")
    disclosure: Disclosure | None = field(
        "Null for text that people wrote alone.", needs=("authorship", "facts")
    )
    highlight: str = relation(
        _highlights,
        "An excerpt around the first match, as HTML whose only tag is `<mark>`.",
        cost=5 * TEXT_COST,
        needs=("text",),
    )
    attachments: list[Attachment] = relation(
        live_attachments, "Those of the live revision and of the whole entry, by position."
    )
    media: list[MediaObject] = relation(
        shown_media, "The files in its body, fields and attachments."
    )
    thread_id: strawberry.ID | None = relation(thread_ids, "Its thread in the comment service.")
    previous: "Publication | None" = relation(
        _previous,
        "The listable one of its type and language that came out just before.",
        cache_keys=of_every_list,
    )
    next: "Publication | None" = relation(
        _next, "The one that came out just after.", cache_keys=of_every_list
    )
    referenced_by: "PublicationConnection" = relation(
        _referrers,
        "The listable publications whose fields refer to it, newest first.",
        cost=100,
        cache_keys=of_every_list,
    )
    retraction: str | None = field("The notice, if it is retracted.")
    robots: str = computed(_robots, "The gate's robots value at this moment.", needs=("facts",))
    blocks: Blocks = blocks_field(_blocks, needs=("body",), stable=True)
    head: Head = relation(_heads, "Its head tags, with robots as of this moment.", **_ARTICLE)
    json_ld: list[JSON] = relation(_json_ld, "Its schema.org objects.", stable=True, **_ARTICLE)


@strawberry.type(
    description="The live face of an entry. No path leads from here to anything unpublished."
)
class Publication(Readable):
    pass


PublicationConnection: Any = connection(Publication, may_vanish=True)
