"""Deciding what readers see of an entry: publishing it, and each way of taking it back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from domain.content.entries import Entry, checked_note
from domain.content.rights import require_in_scope
from domain.content.states import State, Visibility
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid
from domain.editing.intents import Intent
from domain.editing.jobs import JobAction
from domain.publishing.changes import Cause, RenderedRevision
from services.content import references
from services.content.access import lock_entry, require_own
from services.content.product import Product, UnitOfWork
from services.content.rendering import render
from services.editing import intents
from services.editing.group_commit import Target, commit
from services.publishing.blockers import require_publishable
from services.publishing.hooks import PURGED
from services.publishing.projection import refresh, store, transition
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.content.terms import TermStore
from stores.core.state import StateStore
from stores.editing.jobs import JobStore
from stores.publishing.paths import PathStore

PURGE_LOCK = "purge"


async def decide(
    unit: UnitOfWork,
    before: Entry,
    after: Entry,
    live: RenderedRevision | None,
    intent: Intent | None = None,
    cause: Cause = Cause.EDIT,
) -> Entry:
    """The one publish function: make a revision live, or with none take the entry offline.

    `after` is the locked entry with any change not yet stored. Without an intent, the decision
    is being made now.
    """
    if live:
        require_in_scope(unit.actor, before, live.revision.content)
        require_publishable(unit.product, before, live.revision)
    if intent and (refusal := (await intents.objections(unit.conn, unit.product, [intent]))[0]):
        raise refusal
    provenance = intent.provenance if intent else {}
    if before.live == (live.revision.number if live else None):
        if before.planned:  # a call that changes nothing is still a decision
            action = Action.ENTRY_KEPT_LIVE if live else Action.ENTRY_KEPT_OFFLINE
            unit.audit(action, before.id, before.live, **provenance)
    elif live:
        if live.revision.number != after.head:
            await references.require_unique(unit, before, live.revision.content.fields, {})
        unit.audit(Action.ENTRY_PUBLISHED, before.id, live.revision.number, **provenance)
        after = await transition(
            unit, before, after.with_live(live.revision, unit.now), live, cause
        )
    else:
        unit.audit(Action.ENTRY_UNPUBLISHED, before.id, before.live, **provenance)
        after = await transition(unit, before, after.offline(State.UNPUBLISHED))
    if before.planned:
        await intents.end_overtaken_jobs(unit, before.id)
        after = await restate(unit, after)
    return after


async def show(
    unit: UnitOfWork, entry: Entry, number: int | None, intent: Intent | None = None
) -> Entry:
    """Decide for a stored revision of the locked entry, or for none."""
    live = None
    if number is not None:
        revision = await unit.store(RevisionStore).get(unit.conn, entry.id, number)
        live = RenderedRevision(revision, await render(unit.product.config, revision.content))
    return await decide(unit, entry, entry, live, intent)


async def withdraw(unit: UnitOfWork, entry: Entry) -> Entry:
    """Delete the locked entry, and end its jobs."""
    if holder := await unit.store(JobStore).holding_release(unit.conn, entry.id):
        release_id, name = holder
        name = release_id if unit.actor.scope else name  # it may be another section's
        message = f"The scheduled release “{name}” publishes this entry. Take it out of that first."
        raise Conflict("release.holds_entry", message, entryId=entry.id, releaseId=release_id)
    await unit.store(JobStore).cancel_waiting(unit.conn, entry.id)
    return await transition(unit, entry, entry.offline(State.DELETED))


async def restate(unit: UnitOfWork, entry: Entry) -> Entry:
    """An entry that is offline is SCHEDULED for as long as a publish waits."""
    if entry.live is not None or entry.state is State.DELETED:
        return entry
    jobs = await unit.store(JobStore).waiting(unit.conn, [entry.id])
    waits = any(job.action is JobAction.PUBLISH for job in jobs)
    state = State.SCHEDULED if waits else entry.resting_state
    return entry if state is entry.state else await store(unit, entry, replace(entry, state=state))


async def publish(
    product: Product, actor: Actor, entry_id: str, number: int, expected_live: int | None
) -> Entry:
    actor.require(Role.EDITOR)

    async def change(unit: UnitOfWork) -> Entry:
        entry = await lock_entry(unit, entry_id)
        entry.expect_live(expected_live)
        return await show(unit, entry, number)

    return await commit(product, actor, Target(entry_id, revision=number), change)


async def unpublish(product: Product, actor: Actor, entry_id: str) -> Entry:
    """Take the entry offline. If it is offline already, cancel its waiting publishes."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        return await show(unit, await lock_entry(unit, entry_id), None)


async def set_visibility(
    product: Product, actor: Actor, entry_id: str, visibility: Visibility
) -> Entry:
    actor.require(Role.EDITOR)
    return await _amend(
        product, actor, entry_id, Action.ENTRY_VISIBILITY_SET, visibility=visibility
    )


async def set_takedown(product: Product, actor: Actor, entry_id: str, reason: str | None) -> Entry:
    """Hide the entry whatever is published, or with no reason stop doing so."""
    actor.require(Role.EDITOR)
    action = Action.ENTRY_TAKEDOWN_LIFTED if reason is None else Action.ENTRY_TAKEN_DOWN
    return await _amend(product, actor, entry_id, action, takedown=checked_note(reason, "reason"))


async def set_retraction(
    product: Product, actor: Actor, entry_id: str, notice: str | None
) -> Entry:
    """Mark the entry as retracted, or with no notice stop doing so."""
    actor.require(Role.EDITOR)
    action = Action.ENTRY_RETRACTION_LIFTED if notice is None else Action.ENTRY_RETRACTED
    return await _amend(product, actor, entry_id, action, retraction=checked_note(notice, "notice"))


async def _amend(
    product: Product, actor: Actor, entry_id: str, action: Action, **changes: Any
) -> Entry:
    async with product.transaction(actor) as unit:
        before = await lock_entry(unit, entry_id)
        after = replace(before, **changes)
        if after == before:
            return before
        if after.retraction != before.retraction:
            after.notice_changed_at = unit.now
        unit.audit(action, entry_id, before.live, **changes)
        return await transition(unit, before, after)


async def delete(product: Product, actor: Actor, entry_id: str) -> Entry:
    """Take the entry offline and out of lists. Its history and its path stay."""
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        entry = await product.store(EntryStore).lock(unit.conn, entry_id)
        require_own(unit.actor, entry)
        if entry.state is State.DELETED:
            return entry
        if entry.state is not State.DRAFT:
            actor.require(Role.EDITOR)
        unit.audit(Action.ENTRY_DELETED, entry_id, entry.live)
        return await withdraw(unit, entry)


async def restore(product: Product, actor: Actor, entry_id: str) -> Entry:
    """Bring a deleted entry back, offline."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        entry = await product.store(EntryStore).lock(unit.conn, entry_id)
        require_own(actor, entry)
        if entry.state is not State.DELETED:
            return entry
        head = await product.store(RevisionStore).get(unit.conn, entry_id, entry.head)
        await references.require_room(unit, entry)
        await references.require_unique(unit, entry, head.content.fields, {})
        unit.audit(Action.ENTRY_RESTORED, entry_id)
        return await transition(unit, entry, entry.offline(entry.resting_state))


async def purge(product: Product, actor: Actor, entry_id: str, reason: str) -> str:
    """Withdraw the entry and erase all its text for good. The audit log stays."""
    actor.require(Role.ADMIN)
    checked_note(reason, "reason")
    async with product.transaction(actor) as unit:
        await unit.lock(PURGE_LOCK)
        entry = await product.store(EntryStore).lock(unit.conn, entry_id)
        await refresh(unit, entry, entry.offline(State.DELETED))
        await unit.notify(PURGED, entry)
        await product.store(TermStore).remove_only_used_by(unit.conn, entry_id)
        await product.store(EntryStore).purge(unit.conn, entry_id, reason, actor.id, unit.now)
        unit.audit(Action.ENTRY_PURGED, entry_id, reason=reason, revisions=entry.head)
    return entry_id


@asynccontextmanager
async def without_purges(product: Product) -> AsyncIterator[None]:
    """For a read of several queries, from under which an entry must not vanish."""
    async with product.db.transaction() as conn:
        await product.store(StateStore).share_lock(conn, PURGE_LOCK)
        yield


async def merge_entries(product: Product, actor: Actor, source_id: str, target_id: str) -> Entry:
    """Delete the source, and lead every path that it was served at to the target."""
    actor.require(Role.EDITOR)
    if source_id == target_id:
        raise Invalid("intoId", "An entry cannot be merged into itself.")
    async with product.transaction(actor) as unit:
        # Locked in one order, two opposite merges cannot wait for each other.
        locked = {id: await lock_entry(unit, id) for id in sorted((source_id, target_id))}
        source, target = locked[source_id], locked[target_id]
        if target.live is None:
            message = "Publish the entry that is to take the other's place first."
            raise Conflict("merge.target_not_live", message, entryId=target_id)
        unit.audit(Action.ENTRY_MERGED, source_id, source.live, into=target_id)
        await withdraw(unit, source)
        await product.store(PathStore).hand_over(unit.conn, source_id, target_id)
    return target
