"""The files that declared fields name or show.

A `purpose` is that of their private addresses: a preview link's id, or the desk. A publication's
files need none.
"""

from dataclasses import replace

from domain.content.markdown import Rendered, unformatted
from domain.core.actors import Actor
from domain.core.errors import TooLarge
from domain.media import attachments, keys, mentions
from domain.media.attachments import MediaObject
from domain.media.files import Addressed, File, rebased
from services.content.product import Product
from services.content.rendering import render_markdown
from services.media import library


async def objects(
    product: Product, actor: Actor, named: set[tuple[str, str | None]]
) -> dict[tuple[str, str | None], MediaObject]:
    """By id and purpose."""
    own = [each for each in named if each[1] in {None, keys.DESK}]
    found = dict(
        zip(own, await library.objects(product, actor, [id for id, _ in own]), strict=True)
    )
    if previewed := list(named.difference(own)):
        known = await product.read(library.with_files, product, [id for id, _ in previewed])
        for (id, link_id), each in zip(previewed, known, strict=True):
            key = _key(product, each.file, link_id) if each.file else None
            found[id, link_id] = replace(each, key=key)
    return found


async def render(product: Product, text: str, purpose: str | None) -> Rendered:
    ids = mentions.in_fields(text)
    known = await product.read(library.with_files, product, ids) if ids else []
    records = attachments.records(known, [], lambda f: Addressed(f, key=_key(product, f, purpose)))
    try:
        rendered = await render_markdown(product.config, text, records)
    except TooLarge:  # it was saved as plain text, under an earlier declaration
        return unformatted(text)
    return replace(rendered, html=rebased(rendered.html, product.config.base_url))


def _key(product: Product, file: File, purpose: str | None) -> str | None:
    return keys.make(file, purpose, product.now()) if purpose else None
