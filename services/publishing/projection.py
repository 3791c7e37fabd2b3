"""The one way in which an entry changes: its paths and publication follow, and then handlers."""

from dataclasses import replace
from datetime import datetime

from domain.content.config import is_built_in
from domain.content.entries import Entry
from domain.content.terms import TreeChange
from domain.core.actors import ANONYMOUS, Secrecy
from domain.publishing.blockers import path_taken
from domain.publishing.changes import Cause, PublicationChange, RenderedRevision
from domain.publishing.paths import WITHHELD, Redirect
from domain.publishing.publications import Placement, Publication, project
from services.content.product import UnitOfWork
from services.content.rendering import render, render_accepted
from services.content.taxonomy import TERM_TREE_LOCK
from services.media import showing
from services.publishing.hooks import PUBLICATION_CHANGED
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.state import StateStore
from stores.media.files import FileStore
from stores.publishing.listings import ListingStore
from stores.publishing.paths import PathStore
from stores.publishing.publications import PublicationStore


async def store(unit: UnitOfWork, before: Entry, after: Entry) -> Entry:
    """Store a change to a locked entry that readers cannot see, such as a new head."""
    after = replace(after, updated_at=unit.now)
    if after.slugs != before.slugs:
        await reserve_paths(unit, after)
    unit.store(EntryStore).put(unit.writes, after)
    return after


async def transition(
    unit: UnitOfWork,
    before: Entry,
    after: Entry,
    live: RenderedRevision | None = None,
    cause: Cause = Cause.EDIT,
) -> Entry:
    """Store a change to a locked entry, and show it to readers in the same commit."""
    after = await store(unit, before, after)
    await refresh(unit, before, after, live, cause)
    return after


async def refresh(
    unit: UnitOfWork,
    before: Entry,
    after: Entry,
    live: RenderedRevision | None = None,
    cause: Cause = Cause.EDIT,
) -> None:
    """Rebuild the entry's publication, or remove it if nothing is live."""
    product, conn = unit.product, unit.conn
    new = None
    if after.live is None:
        product.store(FileStore).show(unit.writes, after.id, None, [], Secrecy.HIDDEN)
    else:
        by = render_accepted if after.live == before.live else render
        if live is None:
            revision = await product.store(RevisionStore).get(conn, after.id, after.live)
            live = RenderedRevision(revision, await by(product.config, revision.content))
        shown = await showing.for_readers(unit, live.revision, live.rendered, by)
        new = project(product.config, after, live.revision, shown.rendered, unit.now)
        product.store(FileStore).show(unit.writes, after.id, after.live, shown.ids, new.secrecy)

    old = await product.store(PublicationStore).replace(conn, after.id, new)
    await _redirect(unit, old, new)
    if _listed_under(old) != _listed_under(new):
        await product.store(StateStore).share_lock(conn, TERM_TREE_LOCK)
        product.store(ListingStore).rebuild(unit.writes, [after.id])
    # What must be sent is queued in this commit, so neither can happen without the other.
    await unit.notify(PUBLICATION_CHANGED, PublicationChange(before, after, old, new, live, cause))


async def relist(unit: UnitOfWork, change: TreeChange) -> None:
    listings = unit.store(ListingStore)
    listings.rebuild(unit.writes, await listings.entries_under(unit.conn, change.term_id))


async def reserve_paths(unit: UnitOfWork, entry: Entry) -> None:
    paths = {unit.product.config.path(entry.type, slug, entry.language) for slug in entry.slugs}
    built_in = set(filter(is_built_in, paths))
    for path in built_in or await unit.store(PathStore).reserve(unit.conn, entry.id, paths):
        raise path_taken(path)


async def _redirect(unit: UnitOfWork, old: Placement | None, new: Publication | None) -> None:
    """Point a path at its entry once the public cannot read it there, and free one that is live.

    A stranger is led on only from a path that was once public.
    """
    paths = unit.store(PathStore)
    was_open, is_open = (bool(each and each.secrecy <= ANONYMOUS.clearance) for each in (old, new))
    moved = not (old and new and old.path == new.path)
    if old and old.path and (moved or (was_open and not is_open)):
        reason = ("renamed" if new and moved else "unpublished") if was_open else WITHHELD
        await paths.redirect(unit.conn, Redirect(old.path, old.id, reason, unit.now))
    if not (new and new.path):
        return
    if is_open and (moved or not was_open):
        paths.free(unit.writes, new.path)
    elif moved:
        await paths.claim(unit.conn, new.path, new.id)


def _listed_under(publication: Placement | Publication | None) -> set[tuple[str, datetime, str]]:
    if not (publication and publication.listable):
        return set()
    return {(id, publication.published_at, publication.language) for id in publication.term_ids}
