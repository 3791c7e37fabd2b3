"""Assembling a release, putting it out and rolling it back."""

from collections.abc import Mapping

from domain.actors import Actor, Role
from domain.audit import Action
from domain.editing.entries import Entry, no_such_entry, no_such_revision
from domain.errors import Conflict, Gone, Invalid, Refusal, TooLarge
from domain.ids import new_id
from domain.live.blockers import blockers
from domain.live.gate import State
from domain.live.releases import MAX_MEMBERS, Member, Release, ReleaseState
from domain.paging import Page, Window
from services.editing.access import require_editable
from services.live import publishing
from services.product import Product, Unit

MAX_NAME = 200

Targets = Mapping[str, int | None]
"""The revision to make live for each entry, or None to take it offline."""


async def create(product: Product, actor: Actor, name: str, targets: Targets) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release_id = new_id("rel", unit.now)
        release = Release(release_id, _checked(name), ReleaseState.OPEN, actor.id, unit.now)
        await product.releases.put(unit.conn, release)
        await _put_members(unit, release, targets)
        unit.audit(Action.RELEASE_CREATED, release=release_id)
    return release


async def update(
    product: Product,
    actor: Actor,
    release_id: str,
    name: str | None,
    add: Targets,
    remove: list[str],
) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await product.releases.lock(unit.conn, release_id)
        release.require(ReleaseState.OPEN)
        if name is not None:
            release.name = _checked(name)
            await product.releases.put(unit.conn, release)
        await product.releases.remove_members(unit.conn, release_id, remove)
        await _put_members(unit, release, add)
    return release


async def delete(product: Product, actor: Actor, release_id: str) -> str:
    """Forget the release. What it published stays as it is."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        await product.releases.lock(unit.conn, release_id)
        await product.releases.delete(unit.conn, release_id)
        unit.audit(Action.RELEASE_DELETED, release=release_id)
    return release_id


async def publish(product: Product, actor: Actor, release_id: str) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await put_out(unit, release_id)
        await product.jobs.cancel_waiting(unit.conn, release_id)
    return release


async def put_out(unit: Unit, release_id: str) -> Release:
    release, members, entries = await _lock(unit, release_id, ReleaseState.OPEN)
    for member in members:
        member.previous = entries[member.entry_id].live
        await _show(unit, entries[member.entry_id], member.revision)
    release.state, release.published_at = ReleaseState.PUBLISHED, unit.now
    await unit.product.releases.put(unit.conn, release)
    await unit.product.releases.put_members(unit.conn, members)
    unit.audit(Action.RELEASE_PUBLISHED)
    return release


async def roll_back(product: Product, actor: Actor, release_id: str) -> Release:
    """Put back what was live before, unless that would undo someone's later publish."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release, members, entries = await _lock(unit, release_id, ReleaseState.PUBLISHED)
        for member in members:
            entry = entries[member.entry_id]
            if entry.live not in {member.revision, member.previous}:
                message = f"What is live of {entry.slug} has changed since the release."
                raise Conflict("release.overtaken", message, entryId=entry.id)
            await _show(unit, entry, member.previous)
        release.state = ReleaseState.ROLLED_BACK
        await product.releases.put(unit.conn, release)
        unit.audit(Action.RELEASE_ROLLED_BACK)
    return release


async def find(product: Product, actor: Actor, release_id: str) -> Release | None:
    actor.require(Role.EDITOR)
    return await product.batched(product.releases.get).get(release_id)


async def list_releases(
    product: Product, actor: Actor, state: ReleaseState | None, window: Window
) -> Page[Release]:
    actor.require(Role.EDITOR)
    return await product.page(product.releases.newest, window, state=state)


async def blockers_of(product: Product, members: list[Member]) -> list[list[Refusal]]:
    """Say what would stop each member if its release went out now."""
    config, keys = product.config, [(m.entry_id, m.revision) for m in members if m.revision]
    async with product.db.connection() as conn:
        entries = await product.entries.get(conn, [entry_id for entry_id, _ in keys])
        revisions = await product.revisions.get_many(conn, keys)
        paths = {k: config.path(entries[k[0]].type, r.content.slug) for k, r in revisions.items()}
        holders = await product.paths.holders(conn, list(paths.values()))

    def check(member: Member) -> list[Refusal]:
        if (key := (member.entry_id, member.revision or 0)) not in revisions:
            return []
        entry = entries[member.entry_id]
        found = list(blockers(config, entry, revisions[key]))
        if entry.state is State.DELETED:
            found.append(Gone("entry.deleted", "This entry is deleted. Restore it first."))
        if holders.get(paths[key], entry.id) != entry.id:
            found.append(Conflict("slug.taken", f"The path {paths[key]} belongs to another entry."))
        return found

    return [check(member) for member in members]


async def _lock(
    unit: Unit, release_id: str, state: ReleaseState
) -> tuple[Release, list[Member], dict[str, Entry]]:
    product = unit.product
    release = await product.releases.lock(unit.conn, release_id)
    release.require(state)
    unit.cause |= {"release": release_id}
    members = await product.releases.members(unit.conn, [release_id])
    entries = await product.entries.lock_many(unit.conn, [member.entry_id for member in members])
    return release, [member for member in members if member.entry_id in entries], entries


async def _show(unit: Unit, entry: Entry, revision: int | None) -> None:
    try:
        if revision is None:
            await publishing.take_offline(unit, entry)
        else:
            await publishing.publish_revision(unit, require_editable(unit, entry), revision)
    except Refusal as refusal:
        refusal.details["entryId"] = entry.id
        raise


async def _put_members(unit: Unit, release: Release, targets: Targets) -> None:
    product = unit.product
    present = {
        member.entry_id for member in await product.releases.members(unit.conn, [release.id])
    }
    if len(present | targets.keys()) > MAX_MEMBERS:
        raise TooLarge("the members of a release", MAX_MEMBERS)
    entries = await product.entries.lock_many(unit.conn, list(targets))
    for entry_id, revision in targets.items():
        if entry_id not in entries:
            raise no_such_entry(entry_id)
        if revision is not None and not 1 <= revision <= entries[entry_id].head:
            raise no_such_revision(entry_id, revision)
    members = [Member(release.id, entry_id, revision) for entry_id, revision in targets.items()]
    await product.releases.put_members(unit.conn, members)


def _checked(name: str) -> str:
    if not 0 < len(name := name.strip()) <= MAX_NAME:
        raise Invalid("name", f"Give 1 to {MAX_NAME} characters.")
    return name
