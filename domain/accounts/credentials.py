"""Sessions, the links that set a password, and passwords."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from domain.core.errors import Gone, Invalid, TooLarge, Unauthenticated
from domain.core.text import normalize

MIN_PASSWORD = 10
MAX_PASSWORD = 1000
RESET_LIFE = timedelta(hours=1)
SETUP_LIFE = timedelta(days=1)


@dataclass(slots=True)
class Session:
    id: str
    person_id: str
    created_at: datetime
    last_seen_at: datetime
    expires_at: datetime
    user_agent: str
    hash: bytes


class Purpose(StrEnum):
    SETUP = "setup"
    INVITATION = "invitation"
    RESET = "reset"


@dataclass(slots=True)
class Link:
    id: str
    purpose: Purpose
    person_id: str | None
    """None for the one that makes the first account."""
    expires_at: datetime


def link_url(base_url: str, secret: str) -> str:
    """A browser sends no fragment, so no log or referrer gets the secret."""
    return f"{base_url}/console#link={secret}"


def checked_password(password: str) -> str:
    if len(password) > MAX_PASSWORD:
        raise TooLarge("the length of password", MAX_PASSWORD, field="password")
    if len(password) < MIN_PASSWORD:
        raise Invalid("password", f"Use at least {MIN_PASSWORD} characters.")
    return password


def password_bytes(password: str) -> bytes:
    """Keyboards differ in how they compose a letter."""
    return normalize("NFKC", password[: MAX_PASSWORD + 1]).encode()


def wrong_password() -> Unauthenticated:
    return Unauthenticated("auth.wrong_password", "The address or the password is wrong.")


def dead_link() -> Gone:
    return Gone("link.invalid", "This link no longer works. Ask for a new one.")
