"""Asking for a review, giving one, and the queue between."""

from domain.content.entries import Entry, Review, checked_note
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Refusal
from domain.core.paging import Page, Window
from domain.editing.submissions import Submission
from services.content.access import lock_entry
from services.content.product import Product
from services.publishing.projection import refresh
from stores.content.reach import reach_of
from stores.content.revisions import RevisionStore
from stores.editing.jobs import JobStore
from stores.editing.submissions import SubmissionStore


async def submit(
    product: Product, actor: Actor, entry_id: str, number: int, note: str | None
) -> Entry:
    """Put a revision in the queue, in place of any other of the same entry."""
    actor.require(Role.AUTHOR)
    note = checked_note(note or None, "note")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        await product.store(RevisionStore).get(unit.conn, entry_id, number)
        submission = Submission(entry_id, number, actor.id, note, unit.now)
        await product.store(SubmissionStore).put(unit.conn, submission)
        unit.audit(Action.ENTRY_SUBMITTED, entry_id, number)
    return entry


async def review(
    product: Product, actor: Actor, entry_id: str, number: int, approve: bool, note: str | None
) -> Entry:
    actor.require(Role.EDITOR)
    if not actor.is_person:
        raise Refusal("review.reviewer_not_person", "Only a person's token can review.")
    note = checked_note(note or None, "note")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        await product.store(RevisionStore).get(unit.conn, entry_id, number)
        verdict = Review(entry_id, number, actor.id, approve, note, unit.now)
        await product.store(RevisionStore).add_review(unit.conn, verdict)
        await product.store(SubmissionStore).remove_answered(unit.conn, entry_id, number)
        unit.audit(Action.ENTRY_REVIEWED, entry_id, number, approved=approve)
        if approve and entry.planned:
            await product.store(JobStore).end_backoff(unit.conn, entry_id)
        if number == entry.live:
            await refresh(unit, entry, entry)
    return entry


async def queue(product: Product, actor: Actor, window: Window) -> Page[Submission]:
    actor.require(Role.AUTHOR)
    return await product.page(product.store(SubmissionStore).queue, window, **reach_of(actor))
