"""Scopes as people write them."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from domain.core.actors import Actor, Role, Scope
from domain.core.errors import Invalid
from domain.core.validation import Model


def _some(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("Name at least one, or leave the list out to allow all.")
    return names


Names = Annotated[list[str], Field(max_length=200), AfterValidator(_some)] | None


class ScopeRequest(Model):
    types: Names = None
    terms: Names = None
    languages: Names = None

    def known(self, config: Any) -> Scope | None:
        """As the settings spell it. One that limits nothing is none."""
        for type in self.types or ():
            config.known_type(type, "scope.types")
        languages = self.languages and list(map(config.known_language, self.languages))
        return Scope.of({"types": self.types, "terms": self.terms, "languages": languages})


def require_suited(role: Role, scope: Scope | None) -> None:
    """An admin could lift their own limit, and a reader has only what is published."""
    if scope and role not in {Role.AUTHOR, Role.EDITOR}:
        raise Invalid("scope", "Only an author or an editor can be limited.")


def joined(first: Scope | None, second: Scope | None) -> Scope | None:
    """Both, where one scope can say that without granting more. Otherwise the first."""
    if first is None or second is None:
        return None
    ours, theirs = first.as_json(), second.as_json()
    differing = [name for name in ours if ours[name] != theirs[name]]
    if len(differing) != 1:
        return first
    one, other = ours[differing[0]], theirs[differing[0]]
    return Scope.of(ours | {differing[0]: one and other and [*one, *other]})


def capped(token: Actor, was: Actor, now: Actor) -> Actor:
    """A token that had all its person's rights follows them. Any other never exceeds them."""
    if (token.role, token.scope) == (was.role, was.scope):
        return replace(token, role=now.role, scope=now.scope)
    role = min(token.role or Role.READER, now.role or Role.READER)
    ours, theirs = ((each.scope or Scope()).as_json() for each in (token, now))
    both = {
        name: set(ours[name]) & set(theirs[name])
        if ours[name] and theirs[name]
        else ours[name] or theirs[name]
        for name in ours
    }
    if role is Role.READER or set() in both.values():  # no entry is in both scopes
        return replace(token, role=Role.READER, scope=None)
    return replace(token, role=role, scope=Scope.of(both))
