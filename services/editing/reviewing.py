"""Asking for a review, giving one, and the queue between."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from domain.accounts.people import Person
from domain.content.entries import Entry, Review, checked_note
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Refusal
from domain.core.paging import Page, Window
from domain.editing.comments import CommentKind
from domain.editing.notifications import NotificationKind
from domain.editing.submissions import Submission
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.core.hooks import Hook
from services.editing import notifying, team
from services.editing.commenting import new_comment
from services.publishing.projection import refresh
from stores.content.reach import reach_of
from stores.content.revisions import RevisionStore
from stores.editing.comments import CommentStore
from stores.editing.jobs import JobStore
from stores.editing.submissions import SubmissionStore


class ReviewStep(NamedTuple):
    entry: Entry
    revision: int
    kind: CommentKind


REVIEW_STEP = Hook[Callable[[UnitOfWork, ReviewStep], Awaitable[None]]]()
_TOLD_AS = {
    CommentKind.REVIEW_REQUEST: NotificationKind.REVIEW_REQUESTED,
    CommentKind.APPROVAL: NotificationKind.APPROVED,
    CommentKind.CHANGE_REQUEST: NotificationKind.CHANGES_REQUESTED,
}


async def submit(
    product: Product, actor: Actor, entry_id: str, number: int, note: str | None
) -> Entry:
    """Put a revision in the queue, in place of any other of the same entry."""
    actor.require(Role.AUTHOR)
    note = checked_note(note or None, "note")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        await product.store(RevisionStore).get(unit.conn, entry_id, number)
        await ask_for_review(unit, entry, number, note)
    return entry


async def ask_for_review(unit: UnitOfWork, entry: Entry, number: int, note: str | None) -> None:
    submission = Submission(entry.id, number, unit.actor.id, note, unit.now)
    await unit.store(SubmissionStore).put(unit.conn, submission)
    unit.audit(Action.ENTRY_SUBMITTED, entry.id, number)
    step = ReviewStep(entry, number, CommentKind.REVIEW_REQUEST)
    await _make_known(unit, step, note, lambda person: person.actor.has(Role.EDITOR))


async def _make_known(
    unit: UnitOfWork, step: ReviewStep, note: str | None, concerns: Callable[[Person], bool]
) -> None:
    """Its note joins the entry's open review thread, and those whom it concerns are told."""
    (colleagues,) = await team.colleagues(unit.conn, unit.product, [step.entry])
    comments, comment = unit.store(CommentStore), None
    if note:
        comment = new_comment(unit, step.entry, step.kind, note, colleagues)
        comment.thread_id = await comments.review_thread(unit.conn, step.entry.id) or comment.id
        comment.revision = step.revision
        await comments.put(unit.conn, comment)
    tell = partial(
        notifying.tell, unit, entry_id=step.entry.id, comment_id=comment.id if comment else None
    )
    tell(filter(concerns, colleagues), _TOLD_AS[step.kind])
    named = [each for each in colleagues if comment and each.id in comment.mentions]
    tell([each for each in named if not concerns(each)], NotificationKind.MENTIONED)
    await unit.notify(REVIEW_STEP, step)


async def review(
    product: Product, actor: Actor, entry_id: str, number: int, approve: bool, note: str | None
) -> Entry:
    actor.require(Role.EDITOR)
    if not actor.is_person:
        raise Refusal("review.reviewer_not_person", "Only a person's token can review.")
    note = checked_note(note or None, "note")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        revision = await product.store(RevisionStore).get(unit.conn, entry_id, number)
        waiting = await product.store(SubmissionStore).of_entries(unit.conn, [entry_id])
        askers = (each.submitted_by for each in waiting.values())
        writers = {entry.owner, entry.assignee, revision.author, *askers}
        step = ReviewStep(
            entry, number, CommentKind.APPROVAL if approve else CommentKind.CHANGE_REQUEST
        )
        await _make_known(unit, step, note, lambda person: person.id in writers)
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
