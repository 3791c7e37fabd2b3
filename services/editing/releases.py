"""Assembling a release, putting it out and rolling it back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from domain.content.entries import Entry, deleted, no_such_entry, no_such_revision
from domain.content.rights import require_in_scope
from domain.content.states import State
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, Refusal, TooLarge, expect_version
from domain.core.ids import new_id
from domain.core.paging import Page, Window
from domain.editing.releases import MAX_MEMBERS, Member, Release, ReleaseState
from services.content.access import require_own
from services.content.product import Product, UnitOfWork
from services.core.batching import grouped
from services.editing import carrying, decisions, forecasts, intents
from services.publishing.batches import in_batches
from stores.content.entries import EntryStore
from stores.content.reach import reach_of
from stores.content.revisions import RevisionStore
from stores.editing.intents import IntentStore
from stores.editing.jobs import JobStore
from stores.editing.releases import ReleaseStore

MAX_NAME = 200
LOCK = "releases"

Targets = Mapping[str, int | None]
"""The revision to make live for each entry, or None to take it offline."""


async def create(product: Product, actor: Actor, name: str, targets: Targets) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await start(unit, name)
        await _put_members(unit, release, targets)
    return release


async def start(unit: UnitOfWork, name: str) -> Release:
    release_id = new_id("rel", unit.now)
    release = Release(release_id, _checked(name), ReleaseState.OPEN, unit.actor.id, unit.now)
    await unit.store(ReleaseStore).put(unit.conn, release)
    unit.audit(Action.RELEASE_CREATED, release=release_id)
    return release


async def update(
    product: Product,
    actor: Actor,
    release_id: str,
    name: str | None,
    add: Targets,
    remove: list[str],
    expected: int | None,
) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await lock_open(unit, release_id, expected)
        release.name = release.name if name is None else _checked(name)
        release.version += 1
        await product.store(ReleaseStore).put(unit.conn, release)
        await product.store(ReleaseStore).remove_members(unit.conn, release_id, remove)
        await _put_members(unit, release, add)
        if await product.store(JobStore).waiting(unit.conn, [release_id]):
            await require_none_deleted(unit, release_id)
    return release


async def delete(product: Product, actor: Actor, release_id: str) -> str:
    """Forget the release. What it published stays as it is."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        await product.store(ReleaseStore).lock(unit.conn, release_id, unit.actor)
        await product.store(ReleaseStore).delete(unit.conn, release_id)
        unit.audit(Action.RELEASE_DELETED, release=release_id)
    return release_id


async def publish(product: Product, actor: Actor, release_id: str, expected: int | None) -> Release:
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await lock_open(unit, release_id, expected)
        await put_out(unit, release, due=None)
        await product.store(JobStore).cancel_waiting(unit.conn, release_id)
    return release


async def lock_open(unit: UnitOfWork, release_id: str, expected: int | None = None) -> Release:
    release = await unit.store(ReleaseStore).lock(unit.conn, release_id, unit.actor)
    release.require(ReleaseState.OPEN)
    expect_version("release", expected, release.version)
    return release


async def require_none_deleted(unit: UnitOfWork, release_id: str) -> None:
    """For a release that is scheduled, which would otherwise fail when no one is looking."""
    members = await unit.store(ReleaseStore).members(unit.conn, [release_id])
    ids = [member.entry_id for member in members if member.revision]
    for entry in (await unit.store(EntryStore).lock_many(unit.conn, ids)).values():
        if entry.state is State.DELETED:
            raise deleted(entry.id)


async def put_out(unit: UnitOfWork, release: Release, due: datetime | None) -> None:
    members, entries = await _lock_members(unit, release)
    if due and not members:
        raise Conflict("release.empty", "The release held no entries when its time came.")
    seen = await intents.plan(unit, list(entries))
    await unit.store(IntentStore).preload(unit.conn, [member.intent(due) for member in members])
    async for member in in_batches(unit, members, lambda m: (entries[m.entry_id], m.revision)):
        entry, intent = entries[member.entry_id], member.intent(due)
        member.previous, member.seen = entry.live, seen[entry.id]
        with _blaming(entry):
            await decisions.show(unit, entry, member.revision, intent)
    await record_as_out(unit, release, members)


async def record_as_out(unit: UnitOfWork, release: Release, members: list[Member]) -> None:
    release.state, release.published_at = ReleaseState.PUBLISHED, unit.now
    await unit.store(ReleaseStore).put(unit.conn, release)
    await unit.store(ReleaseStore).put_members(unit.conn, members)
    unit.audit(Action.RELEASE_PUBLISHED)


async def roll_back(product: Product, actor: Actor, release_id: str) -> Release:
    """Put back what was live before, unless that would undo a later decision."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        release = await product.store(ReleaseStore).lock(unit.conn, release_id, unit.actor)
        release.require(ReleaseState.PUBLISHED)
        members, entries = await _lock_members(unit, release)
        await unit.store(IntentStore).preload(unit.conn, [member.rollback for member in members])
        async for member in in_batches(unit, members, lambda m: (entries[m.entry_id], m.previous)):
            with _blaming(entry := entries[member.entry_id]):
                entry = await decisions.show(unit, entry, member.previous, member.rollback)
                if member.revision and member.previous:
                    await carrying.take_back(unit, entry, member.revision, member.previous)
        release.state = ReleaseState.ROLLED_BACK
        await product.store(ReleaseStore).put(unit.conn, release)
        unit.audit(Action.RELEASE_ROLLED_BACK)
    return release


async def find(product: Product, actor: Actor, release_id: str) -> Release | None:
    actor.require(Role.EDITOR)
    store = product.store(ReleaseStore)
    if actor.scope and not await product.read(store.is_reached, release_id, actor):
        return None
    return await product.batched(store.get).get(release_id)


async def list_releases(
    product: Product, actor: Actor, state: ReleaseState | None, entry_id: str | None, window: Window
) -> Page[Release]:
    actor.require(Role.EDITOR)
    store = product.store(ReleaseStore)
    listed = store.newest_in_scope if actor.scope else store.newest
    return await product.page(
        listed, window, state=state, entry_id=entry_id, caller=actor.id, **reach_of(actor)
    )


async def members_of(product: Product, ids: list[str]) -> list[list[Member]]:
    members = await product.read(product.store(ReleaseStore).members, ids)
    return grouped(ids, ((member.release_id, member) for member in members))


async def blockers_of(product: Product, members: list[Member]) -> list[list[Refusal]]:
    """Say what would stop each member if its release went out now."""
    keys = [(member.entry_id, member.revision or 0) for member in members]
    async with product.db.connection() as conn:
        releases = await product.store(ReleaseStore).get(
            conn, list({each.release_id for each in members})
        )
        due = {
            job.release_id: job.due
            for job in await product.store(JobStore).waiting(conn, list(releases))
        }
        planned = [member.intent(due.get(member.release_id)) for member in members]
        objections = await intents.objections(conn, product, planned)
        revisions = await product.store(RevisionStore).get_many(conn, keys)
    blockers = await forecasts.future_blockers(product, list(revisions.values()))
    by_key = dict(zip(revisions, blockers, strict=True))
    waiting = {id for id, release in releases.items() if release.state is ReleaseState.OPEN}
    return [
        by_key.get(key, []) + ([objection] if objection and member.release_id in waiting else [])
        for member, key, objection in zip(members, keys, objections, strict=True)
    ]


async def _lock_members(
    unit: UnitOfWork, release: Release
) -> tuple[list[Member], dict[str, Entry]]:
    """One release at a time: two that take each other's paths would deadlock."""
    product = unit.product
    unit.audit_context |= {"release": release.id}
    await unit.lock(LOCK)
    members = await product.store(ReleaseStore).members(unit.conn, [release.id])
    entries = await product.store(EntryStore).lock_many(
        unit.conn, [member.entry_id for member in members]
    )
    for entry in entries.values():  # one may have been moved before it was locked
        require_own(unit.actor, entry)
    return [member for member in members if member.entry_id in entries], entries


@contextmanager
def _blaming(entry: Entry) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.details["entryId"] = entry.id
        raise


async def _put_members(unit: UnitOfWork, release: Release, targets: Targets) -> None:
    product = unit.product
    present = {
        member.entry_id
        for member in await product.store(ReleaseStore).members(unit.conn, [release.id])
    }
    if len(present | targets.keys()) > MAX_MEMBERS:
        raise TooLarge("the members of a release", MAX_MEMBERS)
    entries = await product.store(EntryStore).lock_many(unit.conn, list(targets))
    for entry_id, revision in targets.items():
        if entry_id not in entries:
            raise no_such_entry(entry_id)
        require_own(unit.actor, entries[entry_id])
        if revision is not None and not 1 <= revision <= entries[entry_id].head:
            raise no_such_revision(entry_id, revision)
        if revision and unit.actor.scope:
            named = await product.store(RevisionStore).get(unit.conn, entry_id, revision)
            require_in_scope(unit.actor, entries[entry_id], named.content)
    seen = await intents.plan(unit, list(targets))
    members = [Member(release.id, id, revision, seen=seen[id]) for id, revision in targets.items()]
    await product.store(ReleaseStore).put_members(unit.conn, members)
    for member in members:
        unit.audit(
            Action.RELEASE_MEMBER_ADDED, member.entry_id, member.revision, release=release.id
        )


def _checked(name: str) -> str:
    if not 0 < len(name := name.strip()) <= MAX_NAME:
        raise Invalid("name", f"Give 1 to {MAX_NAME} characters.")
    return name
