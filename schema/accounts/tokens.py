"""The caller, and access tokens."""

from datetime import datetime

import strawberry

from domain.accounts import people
from domain.core.actors import Actor, Role
from schema.accounts.people import Person, named_by
from schema.accounts.scopes import Scope
from schema.core.context import Info
from schema.core.fields import field, relation


async def _people(root: list[Actor], info: Info) -> list[people.Person | None]:
    return await named_by([actor.id for actor in root], info)


@strawberry.type(description="Whoever is calling.")
class Viewer:
    id: strawberry.ID = field("`usr_…` for a person, `svc:…` for a service.")
    name: str = field("Their own, their token's, or the one that the issuer gave.")
    role: Role = field("What they may do.")
    scope: Scope | None = field("Where they may do it. Null is everywhere.")
    is_person: bool = field("Only a person can review.")
    person: Person | None = relation(_people, "Their account and profile. Null for a service.")


@strawberry.type(description="An access token that has not been revoked.")
class Token:
    name: str = field("Unique.", "actor.name")
    subject: str = field("The id of its person or service.", "actor.id")
    role: Role = field("What it may do.", "actor.role")
    scope: Scope | None = field("Where it may do it. Null is everywhere.", "actor.scope")
    is_person: bool = field("False for a service's.", "actor.is_person")
    created_at: datetime = field("When it was made.")
    expires_at: datetime | None = field("When it stops working.")
