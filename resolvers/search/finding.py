"""Searching, and the lists that can be filtered."""

from datetime import datetime
from typing import Annotated, Any

from domain.content import entries as model
from domain.content.states import Mark, State
from domain.core.actors import Role
from domain.core.paging import Page, Window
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
from schema.core.fields import After, First, about, as_dict, of_every_list
from schema.editing.entries import EntryConnection
from schema.reading.publications import PublicationConnection
from services.search import finding

roots = Roots()
_SYNTAX = 'Words, "a phrase", or, and -word to leave out.'


@roots.query(PublicationConnection, cost=5000, cache_keys=of_every_list, stable=True)
async def search(
    info: Info,
    text: Annotated[str, about(_SYNTAX)],
    first: First = 20,
    after: After = None,
    type: TypeName = None,
    term: TermSlug = None,
    where: Where = None,
    language: Language = None,
    filter: Filtered = None,
    order_by: OrderBy = None,
) -> Page[Any]:
    """Searches listable publications, noindex ones included, best first."""
    product, actor = caller(info)
    wanted = await finding.criteria(
        product,
        actor,
        type=type,
        term=term,
        fields=as_dict(where),
        language=language,
        filter=as_dict(filter),
        order_by=as_dict(order_by),
    )
    return await finding.search(product, wanted, text, Window(first, after))


@roots.query(EntryConnection, Role.AUTHOR)
async def entries(
    info: Info,
    state: Annotated[State | None, about("Only entries in this state.")] = None,
    type: TypeName = None,
    first: First = 20,
    after: After = None,
    text: Annotated[
        str | None, about(f"Searches the head and its slug, by starts of words too. {_SYNTAX}")
    ] = None,
    term: TermSlug = None,
    vocabulary: Vocabulary = None,
    author: Annotated[
        str | None, about("The id of its owner or its head's writer, or an imported author's name.")
    ] = None,
    where: Where = None,
    changed_since: Annotated[datetime | None, about("Last changed then or later.")] = None,
    changed_before: Annotated[datetime | None, about("Last changed before then.")] = None,
    published_since: Annotated[datetime | None, about("First published then or later.")] = None,
    published_before: Annotated[datetime | None, about("First published before then.")] = None,
    language: Language = None,
    mark: Annotated[Mark | None, about("Only entries that have this mark.")] = None,
    draft_title: Annotated[
        str | None, about("Only entries with a draft whose title holds this, in any case.")
    ] = None,
    behind: Annotated[bool, about("Only translations whose source has moved on.")] = False,
    assignee: Annotated[str | None, about("The id of whom it is assigned to.")] = None,
    filter: Filtered = None,
    order_by: OrderBy = None,
) -> Page[model.Entry]:
    """Every state but deleted unless `state` says so, last changed first. Filters read the head."""
    return await finding.entries(
        *caller(info),
        Window(first, after),
        state=state,
        type=type,
        text=text,
        term=term,
        vocabulary=vocabulary,
        author=author,
        fields=as_dict(where),
        changed_since=changed_since,
        changed_before=changed_before,
        published_since=published_since,
        published_before=published_before,
        language=language,
        behind=behind or None,
        mark=mark,
        draft_title=draft_title,
        assignee=assignee,
        filter=as_dict(filter),
        order_by=as_dict(order_by),
    )
