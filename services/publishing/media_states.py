"""Recording whether media objects exist, and rebuilding the pages that show them."""

from datetime import datetime, timedelta

from domain.content.entries import checked_note
from domain.core.actors import OPERATOR, Actor, Role
from domain.core.audit import Action
from domain.media.attachments import Check, MediaObject, MediaState, checked_id
from domain.media.settings import MediaConfig
from domain.publishing.changes import Cause
from services.content.product import Product, UnitOfWork
from services.media import library, showing
from services.publishing.projection import refresh
from stores.content.entries import EntryStore
from stores.core.state import StateStore
from stores.media.attachments import MediaStore

REFRESH_BATCH = 100


async def mark(product: Product, actor: Actor, media_id: str, broken: str | None) -> MediaObject:
    """Record that an object is gone for this reason, or with no reason that it is there."""
    actor.require_unscoped(Role.EDITOR)
    state = MediaState.AVAILABLE if broken is None else MediaState.BROKEN
    check = Check(checked_id(media_id), state, checked_note(broken, "reason"))
    async with product.transaction(actor) as unit:
        await record_checks(unit, [check], unit.now)
    await refresh_users(product, media_id)
    return await library.find(product, actor, media_id)


async def record_checks(unit: UnitOfWork, verdicts: list[Check], at: datetime) -> None:
    """Pages are only flagged: locking their entries here could deadlock with a publish."""
    product, conn = unit.product, unit.conn
    await product.store(StateStore).lock(conn, showing.LOCK)
    due_at = unit.now + timedelta(seconds=product.config.section(MediaConfig).verify_seconds)
    known = await product.store(MediaStore).objects(conn, [check.media_id for check in verdicts])
    for before, check in zip(known, verdicts, strict=True):
        flips = (before.state is MediaState.BROKEN) != (check.state is MediaState.BROKEN)
        if await product.store(MediaStore).record(conn, check, at, due_at) and flips:
            await product.store(MediaStore).outdate(conn, check.media_id)
            unit.audit(Action.MEDIA_MARKED, media=check.media_id, state=check.state)
            unit.wakes.add(showing.TOPIC)


async def refresh_users(product: Product, media_id: str) -> None:
    """Rebuild all that were flagged for this object, so that no read after its change is stale."""
    while await refresh_outdated(product, media_id):
        pass


async def refresh_outdated(product: Product, media_id: str | None = None) -> bool:
    """Rebuild some of the flagged publications. Returns whether more may wait."""
    ids = await product.read(product.store(MediaStore).outdated, REFRESH_BATCH, media_id)
    for entry_id in ids:
        async with product.transaction(OPERATOR) as unit:
            entry = (await product.store(EntryStore).lock_many(unit.conn, [entry_id])).get(entry_id)
            await unit.share_lock(showing.LOCK)
            was_outdated = await product.store(MediaStore).clear_outdated(unit.conn, entry_id)
            if was_outdated and entry and entry.live:
                await refresh(unit, entry, entry, cause=Cause.MEDIA)
    return bool(ids)
