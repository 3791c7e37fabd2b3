"""Writing what an import has planned."""

from domain.content.entries import Entry, RevisionKind
from domain.content.states import State
from domain.core.actors import Actor
from domain.core.audit import Action
from domain.importing.plans import Outcome, Plan
from domain.publishing.changes import Cause
from domain.publishing.paths import Redirect
from services.content import taxonomy
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.editing import decisions, scheduling, writing
from stores.content.revisions import RevisionStore
from stores.content.terms import TermStore
from stores.core.audit import AuditStore
from stores.importing.origins import OriginStore
from stores.publishing.paths import PathStore


async def save(unit: UnitOfWork, plan: Plan, cause: Cause) -> None:
    post = plan.post
    date = None if plan.outcome is Outcome.SCHEDULED else post.published_at
    entry = Entry(plan.entry_id, plan.type, unit.actor.id, date or unit.now, unit.now)
    entry.visibility, entry.published_at, entry.language = post.visibility, date, plan.language
    entry.original_id, entry.source_id = plan.original_id, plan.source_id
    entry.source_revision = 1 if plan.source_id else None
    path = unit.product.config.path(entry.type, plan.content.slug, entry.language)
    unit.store(PathStore).note_free(unit.writes, entry.id, path)
    edit = writing.Edit(plan.content, kind=RevisionKind.IMPORT, written_at=date, cause=cause)
    entry = await writing.save(unit, entry, None, edit, plan.outcome is Outcome.PUBLISHED)
    unit.store(TermStore).note_use(unit.writes, entry.id, [term.id for term in plan.content.terms])
    await _note_origin(unit, plan, set())
    if post.withdrawn_at and plan.outcome is not Outcome.DRAFT:
        await scheduling.schedule(unit, entry, None, post.withdrawn_at)
    if post.published_at and plan.outcome is Outcome.SCHEDULED:
        await scheduling.schedule(unit, entry, entry.head, post.published_at)


async def mend(unit: UnitOfWork, plan: Plan, cause: Cause, *, dry_run: bool) -> Outcome:
    """Add a revision to an entry that no one has edited. An entry that is offline stays so."""
    post, entry = plan.post, await lock_entry(unit, plan.entry_id)
    entry.expect_head(plan.head)
    head = await unit.store(RevisionStore).get(unit.conn, entry.id, entry.head)
    is_due = plan.outcome is Outcome.PUBLISHED
    is_redated = is_due and post.published_at != entry.published_at
    date = post.published_at if is_redated else head.content.published_at
    content = plan.content.model_copy(update={"published_at": date})
    is_early = bool(entry.live) and plan.outcome is Outcome.SCHEDULED
    is_withdrawn = await _is_withdrawn(unit, plan, entry)
    if not dry_run:
        known = await unit.store(OriginStore).find(
            unit.conn, [post.digest, *post.marks, *post.traces]
        )
        await _note_origin(unit, plan, {each.mark for each in known if each.entry_id == entry.id})
    if is_withdrawn and not dry_run:
        entry = await decisions.show(unit, entry, None)
    if content.same_as(head.content) and not is_early:
        return Outcome.UPDATED if is_withdrawn else Outcome.KNOWN
    if not dry_run:
        was_planned = is_early or entry.state is State.SCHEDULED
        if is_early:
            entry = await decisions.show(unit, entry, None)
        taxonomy.note_use(unit, entry, content.terms, head.content.terms)
        edit = writing.Edit(content, "Import again", RevisionKind.IMPORT, cause=cause)
        entry = await writing.save(unit, entry, head, edit, bool(entry.live) and is_due)
        if was_planned and post.published_at and plan.outcome is Outcome.SCHEDULED:
            await scheduling.schedule(unit, entry, entry.head, post.published_at)
    return Outcome.UPDATED


async def _is_withdrawn(unit: UnitOfWork, plan: Plan, entry: Entry) -> bool:
    """Whether it goes offline with its source. What an editor has published stays live."""
    post = plan.post
    has_expired = post.withdrawn_at and post.withdrawn_at <= unit.now
    if not (post.draft or has_expired) or not (entry.live or entry.state is State.SCHEDULED):
        return False
    records = await unit.store(AuditStore).since(unit.conn, entry.id, 0)
    decided = Action.ENTRY_PUBLISHED, Action.JOB_SCHEDULED
    if any(each.action in decided and each.actor != unit.actor.id for each in records):
        post.warnings.append(
            f"Its source does not publish it, but an editor did. Check {entry.id}."
        )
        return False
    post.warnings.append(f"Its source does not publish it, so {entry.id} goes offline.")
    return True


async def _note_origin(unit: UnitOfWork, plan: Plan, known: set[str]) -> None:
    marks = {plan.post.digest, *plan.post.marks, *plan.post.traces}
    unit.store(OriginStore).add(unit.writes, plan.entry_id, marks - known)
    for path in plan.old_paths:
        moved = Redirect(path, plan.entry_id, "imported", unit.now)
        await unit.store(PathStore).redirect(unit.conn, moved)


async def redirect(product: Product, actor: Actor, redirects: list[Redirect]) -> None:
    async with product.transaction(actor) as unit:
        for each in redirects:
            await unit.store(PathStore).redirect(unit.conn, each)
