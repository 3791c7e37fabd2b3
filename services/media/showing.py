"""Rendering a body with what is known of the media that it names."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from domain.content.blocks.analysis import Analysis
from domain.content.blocks.images import Media
from domain.content.content import Changes, Content, edit
from domain.content.entries import Revision
from domain.content.markdown import Rendered
from domain.core.actors import Actor, Role
from domain.media import attachments, keys, mentions, problems
from domain.media.attachments import Attachment, MediaObject
from domain.media.files import Addressed, no_such_file
from services.content.product import Product, UnitOfWork
from services.content.rendering import Render, analyze, render, with_profiles
from services.media import access, library
from stores.core.database import Connection
from stores.media.attachments import MediaStore
from stores.media.files import FileStore

LOCK = "media states"
"""Shared by whoever names media or builds a page from them, so that no change can miss it."""
TOPIC = "media"


class Shown(NamedTuple):
    rendered: Rendered
    records: Media
    ids: list[str]
    """What the body and the fields show, as against merely name."""


async def admit(unit: UnitOfWork, ids: list[str]) -> None:
    """Refuse files that the actor may not read, and keep the rest from being deleted meanwhile."""
    if not ids:
        return
    await unit.share_lock(LOCK)
    if not unit.actor.edits_all:
        files = await unit.store(FileStore).get(unit.conn, ids)
        allowed = await access.readable(unit.conn, unit.product, unit.actor, files.values())
        for id in sorted(files.keys() - allowed):
            raise no_such_file(id)


async def note_mentions(unit: UnitOfWork, entry_id: str, content: Content) -> None:
    """For each revision and draft that is saved."""
    await admit(unit, ids := mentions.in_content(content))
    _mention(unit, entry_id, ids)


def _mention(unit: UnitOfWork, entry_id: str, ids: list[str]) -> None:
    if ids:
        unit.store(MediaStore).register(unit.writes, ids, unit.now)
        unit.store(MediaStore).mention(unit.writes, entry_id, ids)
        unit.wakes.add(TOPIC)


async def for_readers(unit: UnitOfWork, revision: Revision, plain: Rendered, by: Render) -> Shown:
    """`plain` shows every object as available. For content that names none, nothing is read."""
    if not (ids := mentions.in_content(revision.content)):
        return Shown(plain, {}, [])
    product = unit.product
    _mention(unit, revision.entry_id, ids)
    await unit.share_lock(LOCK)
    known = await _known(unit.conn, product, ids, revision.entry_id, revision.number)
    return await _show(product, revision.content, attachments.records(*known, Addressed), by)


async def as_of_now(
    product: Product, content: Content, entry_id: str, number: int | None, purpose: str = keys.DESK
) -> Shown:
    """Render a revision or draft for a preview, with private addresses for that purpose."""
    ids = mentions.in_content(content)
    known = await product.read(_known, product, ids, entry_id, number) if ids else ([], [])
    now = product.now()
    records = attachments.records(
        *known, lambda file: Addressed(file, key=keys.make(file, purpose, now))
    )
    return await _show_once(product, content, records)


@dataclass(slots=True)
class Preview:
    content: Content
    shown: Shown


async def preview(product: Product, actor: Actor, changes: Changes) -> Preview:
    """Render a body and fields that are not saved, under the limits of ones that are."""
    actor.require(Role.AUTHOR)
    content = edit(None, {"slug": "preview", **changes}, actor)
    objects = await library.objects(product, actor, mentions.in_content(content))
    held = {each.id: each.key for each in objects}
    records = attachments.records(objects, [], lambda file: Addressed(file, key=held[file.id]))
    return Preview(content, await _show_once(product, content, records))


async def analysis(product: Product, content: Content, shown: Shown) -> Analysis:
    """The body's blocks, with missing pictures and alt texts among their problems."""
    found, outside = await analyze(content.body), bool(product.config.rendering.media_url)
    more = [
        *problems.in_fields(content.fields, shown.records, outside=outside),
        *problems.in_body(content.body, shown.rendered.html),
    ]
    return replace(found, problems=sorted(found.problems + more, key=lambda each: each.line))


async def _show(product: Product, content: Content, records: Media, by: Render) -> Shown:
    rendered = await by(product.config, content, records)
    shown = {*mentions.in_html(rendered.html), *mentions.in_fields(content.fields)}
    ids = [id for id, record in records.items() if record.file and id in shown]
    return Shown(rendered, records, ids)


async def _show_once(product: Product, content: Content, records: Media) -> Shown:
    """It is not stored, so it can have names that may change."""
    shown = await _show(product, content, records, render)
    html = await with_profiles(product, content.body, shown.rendered.html)
    return shown._replace(rendered=replace(shown.rendered, html=html))


async def _known(
    conn: Connection, product: Product, ids: list[str], entry_id: str, number: int | None
) -> tuple[list[MediaObject], list[Attachment]]:
    attached = await product.store(MediaStore).attachments(conn, [entry_id])
    objects = await library.with_files(conn, product, ids)
    return objects, [each for each in attached if each.belongs_to(number)]
