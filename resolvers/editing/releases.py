"""Releases."""

from typing import Annotated

from strawberry import ID, UNSET

from domain.core.actors import Role
from domain.core.errors import Invalid
from domain.core.paging import Page, Window
from domain.editing import releases as model
from resolvers.core.roots import Roots, SeenVersion
from schema.core.context import Info, caller
from schema.core.fields import After, First, about
from schema.editing.releases import Release, ReleaseConnection, ReleaseMemberInput
from services.editing import releases as service

roots = Roots()
ReleaseId = Annotated[ID, about("The release's id.")]
Members = Annotated[
    list[ReleaseMemberInput] | None, about("Each replaces its entry's earlier part.")
]


def _targets(members: list[ReleaseMemberInput] | None, field: str) -> service.Targets:
    for n, member in enumerate(members or ()):
        if member.revision is UNSET:
            raise Invalid(f"{field}[{n}].revision", "Give one, or null to take the entry offline.")
    return {member.entry_id: member.revision for member in members or ()}


@roots.query(Release | None, Role.EDITOR)
async def release(info: Info, id: ReleaseId) -> model.Release | None:
    """One release."""
    return await service.find(*caller(info), id)


@roots.query(ReleaseConnection, Role.EDITOR)
async def releases(
    info: Info,
    state: Annotated[model.ReleaseState | None, about("Only releases in this state.")] = None,
    first: First = 20,
    after: After = None,
    entry_id: Annotated[ID | None, about("Only releases that hold this entry.")] = None,
) -> Page[model.Release]:
    """Releases, newest first."""
    return await service.list_releases(*caller(info), state, entry_id, Window(first, after))


@roots.mutation(Release, Role.EDITOR)
async def create_release(
    info: Info, name: Annotated[str, about("For people.")], members: Members = None
) -> model.Release:
    """Starts a release."""
    return await service.create(*caller(info), name, _targets(members, "members"))


@roots.mutation(Release, Role.EDITOR)
async def update_release(
    info: Info,
    id: ReleaseId,
    name: Annotated[str | None, about("A new name.")] = None,
    add: Members = None,
    remove: Annotated[list[ID] | None, about("The entries to leave out.")] = None,
    expected_version: SeenVersion = None,
) -> model.Release:
    """Changes an open release."""
    return await service.update(
        *caller(info), id, name, _targets(add, "add"), list(remove or ()), expected_version
    )


@roots.mutation(Release, Role.EDITOR)
async def publish_release(
    info: Info, id: ReleaseId, expected_version: SeenVersion = None
) -> model.Release:
    """Puts a release out now. If one member is blocked, nothing changes."""
    return await service.publish(*caller(info), id, expected_version)


@roots.mutation(Release, Role.EDITOR)
async def roll_back_release(info: Info, id: ReleaseId) -> model.Release:
    """Puts back what was live before the release, and takes its changes out of each head.

    It is refused if that would undo a later publish or unpublish.
    """
    return await service.roll_back(*caller(info), id)


@roots.mutation(ID, Role.EDITOR)
async def delete_release(info: Info, id: ReleaseId) -> str:
    """Forgets a release and its schedule. What it published stays."""
    return await service.delete(*caller(info), id)
