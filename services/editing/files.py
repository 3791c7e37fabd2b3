"""The library of files: listing, describing, replacing and deleting."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from domain.content.entries import Entry
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Forbidden, TooLarge, expect_version
from domain.core.json_values import without_none
from domain.core.paging import Page, Window
from domain.core.validation import parse_input
from domain.media.attachments import Check, MediaObject, MediaState, checked_id
from domain.media.files import Description, File, no_such_file
from services.content.product import Product, UnitOfWork
from services.media import access, library, originals, showing
from services.media.uploading import Upload
from services.publishing.media_states import refresh_users
from stores.content.reach import reach_of
from stores.core.tables import END_OF_TIME
from stores.editing.file_uses import FileUseStore, Use
from stores.media.attachments import MediaStore
from stores.media.files import FileStore, folded

MAX_SEARCH = 500


async def search(
    product: Product, actor: Actor, window: Window, text: str, type: str, unused: bool | None
) -> Page[Any]:
    """A page of media objects. Without full rights: one's own, one's entries', and the listed."""
    actor.require(Role.AUTHOR)
    if len(text) > MAX_SEARCH:
        raise TooLarge("the length of text", MAX_SEARCH, field="text")
    words = (re.sub(r"[\\%_]", r"\\\g<0>", word) for word in folded(text).split())
    page: Page[Any] = await product.page(
        product.store(FileUseStore).library,
        window,
        owner=actor.only_own,
        in_settings=list(access.named_in_settings(product)),
        patterns=[f"%{word}%" for word in words],
        media_type=type,
        unused=unused,
        **reach_of(actor),
    )
    found = await library.objects(product, actor, [file.id for file in page.nodes])
    page.nodes = [each for each in found if each.file]
    return page


async def users(product: Product, actor: Actor, media_id: str, window: Window) -> Page[Entry]:
    actor.require(Role.AUTHOR)
    users = product.store(FileUseStore).users
    return await product.page(users, window, media_id=checked_id(media_id), **reach_of(actor))


async def describe(
    product: Product, actor: Actor, media_id: str, changes: Mapping[str, Any], expected: int | None
) -> MediaObject:
    """What is absent is kept, and None clears."""
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        file = await _lock(unit, media_id)
        await _require_changeable(unit, file)
        expect_version("media", expected, file.version)
        old = {name: getattr(file, name) for name in Description.model_fields}
        new = vars(parse_input(Description, without_none({**old, **changes})))
        if changed := [name for name in old if old[name] != new[name]]:
            await _change(unit, file, new)
            unit.audit(Action.MEDIA_UPDATED, media=media_id, changed=changed)
    await refresh_users(product, media_id)
    return await library.find(product, actor, media_id)


async def replace_bytes(product: Product, actor: Actor, media_id: str, upload: Upload) -> File:
    """Its id, its address and its words stay. The bytes that it had are erased."""
    actor.require(Role.AUTHOR)
    async with originals.keeping(
        product, actor, upload.digest, upload.bytes, upload.source
    ) as unit:
        old = await _lock(unit, media_id)
        await _require_changeable(unit, old)
        credit = upload.facts.credit or old.credit
        file = await _change(unit, old, upload.columns | {"credit": credit})
        await originals.release(unit, old.digest)
        unit.audit(Action.MEDIA_REPLACED, media=media_id, type=file.media_type, bytes=file.bytes)
    await refresh_users(product, media_id)
    return file


async def delete(product: Product, actor: Actor, media_id: str, *, from_history: bool) -> str:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        file = await _lock(unit, media_id)
        use = await unit.store(FileUseStore).use(unit.conn, media_id)
        if media_id in access.named_in_settings(product):
            raise _in_use(media_id, "The site's settings name this file.")
        if use is Use.CURRENT:
            raise _in_use(media_id, "An entry or a profile uses this file. See `entriesUsing`.")
        if use is Use.EARLIER and not from_history:
            raise _in_use(media_id, "An earlier revision uses this file. Pass `fromHistory`.")
        await _require_changeable(unit, file)
        await _erase(unit, file)
    return media_id


async def erase_with_entry(unit: UnitOfWork, entry: Entry) -> None:
    """A purge takes along the files that nothing else uses."""
    uses = unit.store(FileUseStore)
    if not await uses.only_used_by(unit.conn, entry.id):
        return
    await unit.lock(showing.LOCK)
    ids = await uses.only_used_by(unit.conn, entry.id)
    for file in (await unit.store(FileStore).get(unit.conn, ids)).values():
        if file.id not in access.named_in_settings(unit.product):
            await _erase(unit, file, entry.id)


async def _lock(unit: UnitOfWork, media_id: str) -> File:
    await unit.lock(showing.LOCK)
    files = await unit.store(FileStore).get(unit.conn, [checked_id(media_id)])
    if not await access.readable(unit.conn, unit.product, unit.actor, files.values()):
        raise no_such_file(media_id)
    at_desk = await access.at_desk(unit.conn, unit.product, unit.actor, files.values())
    if not (
        unit.actor.may_edit(files[media_id].owner) or (at_desk and unit.actor.has(Role.EDITOR))
    ):
        raise Forbidden("auth.forbidden", "An author can change only their own files.")
    return files[media_id]


async def _require_changeable(unit: UnitOfWork, file: File) -> None:
    """What goes live is what an editor chose."""
    if not unit.actor.edits_all and (
        (file.secrecy is not None and not unit.actor.has(Role.EDITOR))
        or file.id in access.named_in_settings(unit.product)
        or await unit.store(FileUseStore).is_chosen(unit.conn, file.id, unit.actor)
    ):
        message = "This file is live, approved, planned or in another's entry. Ask an editor."
        raise Forbidden("auth.forbidden", message)


async def _change(unit: UnitOfWork, file: File, values: Mapping[str, Any]) -> File:
    file = replace(file, **values, version=file.version + 1, updated_at=unit.now)
    await unit.store(FileStore).put(unit.conn, file)
    await unit.store(MediaStore).outdate(unit.conn, file.id)
    unit.wakes.add(showing.TOPIC)
    return file


async def _erase(unit: UnitOfWork, file: File, entry_id: str | None = None) -> None:
    await unit.store(FileStore).remove(unit.conn, file.id)
    await originals.release(unit, file.digest)
    # Or else a revision that names it would ask the outside media service.
    gone = Check(file.id, MediaState.BROKEN, "deleted")
    await unit.store(MediaStore).record(unit.conn, gone, unit.now, END_OF_TIME)
    unit.audit(Action.MEDIA_DELETED, entry_id, media=file.id)


def _in_use(media_id: str, message: str) -> Conflict:
    return Conflict("media.in_use", message, mediaId=media_id)
