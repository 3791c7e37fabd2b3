"""The entries within an actor's rights, as a condition. `domain/content/rights.py` is the rule."""

from collections.abc import Container
from typing import Any

from sqlalchemy import ColumnElement, FromClause, and_, false, func, or_, true

from domain.core.actors import Actor, Role, Scope
from stores.core.sql import among, array_param, param

PARAMS = ("reach_own", "reach_types", "reach_languages", "reach_terms")


def reach_of(actor: Actor) -> dict[str, Any]:
    """The parameters of `within_reach`. None sets no limit."""
    scope = actor.scope or Scope()
    terms = scope.terms and (*scope.terms, *sorted(scope.below))
    own = None if actor.has(Role.EDITOR) else actor.id
    return dict(zip(PARAMS, (own, scope.types, scope.languages, terms), strict=True))


def within_reach(entries: FromClause, given: Container[str] | None = None) -> ColumnElement[bool]:
    """With the names of the parameters that are `given`, it has only those, and can use indexes."""
    row = entries.c
    own, terms = param(row.owner, "reach_own"), param(row.head_terms, "reach_terms")
    in_terms = _opaque(
        row.head_terms.bool_op("&&")(terms)
        & (row.live.is_(None) | row.live_terms.bool_op("&&")(terms))
    )
    tests = [
        (own, (row.owner == own) | (row.assignee.is_not(None) & (row.assignee == own))),
        (array_param(row.type, "reach_types"), among(row.type, "reach_types")),
        (array_param(row.language, "reach_languages"), among(row.language, "reach_languages")),
        (terms, in_terms),
    ]
    if given is None:
        return _opaque(and_(*(or_(limit.is_(None), test) for limit, test in tests)))
    return and_(true(), *(test for limit, test in tests if limit.key in given))


def _opaque(test: ColumnElement[bool]) -> ColumnElement[bool]:
    """The planner would take its parts for independent, expect few rows, and read every entry."""
    return func.coalesce(test, false())
