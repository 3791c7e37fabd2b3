"""Making translations, and keeping track of how far they follow their sources."""

from dataclasses import replace

from domain.content.content import Changes
from domain.content.entries import Entry, no_such_revision
from domain.content.rights import reaches, require_place
from domain.content.states import State
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict
from domain.editing.diff import Diff, DiffMode
from services.content import taxonomy
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.editing import lookups, writing
from services.publishing.projection import store
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.content.translations import TranslationStore


async def create(
    product: Product,
    actor: Actor,
    source_id: str,
    language: str,
    changes: Changes,
    *,
    publish: bool,
) -> Entry:
    """Start from a copy of the source's head, with these changes."""
    writing.require_writer(actor, publish)
    async with product.transaction(actor) as unit:
        source = await lock_entry(unit, source_id)
        entry = replace(
            writing.new_entry(unit, source.type, language),
            visibility=source.visibility,
            original_id=source.translation_key,
            source_id=source.id,
            source_revision=source.head,
        )
        require_place(actor, entry.type, entry.language)
        await _require_untranslated(unit, entry)
        head = await unit.store(RevisionStore).get(unit.conn, source.id, source.head)
        # It has had no review, and is no duplicate of whatever its source duplicates.
        content = head.content.model_copy(update={"canonical_url": None, "was_public": False})
        base = replace(head, content=content, reviewed=False)
        if "slug" not in changes:
            is_retitled = changes.get("title", content.title) != content.title
            slug = None if is_retitled else await writing.free_slug(unit, entry, content.slug)
            changes = {**changes, "slug": slug}
        edit = await writing.prepare(unit, entry, base, changes)
        taxonomy.note_use(unit, entry, edit.content.terms, ())
        return await writing.save(unit, entry, None, edit, publish)


async def _require_untranslated(unit: UnitOfWork, new: Entry) -> None:
    key = new.translation_key
    await unit.lock(f"translations {key}")
    for other in (await unit.store(TranslationStore).siblings(unit.conn, [key]))[key]:
        if other.language == new.language:
            advice = " It is deleted: restore or purge it." if other.state is State.DELETED else ""
            message = f"This entry exists in {new.language} already.{advice}"
            raise Conflict("translation.exists", message, entryId=other.id, field="language")


async def follow_source(product: Product, actor: Actor, entry_id: str, number: int) -> Entry:
    """Record that the translation now says what this revision of its source says."""
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        source_id = entry.source_id or ""
        source = (await unit.store(EntryStore).get(unit.conn, [source_id])).get(source_id)
        if source is None:
            message = "This entry is not a translation, or its source was purged."
            raise Conflict("translation.no_source", message, entryId=entry_id)
        if not 0 < number <= source.head:
            raise no_such_revision(source.id, number)
        unit.audit(Action.ENTRY_SOURCE_FOLLOWED, entry_id, entry.head, source_revision=number)
        return await store(unit, entry, replace(entry, source_revision=number))


async def siblings(product: Product, actor: Actor, entries: list[Entry]) -> list[list[Entry]]:
    """The other languages of each that the actor may edit, in the order of the languages."""
    found = await product.batched(product.store(TranslationStore).siblings).load(
        entry.translation_key for entry in entries
    )
    return [
        [
            each
            for language in product.config.languages
            for each in found.get(entry.translation_key, ())
            if each.language == language != entry.language
            and each.state is not State.DELETED
            and reaches(actor, each)
        ]
        for entry in entries
    ]


async def sources(product: Product, actor: Actor, entries: list[Entry]) -> list[Entry | None]:
    found = await lookups.entries_by_id(product, (entry.source_id for entry in entries))
    each = (found.get(entry.source_id or "") for entry in entries)
    return [source if source and reaches(actor, source) else None for source in each]


async def newer_sources(product: Product, actor: Actor, entries: list[Entry]) -> list[Entry | None]:
    """The source of each translation that is behind."""
    return [
        source
        if source and source.state is not State.DELETED and source.head != entry.source_revision
        else None
        for entry, source in zip(entries, await sources(product, actor, entries), strict=True)
    ]


async def source_diffs(
    product: Product, actor: Actor, entries: list[Entry], mode: DiffMode
) -> list[Diff | None]:
    pairs = list(zip(entries, await newer_sources(product, actor, entries), strict=True))
    followed = [(s.id, entry.source_revision or 0) if s else ("", 0) for entry, s in pairs]
    heads = [(source.id, source.head) if source else ("", 0) for _, source in pairs]
    olds, news = [await lookups.numbered_revisions(product, keys) for keys in (followed, heads)]
    return [
        await lookups.difference(product, entry, old.content, new.content, mode)
        if old and new
        else None
        for entry, old, new in zip(entries, olds, news, strict=True)
    ]
