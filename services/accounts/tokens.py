"""Making, revoking and checking access tokens."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import regex

from domain.accounts.scopes import capped, require_suited
from domain.accounts.tokens import AccessToken
from domain.core.actors import Actor, Role, Scope
from domain.core.audit import Action
from domain.core.config import CoreConfig
from domain.core.errors import Conflict, Invalid, NotFound
from domain.core.ids import new_id
from services.accounts import people
from services.accounts.secrets import hashed, new_secret
from services.core.product import Product
from stores.accounts.tokens import TokenStore

_SIGNS = ". @ ' + - _"
_NAME = regex.compile(r"(?! )(?=.*\w)[\w .@'’+-]{1,100}(?<! )")


async def create(
    product: Product[CoreConfig],
    actor: Actor,
    name: str,
    role: Role,
    *,
    service: bool,
    expires_at: datetime | None = None,
    scope: Scope | None = None,
    person_id: str | None = None,
) -> str:
    """Return a new token. One with a revoked token's name is the same person's."""
    actor.require(Role.ADMIN)
    require_suited(role, scope)
    if service and person_id is not None:
        raise Invalid("personId", "A service's token is no person's.")
    if not _NAME.fullmatch(name):
        raise Invalid(
            "name", f"Use up to 100 letters, digits, inner spaces and {_SIGNS}, not signs alone."
        )
    token = new_secret("mh")
    async with product.transaction(actor) as unit:
        if service:
            bearer = Actor(f"svc:{name}", name, role, scope=scope)
        else:
            bearer = await _person_for(unit, Actor(person_id or "", name, role, scope=scope))
        made, subject, scope = AccessToken(bearer, unit.now, expires_at), bearer.id, bearer.scope
        if not await product.store(TokenStore).add(unit.conn, made, hashed(token)):
            raise Conflict("token.exists", f"There is a token named {name}. Revoke it first.")
        limits: dict[str, Any] = {"scope": scope.as_json()} if scope else {}
        unit.audit(
            Action.TOKEN_CREATED, name=name, role=role.name.lower(), subject=subject, **limits
        )
    return token


async def _person_for(unit: people.Unit, asked: Actor) -> Actor:
    """The token of someone with an account has no right that they lack."""
    await unit.lock(people.LOCK)
    if asked.id and not (await people.lock(unit, asked.id)).email:
        raise Conflict("person.no_account", "This person has no account. Invite them.")
    earlier = asked.id or await unit.store(TokenStore).subject(unit.conn, asked.name) or ""
    bearer = replace(asked, id=earlier if earlier.startswith("usr_") else new_id("usr", unit.now))
    person = await people.note_seen(unit, bearer)
    if person.deactivated_at:
        raise people.deactivated()
    allowed = capped(bearer, person.actor, person.actor)
    if allowed.role != asked.role:
        raise Invalid("role", f"That is beyond the rights of {person.name}.")
    return allowed


async def revoke(product: Product[CoreConfig], actor: Actor, name: str) -> None:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        await unit.lock(people.LOCK)
        if not (token := await product.store(TokenStore).revoke(unit.conn, name)):
            raise _no_such_token(name)
        if token.actor.is_person:
            await people.note_seen(unit, replace(token.actor, role=None, scope=None))
        unit.wakes.add(people.RIGHTS_CHANGED)
        unit.audit(Action.TOKEN_REVOKED, name=name)


async def set_expiry(
    product: Product[CoreConfig], actor: Actor, name: str, expires_at: datetime | None
) -> AccessToken:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        token = await product.store(TokenStore).set_expiry(unit.conn, name, expires_at)
        if token is None:
            raise _no_such_token(name)
        unit.audit(Action.TOKEN_EXPIRY_SET, name=name, expiresAt=expires_at)
    return token


async def any_made(product: Product[CoreConfig]) -> bool:
    return await product.read(product.store(TokenStore).any_made)


async def list_tokens(product: Product[CoreConfig], actor: Actor) -> list[AccessToken]:
    actor.require(Role.ADMIN)
    return await product.read(product.store(TokenStore).all)


def _no_such_token(name: str) -> NotFound:
    return NotFound("token.not_found", f"No token named {name} is in force.")
