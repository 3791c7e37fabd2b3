"""The caller, and access tokens."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.core.actors import Role
from schema.core.fields import about, field, given

strawberry.enum(Role, description="Each role may do all that the ones before it may.")


@strawberry.type(description="The entries to which a role is limited. Null allows any.")
class Scope:
    types: list[str] | None = field("An entry is of one of these types.")
    terms: list[strawberry.ID] | None = field("It has one of these terms, or a descendant.")
    languages: list[str] | None = field("It is in one of these languages.")


@strawberry.input(description="Limits an author or an editor. All lists that are given must hold.")
class ScopeInput:
    types: list[str] | None = given("An entry is of one of these types.")
    terms: list[strawberry.ID] | None = given("It has one of these terms, or a descendant.")
    languages: list[str] | None = given("It is in one of these languages.")


Limited = Annotated[ScopeInput | None, about("The entries to which the role is limited.")]


@strawberry.type(description="Whoever is calling.")
class Viewer:
    id: strawberry.ID = field("`usr_…` for a person, `svc:…` for a service.")
    name: str = field("The token's name, or the name that the issuer gave.")
    role: Role = field("What they may do.")
    scope: Scope | None = field("Where they may do it. Null is everywhere.")
    is_person: bool = field("Only a person can review.")


@strawberry.type(description="An access token that has not been revoked.")
class Token:
    name: str = field("Unique.", "actor.name")
    subject: str = field("The id of its person or service.", "actor.id")
    role: Role = field("What it may do.", "actor.role")
    scope: Scope | None = field("Where it may do it. Null is everywhere.", "actor.scope")
    is_person: bool = field("False for a service's.", "actor.is_person")
    created_at: datetime = field("When it was made.")
    expires_at: datetime | None = field("When it stops working.")
