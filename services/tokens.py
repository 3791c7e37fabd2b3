"""Making, revoking and checking access tokens."""

import re
import secrets
from hashlib import sha256

from domain.actors import ANONYMOUS, Actor, Role
from domain.audit import Action
from domain.errors import Conflict, Invalid, NotFound, Unauthenticated
from domain.ids import new_id
from services.product import Product

_NAME = re.compile(r"\w([\w .@'+-]{0,98}\w)?")


async def create(product: Product, actor: Actor, name: str, role: Role, *, service: bool) -> str:
    """Return a new token. One with a revoked token's name is the same person's."""
    actor.require(Role.ADMIN)
    if not _NAME.fullmatch(name):
        raise Invalid("name", "Use up to 100 letters, digits, spaces and . @ ' + - _.")
    token = f"mh_{secrets.token_urlsafe(32)}"
    async with product.transaction(actor) as unit:
        subject = f"svc:{name}"
        if not service:
            earlier = await product.tokens.subject(unit.conn, name)
            subject = earlier if earlier and earlier != subject else new_id("usr", unit.now)
        if not await product.tokens.add(
            unit.conn, Actor(subject, name, role), _hash(token), unit.now
        ):
            raise Conflict("token.exists", f"There is a token named {name}. Revoke it first.")
        unit.audit(Action.TOKEN_CREATED, name=name, role=role.name.lower(), subject=subject)
    return token


async def revoke(product: Product, actor: Actor, name: str) -> None:
    actor.require(Role.ADMIN)
    async with product.transaction(actor) as unit:
        if not await product.tokens.revoke(unit.conn, name):
            raise NotFound("token.not_found", f"No token named {name} is in force.")
        unit.audit(Action.TOKEN_REVOKED, name=name)


async def authenticate(product: Product, authorization: str | None) -> Actor:
    """Say who sent this Authorization value. A bad token is refused, not treated as none."""
    if not authorization:
        return ANONYMOUS
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() == "bearer" and token.isascii():
        hashed = _hash(token.strip())
        if actor := await product.batched(product.tokens.actors).get(hashed):
            return actor
    raise Unauthenticated("auth.required", "The bearer token is unknown or revoked.")


def _hash(token: str) -> bytes:
    # A token holds 256 random bits, so a slow hash would add nothing.
    return sha256(token.encode()).digest()
