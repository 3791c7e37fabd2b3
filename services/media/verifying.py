"""Finding out whether objects still exist. Only a clear answer changes a state."""

import asyncio
from datetime import datetime, timedelta
from urllib.parse import quote

import structlog

from domain.actors import OPERATOR, Actor, Role
from domain.audit import Action
from domain.editing.entries import checked_note, no_such_entry
from domain.editing.media import Check, MediaObject, MediaState, checked_id
from services.live.projection import refresh
from services.media import showing
from services.network.outbound import Unreachable
from services.network.peers import Peer
from services.product import Product, Unit

MEDIA = Peer("media", "media", "openvibe.media", "media.object.read", 5)
AT_ONCE = 8
REFRESH_BATCH = 100
log = structlog.get_logger()


async def mark(product: Product, actor: Actor, media_id: str, broken: str | None) -> MediaObject:
    """Record that an object is gone for this reason, or with no reason that it is there."""
    actor.require(Role.EDITOR)
    state = MediaState.AVAILABLE if broken is None else MediaState.BROKEN
    check = Check(checked_id(media_id), state, checked_note(broken, "reason"))
    async with product.transaction(actor) as unit:
        await _record(unit, [check], unit.now)
        (marked,) = await product.media.objects(unit.conn, [media_id])
    await refresh_outdated(product)  # the background task does any beyond the first batch
    return marked


async def verify_entry(product: Product, actor: Actor, entry_id: str) -> list[Check]:
    actor.require(Role.EDITOR)
    async with product.db.connection() as conn:
        if not await product.entries.get(conn, [entry_id]):
            raise no_such_entry(entry_id)
        ids = [each.media_id for each in await product.media.attachments(conn, [entry_id])]
        ids += sorted(await product.media.mentioned(conn, entry_id))
    MEDIA.require(product)
    checks = await _verify(product, actor, list(dict.fromkeys(ids)))
    await refresh_outdated(product)
    return checks


async def verify_due(product: Product) -> bool:
    """Check some of the objects whose turn has come. Returns whether more may wait."""
    now = product.now()
    retry_at = now + timedelta(seconds=product.config.media.retry_seconds)
    due = await product.read(product.media.claim, now, retry_at, AT_ONCE)
    checks = await _verify(product, OPERATOR, [id for id, used in due.items() if used])
    if checks and not any(check.state for check in checks):
        log.warning("media cannot be verified", cause=checks[0].reason)
        return False
    return len(due) == AT_ONCE


async def _verify(product: Product, actor: Actor, ids: list[str]) -> list[Check]:
    asked_at, checks = product.now(), list[Check]()
    for start in range(0, len(ids), AT_ONCE):
        batch = ids[start : start + AT_ONCE]
        if checks and not any(check.state for check in checks):
            # In an outage, do not wait out a timeout for every object.
            checks += [Check(id, None, checks[0].reason) for id in batch]
        else:
            checks += await asyncio.gather(*(_ask(product, id) for id in batch))
    if verdicts := [check for check in checks if check.state]:
        async with product.transaction(actor) as unit:
            await _record(unit, verdicts, asked_at)
    return checks


async def _ask(product: Product, media_id: str) -> Check:
    app = product.config.media.app or product.config.network.client_id
    path = f"/api/v2/{app}/objects/{quote(media_id, safe='')}"
    try:
        answer = await MEDIA.call(product, "GET", path)
    except Unreachable as error:
        return Check(media_id, None, str(error))
    found = answer.json.get("object", answer.json) if answer.ok else None
    status = found.get("lifecycle_status") if isinstance(found, dict) else None
    # A 404 without this code may come from a proxy, or from a wrong URL.
    if (answer.status, answer.code) == (404, "media.object.not_found"):
        return Check(media_id, MediaState.BROKEN, "not_found")
    if status == "deleted" or (answer.status, answer.code) == (410, "media.object.deleted"):
        return Check(media_id, MediaState.BROKEN, "deleted")
    if status == "ready":
        return Check(media_id, MediaState.AVAILABLE)
    return Check(media_id, None, f"unclear answer: {answer.summary}")


async def _record(unit: Unit, verdicts: list[Check], at: datetime) -> None:
    """Pages are only flagged: locking their entries here could deadlock with a publish."""
    product, conn = unit.product, unit.conn
    await product.state.lock(conn, showing.LOCK)
    due_at = unit.now + timedelta(seconds=product.config.media.verify_seconds)
    known = await product.media.objects(conn, [check.media_id for check in verdicts])
    for before, check in zip(known, verdicts, strict=True):
        flips = (before.state is MediaState.BROKEN) != (check.state is MediaState.BROKEN)
        if await product.media.record(conn, check, at, due_at) and flips:
            await product.media.outdate(conn, check.media_id)
            unit.audit(Action.MEDIA_MARKED, media=check.media_id, state=check.state)
            unit.wakes.add(showing.TOPIC)


async def refresh_outdated(product: Product) -> bool:
    """Rebuild some of the flagged publications. Returns whether more may wait."""
    ids = await product.read(product.media.outdated, REFRESH_BATCH)
    for entry_id in ids:
        async with product.transaction(OPERATOR) as unit:
            entry = (await product.entries.lock_many(unit.conn, [entry_id])).get(entry_id)
            await product.state.share_lock(unit.conn, showing.LOCK)
            await product.media.settle(unit.conn, entry_id)
            if entry and entry.live:
                await refresh(unit, entry, entry)
    return bool(ids)
