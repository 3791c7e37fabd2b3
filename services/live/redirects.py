"""What lies at a path, manual redirects, and merging one entry into another."""

from domain.actors import Actor, Role
from domain.audit import Action
from domain.config import is_built_in
from domain.editing.entries import Entry
from domain.errors import Conflict, Invalid
from domain.live.gate import State, Visibility
from domain.paging import Page, Window
from domain.site.addresses import (
    WITHHELD,
    PathKind,
    Redirect,
    Resolution,
    absolute,
    split_path,
    stored_path,
)
from services.editing.access import lock_entry
from services.live.projection import transition
from services.product import Product, Unit
from services.readers.reading import visible

MAX_LOCATION = 4000
_NOTHING = Resolution(PathKind.NOTHING)
_LOCK = "redirects"


async def resolve(product: Product, actor: Actor, path: str) -> Resolution:
    """A path that leads to what the actor may not see is one that leads nowhere."""
    try:
        path = stored_path(path)
    except ValueError:
        return _NOTHING
    if live := await product.batched(product.publications.by_path).get(path):
        ref = visible(live, actor.clearance)
        return Resolution(PathKind.PUBLICATION, ref) if ref else _NOTHING
    redirect = await product.batched(product.paths.find).get(path)
    if redirect is None:
        return _NOTHING
    entry_id, (_, suffix) = redirect.entry_id, split_path(redirect.location or "")
    # An entry may since have gone live at the location, and moved on.
    if redirect.onward_path:
        onward = await product.batched(product.paths.find).get(redirect.onward_path)
        entry_id = onward.entry_id if onward else None
    if entry_id is None:
        return Resolution(PathKind.REDIRECT, location=redirect.location)
    if target := await product.batched(product.publications.by_id).get(entry_id):
        ref = visible(target, actor.clearance)
        return Resolution(PathKind.REDIRECT, ref, target.path + suffix) if ref else _NOTHING
    entry = await product.batched(product.entries.get).get(entry_id)
    if entry is None or entry.state is not State.DELETED:
        return _NOTHING
    is_public = entry.visibility in {Visibility.PUBLIC, Visibility.UNLISTED}
    was_open = is_public and redirect.reason != WITHHELD
    return Resolution(PathKind.GONE) if was_open or actor.role else _NOTHING


async def list_redirects(product: Product, actor: Actor, window: Window) -> Page[Redirect]:
    actor.require(Role.EDITOR)
    return await product.page(product.paths.all_redirects, window)


async def set_redirect(
    product: Product, actor: Actor, path: str, entry_id: str | None, to: str | None
) -> Redirect:
    actor.require(Role.EDITOR)
    if "?" in path:
        raise Invalid("path", "A redirect matches a path whatever its query, so give none.")
    path = _checked(path, "path")
    if (entry_id is None) == (to is None):
        raise Invalid("to", "Give either an entryId or a location in `to`.")
    if path == "/" or is_built_in(path):
        raise Invalid("path", "That is one of Masthead's own routes.")
    async with product.transaction(actor) as unit:
        await product.state.lock(unit.conn, _LOCK)
        if await product.publications.by_path(unit.conn, [path]):
            message = f"An entry is live at {path}. Rename, merge or unpublish it first."
            raise Conflict("redirect.path_live", message, path=path)
        if to is not None:
            entry_id, to = await _destination(unit, path, to)
        if entry_id is not None:
            await lock_entry(unit, entry_id)
        redirect = Redirect(path, entry_id, "manual", unit.now, to)
        await product.paths.redirect(unit.conn, redirect)
        await product.paths.shorten(unit.conn, redirect)
        unit.audit(Action.REDIRECT_SET, entry_id, path=path, location=to)
    return redirect


async def remove_redirect(product: Product, actor: Actor, path: str) -> bool:
    actor.require(Role.EDITOR)
    path = _checked(path, "path")
    async with product.transaction(actor) as unit:
        if removed := await product.paths.unredirect(unit.conn, path):
            unit.audit(Action.REDIRECT_REMOVED, path=path)
    return removed


async def merge_entries(product: Product, actor: Actor, source_id: str, target_id: str) -> Entry:
    """Delete the source, and lead every path that it was served at to the target."""
    actor.require(Role.EDITOR)
    if source_id == target_id:
        raise Invalid("intoId", "An entry cannot be merged into itself.")
    async with product.transaction(actor) as unit:
        # Locked in one order, two opposite merges cannot wait for each other.
        locked = {id: await lock_entry(unit, id) for id in sorted((source_id, target_id))}
        source, target = locked[source_id], locked[target_id]
        if target.live is None:
            message = "Publish the entry that is to take the other's place first."
            raise Conflict("merge.target_not_live", message, entryId=target_id)
        await product.jobs.cancel_waiting(unit.conn, source_id)
        unit.audit(Action.ENTRY_MERGED, source_id, source.live, into=target_id)
        await transition(unit, source, source.offline(State.DELETED))
        await product.paths.hand_over(unit.conn, source_id, target_id)
    return target


async def _destination(unit: Unit, path: str, to: str) -> tuple[str | None, str | None]:
    """Follow a location to the entry or the location at its end, so that no chain forms."""
    product = unit.product
    home = product.config.base_url
    url = absolute(to, home) if to.lower().startswith(("/", "http:", "https:")) else None
    if url is None or len(url) > MAX_LOCATION:
        raise Invalid("to", f"Give a path or an http(s) URL of up to {MAX_LOCATION:,} characters.")
    if not url.startswith(f"{home}/"):
        return None, url
    target, suffix = split_path(url.removeprefix(home))
    target = _checked(target, "to")
    live = (await product.publications.by_path(unit.conn, [target])).get(target)
    onward = (await product.paths.find(unit.conn, [target])).get(target)
    if target == path or (onward and onward.onward_path == path):
        raise Invalid("to", "That leads back to the same path.")
    if live:
        return live.id, suffix or None
    if onward:
        return onward.entry_id, (onward.entry_id and suffix) or onward.location
    if reserver := await product.paths.holder(unit.conn, target):
        return reserver.id, suffix or None
    return None, target + suffix


def _checked(path: str, field: str) -> str:
    try:
        return stored_path(path)
    except ValueError as error:
        raise Invalid(field, str(error)) from None
