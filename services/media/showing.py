"""Rendering a body with what is known of the media that it names."""

from domain.blocks.media import Media
from domain.editing import media
from domain.editing.content import Content
from domain.editing.entries import Revision
from domain.markdown import Rendered
from services.editing.rendering import render
from services.product import Product, Unit
from stores.database import Connection

LOCK = "media states"
"""Shared by whoever builds a page from the states, so that no change of state can miss it."""
TOPIC = "media"


def note_mentions(unit: Unit, revision: Revision) -> list[str]:
    if ids := media.named_in(revision.content.body):
        unit.product.media.register(unit.appends, ids, unit.now)
        unit.product.media.mention(unit.appends, revision.entry_id, ids)
        unit.wakes.add(TOPIC)
    return ids


async def for_readers(unit: Unit, revision: Revision, plain: Rendered) -> Rendered:
    """`plain` shows every object as available. For a body that names none, nothing is read."""
    if not (ids := note_mentions(unit, revision)):
        return plain
    product = unit.product
    await product.state.share_lock(unit.conn, LOCK)
    records = await _records(unit.conn, product, ids, revision.entry_id, revision.number)
    return await render(product.config, revision.content, records)


async def as_of_now(
    product: Product, content: Content, entry_id: str, number: int | None
) -> Rendered:
    """Render a revision or draft for a preview."""
    ids = media.named_in(content.body)
    records = await product.read(_records, product, ids, entry_id, number) if ids else None
    return await render(product.config, content, records)


async def _records(
    conn: Connection, product: Product, ids: list[str], entry_id: str, number: int | None
) -> Media:
    attached = await product.media.attachments(conn, [entry_id])
    objects = await product.media.objects(conn, ids)
    return media.records(objects, [each for each in attached if each.belongs_to(number)])
