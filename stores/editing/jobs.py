"""Scheduled jobs."""

from datetime import datetime
from functools import cache

from asyncpg import Record
from sqlalchemy import BigInteger, Integer, Text, delete, exists, literal, or_, select, update

from domain.editing.jobs import LEASE, Job, JobAction, JobStatus
from stores.content.reach import within_reach
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, attributes, equals, insert_one, longest_due, param
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.editing.releases import release_within_reach


def _job(row: Record) -> Job:
    job = Job(*row)
    job.action, job.status = JobAction(job.action), JobStatus(job.status)
    return job


class JobStore:
    def __init__(self, tables: Tables) -> None:
        jobs = tables.declare(
            "jobs",
            primary("id", Key),
            required("action", Key),
            optional("entry_id", Key, tables.belongs_to("entries")),
            optional("release_id", Key, tables.belongs_to("releases")),
            optional("revision", Integer),
            required("run_at", Time),
            required("next_at", Time),
            required("actor", Key),
            required("actor_name", Text),
            required("created_at", Time),
            required("status", Key),
            required("attempts", Integer),
            optional("last_error", Text),
            required("seen", BigInteger, server_default="0"),
        )
        waiting = or_(*(jobs.c.status == s.value for s in (JobStatus.PENDING, JobStatus.RUNNING)))
        order = jobs.c.run_at, jobs.c.id
        tables.index("jobs_due", jobs.c.next_at, where=waiting)
        tables.index("jobs_status", jobs.c.status, *order)
        tables.index("jobs_entry", jobs.c.entry_id)
        tables.index("jobs_release", jobs.c.release_id)

        of_targets = or_(among(jobs.c.entry_id, "ids"), among(jobs.c.release_id, "ids"))
        this = equals(jobs.c.id, "key")
        self._add = Statement(insert_one(jobs))
        self._get = Statement(select(jobs).where(this))
        self._lock = Statement(select(jobs).where(this).with_for_update())
        self._waiting = Statement(select(jobs).where(of_targets, waiting).order_by(*order))
        progress = jobs.c["status", "attempts", "next_at", "last_error"]
        self._update = Statement(update(jobs).where(this).values({c: param(c) for c in progress}))
        self._cancel = Statement(
            update(jobs).where(of_targets, waiting).values(status=JobStatus.CANCELLED.value)
        )
        due = longest_due(jobs.c.id, jobs.c.next_at, waiting)
        self._claim = Statement(
            update(jobs)
            .where(jobs.c.id == due.c.id)
            .values(
                status=JobStatus.RUNNING.value,
                attempts=jobs.c.attempts + 1,
                next_at=param(jobs.c.next_at, "lease_end"),
            )
            .returning(jobs)
        )

        ended = (JobStatus.DONE, JobStatus.SKIPPED, JobStatus.FAILED, JobStatus.CANCELLED)
        before = param(jobs.c.run_at, "before")
        self._prune = Statement(
            delete(jobs)
            .where(jobs.c.status.in_([literal(status.value) for status in ended]))
            .where(jobs.c.run_at < before, jobs.c.next_at < before)
        )
        members, releases = tables["members"], tables["releases"]
        self._holding_release = Statement(
            select(releases.c.id, releases.c.name)
            .join_from(members, releases)
            .join(jobs, jobs.c.release_id == releases.c.id)
            .where(equals(members.c.entry_id), members.c.revision.is_not(None), waiting)
        )

        its_releases = select(members.c.release_id).where(equals(members.c.entry_id, "key"))
        backing_off = select(jobs.c.id).where(
            or_(equals(jobs.c.entry_id, "key"), jobs.c.release_id.in_(its_releases)),
            jobs.c.status == JobStatus.PENDING.value,
            jobs.c.attempts > 0,
        )
        self._end_backoff = Statement(
            update(jobs)
            .where(jobs.c.id.in_(backing_off.with_for_update(skip_locked=True).correlate(None)))
            .values(next_at=jobs.c.run_at)
        )

        with_status = select(jobs).where(equals(jobs.c.status))
        counts = counted(tables, "jobs", "status")
        length = total(counts, equals(counts.c.status))
        self.by_status = Paged("jobs", with_status, *order, read=_job, length=length)
        entries = tables["entries"]
        reached = or_(
            exists().where(entries.c.id == jobs.c.entry_id, within_reach(entries)),
            exists().where(releases.c.id == jobs.c.release_id, release_within_reach(tables)),
        )
        self.in_scope = Paged("jobs", with_status.where(reached), *order, read=_job)
        time = jobs.c.run_at
        bounds = {"since": time >= param(time, "since"), "before": time < param(time, "before")}

        def between(is_scoped: bool, *given: str) -> Paged[Job]:
            rows = with_status.where(*(bounds[name] for name in given))
            return Paged("jobs", rows.where(reached) if is_scoped else rows, *order, read=_job)

        self.between = cache(between)

    async def add(self, conn: Connection, job: Job) -> None:
        await self._add.all(conn, **attributes(job))

    async def update(self, conn: Connection, job: Job) -> None:
        await self._update.all(conn, **attributes(job), key=job.id)

    async def get(self, conn: Connection, job_id: str) -> Job | None:
        row = await self._get.first(conn, key=job_id)
        return _job(row) if row else None

    async def lock(self, conn: Connection, job_id: str) -> Job | None:
        """Lock the job's entry or release first, as everyone does."""
        row = await self._lock.first(conn, key=job_id)
        return _job(row) if row else None

    async def waiting(self, conn: Connection, target_ids: list[str]) -> list[Job]:
        """Return the jobs of these entries or releases that have not run yet, soonest first."""
        return [_job(row) for row in await self._waiting.all(conn, ids=target_ids)]

    async def cancel_waiting(self, conn: Connection, target_id: str) -> None:
        await self._cancel.all(conn, ids=[target_id])

    async def end_backoff(self, conn: Connection, entry_id: str) -> None:
        """Try the failed jobs of the entry, and of its releases, again at once."""
        await self._end_backoff.all(conn, key=entry_id)

    async def claim(self, conn: Connection, now: datetime, limit: int) -> list[Job]:
        """Lease the jobs that are due, and those whose lease has run out."""
        rows = await self._claim.all(conn, now=now, lease_end=now + LEASE, limit=limit)
        return sorted(map(_job, rows), key=lambda job: (job.run_at, job.id))

    async def holding_release(self, conn: Connection, entry_id: str) -> tuple[str, str] | None:
        """The id and name of a scheduled release that is to publish the entry."""
        row = await self._holding_release.first(conn, entry_id=entry_id)
        return (row[0], row[1]) if row else None

    async def prune(self, conn: Connection, before: datetime) -> None:
        await self._prune.all(conn, before=before)
