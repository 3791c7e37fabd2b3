"""Changing what is live, without publishing or losing the unpublished work on an entry."""

from dataclasses import replace

from domain.content.content import Changes, Content
from domain.content.entries import Entry, Revision
from domain.core.actors import Actor, Role
from domain.core.errors import Conflict, Stale
from domain.editing.intents import Overtaken
from domain.publishing.publications import judge
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.editing import carrying, intents, writing
from stores.content.revisions import RevisionStore
from stores.editing.jobs import JobStore
from stores.editing.releases import ReleaseStore


async def edit_live(
    product: Product, actor: Actor, entry_id: str, expected: int, changes: Changes
) -> Entry:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        entry.expect_live(expected)
        if entry.live is None:
            raise Conflict("entry.not_live", "Nothing is live. Use saveRevision.", entryId=entry_id)
        live = await unit.store(RevisionStore).get(unit.conn, entry_id, entry.live)
        new = await writing.prepare(unit, entry, live, changes)
        return entry if new.content.same_as(live.content) else await apply(unit, entry, live, new)


async def apply(unit: UnitOfWork, entry: Entry, live: Revision, new: writing.Edit) -> Entry:
    """Publish an edit of the locked entry's live revision, and carry it into its head."""
    _require_still_shown(unit, entry, live, new.content)
    await _require_no_plan(unit, entry)
    carries = []
    if entry.head != live.number:
        for work, waiting in await carrying.open_work(unit, entry, live.number):
            carries.append((work, waiting, await _carried(unit, entry, live, new.content, work)))
    await carrying.copy_attachments(unit, entry.id, live.number, entry.head + 1)
    entry = await writing.save(unit, entry, live, new, publish=True)
    published, latest = entry.head, new.content
    for work, waiting, carry in carries:
        if not carry.content.same_as(latest):
            carry.message = f"Revision {work.number} with the live edit of revision {published}"
            await carrying.copy_attachments(unit, entry.id, work.number, entry.head + 1)
            entry = await writing.save(
                unit, entry, replace(work, content=latest), carry, publish=False
            )
            await carrying.resubmit(unit, waiting, entry.head)
            latest = carry.content
    return entry


async def _carried(
    unit: UnitOfWork, entry: Entry, live: Revision, edited: Content, work: Revision
) -> writing.Edit:
    content, clashes = await writing.merged(unit, entry, live.content, edited, work.content)
    if clashes:
        raise Stale(
            "revision.merge_conflict",
            f"The unpublished revision {work.number} changed the same places.",
            entryId=entry.id,
            expected=live.number,
            current=entry.head,
            conflicts=[clash._asdict() for clash in clashes],
        )
    # It is credited to whoever's work it holds, so no later save takes it for its own.
    writers = [each.author for each in await writing.unpublished(unit, entry, work, whole=True)]
    author = next((id for id in reversed(writers) if id != unit.actor.id), unit.actor.id)
    return writing.Edit(content, carried_for=author)


def _require_still_shown(unit: UnitOfWork, entry: Entry, live: Revision, content: Content) -> None:
    """Publishing refuses what needs an approval, but would only hide a sensitive text."""
    edited = replace(live, content=content, reviewed=False)
    was, would_be = (judge(unit.product.config, entry, r, unit.now) for r in (live, edited))
    if "unreviewed_sensitive" in set(would_be.codes).difference(was.codes):
        message = "The edit would hide the page until it is approved. Save it and have it reviewed."
        raise Conflict("review.approval_required", message, entryId=entry.id)


async def _require_no_plan(unit: UnitOfWork, entry: Entry) -> None:
    if not entry.planned:
        return
    members = await unit.store(ReleaseStore).open_members(unit.conn, entry.id)
    ids = [entry.id, *(member.release_id for member in members)]
    jobs = await unit.store(JobStore).waiting(unit.conn, ids)
    due = {job.release_id: job.due for job in jobs}
    plans = [(job.intent, {"jobId": job.id}) for job in jobs if job.entry_id]
    plans += [(m.intent(due.get(m.release_id)), {"releaseId": m.release_id}) for m in members]
    plans = [(p, ids) for p, ids in plans if p.revision or (p.due and p.due < unit.now)]
    if not plans:
        return
    objections = await intents.objections(unit.conn, unit.product, [plan for plan, _ in plans])
    for (_, names), objection in zip(plans, objections, strict=True):
        if not isinstance(objection, Overtaken):
            message = "The edit would overtake a waiting job or release. Change that instead."
            raise Conflict("entry.has_plans", message, entryId=entry.id, **names)
