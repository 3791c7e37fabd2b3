"""Creating entries and adding revisions."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from domain.content.config import is_built_in
from domain.content.content import MAX_MESSAGE, MAX_TITLE, Changes, Content, edit
from domain.content.entries import Entry, Revision, RevisionKind
from domain.content.field_checks import complete_fields
from domain.content.rights import require_in_scope
from domain.content.states import Visibility
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Forbidden, Invalid, Stale, TooLarge
from domain.core.ids import new_id
from domain.core.slugs import clean_slug, numbered, slugify
from domain.editing import merging
from domain.editing.clashes import Clash, Settlement, Side
from domain.editing.intents import require_seen
from domain.publishing.changes import Cause, HeadChange, RenderedRevision
from services.content import references, taxonomy
from services.content.access import lock_entry, require_editable
from services.content.product import Product, UnitOfWork
from services.content.rendering import render
from services.editing.decisions import decide
from services.editing.group_commit import Target, commit
from services.media import showing
from services.publishing.hooks import HEAD_CHANGED
from services.publishing.projection import store
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.publishing.paths import PathStore
from stores.publishing.preloading import PreloadStore


@dataclass(slots=True)
class Edit:
    """The makings of a revision."""

    content: Content
    message: str | None = None
    kind: RevisionKind = RevisionKind.EDIT
    reverted_to: int | None = None
    written_at: datetime | None = None
    cause: Cause = Cause.EDIT
    carried_for: str | None = None
    """Whose unpublished work it carries past a live edit."""


async def create_entry(
    product: Product,
    actor: Actor,
    type: str | None,
    changes: Changes,
    visibility: Visibility,
    *,
    publish: bool,
    language: str | None = None,
) -> Entry:
    require_writer(actor, publish)
    type = product.config.known_type(type)

    async def change(unit: UnitOfWork) -> Entry:
        entry = new_entry(unit, type, language)
        entry.visibility = visibility
        return await save(unit, entry, None, await prepare(unit, entry, None, changes), publish)

    return await commit(product, actor, Target(), change)


async def save_revision(
    product: Product,
    actor: Actor,
    entry_id: str,
    expected: int,
    changes: Changes,
    *,
    publish: bool,
    merge: bool,
) -> Entry:
    require_writer(actor, publish)

    async def change(unit: UnitOfWork) -> Entry:
        entry = await lock_entry(unit, entry_id)
        if not merge:
            entry.expect_head(expected)
        base = await product.store(RevisionStore).get(unit.conn, entry.id, expected)
        return await save_onto(
            unit, entry, base, await prepare(unit, entry, base, changes), publish
        )

    return await commit(product, actor, Target(entry_id, revision=expected), change)


async def upsert_entry(
    product: Product,
    actor: Actor,
    type: str | None,
    slug: str,
    changes: Changes,
    expected: int | None,
    *,
    publish: bool,
    language: str | None = None,
) -> Entry:
    require_writer(actor, publish)
    type, slug = product.config.known_type(type), _checked_slug(slug, "slug")
    language = product.config.known_language(language)
    path = product.config.path(type, slug, language)

    async def change(unit: UnitOfWork) -> Entry:
        entry = await _lock_by_slug(unit, type, slug, language, path)
        if entry is None:
            entry, head = new_entry(unit, type, language), None
        else:
            require_editable(unit.actor, entry)
            head = await product.store(RevisionStore).get(unit.conn, entry.id, entry.head)
        if expected is not None:
            entry.expect_head(expected)
        elif head:
            # The caller's own head may be a merge, and so hold the work of others too.
            behind = await unpublished(unit, entry, head, whole=publish)
            require_seen(entry, entry.live or 0, [r for r in behind if r.author != actor.id])
        given = changes if head else {"slug": slug, **changes}
        return await save(unit, entry, head, await prepare(unit, entry, head, given), publish)

    return await commit(product, actor, Target(path=path), change)


async def revert(
    product: Product, actor: Actor, entry_id: str, to: int, expected: int, *, publish: bool
) -> Entry:
    require_writer(actor, publish)

    async def change(unit: UnitOfWork) -> Entry:
        entry = await lock_entry(unit, entry_id)
        target = await product.store(RevisionStore).get(unit.conn, entry_id, to)
        entry.expect_head(expected)
        copy = Edit(target.content, f"Revert to revision {to}", RevisionKind.REVERT, to)
        return await save(unit, entry, None, copy, publish)

    return await commit(product, actor, Target(entry_id, revision=to), change)


def new_entry(unit: UnitOfWork, type: str, language: str | None = None) -> Entry:
    """An entry that `save` has yet to store."""
    id, language = new_id("ent", unit.now), unit.product.config.known_language(language)
    return Entry(id, type, unit.actor.id, unit.now, unit.now, language=language)


async def prepare(
    unit: UnitOfWork,
    entry: Entry,
    base: Revision | None,
    changes: Changes,
    resolve_terms: taxonomy.Resolve = taxonomy.resolve,
) -> Edit:
    """Turn input into whole content: on top of the base, with its terms and slug resolved."""
    changes = dict(changes)
    message = changes.pop("message", None)
    if message and len(message) > MAX_MESSAGE:
        raise TooLarge("the length of message", MAX_MESSAGE, field="content.message")
    if changes.get("terms"):
        given = await taxonomy.by_translated_names(unit, entry.language, changes["terms"])
        changes["terms"] = await resolve_terms(unit, given)
        taxonomy.note_use(unit, entry, changes["terms"], base.content.terms if base else ())
    if changes.get("slug") is None and (base is None or "slug" in changes):
        title = changes.get("title", base and base.content.title)
        changes["slug"] = await free_slug(unit, entry, slugify((title or "")[:MAX_TITLE]))
    declared = unit.product.config.types[entry.type].fields
    changes = complete_fields(declared, changes, base.content.fields if base else None)

    content = edit(base.content if base else None, changes, unit.actor)
    _require_hold_kept(unit.actor, base, content)
    if content.published_at != (base.content.published_at if base else None):
        unit.actor.require(Role.EDITOR)
        if content.published_at and content.published_at > unit.now:
            raise Invalid("content.publishedAt", "It lies ahead. Use schedulePublish for that.")
    return Edit(content, message)


async def save_onto(
    unit: UnitOfWork,
    entry: Entry,
    base: Revision,
    new: Edit,
    publish: bool,
    settle: Settlement | None = None,
) -> Entry:
    """Save an edit of the base, merged with whatever has been saved since."""
    if base.number == entry.head:
        return await save(unit, entry, base, new, publish)
    head = await unit.store(RevisionStore).get(unit.conn, entry.id, entry.head)
    named = new.content
    new.content, clashes = await merged(unit, entry, base.content, named, head.content)
    if publish and (clashes or not new.content.same_as(named)):
        require_seen(entry, base.number, await unpublished(unit, entry, head, whole=False))
    if clashes and not (settle and settle.revision == head.number):
        raise Stale(
            "revision.merge_conflict",
            f"Revision {entry.head} changed the same places.",
            entryId=entry.id,
            expected=base.number,
            current=entry.head,
            conflicts=[clash._asdict() for clash in clashes],
        )
    if clashes and settle:
        choices, ours = settle.choices(clashes), new.content
        new.content, _ = await merged(unit, entry, base.content, named, head.content, choices)
        if Side.THEIRS in choices:
            # Their side is a revision already. Ours would be gone with the draft.
            _require_hold_kept(unit.actor, head, ours)
            lost = Edit(ours, f"Before giving way to revision {head.number}")
            entry = await save(unit, entry, head, lost, publish=False)
            head = replace(head, number=entry.head, content=ours)
    _require_hold_kept(unit.actor, head, new.content)
    return await save(unit, entry, head, new, publish)


async def save(
    unit: UnitOfWork, entry: Entry, head: Revision | None, new: Edit, publish: bool
) -> Entry:
    """Add a revision to a locked or new entry, unless it would equal the given head."""
    require_in_scope(unit.actor, entry, new.content)
    rendered = await render(unit.product.config, new.content)
    if head and new.content.same_as(head.content):
        return (
            await decide(unit, entry, entry, RenderedRevision(head, rendered)) if publish else entry
        )

    if not entry.head:  # first, as a check can send the waiting writes, which name the entry
        await references.require_room(unit, entry)
        unit.store(EntryStore).put(unit.writes, entry)
        unit.store(PreloadStore).note_new(unit.conn, entry)
    was_checked = new.kind is RevisionKind.REVERT or new.carried_for
    check = references.require_unique if was_checked else references.check_fields
    await check(unit, entry, new.content.fields, head.content.fields if head else {})
    revision = Revision(
        entry_id=entry.id,
        number=entry.head + 1,
        kind=new.kind,
        reverted_to=new.reverted_to,
        content=new.content,
        word_count=rendered.word_count,
        author=new.carried_for or unit.actor.id,
        message=new.message,
        created_at=new.written_at or unit.now,
    )
    action = Action.ENTRY_REVERTED if new.reverted_to else Action.ENTRY_SAVED
    if not entry.head:
        action = Action.ENTRY_CREATED
    unit.store(RevisionStore).add(unit.writes, revision)
    unit.audit(action, entry.id, revision.number)
    if publish:
        return await decide(
            unit,
            entry,
            entry.with_head(revision),
            RenderedRevision(revision, rendered),
            cause=new.cause,
        )
    await showing.note_mentions(unit, entry.id, revision.content)
    entry = await store(unit, entry, entry.with_head(revision))
    await unit.notify(HEAD_CHANGED, HeadChange(entry, RenderedRevision(revision, rendered)))
    return entry


async def merged(
    unit: UnitOfWork,
    entry: Entry,
    base: Content,
    ours: Content,
    theirs: Content,
    choices: Sequence[Side] = (),
) -> tuple[Content, list[Clash]]:
    declared = unit.product.config.types[entry.type].fields
    return await asyncio.to_thread(merging.merge, base, ours, theirs, declared, choices)


async def unpublished(
    unit: UnitOfWork, entry: Entry, head: Revision, *, whole: bool
) -> list[Revision]:
    """The head if readers lack its text, and with `whole` the other revisions after the live."""
    revisions, conn = unit.store(RevisionStore), unit.conn
    if entry.live == head.number or (
        entry.live
        and head.content.same_as((await revisions.get(conn, entry.id, entry.live)).content)
    ):
        return []
    between = range((entry.live or 0) + 1, head.number) if whole else ()
    earlier = await revisions.get_many(conn, [(entry.id, n) for n in between]) if between else {}
    return [*earlier.values(), head]


async def free_slug(unit: UnitOfWork, entry: Entry, wanted: str) -> str:
    """Return `wanted`, numbered if its path is in use, or one from the id if it is empty."""
    product = unit.product
    wanted = wanted or entry.id.removeprefix("ent_").lower()
    if wanted in entry.slugs:
        return wanted
    # "notes" may become "notes-2", so the two take turns under one lock.
    await unit.lock(f"slug {wanted.rstrip('-0123456789')}")
    slugs, batch = numbered(wanted), 10
    while True:
        paths = {
            product.config.path(entry.type, slug, entry.language): slug
            for slug in islice(slugs, batch)
        }
        used = await product.store(PathStore).used(unit.conn, list(paths))
        for path, slug in paths.items():
            if path not in used and not is_built_in(path):
                return slug
        batch *= 4


async def _lock_by_slug(
    unit: UnitOfWork, type: str, slug: str, language: str, path: str
) -> Entry | None:
    product = unit.product
    entry = await product.store(PathStore).lock_holder(unit.conn, path)
    if entry is None:
        # Of two callers who both find nothing, the second must find what the first made.
        await unit.lock(f"path {path}")
        entry = await product.store(PathStore).lock_holder(unit.conn, path)
    suits = entry and (entry.type, entry.language) == (type, language) and slug in entry.slugs
    return entry if suits else None


def _checked_slug(slug: str, field: str) -> str:
    try:
        return clean_slug(slug)
    except ValueError as error:
        raise Invalid(field, str(error)) from None


def require_writer(actor: Actor, publish: bool) -> None:
    actor.require(Role.EDITOR if publish else Role.AUTHOR)


def _require_hold_kept(actor: Actor, base: Revision | None, content: Content) -> None:
    may_review = actor.is_person and actor.has(Role.EDITOR)
    if base and base.hold and not content.authorship.hold and not may_review:
        raise Forbidden("auth.forbidden", "Only someone who may review can relabel held text.")
