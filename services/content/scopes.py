"""Scopes, against the product's types, languages and term trees."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from domain.accounts.scopes import ScopeRequest
from domain.core.actors import Actor, Role, Scope
from domain.core.errors import Invalid
from domain.core.validation import parse_input
from services.accounts import authenticating
from services.content.product import Product
from stores.content.terms import TermStore
from stores.core.database import Connection


async def authenticate(product: Product, authorization: str | None) -> Actor:
    """Say who is calling, with all that their scope covers at this moment."""
    actor = await authenticating.identify(product, authorization)
    if not (actor.scope and actor.scope.terms):
        return actor
    below = await product.batched(product.store(TermStore).descendants).load(actor.scope.terms)
    return _with(actor, below)


async def with_descendants(conn: Connection, product: Product, actors: list[Actor]) -> list[Actor]:
    """For those whose rights were read from a record."""
    ids = {id for actor in actors if actor.scope for id in actor.scope.terms or ()}
    below = await product.store(TermStore).descendants(conn, list(ids)) if ids else {}
    return [_with(actor, below) for actor in actors]


def _with(actor: Actor, below: Mapping[str, list[str]]) -> Actor:
    if not (actor.scope and actor.scope.terms):
        return actor
    ids = frozenset(id for term in actor.scope.terms for id in below.get(term, ()))
    return replace(actor, scope=replace(actor.scope, below=ids))


async def checked(product: Product, actor: Actor, given: Mapping[str, Any] | None) -> Scope | None:
    """Read the scope that an admin grants."""
    actor.require(Role.ADMIN)
    if not (scope := parse_input(ScopeRequest, given or {}, "scope").known(product.config)):
        return None
    if not scope.terms:
        return scope
    found = await product.read(product.store(TermStore).get, list(scope.terms))
    for id in (id for id in scope.terms if id not in found):
        raise Invalid("scope.terms", f"There is no term with the id {id}.")
    return replace(scope, terms=tuple(sorted({term.id for term in found.values()})))
