"""Telling people what concerns them, in the commit that causes it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from domain.accounts.people import Person
from domain.core.actors import Actor, Role
from domain.core.ids import new_id
from domain.core.paging import Page, Window
from domain.editing.jobs import Job, JobStatus
from domain.editing.notifications import KEPT, Notification, NotificationKind
from services.accounts import people
from services.content.product import Product, UnitOfWork
from services.core.hooks import Hook
from services.editing import team
from stores.accounts.people import PeopleStore
from stores.content.entries import EntryStore
from stores.content.reach import reach_of
from stores.editing.notifications import NotificationStore

NOTIFIED = Hook[Callable[[UnitOfWork, Person, Notification], None]]()
_OF_JOBS = {
    JobStatus.FAILED: NotificationKind.JOB_FAILED,
    JobStatus.SKIPPED: NotificationKind.JOB_SKIPPED,
}


def tell(
    unit: UnitOfWork,
    whom: Iterable[Person],
    kind: NotificationKind,
    *,
    entry_id: str | None,
    release_id: str | None = None,
    comment_id: str | None = None,
    reason: str | None = None,
) -> None:
    """No one is told of what they did themselves, but for what it did to a job."""
    about = entry_id, release_id, comment_id, reason
    for person in whom:
        if person.id != unit.actor.id or kind in _OF_JOBS.values():
            id = new_id("ntf", unit.now)
            notification = Notification(id, person.id, kind, unit.actor.name, unit.now, *about)
            unit.store(NotificationStore).add(unit.writes, [notification])
            for follow in unit.product.plugged(NOTIFIED):
                follow(unit, person, notification)


async def tell_of_job(unit: UnitOfWork, job: Job) -> None:
    """Whoever scheduled it is told. If they cannot act on it, the editors who can are."""
    if not (kind := _OF_JOBS.get(job.status)):
        return
    if job.entry_id:
        entries = await unit.store(EntryStore).get(unit.conn, [job.entry_id])
        (able,) = await team.colleagues(unit.conn, unit.product, [entries[job.entry_id]])
    else:
        editors = await unit.store(PeopleStore).at_least(unit.conn, Role.EDITOR)
        able = [each for each in editors if each.scope is None or each.id == job.actor]
    able = [each for each in able if each.actor.has(Role.EDITOR)]
    whom = [each for each in able if each.id == job.actor] or able
    tell(unit, whom, kind, entry_id=job.entry_id, release_id=job.release_id, reason=job.last_error)


async def inbox(product: Product, actor: Actor, unread: bool, window: Window) -> Page[Notification]:
    actor.require(Role.AUTHOR)
    newest = product.store(NotificationStore).newest
    return await product.page(newest, window, caller=actor.id, unread=unread, **reach_of(actor))


async def mark_read(product: Product, actor: Actor, ids: list[str] | None) -> int:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        return await unit.store(NotificationStore).mark_read(unit.conn, actor.id, ids, unit.now)


async def choose_mail(product: Product, actor: Actor, kinds: list[NotificationKind]) -> Person:
    actor.require(Role.AUTHOR)
    people.require_person(actor)
    muted = [kind.value for kind in NotificationKind if kind not in kinds]
    async with product.transaction(actor) as unit:
        person = await people.lock(unit, actor.id)
        return await people.store(unit, person, replace(person, muted=muted))


async def prune(product: Product) -> None:
    await product.write(product.store(NotificationStore).prune, product.now() - KEPT)
