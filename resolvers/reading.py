"""The reader's part of the API."""

from typing import Annotated

from strawberry import ID

from domain.live.publications import PublicationRef
from domain.paging import Page, Window
from resolvers.roots import Roots, TermSlug, TypeName, Vocabulary, Where
from schema.context import Info, caller
from schema.fields import After, First, about, as_dict
from schema.publications import Publication, PublicationConnection
from services.readers import finding, reading
from stores.live.listings import FeedFilter

roots = Roots()


@roots.query(Publication | None)
async def publication(
    info: Info,
    slug: Annotated[str | None, about("The live slug.")] = None,
    type: TypeName = None,
    id: Annotated[ID | None, about("The entry's id.")] = None,
) -> PublicationRef | None:
    """One publication by slug or id. Where types share a slug, the default type comes first."""
    return await reading.find(*caller(info), slug, type, id)


@roots.query(PublicationConnection)
async def feed(
    info: Info,
    term: TermSlug = None,
    vocabulary: Vocabulary = None,
    type: TypeName = None,
    first: First = 20,
    after: After = None,
    where: Where = None,
) -> Page[PublicationRef]:
    """Listable publications, newest first, of every type unless one is given."""
    product, window = info.context.product, Window(first, after)
    if not where:
        return await reading.feed(product, FeedFilter(term, vocabulary, type), window)
    wanted = await finding.criteria(
        *caller(info), type=type, term=term, vocabulary=vocabulary, fields=as_dict(where)
    )
    return await finding.feed(product, wanted, window)
