"""Releases."""

from datetime import datetime
from typing import Any

import strawberry

from domain.content import entries
from domain.core.errors import Refusal
from domain.editing import releases
from schema.core.connections import connection
from schema.core.context import Info
from schema.core.fields import field, given, relation
from schema.editing.entries import Entry
from schema.editing.jobs import ScheduledJob, entries_of, waiting_jobs
from schema.editing.revisions import Blocker, Revision
from services.editing import lookups
from services.editing.releases import blockers_of, members_of

strawberry.enum(releases.ReleaseState, description="Only an OPEN release can change.")


async def _revisions(root: list[releases.Member], info: Info) -> list[entries.Revision | None]:
    keys = [(each.entry_id, each.revision or 0) for each in root]
    return await lookups.numbered_revisions(info.context.product, keys)


async def _previous(root: list[releases.Member], info: Info) -> list[entries.Revision | None]:
    keys = [(each.entry_id, each.previous or 0) for each in root]
    return await lookups.numbered_revisions(info.context.product, keys)


async def _blockers(root: list[releases.Member], info: Info) -> list[list[Refusal]]:
    return await blockers_of(info.context.product, root)


@strawberry.type(description="One entry's part in a release.")
class ReleaseMember:
    entry: Entry = relation(entries_of, "The entry.")
    revision: Revision | None = relation(
        _revisions, "What goes live, with its `gate` and `routes`. Null takes the entry offline."
    )
    previous: int | None = field("What was live when the release went out.")
    previous_revision: Revision | None = relation(_previous, "What a rollback brings back.")
    blockers: list[Blocker] = relation(_blockers, "What would stop the release now.")


@strawberry.input(description="One entry's part in a release.")
class ReleaseMemberInput:
    entry_id: strawberry.ID = strawberry.field(description="The entry's id.")
    revision: int | None = given("What goes live, or null to take it offline. It must be given.")


async def _members(root: list[releases.Release], info: Info) -> list[list[releases.Member]]:
    return await members_of(info.context.product, [each.id for each in root])


@strawberry.type(
    description="Publishes and unpublishes that happen in one transaction, or not at all."
)
class Release:
    id: strawberry.ID = field("`rel_` and a ULID.")
    name: str = field("For people.")
    state: releases.ReleaseState = field("Where it stands.")
    version: int = field("Rises with each change. Pass it as `expectedVersion`.")
    created_at: datetime = field("When it was made.")
    published_at: datetime | None = field("When it went out.")
    members: list[ReleaseMember] = relation(_members, "By entry id.")
    scheduled: list[ScheduledJob] = relation(waiting_jobs, "The job that will put it out, if any.")


ReleaseConnection: Any = connection(Release)
