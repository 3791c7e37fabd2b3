"""Signing in with a password, and the sessions that it starts."""

from contextlib import suppress
from datetime import timedelta

from domain.accounts.credentials import Session, checked_password, wrong_password
from domain.accounts.people import clean_email
from domain.accounts.settings import AccountsConfig
from domain.core.actors import ANONYMOUS, OPERATOR, Actor
from domain.core.audit import Action
from domain.core.config import CoreConfig
from domain.core.errors import Invalid, NotFound, Unavailable
from domain.core.ids import new_id
from services.accounts import passwords, people
from services.accounts.people import Unit
from services.accounts.secrets import hashed, new_secret
from services.accounts.throttling import Throttle, limits_for
from services.core.product import Product
from stores.accounts.credentials import AccountLinkStore, AttemptStore, SessionStore
from stores.accounts.people import PeopleStore

SCHEME = "Session"
"""A cookie's secret is passed on as an Authorization value of this scheme."""
SEEN_EVERY = timedelta(minutes=5)


async def sign_in(
    product: Product[CoreConfig], email: str, password: str, client: str, user_agent: str
) -> str:
    """Return a new session's secret. An unknown address fares exactly as a wrong password."""
    try:
        email = clean_email(email)
    except ValueError:
        email = "not an address"
    by_email, throttle = product.store(PeopleStore).by_email, product.service(Throttle)
    async with throttle.attempt(limits := limits_for(product, "sign in", email, client)):
        _, hash = await product.read(by_email, email)
        if not await passwords.matches(hash, password):
            raise wrong_password()
    async with product.transaction(OPERATOR) as unit:
        await unit.lock(people.LOCK)
        person, current = await by_email(unit.conn, email)
        if person is None or person.deactivated_at or current != hash:
            raise wrong_password()
        unit.actor = person.actor
        secret = await start(unit, user_agent)
    await throttle.forgive(limits)
    return secret


async def start(unit: Unit, user_agent: str) -> str:
    secret, now = new_secret("ms"), unit.now
    end = now + timedelta(days=unit.product.config.section(AccountsConfig).session_days)
    agent = "".join(filter(str.isprintable, user_agent[:300]))
    session = Session(new_id("ses", now), unit.actor.id, now, now, end, agent, hashed(secret))
    await unit.store(SessionStore).add(unit.conn, session)
    unit.audit(Action.SESSION_STARTED, session=session.id)
    return secret


async def actor_of(product: Product[CoreConfig], secret: str) -> Actor:
    """A browser sends its cookie unasked, so one whose session has ended counts as none."""
    store, now = product.store(SessionStore), product.now()
    if not (found := await product.batched(store.by_hash).get(hashed(secret))):
        return ANONYMOUS
    person, session = found
    if session.expires_at <= now or person.deactivated_at:
        return ANONYMOUS
    if session.last_seen_at + SEEN_EVERY <= now:
        session.last_seen_at = now  # for the requests that share this look-up
        with suppress(Unavailable):
            await product.write(store.touch, session.id, now)
    return person.actor


def hash_in(authorization: str | None) -> bytes:
    """The hash of the session by which a request came, if it came by one."""
    return hashed((authorization or "").removeprefix(f"{SCHEME} "))


async def sign_out(product: Product[CoreConfig], authorization: str) -> None:
    await product.write(product.store(SessionStore).end_by_hash, hash_in(authorization))
    product.signals.wake(people.RIGHTS_CHANGED)


async def own(product: Product[CoreConfig], actor: Actor) -> list[Session]:
    people.require_person(actor)
    return await product.read(product.store(SessionStore).of_person, actor.id, product.now())


async def end(product: Product[CoreConfig], actor: Actor, session_id: str) -> str:
    people.require_person(actor)
    async with product.transaction(actor) as unit:
        if not await unit.store(SessionStore).end(unit.conn, actor.id, session_id):
            raise NotFound("session.not_found", f"You have no session with the id {session_id}.")
        unit.audit(Action.SESSION_ENDED, session=session_id)
        unit.wakes.add(people.RIGHTS_CHANGED)
    return session_id


async def change_password(
    product: Product[CoreConfig], actor: Actor, current: str, new: str, authorization: str | None
) -> None:
    """Every other session of theirs ends."""
    people.require_person(actor)
    checked_password(new)
    store, throttle = product.store(PeopleStore), product.service(Throttle)
    person = (await people.by_id(product, [actor.id])).get(actor.id)
    email, refusal = (person and person.email) or "", Invalid("current", "The password is wrong.")
    async with throttle.attempt(limits := limits_for(product, "change", actor.id, actor.id)):
        _, old = await product.read(store.by_email, email)
        if not await passwords.matches(old, current):
            raise refusal
        hash = await passwords.hash_of(new)
    await throttle.forgive(limits)
    async with product.transaction(actor) as unit:
        await unit.lock(people.LOCK)
        if (await store.by_email(unit.conn, email))[1] != old:
            raise refusal
        await store.set_password(unit.conn, actor.id, hash)
        await unit.store(SessionStore).end_all(unit.conn, actor.id, but=hash_in(authorization))
        await unit.store(AccountLinkStore).remove_of(unit.conn, actor.id)
        unit.audit(Action.PERSON_PASSWORD_SET, person=actor.id, by="password")
        unit.wakes.add(people.RIGHTS_CHANGED)


async def prune(product: Product[CoreConfig]) -> None:
    now = product.now()
    await product.write(product.store(SessionStore).prune, now)
    await product.write(product.store(AccountLinkStore).prune, now)
    await product.write(product.store(AttemptStore).prune, now)
