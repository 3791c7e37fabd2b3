"""Moving draft requests on, a step at a time. All progress is in the database."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from typing import Any

from domain.core.actors import OPERATOR, Actor, Role, Scope
from domain.core.errors import Refusal
from domain.editing.ai_drafts import AiConfig, DraftRequest, DraftStatus, content_of
from services.content import scopes
from services.content.access import lock_entry
from services.content.product import Product
from services.editing import reviewing, writing
from services.editing.ai_writers import Passing, writer_for, writers_of
from stores.content.revisions import RevisionStore
from stores.editing.ai_drafts import AiDraftStore

AT_ONCE = 4
MAX_REASON = 500
MAX_BACKOFF = 60


async def advance_due(product: Product) -> bool:
    """Returns whether more may wait."""
    now = product.now()
    lease = timedelta(seconds=max(each.seconds for each in product.service(writers_of)))
    due = await product.write(product.store(AiDraftStore).claim, now, now + lease, AT_ONCE)
    steps = (_advance(product, request) for request in due)
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if result:
            raise result
    return len(due) == AT_ONCE


async def _advance(product: Product, request: DraftRequest) -> None:
    settings = product.config.section(AiConfig)
    wait = settings.poll_seconds
    try:
        if written := await writer_for(product, request.workflow).advance(request):
            changes = content_of(settings.output, request.workflow, written)
            await _write(product, request, changes, written.note)
            return
        request.faults, request.code, request.reason = 0, None, None
    except Passing as fault:
        request.faults += 1
        request.code, request.reason = fault.code, _reason(fault)
        wait = fault.retry_after or min(wait * 2 ** min(request.faults, 10), MAX_BACKOFF)
    except Refusal as refusal:
        if refusal.code.startswith(("database.", "index.")):
            raise
        request.status, request.code, request.reason = (
            DraftStatus.FAILED,
            refusal.code,
            _reason(refusal),
        )
    if request.status is DraftStatus.PENDING and product.now() > request.give_up_at:
        request.status, request.code = DraftStatus.FAILED, request.code or "ai.timeout"
        request.reason = request.reason or "The run did not finish in time."
    async with product.transaction(OPERATOR) as unit:
        if _still_leased(await product.store(AiDraftStore).lock(unit.conn, request.id), request):
            request.next_at = unit.now + timedelta(seconds=wait)
            await product.store(AiDraftStore).put(unit.conn, request)


def _still_leased(stored: DraftRequest | None, request: DraftRequest) -> bool:
    return bool(stored and stored.next_at == request.next_at)


def _reason(fault: Exception) -> str:
    return str(fault).replace("\0", "")[:MAX_REASON]


async def _write(
    product: Product, request: DraftRequest, changes: dict[str, Any], note: str | None
) -> None:
    """Save the revision and put it up for review, in the commit that ends the request."""
    role, scope = Role(request.actor_role), Scope.of(request.actor_scope)
    asker = Actor(request.actor, request.actor_name, role, scope=scope)
    (actor,) = await product.read(scopes.with_descendants, product, [asker])
    async with product.transaction(actor) as unit:
        if request.entry_id:
            entry = await lock_entry(unit, request.entry_id)
            entry.expect_head(request.base_revision)
            head = await product.store(RevisionStore).get(unit.conn, entry.id, entry.head)
        else:
            entry, head = writing.new_entry(unit, product.config.known_type(request.type)), None
        if not _still_leased(
            await product.store(AiDraftStore).lock(unit.conn, request.id), request
        ):
            return
        unit.audit_context = {"request": request.id}
        edit = await writing.prepare(unit, entry, head, changes)
        entry = await writing.save(unit, entry, head, edit, publish=False)
        await reviewing.ask_for_review(unit, entry, entry.head, note)
        done = replace(request, status=DraftStatus.DONE, next_at=unit.now, code=None, reason=None)
        await product.store(AiDraftStore).put(
            unit.conn, replace(done, entry_id=entry.id, revision=entry.head, output=None)
        )
