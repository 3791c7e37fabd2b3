"""People, their sessions, and the links that let them in."""

from datetime import datetime
from typing import Any

import strawberry

from domain.accounts import credentials, people
from domain.core.actors import Actor, Role
from domain.editing.notifications import NotificationKind
from schema.accounts.scopes import Scope
from schema.core.connections import connection
from schema.core.context import Info
from schema.core.fields import computed, field, given
from services.accounts import people as service
from services.accounts import sessions

strawberry.enum(people.PersonStatus, description="INVITED until they have chosen a password.")
strawberry.enum(NotificationKind, description="What a notification tells of.")


def _is_private_to(person: people.Person, actor: Actor) -> bool:
    return actor.id == person.id or actor.has(Role.ADMIN)


def _email(root: people.Person, info: Info) -> str | None:
    return root.email if _is_private_to(root, info.context.actor) else None


def _scope(root: people.Person, info: Info) -> Any:
    return root.scope if _is_private_to(root, info.context.actor) else None


def _mailed(root: people.Person, info: Info) -> list[NotificationKind] | None:
    kinds = [kind for kind in NotificationKind if kind not in root.muted]
    return kinds if _is_private_to(root, info.context.actor) else None


async def named_by(ids: list[str | None], info: Info) -> list[people.Person | None]:
    found = await service.by_id(info.context.product, ids)
    return [found.get(id or "") for id in ids]


@strawberry.type(description="Someone with an account, a person's token or an identity provider's.")
class Person:
    id: strawberry.ID = field("`usr_` and a ULID, as in `owner` and `authors`.")
    name: str = field("Plain text.")
    status: people.PersonStatus = field("Where they stand.")
    role: Role | None = field("What they may do. Null if their only token was revoked.")
    scope: Scope | None = computed(_scope, "Where they may do it. Only they and admins see it.")
    email: str | None = computed(_email, "Their address. Only they and admins see it.")
    has_account: bool = field("Whether they have taken up an invitation.")
    from_issuer: bool = field("Whether they came by OpenID Connect.")
    is_public: bool = field("Whether bylines show their name, picture and biography.")
    biography: str | None = field("Plain text.")
    picture_id: strawberry.ID | None = field("A file of the library.")
    mailed_kinds: list[NotificationKind] | None = computed(
        _mailed, "What they also want by mail. Only they and admins see it."
    )


PersonConnection: Any = connection(Person)


@strawberry.input(description="What is left out is kept, and null clears.")
class ProfileInput:
    name: str | None = given("Up to 100 characters.")
    biography: str | None = given("Plain text of up to 2,000 characters.")
    picture_id: strawberry.ID | None = given("A picture that the caller has uploaded.")
    is_public: bool | None = given("Whether bylines show the profile.")


@strawberry.type(description="A link that sets a password. It works once.")
class AccountLink:
    person: Person = field("Whose it is.")
    url: str = field("It cannot be shown again.")
    expires_at: datetime = field("When it stops working.")
    mailed: bool = field("Whether a mail is queued too. If not, hand the link over.")


def _is_current(root: credentials.Session, info: Info) -> bool:
    return root.hash == sessions.hash_in(info.context.authorization)


@strawberry.type(description="A browser in which someone is signed in.")
class Session:
    id: strawberry.ID = field("`ses_` and a ULID.")
    user_agent: str = field("What the browser called itself.")
    created_at: datetime = field("When they signed in.")
    last_seen_at: datetime = field("When it was last used, to five minutes.")
    expires_at: datetime = field("When it ends.")
    is_current: bool = computed(_is_current, "Whether this request came by it.")
