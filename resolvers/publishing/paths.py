"""Paths, redirects and rendering."""

from typing import Annotated

from strawberry import ID
from strawberry.scalars import JSON

from domain.content import entries
from domain.core.actors import Role
from domain.core.paging import Page, Window
from domain.publishing import paths
from resolvers.core.roots import EntryId, Roots
from schema.content.blocks import RenderedPreview
from schema.core.context import Info, caller
from schema.core.fields import After, First, about
from schema.editing.entries import Entry
from schema.publishing.paths import Redirect, RedirectConnection, ResolvedPath
from services.editing import decisions
from services.media import showing
from services.publishing import redirects as redirecting

roots = Roots()
SitePath = Annotated[str, about("A path on the site, percent-encoded or not.")]


@roots.query(ResolvedPath)
async def resolve_path(info: Info, path: SitePath) -> paths.Resolution:
    """What lies at a path: a publication, a redirect, something deleted, or nothing."""
    return await redirecting.resolve(*caller(info), path)


@roots.query(RenderedPreview, Role.AUTHOR)
async def render_preview(
    info: Info,
    body: Annotated[str, about("Markdown with blocks.")],
    fields: Annotated[JSON | None, about("The fields that blocks draw on.")] = None,
) -> showing.Preview:
    """Renders text without saving it."""
    return await showing.preview(*caller(info), {"body": body, "fields": fields})


@roots.query(RedirectConnection, Role.EDITOR)
async def redirects(
    info: Info,
    first: First = 20,
    after: After = None,
    text: Annotated[str | None, about("Only those whose path or location holds this.")] = None,
    dormant: Annotated[
        bool, about("Also the paths that are kept for entries while they are offline.")
    ] = True,
) -> Page[paths.Redirect]:
    """Every redirect, by path."""
    return await redirecting.list_redirects(
        *caller(info), Window(first, after), text, dormant=dormant
    )


@roots.mutation(Redirect, Role.EDITOR)
async def set_redirect(
    info: Info,
    path: SitePath,
    entry_id: Annotated[ID | None, about("The entry to lead to.")] = None,
    to: Annotated[str | None, about("The path or URL to lead to.")] = None,
) -> paths.Redirect:
    """Makes a path answer 301, replacing any redirect that it had."""
    return await redirecting.set_redirect(*caller(info), path, entry_id, to)


@roots.mutation(bool, Role.EDITOR)
async def remove_redirect(info: Info, path: SitePath) -> bool:
    """Frees a path. False if it had no redirect."""
    return await redirecting.remove_redirect(*caller(info), path)


@roots.mutation(Entry, Role.EDITOR)
async def merge_entries(
    info: Info, entry_id: EntryId, into_id: Annotated[ID, about("The live entry that stays.")]
) -> entries.Entry:
    """Deletes an entry and redirects its paths to another, which is returned. No text moves."""
    return await decisions.merge_entries(*caller(info), entry_id, into_id)
