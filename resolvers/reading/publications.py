"""The reader's part of the API."""

from collections.abc import AsyncGenerator
from typing import Annotated, Any

from strawberry import ID

from domain.core.paging import Page, Window
from domain.core.slugs import composed
from domain.publishing.publications import FeedFilter, PublicationRef
from domain.reading import cache_keys
from domain.reading.events import Event
from resolvers.core.roots import (
    Filtered,
    Language,
    OrderBy,
    Roots,
    TermSlug,
    TypeName,
    Vocabulary,
    Where,
)
from schema.core.context import Info, caller
from schema.core.fields import After, First, about, as_dict
from schema.reading.events import PublicationEvent
from schema.reading.publications import Publication, PublicationConnection
from services.reading import events, reading
from services.search import finding

roots = Roots()


def _keys_of_one(arguments: dict[str, Any]) -> list[str]:
    """Even where nothing is found, so that its publication ends that answer."""
    if arguments.get("language"):  # it may lead to a translation that has yet to be written
        return [cache_keys.ANY]
    if slug := arguments.get("slug"):
        return [cache_keys.of_slug(composed(slug))]
    return [cache_keys.plain(arguments.get("id") or cache_keys.ANY)]


def _keys_of_feed(arguments: dict[str, Any]) -> list[str]:
    if arguments.get("filter") or arguments.get("where"):
        return [cache_keys.LISTS]
    return [cache_keys.of_list(arguments.get("term"), arguments.get("type"))]


@roots.query(Publication | None, cache_keys=_keys_of_one, stable=True)
async def publication(
    info: Info,
    slug: Annotated[str | None, about("The live slug.")] = None,
    type: TypeName = None,
    id: Annotated[ID | None, about("The entry's id.")] = None,
    language: Language = None,
    fallback: Annotated[
        bool, about("Where it lacks `language`, give it in the first language that it has.")
    ] = False,
) -> PublicationRef | None:
    """One publication by slug or id. Where types share a slug, the default type comes first.

    A singleton's `type` is enough.
    With `language`, the slug or id of any of its translations finds it.
    """
    return await reading.find(*caller(info), slug, type, id, language, fallback=fallback)


@roots.query(PublicationConnection, cache_keys=_keys_of_feed, stable=True)
async def feed(
    info: Info,
    term: TermSlug = None,
    vocabulary: Vocabulary = None,
    type: TypeName = None,
    first: First = 20,
    after: After = None,
    where: Where = None,
    language: Language = None,
    filter: Filtered = None,
    order_by: OrderBy = None,
) -> Page[PublicationRef]:
    """Listable publications, newest first, of every type and language unless one is given."""
    product, window = info.context.product, Window(first, after)
    if not (where or filter or order_by):
        return await reading.feed(product, FeedFilter(term, vocabulary, type, language), window)
    wanted = await finding.criteria(
        *caller(info),
        type=type,
        term=term,
        vocabulary=vocabulary,
        fields=as_dict(where),
        language=language,
        filter=as_dict(filter),
        order_by=as_dict(order_by),
    )
    return await finding.feed(product, wanted, window)


@roots.subscription(PublicationEvent)
def publication_changed(info: Info, after: After = None) -> AsyncGenerator[Event]:
    """Each change to a publication that the caller could see, in order. With no cursor, from now.

    Without a token, that is the listable ones.
    """
    return events.changes(*caller(info), after)
