"""Making, revoking and checking access tokens."""

from datetime import datetime
from typing import Any

import regex

from domain.accounts.scopes import require_suited
from domain.accounts.tokens import AccessToken
from domain.core.actors import Actor, Role, Scope
from domain.core.audit import Action
from domain.core.config import CoreConfig
from domain.core.errors import Conflict, Invalid, NotFound
from domain.core.ids import new_id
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
) -> str:
    """Return a new token. One with a revoked token's name is the same person's."""
    actor.require(Role.ADMIN)
    require_suited(role, scope)
    if not _NAME.fullmatch(name):
        raise Invalid(
            "name", f"Use up to 100 letters, digits, inner spaces and {_SIGNS}, not signs alone."
        )
    token = new_secret("mh")
    async with product.transaction(actor) as unit:
        subject = f"svc:{name}"
        if not service:
            earlier = await product.store(TokenStore).subject(unit.conn, name)
            subject = earlier if earlier and earlier != subject else new_id("usr", unit.now)
        made = AccessToken(Actor(subject, name, role, scope=scope), unit.now, expires_at)
        if not await product.store(TokenStore).add(unit.conn, made, hashed(token)):
            raise Conflict("token.exists", f"There is a token named {name}. Revoke it first.")
        limits: dict[str, Any] = {"scope": scope.as_json()} if scope else {}
        unit.audit(
            Action.TOKEN_CREATED, name=name, role=role.name.lower(), subject=subject, **limits
        )
    return token


async def revoke(product: Product[CoreConfig], actor: Actor, name: str) -> None:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        if not await product.store(TokenStore).revoke(unit.conn, name):
            raise _no_such_token(name)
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
