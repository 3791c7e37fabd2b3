"""Carrying a change of what is live into the unpublished work on the entry.

Such work gets new revisions, which take over its attachments and its place in the review queue.
"""

import asyncio
from dataclasses import replace
from functools import partial

from domain.content.entries import Entry, Revision, RevisionKind
from domain.core.ids import new_id
from domain.editing.submissions import Submission
from domain.editing.text_merging import undo_text
from services.content.product import UnitOfWork
from services.editing import writing
from stores.content.revisions import RevisionStore
from stores.editing.submissions import SubmissionStore
from stores.media.attachments import MediaStore


async def open_work(
    unit: UnitOfWork, entry: Entry, after: int
) -> list[tuple[Revision, Submission | None]]:
    """The revision after this one that waits for a review, if any, and then the head."""
    waiting = (await unit.store(SubmissionStore).of_entries(unit.conn, [entry.id])).get(entry.id)
    submitted = {waiting.number: waiting} if waiting and waiting.number > after else {}
    return [
        (await unit.store(RevisionStore).get(unit.conn, entry.id, number), submitted.get(number))
        for number in sorted({*submitted, entry.head})
    ]


async def resubmit(unit: UnitOfWork, waiting: Submission | None, number: int) -> None:
    if waiting:
        await unit.store(SubmissionStore).put(unit.conn, replace(waiting, number=number))


async def copy_attachments(unit: UnitOfWork, entry_id: str, source: int, target: int) -> None:
    """Give one revision those that belong to another alone."""
    store = unit.store(MediaStore)
    own = [a for a in await store.attachments(unit.conn, [entry_id]) if a.revision == source]
    ids = sorted(new_id("att", unit.now) for _ in own)  # ids order those of one position
    for id, attachment in zip(ids, own, strict=True):
        await store.attach(unit.conn, replace(attachment, id=id, revision=target))


async def take_back(unit: UnitOfWork, entry: Entry, changed: int, before: int) -> None:
    """Take what one revision changed against another out of the open work.

    Later work stays, but for edits to that change itself, which would carry it back to readers.
    """
    get = partial(unit.store(RevisionStore).get, unit.conn, entry.id)
    undone, earlier = await get(changed), await get(before)
    for work, waiting in await open_work(unit, entry, changed):
        new = await _without(unit, entry, undone, earlier, work)
        head = await get(entry.head)
        if new.content.same_as(work.content) and (waiting or work.number == head.number):
            continue
        entry = await writing.save(unit, entry, head, new, publish=False)
        if entry.head != head.number:
            source = before if work.number == changed else work.number
            await copy_attachments(unit, entry.id, source, entry.head)
        await resubmit(unit, waiting, entry.head)


async def _without(
    unit: UnitOfWork, entry: Entry, undone: Revision, earlier: Revision, work: Revision
) -> writing.Edit:
    sides = undone.content, earlier.content, work.content
    content, clashes = await writing.merged(unit, entry, *sides)
    lost = [each for each in clashes if each.field != "body"]
    if len(lost) < len(clashes):
        bodies = undone.content.body, earlier.content.body, work.content.body
        body = await asyncio.to_thread(undo_text, *bodies, lost)
        content = content.model_copy(update={"body": body})
    message = f"Roll back revision {undone.number}"
    if lost:
        message += f", and the edits to it that revision {work.number} holds"
    copies = earlier.number if content.same_as(earlier.content) else None
    return writing.Edit(content, message, RevisionKind.REVERT, copies)
