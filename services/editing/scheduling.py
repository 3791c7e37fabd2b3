"""Publishing, unpublishing and releasing at a set time."""

from datetime import datetime

import structlog

from domain.content.entries import Entry
from domain.content.rights import require_in_scope
from domain.core.actors import OPERATOR, Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, NotFound, Refusal, Unfinished
from domain.core.ids import new_id
from domain.core.json_values import without_none
from domain.core.paging import Page, Window
from domain.editing.intents import Overtaken
from domain.editing.jobs import KEPT, MAX_ATTEMPTS, Job, JobAction, JobStatus
from services.content.access import lock_entry, require_own
from services.content.product import Product, UnitOfWork
from services.editing import decisions, intents, notifying, releases
from services.publishing.blockers import require_publishable
from stores.content.entries import EntryStore
from stores.content.reach import reach_of
from stores.content.revisions import RevisionStore
from stores.editing.jobs import JobStore
from stores.editing.releases import ReleaseStore

BATCH = 10
log = structlog.get_logger()


async def schedule_entry(
    product: Product, actor: Actor, entry_id: str, revision: int | None, at: datetime
) -> Job:
    """Publish the revision then, or with none unpublish. A time in the past means at once."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        return await schedule(unit, await lock_entry(unit, entry_id), revision, at)


async def schedule(unit: UnitOfWork, entry: Entry, revision: int | None, at: datetime) -> Job:
    product = unit.product
    if revision is not None:
        named = await product.store(RevisionStore).get(unit.conn, entry.id, revision)
        require_in_scope(unit.actor, entry, named.content)
        require_publishable(product, entry, named)
    for job in await product.store(JobStore).waiting(unit.conn, [entry.id]):
        if (job.revision, job.run_at) == (revision, at):
            return job
    action = JobAction.UNPUBLISH if revision is None else JobAction.PUBLISH
    seen = (await intents.plan(unit, [entry.id]))[entry.id]
    job = await _add(unit, action, at, entry_id=entry.id, revision=revision, seen=seen)
    await decisions.restate(unit, entry)
    return job


async def schedule_release(
    product: Product, actor: Actor, release_id: str, at: datetime, expected: int | None
) -> Job:
    """Set the release's time, in place of any that it had."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        await releases.lock_open(unit, release_id, expected)
        await releases.require_none_deleted(unit, release_id)
        await product.store(JobStore).cancel_waiting(unit.conn, release_id)
        return await _add(unit, JobAction.RELEASE, at, release_id=release_id)


async def cancel(product: Product, actor: Actor, job_id: str) -> Job:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        job, entry = await _lock(unit, await product.store(JobStore).get(unit.conn, job_id))
        if entry:
            require_own(actor, entry)
        if job.status in {JobStatus.PENDING, JobStatus.RUNNING}:
            job.status = JobStatus.CANCELLED
            unit.audit(Action.JOB_CANCELLED, job.entry_id, job.revision, job=job.id)
            await _finish(unit, job, entry)
        elif job.status is not JobStatus.CANCELLED:
            raise Conflict("job.finished", f"The job is {job.status} already.")
    return job


async def list_jobs(
    product: Product,
    actor: Actor,
    status: JobStatus,
    window: Window,
    since: datetime | None,
    before: datetime | None,
) -> Page[Job]:
    actor.require(Role.EDITOR)
    store, bounds = product.store(JobStore), without_none({"since": since, "before": before})
    listed = store.in_scope if actor.scope else store.by_status
    if bounds:
        listed = store.between(bool(actor.scope), *bounds)
    return await product.page(
        listed, window, status=status, caller=actor.id, **bounds, **reach_of(actor)
    )


async def run_due(product: Product) -> bool:
    """Run the jobs whose time has come. Returns whether more may be due."""
    jobs = await product.write(product.store(JobStore).claim, product.now(), BATCH)
    for job in jobs:
        try:
            await _attempt(product, job)
        except NotFound:
            continue  # its entry or release went, and took the job along
    return len(jobs) == BATCH


async def prune(product: Product) -> None:
    await product.write(product.store(JobStore).prune, product.now() - KEPT)


async def _attempt(product: Product, claimed: Job) -> None:
    """The job takes effect and is marked done in one commit, so it takes effect once."""
    try:
        async with product.transaction(
            Actor(claimed.actor, claimed.actor_name, Role.EDITOR)
        ) as unit:
            unit.audit_context = {"job": claimed.id}
            job, entry = await _lock(unit, claimed)
            if _still_ours(job, claimed):
                await _finish(unit, job, await _run(unit, job, entry))
    except Exception as error:
        reason = f"{error.code}: {error}" if isinstance(error, Refusal) else "internal error"
        async with product.transaction(OPERATOR) as unit:
            job, entry = await _lock(unit, claimed)
            if _still_ours(job, claimed):
                if isinstance(error, Overtaken):
                    job.end(JobStatus.SKIPPED, unit.now, str(error))
                elif isinstance(error, Unfinished):
                    job.put_off(reason, unit.now)
                else:
                    log.warning("scheduled job failed", job=claimed.id, exc_info=error)
                    job.fail(reason, unit.now)
                await _finish(unit, job, entry)


async def _run(unit: UnitOfWork, job: Job, entry: Entry | None) -> Entry | None:
    """Do the job and note how it ended. Returns its entry as that leaves it."""
    if job.attempts > MAX_ATTEMPTS:
        job.attempts = MAX_ATTEMPTS
        job.end(JobStatus.FAILED, unit.now, "lease expired on every attempt")
        return entry
    job.end(JobStatus.DONE, unit.now)
    if entry:
        return await decisions.show(unit, entry, job.revision, job.intent)
    await releases.put_out(unit, await releases.lock_open(unit, job.release_id or ""), job.due)
    return None


def _still_ours(job: Job, claimed: Job) -> bool:
    """False once it was cancelled, or its lease ran out and another worker took it."""
    return job.status is JobStatus.RUNNING and job.attempts == claimed.attempts


async def _lock(unit: UnitOfWork, job: Job | None) -> tuple[Job, Entry | None]:
    product, entry = unit.product, None
    if job and job.entry_id:
        entry = (await product.store(EntryStore).lock_many(unit.conn, [job.entry_id])).get(
            job.entry_id
        )
    elif job and job.release_id:
        await product.store(ReleaseStore).lock(unit.conn, job.release_id, unit.actor)
    if job and (job := await product.store(JobStore).lock(unit.conn, job.id)):
        return job, entry
    raise NotFound("job.not_found", "There is no such job.")


async def _finish(unit: UnitOfWork, job: Job, entry: Entry | None) -> None:
    await unit.store(JobStore).update(unit.conn, job)
    await notifying.tell_of_job(unit, job)
    if entry:
        await decisions.restate(unit, entry)


async def _add(
    unit: UnitOfWork,
    action: JobAction,
    at: datetime,
    entry_id: str | None = None,
    release_id: str | None = None,
    revision: int | None = None,
    seen: int = 0,
) -> Job:
    job_id, actor = new_id("job", unit.now), unit.actor
    job = Job(
        job_id, action, entry_id, release_id, revision, at, at, actor.id, actor.name, unit.now
    )
    job.seen = seen
    await unit.store(JobStore).add(unit.conn, job)
    unit.audit(Action.JOB_SCHEDULED, entry_id, revision, job=job_id, does=action, at=at)
    return job
