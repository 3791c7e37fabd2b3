"""Changing a profile, whose picture is a file of the library."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from domain.accounts.people import Person, checked_biography, checked_name
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Invalid
from domain.media.attachments import checked_id
from services.accounts import people
from services.content.product import Product, UnitOfWork
from services.media import showing
from stores.media.files import FileStore


async def update(
    product: Product, actor: Actor, person_id: str | None, changes: Mapping[str, Any]
) -> Person:
    """One's own, or as an admin anyone's. What is absent is kept, and None clears."""
    if person_id in {None, actor.id}:
        people.require_person(actor)
    else:
        actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        await unit.share_lock(showing.LOCK)
        before = await people.lock(unit, person_id or actor.id)
        after = replace(before, **changes)
        after.biography, after.is_public = checked_biography(after.biography), bool(after.is_public)
        if "name" in changes or after.is_public:
            after.name = checked_name(after.name or "")
        if after.profile and after.profile != before.profile:
            actor.require(Role.AUTHOR)
        if after.picture_id is not None and after.picture_id != before.picture_id:
            await _require_own_picture(unit, after.picture_id)
        if after != before:
            unit.audit(Action.PERSON_PROFILE_SET, person=before.id)
        return await people.store(unit, before, after)


async def _require_own_picture(unit: UnitOfWork, media_id: str) -> None:
    """A profile makes its picture public, so it cannot take one from a colleague's draft."""
    file = (await unit.store(FileStore).get(unit.conn, [checked_id(media_id)])).get(media_id)
    if not (file and unit.actor.may_edit(file.owner) and file.is_picture):
        raise Invalid("pictureId", "Give a picture that you have uploaded.")
