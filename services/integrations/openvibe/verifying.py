"""Finding out whether objects still exist. Only a clear answer changes a state."""

import asyncio
from datetime import timedelta
from urllib.parse import quote

import structlog

from domain.content.entries import no_such_entry
from domain.core.actors import OPERATOR, Actor, Role
from domain.integrations.openvibe.settings import NetworkConfig
from domain.media.attachments import Check, MediaState
from domain.media.settings import MediaConfig
from services.content.access import require_own
from services.content.product import Product
from services.core.outbound import Unreachable
from services.integrations.openvibe.peers import Peer
from services.media import library
from services.publishing.media_states import record_checks, refresh_outdated
from stores.content.entries import EntryStore
from stores.media.attachments import MediaStore

MEDIA = Peer("media", "media", "openvibe.media", "media.object.read", 5)
AT_ONCE = 8
log = structlog.get_logger()


async def verify_entry(product: Product, actor: Actor, entry_id: str) -> list[Check]:
    actor.require(Role.EDITOR)
    async with product.db.connection() as conn:
        if not (found := await product.store(EntryStore).get(conn, [entry_id])):
            raise no_such_entry(entry_id)
        require_own(actor, found[entry_id])
        ids = [
            each.media_id for each in await product.store(MediaStore).attachments(conn, [entry_id])
        ]
        ids += sorted(await product.store(MediaStore).mentioned(conn, entry_id))
    MEDIA.require(product)
    checks = await _verify(product, actor, list(dict.fromkeys(ids)))
    await refresh_outdated(product)
    return checks


async def verify_due(product: Product) -> bool:
    """Check some of the objects whose turn has come. Returns whether more may wait."""
    now = product.now()
    retry_at = now + timedelta(seconds=product.config.section(MediaConfig).retry_seconds)
    due = await product.write(product.store(MediaStore).claim, now, retry_at, AT_ONCE)
    checks = await _verify(product, OPERATOR, [id for id, used in due.items() if used])
    if checks and not any(check.state for check in checks):
        log.warning("media cannot be verified", cause=checks[0].reason)
        return False
    return len(due) == AT_ONCE


async def _verify(product: Product, actor: Actor, ids: list[str]) -> list[Check]:
    held = await library.held(product, ids)
    ids = [id for id in ids if id not in held]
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
            await record_checks(unit, verdicts, asked_at)
    return checks


async def _ask(product: Product, media_id: str) -> Check:
    app = product.config.section(MediaConfig).app or product.config.section(NetworkConfig).client_id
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
