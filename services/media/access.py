"""Who may have a file."""

from collections.abc import Callable, Iterable

from domain.core.actors import ANONYMOUS, Actor, Role
from domain.media.files import File
from services.content.product import Product
from services.core.hooks import Hook
from stores.core.database import Connection
from stores.media.files import FileStore

PUBLIC_FILES = Hook[Callable[[Product], Iterable[str]]]()
"""Each gives the ids of files that are public by the settings, such as the site's logo."""


def named_in_settings(product: Product) -> frozenset[str]:
    return product.service(_named_in_settings)


def _named_in_settings(product: Product) -> frozenset[str]:
    return frozenset(id for find in product.plugged(PUBLIC_FILES) for id in find(product))


def is_published(product: Product, file: File, to: Actor = ANONYMOUS) -> bool:
    return file.is_open_to(to) or file.id in named_in_settings(product)


async def at_desk(
    conn: Connection, product: Product, actor: Actor, files: Iterable[File]
) -> set[str]:
    """Those that the actor may have, published or not: as an editor of everything, as their
    uploader, or as someone who may edit an entry that uses them."""
    own = {file.id: actor.may_edit(file.owner) for file in files}
    found = {id for id, is_own in own.items() if is_own}
    if actor.has(Role.AUTHOR) and (rest := list(own.keys() - found)):
        found |= await product.store(FileStore).in_entries_of(conn, actor, rest)
    return found


async def readable(
    conn: Connection, product: Product, actor: Actor, files: Iterable[File]
) -> set[str]:
    files = list(files)
    found = {file.id for file in files if is_published(product, file, actor)}
    return found | await at_desk(conn, product, actor, (f for f in files if f.id not in found))
