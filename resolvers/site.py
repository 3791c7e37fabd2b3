"""Paths, redirects and rendering."""

from typing import Annotated

from strawberry import ID
from strawberry.scalars import JSON

from domain.actors import Role
from domain.editing import entries
from domain.paging import Page, Window
from domain.site import addresses
from resolvers.roots import EntryId, Roots
from schema.blocks import RenderedPreview
from schema.context import Info, caller
from schema.entries import Entry
from schema.fields import After, First, about
from schema.paths import Redirect, RedirectConnection, ResolvedPath
from services.editing import rendering
from services.live import redirects as redirecting

roots = Roots()
SitePath = Annotated[str, about("A path on the site, percent-encoded or not.")]


@roots.query(ResolvedPath)
async def resolve_path(info: Info, path: SitePath) -> addresses.Resolution:
    """What lies at a path: a publication, a redirect, something deleted, or nothing."""
    return await redirecting.resolve(*caller(info), path)


@roots.query(RenderedPreview, Role.AUTHOR)
async def render_preview(
    info: Info,
    body: Annotated[str, about("Markdown with blocks.")],
    fields: Annotated[JSON | None, about("The fields that blocks draw on.")] = None,
) -> rendering.Preview:
    """Renders text without saving it."""
    product, actor = caller(info)
    return await rendering.preview(product.config, actor, {"body": body, "fields": fields})


@roots.query(RedirectConnection, Role.EDITOR)
async def redirects(info: Info, first: First = 20, after: After = None) -> Page[addresses.Redirect]:
    """Every redirect, by path."""
    return await redirecting.list_redirects(*caller(info), Window(first, after))


@roots.mutation(Redirect, Role.EDITOR)
async def set_redirect(
    info: Info,
    path: SitePath,
    entry_id: Annotated[ID | None, about("The entry to lead to.")] = None,
    to: Annotated[str | None, about("The path or URL to lead to.")] = None,
) -> addresses.Redirect:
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
    return await redirecting.merge_entries(*caller(info), entry_id, into_id)
