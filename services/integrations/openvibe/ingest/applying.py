"""Applying one item: making or updating its entry, holding it, or taking its entry down."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import structlog

from domain.content.entries import Entry, RevisionKind
from domain.content.states import State
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Invalid, Refusal, Unfinished
from domain.core.json_values import dig, without_none
from domain.core.slugs import slugify
from domain.core.validation import parse
from domain.integrations.openvibe.ingest.items import (
    MAX_ATTEMPTS,
    Item,
    ItemRecord,
    Outcome,
    Source,
    freshness,
    note,
)
from domain.integrations.openvibe.ingest.mapping import (
    Hold,
    Mapped,
    map_item,
    require_welcome,
    view,
)
from domain.integrations.openvibe.ingest.settings import IngestConfig, Mapping
from services.content.product import UnitOfWork
from services.editing import writing
from services.publishing.projection import transition
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.importing.origins import OriginStore
from stores.integrations.openvibe.ingest import IngestStore

INGEST = Actor("svc:ingest", "ingest", Role.EDITOR)
log = structlog.get_logger()


async def lock(unit: UnitOfWork) -> None:
    """Whoever applies items or moves a cursor holds this, so that they take turns."""
    await unit.lock("ingest")


@dataclass(slots=True)
class Attempt:
    """One try at an item, whose `id` has been checked."""

    raw: dict[str, Any]
    category: str
    sources: dict[str, Source]
    again: bool = False
    """Whether to judge anew a revision that was held."""
    release: bool = False
    """Whether a person has set its holds aside."""
    mapped: Mapped | None = field(default=None, init=False)


async def apply(unit: UnitOfWork, attempt: Attempt) -> ItemRecord:
    """Work in a savepoint, so that a fault undoes this item alone, and record the outcome."""
    product, raw = unit.product, attempt.raw
    known = await product.store(IngestStore).get(unit.conn, raw["id"])
    record = known or ItemRecord(raw["id"], attempt.category, unit.now)
    if record.outcome is Outcome.REMOVED:
        return record
    try:
        async with unit.savepoint(INGEST) as own:
            own.audit_context = {"item": record.id}
            await own.flush()  # opens the savepoint, so that it also covers a query that fails
            result = await _apply(own, attempt, record)
            await own.flush()
    except Hold as hold:
        result = replace(_with_outcome(unit, record, Outcome.HELD, hold), revision=raw["revision"])
    except Unfinished:
        raise
    except Refusal as refusal:
        result = failed(unit, record, refusal)
    except Exception:
        log.exception("an item could not be ingested", item=record.id)
        result = failed(unit, record, Refusal("internal", "The cause is in the log."))
    if result is not record:
        # A twin's title may be that of an entry that is purged, now or later.
        is_new = not result.entry_id and result.code != "ingest.duplicate"
        if is_new and result.outcome in {Outcome.HELD, Outcome.FAILED}:
            result.title = note(raw.get("title") or "") or None
        await product.store(IngestStore).put(unit.conn, result)
    return result


def failed(unit: UnitOfWork, record: ItemRecord, why: Refusal) -> ItemRecord:
    result = _with_outcome(unit, record, Outcome.FAILED, why)
    result.title, result.attempts = record.title, record.attempts + 1
    if result.attempts < MAX_ATTEMPTS:
        seconds = unit.product.config.section(IngestConfig).retry_seconds * 3**record.attempts
        result.retry_at = unit.now + timedelta(seconds=seconds)
    return result


def _with_outcome(
    unit: UnitOfWork, record: ItemRecord, outcome: Outcome, why: Refusal | None = None
) -> ItemRecord:
    code, reason = (why.code, note(why)) if why else (None, None)
    settled = replace(record, outcome=outcome, code=code, reason=reason, updated_at=unit.now)
    return replace(settled, title=None, attempts=0, retry_at=None)


async def remove(unit: UnitOfWork, record: ItemRecord, reason: object) -> ItemRecord:
    """Take the item's entry down. Its text stays, for an editor to judge."""
    why = Refusal("ingest.removed", note(f"Removed by its source: {reason or 'no reason given'}"))
    entry = await _entry_of(unit, record)
    if entry and entry.takedown is None:
        unit.audit(Action.ENTRY_TAKEN_DOWN, entry.id, entry.live, takedown=str(why))
        await transition(unit, entry, replace(entry, takedown=str(why)))
    return _with_outcome(unit, record, Outcome.REMOVED, why)


async def _entry_of(unit: UnitOfWork, record: ItemRecord) -> Entry | None:
    if record.entry_id is None:
        return None
    return (await unit.store(EntryStore).lock_many(unit.conn, [record.entry_id])).get(
        record.entry_id
    )


async def _apply(unit: UnitOfWork, attempt: Attempt, record: ItemRecord) -> ItemRecord:
    if attempt.raw.get("removed"):
        return await remove(unit, record, dig(attempt.raw, "removed.reason"))
    settings, item = unit.product.config.section(IngestConfig), parse(Item, attempt.raw, "item")
    is_open = record.outcome is Outcome.FAILED or (attempt.again and record.outcome is Outcome.HELD)
    if item.revision < record.revision:
        # A stale copy changes nothing, but must not leave a failed item due for ever.
        stale = Refusal("sources.bad_response", "Sources gave an older revision of the item.")
        return failed(unit, record, stale) if record.outcome is Outcome.FAILED else record
    if item.revision == record.revision and not is_open:
        return record
    if (mapping := settings.categories.get(attempt.category)) is None:
        raise Invalid("category", f"There is no [ingest.categories.{attempt.category}].")

    source = attempt.sources.get(item.source_key or "")
    seen = view(attempt.raw, freshness(source, unit.now, settings.stale_after_seconds))
    attempt.mapped = mapped = map_item(mapping, item, seen)
    entry, digests = await _entry_of(unit, record), mapped.digests(attempt.category)
    if record.entry_id and not entry:
        raise Hold("entity.purged", "Its entry was purged.")
    if entry and entry.state is State.DELETED:
        raise Hold("entry.deleted", "Its entry is deleted. Restore it first.")
    origins = await unit.store(OriginStore).find(unit.conn, digests)
    if not attempt.release:
        require_welcome(mapping, item, seen)
        if entry and entry.head != record.entry_revision:
            raise Hold("ingest.edited", f"Revision {entry.head} of its entry is someone's edit.")
        purged = next((origin.entry_id for origin in origins if origin.purged), None)
        if not entry and (
            twin := purged or await unit.store(IngestStore).holder(unit.conn, digests)
        ):
            raise Hold("ingest.duplicate", f"It shares a duplicate key with {twin}.")

    entry = await _write(unit, mapping, item, dict(mapped.changes), entry)
    await unit.store(IngestStore).set_keys(unit.conn, entry.id, digests)
    # As origins, the keys outlast a purge.
    noted = {origin.mark for origin in origins if origin.entry_id == entry.id}
    unit.store(OriginStore).add(unit.writes, entry.id, set(digests) - noted)
    record = replace(record, revision=item.revision, entry_id=entry.id, entry_revision=entry.head)
    return _with_outcome(unit, record, Outcome.APPLIED)


async def _write(
    unit: UnitOfWork, mapping: Mapping, item: Item, changes: dict[str, Any], entry: Entry | None
) -> Entry:
    product, head, slug = unit.product, None, changes.pop("slug", None)
    type = entry.type if entry else product.config.known_type(mapping.type)
    publish = mapping.publish and not product.config.types[type].require_approval
    if entry:
        head = await product.store(RevisionStore).get(unit.conn, entry.id, entry.head)
        # Neither undo an editor's unpublish, nor publish an edit that lies under this revision.
        publish = publish and entry.live == entry.head
        changes["fields"] = head.content.fields | changes["fields"]
    else:
        entry = writing.new_entry(unit, type)
        if slug:
            changes["slug"] = await writing.free_slug(unit, entry, slugify(slug))
        if publish and item.published_at:
            entry.published_at = min(item.published_at, unit.now)
    changes["fields"] = without_none(changes["fields"])
    edit = await writing.prepare(unit, entry, head, changes)
    edit.kind = RevisionKind.IMPORT
    return await writing.save(unit, entry, head, edit, publish)
