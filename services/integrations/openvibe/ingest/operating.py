"""What editors do with ingest: preview an item, list what waits, and try it again."""

from dataclasses import dataclass
from typing import Any

from domain.core.actors import Actor, Role
from domain.core.errors import Invalid, NotFound
from domain.core.paging import Page, Window
from domain.core.validation import parse
from domain.integrations.openvibe.audit import OpenVibeAction
from domain.integrations.openvibe.ingest.items import (
    Freshness,
    Item,
    ItemRecord,
    Outcome,
    freshness,
)
from domain.integrations.openvibe.ingest.settings import IngestConfig
from services.content.product import Product, UnitOfWork
from services.integrations.openvibe.ingest import applying, sources
from services.integrations.openvibe.ingest.applying import Attempt
from stores.content.entries import EntryStore
from stores.integrations.openvibe.ingest import IngestStore


@dataclass(slots=True)
class Preview:
    record: ItemRecord
    content: dict[str, Any] | None = None
    duplicate_keys: dict[str, Any] | None = None
    path: str | None = None
    live: bool = False


async def preview(product: Product, actor: Actor, item_id: str | None, raw: Any) -> Preview:
    """Apply the item as the pull would, and roll all of it back."""
    actor.require_unscoped(Role.EDITOR)
    if (item_id is None) == (raw is None):
        raise Invalid("item", "Give either item or itemId.")
    if item_id is not None:
        raw = await sources.item(product, item_id)
    parse(Item, raw, "item")
    if (category := str(raw.get("category"))) not in product.config.section(
        IngestConfig
    ).categories:
        raise Invalid("item.category", f"There is no [ingest.categories.{category}].")
    known = await sources.by_key(product) if sources.SOURCES.is_configured(product) else {}
    attempt = Attempt(raw, category, known, again=True)
    async with product.transaction(actor) as unit, unit.savepoint(actor, keep=False) as rehearsal:
        return await _rehearse(rehearsal, attempt)


async def _rehearse(unit: UnitOfWork, attempt: Attempt) -> Preview:
    product = unit.product
    await applying.lock(unit)
    if before := await product.store(IngestStore).get(unit.conn, attempt.raw["id"]):
        before.revision = -1  # so that an item that was applied shows today's mapping
        await product.store(IngestStore).put(unit.conn, before)
    result = Preview(record := await applying.apply(unit, attempt))
    if attempt.mapped:
        result.content, result.duplicate_keys = attempt.mapped.changes, attempt.mapped.keys
    if record.outcome is Outcome.APPLIED and record.entry_id:
        entry = await product.store(EntryStore).lock(unit.conn, record.entry_id)
        reserved = product.config.path(entry.type, entry.head_slug, entry.language)
        result.path = product.config.page_path(entry.type, reserved)
        result.live = entry.live == entry.head
    return result


async def items(
    product: Product, actor: Actor, outcome: Outcome, window: Window
) -> Page[ItemRecord]:
    actor.require_unscoped(Role.EDITOR)
    return await product.page(product.store(IngestStore).by_outcome, window, outcome=outcome)


async def retry(product: Product, actor: Actor, item_id: str, *, release: bool) -> ItemRecord:
    actor.require_unscoped(Role.EDITOR)
    if not (record := await product.read(product.store(IngestStore).get, item_id)):
        raise NotFound("ingest.not_found", f"No item with the id {item_id} has come in.")
    raw, known = await sources.item(product, item_id), await sources.by_key(product)
    async with product.transaction(actor) as unit:
        await applying.lock(unit)
        attempt = Attempt(raw, record.category, known, again=True, release=release)
        record = await applying.apply(unit, attempt)
        unit.audit(OpenVibeAction.INGEST_RETRIED, record.entry_id, item=item_id, release=release)
    return record


async def source_freshness(product: Product, actor: Actor) -> list[Freshness]:
    actor.require_unscoped(Role.EDITOR)
    default, known = (
        product.config.section(IngestConfig).stale_after_seconds,
        await sources.by_key(product),
    )
    return [freshness(known[key], product.now(), default) for key in sorted(known)]
