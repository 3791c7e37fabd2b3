"""Which entries are within someone's rights. `stores/content/reach.py` says the same in SQL."""

from dataclasses import replace

from domain.content.content import Content
from domain.content.entries import Entry
from domain.core.actors import Actor, Role
from domain.core.errors import Forbidden


def reaches(actor: Actor, entry: Entry) -> bool:
    """Both the head and the live revision must be in scope, or retagging a draft would hand
    another section's page over."""
    is_theirs = actor.has(Role.AUTHOR) and actor.id in (entry.owner, entry.assignee)
    if not (is_theirs or actor.has(Role.EDITOR)):
        return False
    return (scope := actor.scope) is None or (
        scope.has_place(entry.type, entry.language)
        and scope.has_any(entry.head_terms)
        and (entry.live is None or scope.has_any(entry.live_terms))
    )


def reaches_but_for_language(actor: Actor, entry: Entry) -> bool:
    """A translator may start from what is published of such an entry."""
    return reaches(
        replace(actor, scope=actor.scope and replace(actor.scope, languages=None)), entry
    )


def require_in_scope(actor: Actor, entry: Entry, content: Content) -> None:
    """For the content that a save or a publish would give the entry."""
    if scope := actor.scope:
        require_place(actor, entry.type, entry.language)
        if not scope.has_any(term.id for term in content.terms):
            message = "The entry needs one of the terms to which your rights are limited."
            raise Forbidden("auth.forbidden", message, field="content.terms")


def require_place(actor: Actor, type: str, language: str) -> None:
    if actor.scope and not actor.scope.has_place(type, language):
        message = f"Your rights do not cover the type {type} in the language {language}."
        raise Forbidden("auth.forbidden", message)
