"""Attaching objects to entries, and finding where one is used."""

from collections.abc import Mapping
from typing import Any

from domain.actors import Actor, Role
from domain.audit import Action
from domain.editing.entries import Entry
from domain.editing.media import MAX_ATTACHMENTS, Attachment, MediaObject, NewAttachment, checked_id
from domain.errors import TooLarge
from domain.ids import new_id
from domain.paging import Page, Window
from domain.validation import parse_input
from services.editing.access import lock_entry
from services.live.projection import refresh
from services.media import showing
from services.product import Product, Unit


async def attach(
    product: Product, actor: Actor, entry_id: str, media_id: str, given: Mapping[str, Any]
) -> Attachment:
    actor.require(Role.AUTHOR)
    new = parse_input(NewAttachment, {key: v for key, v in given.items() if v is not None})
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        if new.revision:
            await product.revisions.get(unit.conn, entry_id, new.revision)
        if len(await product.media.attachments(unit.conn, [entry_id])) >= MAX_ATTACHMENTS:
            raise TooLarge("the attachments of an entry", MAX_ATTACHMENTS)
        (known,) = await product.media.objects(unit.conn, [checked_id(media_id)])
        id = new_id("att", unit.now)
        attachment = Attachment(id, entry_id, media_id, **vars(new), state=known.state)
        await product.media.attach(unit.conn, attachment)
        product.media.register(unit.appends, [media_id], unit.now)
        unit.wakes.add(showing.TOPIC)
        await _show_change(unit, entry, attachment, Action.MEDIA_ATTACHED)
    return attachment


async def detach(product: Product, actor: Actor, entry_id: str, attachment_id: str) -> bool:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        for attachment in await product.media.attachments(unit.conn, [entry_id]):
            if attachment.id == attachment_id:
                await product.media.detach(unit.conn, attachment_id)
                await _show_change(unit, entry, attachment, Action.MEDIA_DETACHED)
                return True
    return False


async def _show_change(unit: Unit, entry: Entry, attachment: Attachment, action: Action) -> None:
    unit.audit(action, entry.id, attachment.revision, media=attachment.media_id)
    if entry.live and attachment.belongs_to(entry.live):
        unit.actor.require(Role.EDITOR)
        await refresh(unit, entry, entry)


async def find(product: Product, actor: Actor, media_id: str) -> MediaObject:
    actor.require(Role.AUTHOR)
    (found,) = await product.read(product.media.objects, [checked_id(media_id)])
    return found


async def users(product: Product, actor: Actor, media_id: str, window: Window) -> Page[Entry]:
    actor.require(Role.AUTHOR)
    return await product.page(
        product.media.users, window, media_id=checked_id(media_id), owner=actor.only_own
    )
