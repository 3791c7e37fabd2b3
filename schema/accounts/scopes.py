"""Roles, and the scopes that limit them."""

from typing import Annotated

import strawberry

from domain.content import terms
from domain.core import actors
from domain.core.actors import Role
from schema.content.terms import Term
from schema.core.context import Info
from schema.core.fields import about, field, given, relation
from services.reading import reading

strawberry.enum(Role, description="Each role may do all that the ones before it may.")


async def _sections(root: list[actors.Scope], info: Info) -> list[list[terms.Term]]:
    return await reading.terms_by_id(info.context.product, (each.terms or () for each in root))


@strawberry.type(description="The entries to which a role is limited. Null allows any.")
class Scope:
    types: list[str] | None = field("An entry is of one of these types.")
    terms: list[strawberry.ID] | None = field("It has one of these terms, or a descendant.")
    sections: list[Term] = relation(_sections, "Those of its `terms` that still exist.")
    languages: list[str] | None = field("It is in one of these languages.")


@strawberry.input(description="Limits an author or an editor. All lists that are given must hold.")
class ScopeInput:
    types: list[str] | None = given("An entry is of one of these types.")
    terms: list[strawberry.ID] | None = given("It has one of these terms, or a descendant.")
    languages: list[str] | None = given("It is in one of these languages.")


Limited = Annotated[ScopeInput | None, about("The entries to which the role is limited.")]
