"""Sharing one revision with someone who has no account."""

import secrets
from datetime import datetime

from domain.actors import Actor, Role
from domain.audit import Action
from domain.editing import preview_links
from domain.editing.preview_links import PreviewLink
from domain.errors import Gone, Invalid, NotFound
from domain.ids import new_id
from domain.live.gate import State
from domain.live.publications import Publication, project
from services.editing.access import lock_entry, require_own
from services.media import showing
from services.product import Product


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
        await product.revisions.get(unit.conn, entry_id, number)
        link_id, key = new_id("prv", unit.now), secrets.token_bytes(32)
        link = PreviewLink(link_id, entry_id, number, key, expires_at, actor.id, unit.now)
        await product.previews.put(unit.conn, link)
        unit.audit(Action.PREVIEW_CREATED, entry_id, number, link=link_id)
    return link


async def revoke(product: Product, actor: Actor, link_id: str) -> str:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        link = await product.previews.get(unit.conn, link_id)
        if link is None:
            raise NotFound("preview.invalid", f"No preview link has the id {link_id}.")
        require_own(unit, await product.entries.lock(unit.conn, link.entry_id))
        link.revoked = True
        await product.previews.put(unit.conn, link)
        unit.audit(Action.PREVIEW_REVOKED, link.entry_id, link.revision, link=link_id)
    return link_id


async def show(product: Product, token: str) -> Publication:
    """Build the publication that the link's revision would be, and store nothing."""
    now = product.now()
    async with product.db.connection() as conn:
        found = await product.previews.get(conn, preview_links.link_id(token))
        link = preview_links.require_valid(found, token, now)
        entry = (await product.entries.get(conn, [link.entry_id])).get(link.entry_id)
        if entry is None or entry.state is State.DELETED or entry.takedown:
            raise Gone("preview.revoked", "This entry is no longer available.")
        revision = await product.revisions.get(conn, entry.id, link.revision)
    rendered = await showing.as_of_now(product, revision.content, entry.id, revision.number)
    return project(product.config, entry.with_live(revision, now), revision, rendered, now)
