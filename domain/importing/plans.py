"""What a post becomes in this product. A dry run and a real one decide it alike."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

import orjson

from domain.content import field_checks
from domain.content.authorship import Mode
from domain.content.config import Config, TypeConfig, is_built_in
from domain.content.content import MAX_TERMS, Content, edit
from domain.content.entries import Entry, Revision, RevisionKind
from domain.content.states import State, Visibility
from domain.content.typed_fields import Kind
from domain.core.actors import Actor
from domain.core.errors import TooLarge
from domain.core.ids import new_id
from domain.core.text import clip
from domain.core.times import iso
from domain.core.urls import http_url
from domain.core.validation import require_storable
from domain.importing.posts import Post, addresses_in
from domain.importing.privacy import public_part
from domain.publishing.paths import numbered_path, stored_path
from domain.publishing.publications import judge


class Outcome(StrEnum):
    PUBLISHED = "published"
    SCHEDULED = "scheduled"
    UPDATED = "updated"
    DRAFT = "imported as drafts"
    KNOWN = "already imported"
    CHANGED = "changed since they were imported"
    PURGED = "purged earlier"
    FAILED = "failed"


@dataclass(slots=True)
class Plan:
    post: Post
    entry_id: str
    type: str
    content: Content
    """Its slug and terms are yet to be settled."""
    outcome: Outcome
    language: str
    old_paths: list[str] = field(default_factory=list)
    original_id: str | None = None
    """The first entry of its translations."""
    source_id: str | None = None
    head: int = 0
    """The revision that it follows, if it mends an entry."""


class Siblings:
    """Ties together the posts of one import that are translations of each other."""

    def __init__(self, config: Config) -> None:
        self._default = config.languages[0]
        self._ids: dict[tuple[str, str], dict[str, str]] = {}
        self._originals: dict[tuple[str, str], str] = {}

    def note(self, post: Post, entry: Entry) -> None:
        """Count an entry of an earlier run."""
        if key := post.translation_key:
            self._ids.setdefault((entry.type, key), {}).setdefault(entry.language, entry.id)
            self._originals.setdefault((entry.type, key), entry.translation_key)

    def link(self, plans: list[Plan]) -> None:
        for each in sorted(plans, key=lambda plan: plan.language != self._default):
            if key := each.post.translation_key:
                ids = self._ids.setdefault((each.type, key), {})
                original = self._originals.setdefault((each.type, key), each.entry_id)
                if each.language not in ids:
                    each.original_id = original if ids else None
                    each.source_id = ids.get(self._default)
                    ids[each.language] = each.entry_id


def plan(config: Config, actor: Actor, post: Post, now: datetime) -> Plan:
    type, entry_id = _type(config, post), new_id("ent", now)
    language = _language(config, post)
    if len(post.topics) > MAX_TERMS:
        raise TooLarge("the terms of an entry", MAX_TERMS)
    require_storable({**post.changes, "author": post.byline, "date": post.published_at}, "")
    fields = _fields(config.types[type], post)
    outcome = _outcome(config.types[type], post, fields, now)
    if outcome is Outcome.DRAFT and post.published_at and post.published_at > now:
        # As its publication time, this would lie ahead if an editor published it today.
        fields["date"], post.published_at = iso(post.published_at), None
    changes = post.changes | {
        "slug": post.slug or entry_id.removeprefix("ent_").lower(),
        "fields": fields,
        "was_public": not post.draft and post.visibility is Visibility.PUBLIC,
        "canonical_url": _canonical(post),
        "authorship": {
            "mode": Mode.IMPORTED,
            "imported_from": post.source,
            "original_author": post.byline and clip(post.byline, 500),
        },
    }
    content = edit(None, changes, actor)
    return Plan(post, entry_id, type, content, outcome, language, _old_paths(post))


def held_back(config: Config, plan: Plan, now: datetime) -> list[str]:
    """Why the gate keeps it out of search engines once it is live, its length aside."""
    entry = Entry(plan.entry_id, plan.type, "", now, now, State.PUBLISHED, plan.post.visibility)
    entry.language = plan.language
    words = config.policies[plan.type].min_words
    revision = Revision(entry.id, 1, RevisionKind.IMPORT, None, plan.content, words, "", None, now)
    return [reason.code for reason in judge(config, entry, revision, now).reasons[:1]]


def _type(config: Config, post: Post) -> str:
    is_page = post.is_page and post.type not in config.types
    return "page" if is_page else type_named(config, post.type)


def type_named(config: Config, name: str) -> str:
    own = (each for each in (name, name.removesuffix("s")) if each in config.types)
    return next(own, config.default_type)


def known_language(config: Config, tag: str | None) -> str | None:
    known = {each.lower(): each for each in config.languages}
    return known.get(tag) or known.get(tag.partition("-")[0]) if tag else None


def media_fields(config: Config) -> set[str]:
    """The names under which any type keeps a file, or a list of them."""
    specs = (each for type in config.types.values() for each in type.fields.items())
    return {name for name, spec in specs if Kind.MEDIA in {spec.type, spec.of}}


def _language(config: Config, post: Post) -> str:
    wanted = post.language or ""
    if known := known_language(config, wanted):
        post.changes.get("fields", {}).pop("language", None)
        return known
    if not post.keeps_slug:
        post.slug += f"-{wanted}"
        post.warnings.append(f"It is not linked as a translation, as `languages` lacks {wanted}.")
    post.translation_key = post.translation_key if post.keeps_slug else None
    return config.languages[0]


def _typed(kind: Kind, value: Any) -> Any:
    """WordPress keeps every value as text."""
    if isinstance(value, str) and kind is Kind.BOOLEAN:
        return {"1": True, "true": True, "0": False, "false": False}.get(value, value)
    if isinstance(value, str) and kind in {Kind.INTEGER, Kind.NUMBER}:
        with suppress(ValueError):
            return orjson.loads(value)
    return value


def _fields(type: TypeConfig, post: Post) -> dict[str, Any]:
    """A field that the type declares is meant to be public, whatever it holds."""
    given: dict[str, Any] = post.changes.get("fields", {})
    declared = {
        name: _typed(spec.type, given[name])
        for name, spec in type.fields.items()
        if given.get(name) is not None
    }
    withheld: list[str] = []
    others = public_part({k: v for k, v in given.items() if k not in declared}, withheld)
    if withheld:
        post.warnings.append(f"Left out of its public fields: {', '.join(withheld)}.")
    pending = {
        name: declared.pop(name)
        for name, value in list(declared.items())
        if Kind.MEDIA in {type.fields[name].type, type.fields[name].of}
        and not all(each.startswith("med_") for each in addresses_in(value) or [""])
    }
    post.warnings += (
        f"Left out the field {name}: {each} is not in the library."
        for name, each in pending.items()
    )
    fields = field_checks.with_defaults(type.fields, {**others, **declared}, None)
    if problems := list(field_checks.problems(type.fields, fields)):
        raise field_checks.BadFields(problems)
    return fields


def _outcome(type: TypeConfig, post: Post, fields: dict[str, Any], now: datetime) -> Outcome:
    if post.draft:
        return Outcome.DRAFT
    obstacles = [str(missing) for missing in field_checks.missing(type.fields, fields)]
    if type.require_approval:
        obstacles.append("Its type needs an approval.")
    if post.withdrawn_at and post.withdrawn_at <= max(now, post.published_at or now):
        obstacles.append("It has expired.")
    if obstacles:
        post.warnings.append(f"It arrives as a draft. {' '.join(obstacles)}")
        return Outcome.DRAFT
    return Outcome.SCHEDULED if post.published_at and post.published_at > now else Outcome.PUBLISHED


def _canonical(post: Post) -> str | None:
    url = post.changes.get("canonical_url")
    try:
        return http_url(url) if url else None
    except ValueError as error:
        post.warnings.append(f"Skipped the canonical URL {url!r}: {error}")
        return None


def _old_paths(post: Post) -> list[str]:
    paths = []
    for old in post.old_paths:
        try:
            numbered = numbered_path(old)
            path = numbered or stored_path(old.replace("#", "%23"))
            if ("?" in old and not numbered) or is_built_in(path):
                raise ValueError("It has a query, or is one of Masthead's own routes.")
        except ValueError as error:
            post.warnings.append(f"Skipped the redirect from {old!r}: {error}")
        else:
            paths.append(path)
    return [path for path in dict.fromkeys(paths) if path != "/"]
