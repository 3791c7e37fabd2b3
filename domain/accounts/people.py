"""Everyone who is known as a person: by an account, a token or an identity provider."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from domain.core.actors import Actor, Role, Scope
from domain.core.errors import Invalid, NotFound, TooLarge
from domain.core.text import collapse, normalize

MAX_NAME = 100
MAX_BIOGRAPHY = 2000
_ATOM = r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+"
_EMAIL = re.compile(rf"{_ATOM}(\.{_ATOM})*@[a-z0-9-]+(\.[a-z0-9-]+)*")
_HOLDS_ADDRESS = re.compile(r"\S@\S+\.\S")


class PersonStatus(StrEnum):
    INVITED = "invited"
    ACTIVE = "active"
    DEACTIVATED = "deactivated"


class Profile(NamedTuple):
    """What readers are told of someone."""

    name: str
    biography: str | None
    picture_id: str | None


@dataclass(slots=True)
class Person:
    id: str
    name: str
    role: Role | None
    """None once the only token of someone without an account is revoked."""
    scope: Scope | None
    created_at: datetime
    email: str | None = None
    joined_at: datetime | None = None
    """When they took up their account."""
    deactivated_at: datetime | None = None
    from_issuer: bool = False
    is_public: bool = False
    biography: str | None = None
    picture_id: str | None = None
    muted: Sequence[str] = ()
    """The kinds of notification that they do not want by mail."""

    @property
    def actor(self) -> Actor:
        role = None if self.deactivated_at else self.role
        return Actor(self.id, self.name, role, scope=self.scope)

    @property
    def status(self) -> PersonStatus:
        if self.deactivated_at:
            return PersonStatus.DEACTIVATED
        return PersonStatus.INVITED if self.email and not self.joined_at else PersonStatus.ACTIVE

    @property
    def has_account(self) -> bool:
        return self.joined_at is not None

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN and not self.deactivated_at

    @property
    def profile(self) -> Profile | None:
        return Profile(self.name, self.biography, self.picture_id) if self.is_public else None


def clean_email(text: str) -> str:
    """In lower case, and with its domain in ASCII."""
    local, _, domain = text.strip().lower().rpartition("@")
    try:
        address = f"{local}@{domain.encode('idna').decode()}" if len(text) <= 300 else ""
    except UnicodeError:
        address = ""
    # A mail program would decode what starts with =? as an encoded word.
    if not _EMAIL.fullmatch(address) or len(address) > 254 or "=?" in address:
        raise ValueError("Give one address, such as ann@gazette.example.")
    return address


def checked_email(text: str) -> str:
    try:
        return clean_email(text)
    except ValueError as error:
        raise Invalid("email", str(error)) from None


def checked_name(text: str) -> str:
    if len(text) > MAX_NAME:
        raise TooLarge("the length of name", MAX_NAME, field="name")
    name = normalize("NFC", collapse(text))
    if not any(map(str.isalnum, name)) or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise Invalid("name", "Give a name with a letter or a digit, and no control character.")
    if _HOLDS_ADDRESS.search(name):
        raise Invalid("name", "Give a name, not an address: bylines may show it.")
    return name


def checked_biography(text: str | None) -> str | None:
    if text and len(text) > MAX_BIOGRAPHY:
        raise TooLarge("the length of biography", MAX_BIOGRAPHY, field="biography")
    return (text or "").strip() or None


def no_such_person(person_id: str) -> NotFound:
    return NotFound("person.not_found", f"No person has the id {person_id}.")
