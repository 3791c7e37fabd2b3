"""What lies at a path, and manual redirects."""

import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from urllib.parse import quote, unquote

from domain.content.config import is_built_in
from domain.content.states import State, Visibility
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, TooLarge
from domain.core.paging import Page, Window
from domain.core.urls import encode_segment
from domain.publishing.changes import RedirectChange
from domain.publishing.paths import (
    BROWSE,
    WITHHELD,
    PathKind,
    Redirect,
    Resolution,
    absolute,
    numbered_path,
    split_path,
    stored_path,
)
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.publishing import catching_up
from services.publishing.hooks import REDIRECT_CHANGED
from services.publishing.visibility import visible
from stores.content.entries import EntryStore
from stores.content.terms import TermStore
from stores.publishing.paths import PathStore
from stores.publishing.publications import PublicationStore

MAX_LOCATION = 4000
MAX_HOPS = 20
_NOTHING = Resolution(PathKind.NOTHING)
_LOCK = "redirects"
_UNDER_A_TERM = re.compile(rf"((?:/[\w-]+)?/{BROWSE}/(\w+)/)((?:(?!%00)[^/])+)(/[\w.]+|)")


async def resolve(product: Product, actor: Actor, path: str) -> Resolution:
    """A path that leads to what the actor may not see is one that leads nowhere."""
    try:
        numbered, path = numbered_path(path), stored_path(path)
    except ValueError:
        return _NOTHING
    if numbered and (found := await at_path(product, actor, numbered)) is not _NOTHING:
        return found
    return await at_path(product, actor, path)


async def at_path(product: Product, actor: Actor, path: str) -> Resolution:
    """The same, for exactly this stored path."""
    await catching_up.at_path(product, path)
    if live := await product.batched(product.store(PublicationStore).by_path).get(path):
        ref = visible(live, actor.clearance)
        return Resolution(PathKind.PUBLICATION, ref) if ref else _NOTHING
    chain = await _chain(partial(_find, product), path, actor)
    if not chain:
        return await _to_successor(product, path)
    last = chain[-1]
    if last.entry_id is None:
        return Resolution(PathKind.REDIRECT, location=last.location)
    suffix = next(filter(None, (split_path(each.location or "")[1] for each in chain[::-1])), "")
    await catching_up.of_entries(product, [last.entry_id])
    if target := await product.batched(product.store(PublicationStore).by_id).get(last.entry_id):
        ref = visible(target, actor.clearance)
        if not (ref and target.path):
            return _NOTHING
        return Resolution(PathKind.REDIRECT, ref, target.path + suffix)
    entry = await product.batched(product.store(EntryStore).get).get(last.entry_id)
    if entry is None or entry.state is not State.DELETED:
        return _NOTHING
    is_public = entry.visibility in {Visibility.PUBLIC, Visibility.UNLISTED}
    was_open = await product.read(product.store(PathStore).once_public, [entry.id])
    return Resolution(PathKind.GONE) if actor.role or (is_public and was_open) else _NOTHING


async def _find(product: Product, paths: list[str]) -> Mapping[str, Redirect]:
    for path in paths:
        await catching_up.at_path(product, path)
    return await product.batched(product.store(PathStore).find).load(paths)


async def _to_successor(product: Product, path: str) -> Resolution:
    """The list and the feeds of a merged term lead to those of the term that took its place."""
    if parts := _UNDER_A_TERM.fullmatch(path):
        start, vocabulary, slug, rest = parts.groups()
        if term := await product.read(
            product.store(TermStore).successor, vocabulary, unquote(slug)
        ):
            return Resolution(PathKind.REDIRECT, location=start + encode_segment(term.slug) + rest)
    return _NOTHING


async def _chain(
    find: Callable[[list[str]], Awaitable[Mapping[str, Redirect]]], path: str | None, actor: Actor
) -> list[Redirect]:
    """The redirects that the actor is led through. Each keeps the target that it was given, so
    that correcting or removing one changes all that lead to it."""
    chain: list[Redirect] = []
    while path and len(chain) <= MAX_HOPS and (redirect := (await find([path])).get(path)):
        if redirect.reason == WITHHELD and not actor.role:
            break
        chain.append(redirect)
        path = redirect.onward_path
    return chain


async def list_redirects(
    product: Product, actor: Actor, window: Window, text: str | None, *, dormant: bool
) -> Page[Redirect]:
    actor.require_unscoped(Role.EDITOR)
    await product.service(catching_up.Progress).require_paths()
    store = product.store(PathStore)
    if not text and dormant:
        return await product.page(store.all_redirects, window)
    spellings = [(text or "").lower(), quote(text or "").lower()]
    return await product.page(store.some_redirects, window, spellings=spellings, dormant=dormant)


async def set_redirect(
    product: Product, actor: Actor, path: str, entry_id: str | None, to: str | None
) -> Redirect:
    actor.require_unscoped(Role.EDITOR)
    if "?" in path:
        raise Invalid("path", "A redirect matches a path whatever its query, so give none.")
    path = _checked(path, "path")
    if (entry_id is None) == (to is None):
        raise Invalid("to", "Give either an entryId or a location in `to`.")
    if path == "/" or is_built_in(path):
        raise Invalid("path", "That is one of Masthead's own routes.")
    await catching_up.at_path(product, path)
    async with product.transaction(actor) as unit:
        await unit.lock(_LOCK)
        if await product.store(PublicationStore).by_path(unit.conn, [path]):
            message = f"An entry is live at {path}. Rename, merge or unpublish it first."
            raise Conflict("redirect.path_live", message, path=path)
        if to is not None:
            entry_id, to = await _destination(unit, path, to)
        if entry_id is not None:
            await lock_entry(unit, entry_id)
        redirect = Redirect(path, entry_id, "manual", unit.now, to)
        await product.store(PathStore).redirect(unit.conn, redirect)
        unit.audit(Action.REDIRECT_SET, entry_id, path=path, location=to)
        await unit.notify(REDIRECT_CHANGED, RedirectChange(Action.REDIRECT_SET, path))
    return redirect


async def remove_redirect(product: Product, actor: Actor, path: str) -> bool:
    actor.require_unscoped(Role.EDITOR)
    path = _checked(path, "path")
    await catching_up.at_path(product, path)
    async with product.transaction(actor) as unit:
        if reason := await product.store(PathStore).unredirect(unit.conn, path):
            unit.audit(Action.REDIRECT_REMOVED, path=path)
            if reason != WITHHELD:
                await unit.notify(REDIRECT_CHANGED, RedirectChange(Action.REDIRECT_REMOVED, path))
    return bool(reason)


async def _destination(unit: UnitOfWork, path: str, to: str) -> tuple[str | None, str | None]:
    """A location at which an entry is, was or will be served stands for that entry."""
    product = unit.product
    home = product.config.base_url
    whole = home + to if to.startswith("/") and not to.startswith("//") else to
    url = absolute(whole, home) if to.lower().startswith(("/", "http:", "https:")) else None
    if url is None or len(url) > MAX_LOCATION:
        raise Invalid("to", f"Give a path or an http(s) URL of up to {MAX_LOCATION:,} characters.")
    if not url.startswith(f"{home}/"):
        return None, url
    target, suffix = split_path(url.removeprefix(home))
    target = _checked(target, "to")
    live = (await product.store(PublicationStore).by_path(unit.conn, [target])).get(target)
    chain = await _chain(partial(product.store(PathStore).find, unit.conn), target, unit.actor)
    if path in {target, *(each.onward_path for each in chain)}:
        raise Invalid("to", "That leads back to the same path.")
    if len(chain) >= MAX_HOPS:
        raise TooLarge("the redirects that follow one another", MAX_HOPS, field="to")
    if live:
        return live.id, suffix or None
    if chain and chain[0].reason != "manual":
        return chain[0].entry_id, suffix or None
    if not chain and (reserver := await product.store(PathStore).holder(unit.conn, target)):
        return reserver.id, suffix or None
    return None, target + suffix


def _checked(path: str, field: str) -> str:
    try:
        return (field == "path" and numbered_path(path)) or stored_path(path)
    except ValueError as error:
        raise Invalid(field, str(error)) from None
