"""Sharing one revision with someone who has no account."""

import secrets
from contextlib import suppress
from datetime import datetime

from domain.content.entries import Entry
from domain.content.states import State, Visibility
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Gone, Invalid, NotFound
from domain.core.ids import new_id
from domain.editing import preview_links
from domain.editing.preview_links import PreviewLink
from domain.publishing.publications import PreviewedPublication, Publication, project
from services.content.access import lock_entry, require_own
from services.content.product import Product, UnitOfWork
from services.media import showing
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.database import Connection
from stores.core.sql import attributes
from stores.editing.preview_links import PreviewStore


async def create(
    product: Product, actor: Actor, entry_id: str, number: int, expires_at: datetime | None
) -> PreviewLink:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        expires_at = expires_at or unit.now + preview_links.DEFAULT_LIFE
        if not unit.now < expires_at <= unit.now + preview_links.MAX_LIFE:
            raise Invalid(
                "expiresAt", f"Give a time in the next {preview_links.MAX_LIFE.days} days."
            )
        await lock_entry(unit, entry_id)
        await product.store(RevisionStore).get(unit.conn, entry_id, number)
        link_id, key = new_id("prv", unit.now), secrets.token_bytes(32)
        link = PreviewLink(link_id, entry_id, number, key, expires_at, actor.id, unit.now)
        await product.store(PreviewStore).put(unit.conn, link)
        unit.audit(Action.PREVIEW_CREATED, entry_id, number, link=link_id)
    return link


async def revoke(product: Product, actor: Actor, link_id: str) -> str:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        link = await product.store(PreviewStore).get(unit.conn, link_id)
        if link is None:
            raise NotFound("preview.invalid", f"No preview link has the id {link_id}.")
        require_own(unit.actor, await product.store(EntryStore).lock(unit.conn, link.entry_id))
        link.revoked = True
        await product.store(PreviewStore).put(unit.conn, link)
        unit.audit(Action.PREVIEW_REVOKED, link.entry_id, link.revision, link=link_id)
    return link_id


async def revoke_made_by(unit: UnitOfWork, person_id: str) -> None:
    await unit.store(PreviewStore).revoke_of(unit.conn, person_id)


async def show(product: Product, token: str) -> Publication:
    """Build the publication that the link's revision would be, and store nothing."""
    now = product.now()
    async with product.db.connection() as conn:
        found = await product.store(PreviewStore).get(conn, preview_links.link_id(token))
        link = preview_links.require_valid(found, token, now)
        entry = await _shown_entry(conn, product, link)
        revision = await product.store(RevisionStore).get(conn, entry.id, link.revision)
    shown = await showing.as_of_now(product, revision.content, entry.id, revision.number, link.id)
    live = entry.with_live(revision, now)
    if live.visibility is Visibility.PUBLIC:
        live.visibility = Visibility.UNLISTED  # so that its robots value lets no one index it
    built = project(product.config, live, revision, shown.rendered, now)
    return PreviewedPublication(**attributes(built), link_id=link.id, media_ids=tuple(shown.ids))


async def is_working(product: Product, link_id: str) -> bool:
    async with product.db.connection() as conn:
        if link := await product.store(PreviewStore).get(conn, link_id):
            with suppress(Gone):
                preview_links.require_valid(link, link.token, product.now())
                return bool(await _shown_entry(conn, product, link))
    return False


async def _shown_entry(conn: Connection, product: Product, link: PreviewLink) -> Entry:
    entry = (await product.store(EntryStore).get(conn, [link.entry_id])).get(link.entry_id)
    if entry is None or entry.state is State.DELETED or entry.takedown:
        raise Gone("preview.revoked", "This entry is no longer available.")
    return entry
