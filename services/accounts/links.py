"""The links that set a password: the first account's, an invitation and a reset."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from domain.accounts.credentials import RESET_LIFE, SETUP_LIFE, Link, Purpose, dead_link, link_url
from domain.accounts.people import Person, checked_email, checked_name
from domain.accounts.scopes import require_suited
from domain.accounts.settings import AccountsConfig, MailConfig
from domain.core.actors import OPERATOR, Actor, Role, Scope
from domain.core.audit import Action
from domain.core.config import CoreConfig
from domain.core.errors import Conflict, NotFound
from domain.core.ids import new_id
from services.accounts import passwords, people, sessions
from services.accounts.people import Unit
from services.accounts.secrets import hashed, new_secret
from services.accounts.throttling import Throttle, limits_for
from services.core.hooks import Hook
from services.core.product import Product
from stores.accounts.credentials import AccountLinkStore, SessionStore
from stores.accounts.people import PeopleStore

LINK_TO_MAIL = Hook[Callable[..., Awaitable[None]]]()
"""Each is given the unit of work and the link."""
RESET_ANSWER_SECONDS = 0.5
"""An answer waits this long, so that its time does not tell whether a mail was queued."""
UNNAMED = "Invited person"


class HandedLink(NamedTuple):
    person: Person
    url: str
    expires_at: datetime
    mailed: bool


async def invite(
    product: Product[CoreConfig],
    actor: Actor,
    email: str,
    role: Role,
    scope: Scope | None = None,
    name: str | None = None,
    person_id: str | None = None,
) -> HandedLink:
    """Inviting someone again replaces their link."""
    actor.require(Role.ADMIN)
    require_suited(role, scope)
    email, name = checked_email(email), None if name is None else checked_name(name)
    async with product.transaction(actor) as unit:
        await unit.lock(people.LOCK)
        holder, _ = await unit.store(PeopleStore).by_email(unit.conn, email)
        new = Person(new_id("usr", unit.now), UNNAMED, None, None, unit.now)
        before = (holder or new) if person_id is None else await people.lock(unit, person_id)
        if before.deactivated_at:
            raise people.deactivated()
        if before.has_account:
            message = f"{before.name} has an account already."
            raise Conflict("person.exists", message, field="email", personId=before.id)
        after = replace(before, email=email, role=role, scope=scope, name=name or before.name)
        person = await people.store(unit, before, after)
        limits = scope and scope.as_json()
        unit.audit(Action.PERSON_INVITED, person=person.id, role=role.name.lower(), scope=limits)
        await unit.store(AccountLinkStore).remove_of(unit.conn, person.id)
        life = timedelta(days=product.config.section(AccountsConfig).invitation_days)
        return await _hand(unit, person, Purpose.INVITATION, life, mail=True)


async def reset_link(product: Product[CoreConfig], actor: Actor, person_id: str) -> HandedLink:
    """For an admin to hand over."""
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        person = await people.lock(unit, person_id)
        if person.deactivated_at:
            raise people.deactivated()
        if not person.has_account:
            raise Conflict("person.no_account", "This person has no account. Invite them.")
        unit.audit(Action.PERSON_RESET_OFFERED, person=person_id)
        return await _hand(unit, person, Purpose.RESET, RESET_LIFE, mail=False)


async def reset_link_by_email(product: Product[CoreConfig], actor: Actor, email: str) -> HandedLink:
    actor.require(Role.ADMIN)
    person, _ = await product.read(product.store(PeopleStore).by_email, checked_email(email))
    if person is None:
        raise NotFound("person.not_found", "No one has this address.")
    return await reset_link(product, actor, person.id)


async def ask_for_reset(product: Product[CoreConfig], email: str, client: str) -> None:
    """It ends alike whether or not the address has an account."""
    if not product.config.optional(MailConfig):
        raise Conflict("mail.not_configured", "This site sends no mail. Ask an admin for a link.")
    email, clock = checked_email(email), asyncio.get_running_loop().time
    async with product.service(Throttle).attempt(limits_for(product, "reset", email, client)):
        answer_at = clock() + RESET_ANSWER_SECONDS
        async with product.transaction(OPERATOR) as unit:
            await unit.lock(people.LOCK)
            person, _ = await unit.store(PeopleStore).by_email(unit.conn, email)
            if person and person.has_account and not person.deactivated_at:
                await _hand(unit, person, Purpose.RESET, RESET_LIFE, mail=True)
    await asyncio.sleep(answer_at - clock())


async def setup_secret(product: Product[CoreConfig]) -> str | None:
    """The secret of a link that makes the first account, while there is none."""
    async with product.transaction(OPERATOR) as unit:
        if await unit.store(PeopleStore).any_account(unit.conn):
            return None
        return (await _add(unit, None, Purpose.SETUP, SETUP_LIFE))[1]


async def _hand(
    unit: Unit, person: Person, purpose: Purpose, life: timedelta, *, mail: bool
) -> HandedLink:
    config = unit.product.config
    link, secret = await _add(unit, person.id, purpose, life)
    if mail := mail and bool(config.optional(MailConfig)):
        await unit.notify(LINK_TO_MAIL, link)
    return HandedLink(person, link_url(config.base_url, secret), link.expires_at, mail)


async def _add(
    unit: Unit, person_id: str | None, purpose: Purpose, life: timedelta
) -> tuple[Link, str]:
    link = Link(new_id("lnk", unit.now), purpose, person_id, unit.now + life)
    await unit.store(AccountLinkStore).add(unit.conn, link, hashed(secret := new_secret("ml")))
    return link, secret


async def describe(product: Product[CoreConfig], secret: str) -> tuple[Link, Person | None]:
    """Looking does not use the link up, so a mail scanner that opens it does no harm."""
    link = await product.read(product.store(AccountLinkStore).find, hashed(secret), product.now())
    if link is None:
        raise dead_link()
    return link, (await people.by_id(product, [link.person_id])).get(link.person_id or "")


async def use(
    product: Product[CoreConfig],
    secret: str,
    password: str,
    name: str,
    email: str,
    user_agent: str,
) -> str:
    """Set the password, end all other links and sessions, and return a new session's secret."""
    await describe(product, secret)
    async with product.service(Throttle).attempt({}):
        hash = await passwords.hash_of(password)
    async with product.transaction(OPERATOR) as unit:
        await unit.lock(people.LOCK)
        link = await unit.store(AccountLinkStore).find(unit.conn, hashed(secret), unit.now)
        if link is None:
            raise dead_link()
        if link.person_id:
            before = person = await people.lock(unit, link.person_id)
        else:
            before = Person(new_id("usr", unit.now), UNNAMED, Role.ADMIN, None, unit.now)
            person = replace(before, email=checked_email(email))
        if link.purpose is not Purpose.RESET:
            is_public = person.actor.has(Role.AUTHOR)
            person = replace(
                person, name=checked_name(name), joined_at=unit.now, is_public=is_public
            )
        unit.actor = (await people.store(unit, before, person)).actor
        await unit.store(PeopleStore).set_password(unit.conn, person.id, hash)
        for owner in (person.id, None):
            await unit.store(AccountLinkStore).remove_of(unit.conn, owner)
        await unit.store(SessionStore).end_all(unit.conn, person.id)
        unit.wakes.add(people.RIGHTS_CHANGED)
        unit.audit(Action.PERSON_PASSWORD_SET, person=person.id, by=link.purpose)
        return await sessions.start(unit, user_agent)
