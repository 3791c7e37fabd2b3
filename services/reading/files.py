"""Deciding whether a request for a file is answered."""

from collections.abc import Iterator
from typing import NamedTuple

from domain.content.blocks.images import id_in
from domain.core.actors import Actor
from domain.media import keys
from domain.media.attachments import MediaObject, MediaState
from domain.media.files import File
from domain.publishing.publications import PreviewedPublication, Publication
from domain.reading.settings import SiteConfig
from services.content.product import Product
from services.core.batching import grouped
from services.editing import preview_links
from services.media import access, library
from services.publishing import catching_up
from stores.media.files import FileStore


class Granted(NamedTuple):
    file: File
    is_public: bool


async def grant(
    product: Product, actor: Actor, media_id: str, key: str | None, *, original: bool
) -> Granted | None:
    """The database is asked each time, so that a file follows its entries at once."""
    await catching_up.of_file(product, media_id)
    if not (file := await product.batched(product.store(FileStore).get).get(media_id)):
        return None
    if not original and access.is_published(product, file):
        return Granted(file, is_public=True)
    purpose = keys.purpose_of(key, file, product.now()) if key else None
    if original:
        allowed = purpose == keys.ORIGINAL or actor.may_edit(file.owner)
    elif purpose:
        at_desk = purpose in {keys.DESK, keys.ORIGINAL}
        allowed = at_desk or await preview_links.is_working(product, purpose)
    else:
        allowed = bool(actor.role and await product.read(access.readable, product, actor, [file]))
    return Granted(file, is_public=False) if allowed else None


async def shown_by(
    product: Product, actor: Actor, publications: list[Publication]
) -> list[list[MediaObject]]:
    """The files in their bodies, fields and attachments."""
    stored = [each.id for each in publications]
    pairs = await product.read(product.store(FileStore).shown_by, stored)
    found = await library.objects(product, actor, [id for _, id in pairs])
    owned = zip((entry_id for entry_id, _ in pairs), found, strict=True)
    live = grouped(stored, ((entry_id, each) for entry_id, each in owned if each.file))
    return [
        await _previewed(product, each) if isinstance(each, PreviewedPublication) else its
        for each, its in zip(publications, live, strict=True)
    ]


async def _previewed(product: Product, preview: PreviewedPublication) -> list[MediaObject]:
    (attached,) = await library.attachments_of(product, [preview.id])
    more = (each.media_id for each in attached if each.belongs_to(preview.revision))
    files, now = await library.held(product, [*preview.media_ids, *more]), product.now()
    return [
        MediaObject(id, MediaState.AVAILABLE, file=file, key=keys.make(file, preview.link_id, now))
        for id, file in sorted(files.items())
    ]


def of_site(product: Product) -> Iterator[str]:
    site = product.config.section(SiteConfig)
    return filter(None, (id_in(url) for url in (site.logo, site.icon, site.image) if url))
