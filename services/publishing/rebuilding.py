"""Bringing publications up to date after a change of gate policy, paths or renderer."""

from hashlib import sha256

import orjson
import structlog

from domain.content import markdown
from domain.content.config import TypeConfig
from domain.content.typed_fields import every_field
from domain.core.errors import Refusal, SetupError
from domain.publishing import gate
from domain.publishing.changes import Cause, HeadChange, RenderedRevision
from services.content import languages
from services.content.product import Product, UnitOfWork
from services.content.rendering import render
from services.content.taxonomy import TERM_TREE_LOCK
from services.publishing.hooks import DERIVED_DATA, HEAD_CHANGED
from services.publishing.projection import refresh, reserve_paths
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.database import Connection
from stores.core.state import StateStore
from stores.publishing.listings import ListingStore
from stores.publishing.paths import PathStore

BATCH = 500

log = structlog.get_logger()


def fingerprint(product: Product) -> str:
    """Sum up all that a stored publication depends on, apart from its entry."""
    config = product.config
    # The rest of a policy only gives noindex reasons, which are decided at read time.
    types = {
        name: [type.path, config.policies[name].sensitive_categories, _indexed(type)]
        for name, type in config.types.items()
    }
    renderer = [markdown.VERSION, config.rendering.model_dump()]
    derived = [each.fingerprint(config) for each in product.plugged(DERIVED_DATA)]
    inputs = orjson.dumps(
        [gate.VERSION, *derived, renderer, types, config.languages], option=orjson.OPT_SORT_KEYS
    )
    return sha256(inputs).hexdigest()


def _indexed(type: TypeConfig) -> dict[str, object]:
    return {
        name: [spec.type, spec.of, spec.choices, spec.unique]
        for name, spec in every_field(type.fields)
    }


async def require_suited(conn: Connection, product: Product) -> None:
    """Refuse settings with which the stored entries could not be built."""
    for derived in product.plugged(DERIVED_DATA):
        await derived.require_suited(conn, product)
    for type in await product.store(EntryStore).types(conn) - product.config.types.keys():
        raise SetupError(f"Entries of the type {type} exist. Keep [types.{type}].")
    await languages.need_relabelling(conn, product)


async def rebuild_all(unit: UnitOfWork) -> None:
    """Rebuild every publication in one transaction, so that readers see all or none of it."""
    product = unit.product
    await require_suited(unit.conn, product)
    await languages.follow_settings(unit)
    await unit.share_lock(TERM_TREE_LOCK)
    await product.store(PathStore).release_all(unit.conn)
    for derived in product.plugged(DERIVED_DATA):
        await derived.clear(unit)
    last = ""
    while ids := await product.store(EntryStore).ids_after(unit.conn, last, BATCH):
        if not last:
            log.info("rebuilding every publication, as the settings or the renderer changed")
        for entry_id in ids:
            await _rebuild(unit, entry_id)
        product.store(ListingStore).rebuild(unit.writes, ids)
        await unit.flush()
        last = ids[-1]
    await product.store(StateStore).set_fingerprint(unit.conn, fingerprint(product))
    await product.store(StateStore).raise_epoch(unit.conn)


async def _rebuild(unit: UnitOfWork, entry_id: str) -> None:
    product = unit.product
    entry = await product.store(EntryStore).lock(unit.conn, entry_id)
    try:
        await reserve_paths(unit, entry)
    except Refusal as refusal:
        raise SetupError(
            f"The paths of [types] and `languages` do not suit {entry.id}: {refusal}"
        ) from None
    if entry.head != entry.live:
        head = await product.store(RevisionStore).get(unit.conn, entry.id, entry.head)
        rendered = RenderedRevision(head, await render(product.config, head.content))
        await unit.notify(HEAD_CHANGED, HeadChange(entry, rendered))
    if entry.live:
        await refresh(unit, entry, entry, cause=Cause.REBUILD)
