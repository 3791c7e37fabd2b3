"""Asking for a review, giving one, and the queue between."""

from domain.actors import Actor, Role
from domain.audit import Action
from domain.editing.entries import Entry, Review, Submission, checked_note
from domain.errors import Refusal
from domain.paging import Page, Window
from services.editing.access import lock_entry
from services.live.projection import refresh
from services.product import Product


async def submit(
    product: Product, actor: Actor, entry_id: str, number: int, note: str | None
) -> Entry:
    """Put a revision in the queue, in place of any other of the same entry."""
    actor.require(Role.AUTHOR)
    note = checked_note(note or None, "note")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        await product.revisions.get(unit.conn, entry_id, number)
        submission = Submission(entry_id, number, actor.id, note, unit.now)
        await product.submissions.put(unit.conn, submission)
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
        await product.revisions.get(unit.conn, entry_id, number)
        verdict = Review(entry_id, number, actor.id, approve, note, unit.now)
        await product.revisions.add_review(unit.conn, verdict)
        await product.submissions.settle(unit.conn, entry_id, number)
        unit.audit(Action.ENTRY_REVIEWED, entry_id, number, approved=approve)
        if number == entry.live:
            await refresh(unit, entry, entry)
    return entry


async def queue(product: Product, actor: Actor, window: Window) -> Page[Submission]:
    actor.require(Role.AUTHOR)
    return await product.page(product.submissions.queue, window, owner=actor.only_own)
