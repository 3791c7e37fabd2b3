"""Asking for an AI draft, and following the request."""

import re
from datetime import timedelta
from typing import Any

import orjson

from domain.content.content import MAX_JSON_BYTES
from domain.content.rights import require_place
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, NotFound, Refusal, TooLarge
from domain.core.ids import new_id
from domain.core.json_values import without_none
from domain.core.paging import Page, Window
from domain.core.validation import parse
from domain.editing.ai_drafts import AiConfig, Attribution, DraftRequest, DraftStatus
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.core import tracing
from services.editing.ai_writers import writer_for
from stores.editing.ai_drafts import AiDraftStore

TOPIC = "ai"


async def ask(
    product: Product,
    actor: Actor,
    workflow: str,
    input: Any,
    type: str | None,
    entry_id: str | None,
    expected: int | None,
    version: int | None,
    attribution: Any,
) -> DraftRequest:
    actor.require(Role.AUTHOR)
    if len(workflow) > 200 or not re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z0-9_]+)+", workflow):
        raise Refusal("ai.bad_workflow", "A workflow's key looks like blog.draft_post.")
    writer_for(product, workflow)
    if attribution is not None:
        parse(Attribution, attribution, "attribution")
    if not isinstance(input, dict):
        raise Invalid("input", "Give an object.")
    if len(orjson.dumps(input)) > MAX_JSON_BYTES:
        raise TooLarge("the bytes of input", MAX_JSON_BYTES, field="input")
    trace = tracing.current.get()
    async with product.transaction(actor) as unit:
        entry = None if entry_id is None else await lock_entry(unit, entry_id)
        if entry and expected is not None:
            entry.expect_head(expected)
        request = DraftRequest(
            id=new_id("aid", unit.now),
            entry_id=entry_id,
            type=entry.type if entry else product.config.known_type(type),
            base_revision=entry.head if entry else 0,
            workflow=workflow,
            input=input,
            actor=actor.id,
            actor_name=actor.name,
            actor_role=min(actor.role or 0, Role.EDITOR),
            actor_scope=actor.scope.as_json() if actor.scope else None,
            traceparent=trace.traceparent if trace else None,
            created_at=unit.now,
            next_at=unit.now,
            give_up_at=unit.now,
            options=without_none({"version": version, "attribution": attribution}),
        )
        require_place(actor, request.type, entry.language if entry else product.config.languages[0])
        await _queue(unit, request)
    return request


async def retry(
    product: Product, actor: Actor, request_id: str, expected: int | None
) -> DraftRequest:
    """Take a failed request up again with the same run, if need be onto a newer revision."""
    seen = await find(product, actor, request_id)
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, seen.entry_id) if seen and seen.entry_id else None
        if not (
            seen and (request := await product.store(AiDraftStore).lock(unit.conn, request_id))
        ):
            raise NotFound("ai.not_found", f"No draft request has the id {request_id}.")
        if request.status is not DraftStatus.FAILED:
            raise Conflict("ai.not_failed", f"The request is {request.status}.")
        if entry:
            request.base_revision = request.base_revision if expected is None else expected
            entry.expect_head(request.base_revision)
        await _queue(unit, request)
    return request


async def _queue(unit: UnitOfWork, request: DraftRequest) -> None:
    request.status, request.next_at, request.faults = DraftStatus.PENDING, unit.now, 0
    request.code = request.reason = None
    request.give_up_at = unit.now + timedelta(
        seconds=unit.product.config.section(AiConfig).give_up_seconds
    )
    await unit.store(AiDraftStore).put(unit.conn, request)
    unit.audit(
        Action.AI_DRAFT_REQUESTED,
        request.entry_id,
        request=request.id,
        workflow=request.workflow,
    )
    unit.wakes.add(TOPIC)


async def find(product: Product, actor: Actor, request_id: str) -> DraftRequest | None:
    actor.require(Role.AUTHOR)
    request = await product.read(product.store(AiDraftStore).get, request_id)
    return request if request and actor.may_edit(request.actor) else None


async def page(
    product: Product, actor: Actor, status: DraftStatus, window: Window
) -> Page[DraftRequest]:
    actor.require(Role.AUTHOR)
    return await product.page(
        product.store(AiDraftStore).by_status, window, status=status, actor=actor.only_own
    )
