"""Scheduled jobs."""

from datetime import datetime
from typing import Annotated

from strawberry import ID

from domain.core.actors import Role
from domain.core.paging import Page, Window
from domain.editing.jobs import Job, JobStatus
from resolvers.core.roots import EntryId, Number, Roots, SeenVersion
from schema.core.context import Info, caller
from schema.core.fields import After, First, about
from schema.editing.jobs import ScheduledJob, ScheduledJobConnection
from services.editing import scheduling

roots = Roots()
At = Annotated[datetime, about("When, with an offset. A time in the past means at once.")]


@roots.query(ScheduledJobConnection, Role.EDITOR)
async def scheduled_jobs(
    info: Info,
    status: Annotated[JobStatus, about("Only jobs that have come this far.")] = JobStatus.PENDING,
    first: First = 20,
    after: After = None,
    since: Annotated[datetime | None, about("Only jobs due then or later.")] = None,
    before: Annotated[datetime | None, about("Only jobs due before then.")] = None,
) -> Page[Job]:
    """Jobs by the time that they are due."""
    return await scheduling.list_jobs(*caller(info), status, Window(first, after), since, before)


@roots.mutation(ScheduledJob, Role.EDITOR)
async def schedule_publish(info: Info, entry_id: EntryId, revision: Number, at: At) -> Job:
    """Publishes this revision then, unless it is overtaken. A repeat gives the same job."""
    return await scheduling.schedule_entry(*caller(info), entry_id, revision, at)


@roots.mutation(ScheduledJob, Role.EDITOR)
async def schedule_unpublish(info: Info, entry_id: EntryId, at: At) -> Job:
    """Takes the entry offline then."""
    return await scheduling.schedule_entry(*caller(info), entry_id, None, at)


@roots.mutation(ScheduledJob, Role.EDITOR)
async def schedule_release(
    info: Info,
    id: Annotated[ID, about("The release's id.")],
    at: At,
    expected_version: SeenVersion = None,
) -> Job:
    """Puts a release out then, in place of any time that it had."""
    return await scheduling.schedule_release(*caller(info), id, at, expected_version)


@roots.mutation(ScheduledJob, Role.EDITOR)
async def cancel_job(info: Info, id: Annotated[ID, about("The job's id.")]) -> Job:
    """Cancels a job that has not taken effect."""
    return await scheduling.cancel(*caller(info), id)
