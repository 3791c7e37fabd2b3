"""Saying who sent a request."""

from domain.core.actors import ANONYMOUS, Actor
from domain.core.config import CoreConfig
from domain.core.errors import Unauthenticated
from services.accounts import people, sessions
from services.accounts.oidc import issuer_of
from services.accounts.secrets import hashed
from services.core.product import Product
from stores.accounts.tokens import TokenStore


async def identify(product: Product[CoreConfig], authorization: str | None) -> Actor:
    """A bad token is refused, not treated as none."""
    if not authorization:
        return ANONYMOUS
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() == "bearer" and token.isascii():
        if token.count(".") == 2 and (issuer := product.service(issuer_of)):
            return await _admitted(product, await issuer.verify(token.strip()))
        by_hash = product.batched(product.store(TokenStore).by_hash)
        if found := await by_hash.get(hashed(token.strip())):
            if found.expires_at and found.expires_at <= product.now():
                raise Unauthenticated("auth.token_expired", "The token has expired.")
            return found.actor
    elif scheme == sessions.SCHEME:
        return await sessions.actor_of(product, token)
    raise Unauthenticated("auth.required", "The bearer token is unknown or revoked.")


async def _admitted(product: Product[CoreConfig], actor: Actor) -> Actor:
    """A person whom the issuer vouches for joins the team, unless they were deactivated here."""
    if not actor.is_person:
        return actor
    person = (await people.by_id(product, [actor.id])).get(actor.id)
    if person and person.deactivated_at:
        raise Unauthenticated("auth.deactivated", "This account is deactivated.")
    if not (person and (person.email or (person.role, person.scope) == (actor.role, actor.scope))):
        async with product.transaction(actor) as unit:
            await people.note_seen(unit, actor, from_issuer=True)
    return actor
