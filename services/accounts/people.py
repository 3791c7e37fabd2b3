"""Listing people, changing their rights, and deactivating them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace

from domain.accounts.people import Person, checked_email, no_such_person
from domain.accounts.scopes import capped, require_suited
from domain.core.actors import Actor, Role, Scope
from domain.core.audit import Action
from domain.core.config import CoreConfig
from domain.core.errors import Conflict, Forbidden
from domain.core.paging import Page, Window
from services.core.hooks import Hook
from services.core.product import Product
from services.core.unit_of_work import UnitOfWork
from stores.accounts.credentials import AccountLinkStore, SessionStore
from stores.accounts.people import PeopleStore
from stores.accounts.tokens import TokenStore
from stores.core.state import StateStore

LOCK = "people"
"""Held by whoever changes a person, a token or a password, or starts a session."""
RIGHTS_CHANGED = "rights"
"""Wakes each process to check its subscriptions."""
PROFILE_CHANGED = Hook[Callable[..., Awaitable[None]]]()
"""Each is given the unit of work and the id of a person of whom readers now see something else."""
DEACTIVATED = Hook[Callable[..., Awaitable[None]]]()
"""Each is given the unit of work and the person's id."""
Unit = UnitOfWork[CoreConfig]


async def page(product: Product[CoreConfig], actor: Actor, window: Window) -> Page[Person]:
    actor.require(Role.AUTHOR)
    return await product.page(
        product.store(PeopleStore).by_name, window, everyone=actor.has(Role.ADMIN)
    )


async def by_id(product: Product[CoreConfig], ids: Iterable[str | None]) -> Mapping[str, Person]:
    return await product.batched(product.store(PeopleStore).get).load(id for id in ids if id)


async def lock(unit: Unit, person_id: str) -> Person:
    await unit.lock(LOCK)
    if person := (await unit.store(PeopleStore).get(unit.conn, [person_id])).get(person_id):
        return person
    raise no_such_person(person_id)


def require_person(actor: Actor) -> None:
    actor.require(Role.READER)
    if not actor.is_person:
        raise Forbidden("auth.forbidden", "This is for people, not for a service's token.")


async def store(unit: Unit, before: Person, after: Person) -> Person:
    """The one way in which a locked person changes: their tokens and bylines follow."""
    people, conn = unit.store(PeopleStore), unit.conn
    if before.is_admin and not after.is_admin:
        others = [each for each in await people.at_least(conn, Role.ADMIN) if each.id != before.id]
        if not any(each.has_account or not before.has_account for each in others):
            raise Conflict("person.last_admin", "This is the last admin. Make another first.")
    if after.email and after.email != before.email:
        await require_free(unit, after.email)
        await unit.store(AccountLinkStore).remove_of(conn, after.id)
    await people.put(conn, after)
    if after.role and (before.role, before.scope) != (after.role, after.scope):
        for token in await unit.store(TokenStore).of_subject(conn, after.id):
            rights = capped(token.actor, before.actor, replace(after, deactivated_at=None).actor)
            await unit.store(TokenStore).set_rights(conn, rights)
    if before.actor != after.actor:
        unit.wakes.add(RIGHTS_CHANGED)
    if before.profile != after.profile:
        await unit.store(StateStore).raise_epoch(conn)
        await unit.notify(PROFILE_CHANGED, after.id)
    return after


async def require_free(unit: Unit, email: str) -> None:
    holder, _ = await unit.store(PeopleStore).by_email(unit.conn, email)
    if holder:
        message = f"{holder.name} has this address already."
        raise Conflict("person.exists", message, field="email", personId=holder.id)


async def set_rights(
    product: Product[CoreConfig], actor: Actor, person_id: str, role: Role, scope: Scope | None
) -> Person:
    actor.require(Role.ADMIN)
    require_suited(role, scope)
    async with product.transaction(actor) as unit:
        person = await lock(unit, person_id)
        if person.from_issuer and not person.email:
            message = "The identity provider gives this person's rights. Change them there."
            raise Conflict("person.from_issuer", message)
        limits = scope and scope.as_json()
        unit.audit(Action.PERSON_RIGHTS_SET, person=person_id, role=role.name.lower(), scope=limits)
        return await store(unit, person, replace(person, role=role, scope=scope))


async def set_email(
    product: Product[CoreConfig], actor: Actor, person_id: str, email: str
) -> Person:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        person = await lock(unit, person_id)
        if not person.email:
            raise Conflict("person.no_account", "This person has no account. Invite them.")
        unit.audit(Action.PERSON_EMAIL_SET, person=person_id)
        return await store(unit, person, replace(person, email=checked_email(email)))


async def deactivate(product: Product[CoreConfig], actor: Actor, person_id: str) -> Person:
    """End every way in. What they wrote, and their byline, stay."""
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        person = await lock(unit, person_id)
        if person.deactivated_at:
            return person
        await unit.store(SessionStore).end_all(unit.conn, person_id)
        await unit.store(AccountLinkStore).remove_of(unit.conn, person_id)
        for token in await unit.store(TokenStore).of_subject(unit.conn, person_id):
            await unit.store(TokenStore).revoke(unit.conn, token.actor.name)
        await unit.notify(DEACTIVATED, person_id)
        unit.audit(Action.PERSON_DEACTIVATED, person=person_id)
        role = person.role if person.email or person.from_issuer else None
        return await store(unit, person, replace(person, role=role, deactivated_at=unit.now))


async def reactivate(product: Product[CoreConfig], actor: Actor, person_id: str) -> Person:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        person = await lock(unit, person_id)
        if not person.deactivated_at:
            return person
        unit.audit(Action.PERSON_REACTIVATED, person=person_id)
        return await store(unit, person, replace(person, deactivated_at=None))


async def note_seen(unit: Unit, actor: Actor, *, from_issuer: bool = False) -> Person:
    """Someone without an account has the rights of their latest token or JWT."""
    await unit.lock(LOCK)
    known = (await unit.store(PeopleStore).get(unit.conn, [actor.id])).get(actor.id)
    person = known or Person(actor.id, actor.name, None, None, unit.now, from_issuer=from_issuer)
    if not (person.email or person.deactivated_at):
        person.role, person.scope = actor.role, actor.scope
        await unit.store(PeopleStore).put(unit.conn, person)
    return person


def deactivated() -> Conflict:
    return Conflict("person.deactivated", "This person is deactivated. Reactivate them first.")
