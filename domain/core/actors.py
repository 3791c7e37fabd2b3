"""Who is calling, and what each role may do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from domain.core.errors import Forbidden, Unauthenticated


class Secrecy(IntEnum):
    """Who may see a page: each level is open to fewer people than the one before."""

    LISTED = 0
    UNLISTED = 1
    MEMBERS = 2
    HIDDEN = 3


class Role(IntEnum):
    """Each role may do all that the ones before it may."""

    READER = 1
    AUTHOR = 2
    EDITOR = 3
    ADMIN = 4


_LIMITS = ("types", "terms", "languages")


@dataclass(frozen=True, slots=True)
class Scope:
    """The entries to which a role is limited. None allows any."""

    types: tuple[str, ...] | None = None
    terms: tuple[str, ...] | None = None
    languages: tuple[str, ...] | None = None
    below: frozenset[str] = frozenset()
    """The descendants of its terms, once they have been looked up."""

    @staticmethod
    def of(values: Mapping[str, Any] | None) -> "Scope | None":
        if not (values and any(values.values())):
            return None
        types, terms, languages = (tuple(sorted(set(values[n] or ()))) or None for n in _LIMITS)
        return Scope(types, terms, languages)

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _LIMITS}

    def has_place(self, type: str, language: str) -> bool:
        return type in (self.types or (type,)) and language in (self.languages or (language,))

    def has_any(self, term_ids: Iterable[str]) -> bool:
        return not self.terms or any(id in self.terms or id in self.below for id in term_ids)


@dataclass(frozen=True, slots=True)
class Actor:
    id: str
    """`usr_…` for a person, `svc:<name>` for a service."""
    name: str
    role: Role | None
    scope: Scope | None = field(default=None, kw_only=True)

    @property
    def is_person(self) -> bool:
        return self.id.startswith("usr_")

    @property
    def clearance(self) -> Secrecy:
        """The most secret publication that this actor may read."""
        return Secrecy.MEMBERS if self.role else Secrecy.UNLISTED

    @property
    def edits_all(self) -> bool:
        return self.scope is None and self.has(Role.EDITOR)

    @property
    def only_own(self) -> str | None:
        """The owner to whom its lists of files and requests are limited."""
        return None if self.edits_all else self.id

    def has(self, role: Role) -> bool:
        return self.role is not None and self.role >= role

    def require(self, role: Role) -> None:
        if self.role is None:
            raise Unauthenticated("auth.required", "Send a token as Authorization: Bearer <token>.")
        if self.role < role:
            raise Forbidden("auth.forbidden", f"This needs the {role.name.lower()} role.")

    def require_unscoped(self, role: Role) -> None:
        """For what belongs to no one section."""
        self.require(role)
        if self.scope:
            message = f"This needs the {role.name.lower()} role without a scope."
            raise Forbidden("auth.forbidden", message)

    def may_edit(self, owner: str) -> bool:
        """For a file or a request. An entry is judged by `rights.reaches`."""
        return self.edits_all or (self.has(Role.AUTHOR) and owner == self.id)


ANONYMOUS = Actor("anonymous", "anonymous", None)
OPERATOR = Actor("svc:masthead", "masthead", Role.ADMIN)
"""The command line and background tasks."""
