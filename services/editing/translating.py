"""Making translations, and keeping track of how far they follow their sources."""

from dataclasses import replace

from domain.content.content import Changes, Content
from domain.content.entries import Entry, no_such_revision
from domain.content.rights import reaches, reaches_but_for_language, require_place
from domain.content.states import State
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Forbidden
from domain.editing.diff import Diff, DiffMode
from domain.editing.sources import Readable, SourceText, readable
from services.content import taxonomy
from services.content.access import lock_entry, require_editable
from services.content.product import Product, UnitOfWork
from services.editing import lookups, writing
from services.publishing.projection import store
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.content.translations import TranslationStore
from stores.publishing.publications import PublicationStore


async def create(
    product: Product,
    actor: Actor,
    source_id: str,
    language: str,
    changes: Changes,
    *,
    publish: bool,
) -> Entry:
    """Start from a copy of the source's head, or of what is published, with these changes."""
    writing.require_writer(actor, publish)
    async with product.transaction(actor) as unit:
        source = await unit.store(EntryStore).lock(unit.conn, source_id)
        start = await _readable(unit, source, None)
        if not (start and not start.is_whole and reaches_but_for_language(actor, source)):
            start = Readable(require_editable(actor, source), source.head, True)
        entry = replace(
            writing.new_entry(unit, source.type, language),
            visibility=source.visibility,
            original_id=source.translation_key,
            source_id=source.id,
            source_revision=start.number,
        )
        require_place(actor, entry.type, entry.language)
        await _require_untranslated(unit, entry)
        copied = await unit.store(RevisionStore).get(unit.conn, source.id, start.number)
        content = start.shown(product.config, copied.content)
        # It has had no review, and is no duplicate of whatever its source duplicates.
        content = content.model_copy(update={"canonical_url": None, "was_public": False})
        base = replace(copied, content=content, reviewed=False)
        if "slug" not in changes:
            is_retitled = changes.get("title", content.title) != content.title
            slug = None if is_retitled else await writing.free_slug(unit, entry, content.slug)
            changes = {**changes, "slug": slug}
        edit = await writing.prepare(unit, entry, base, changes)
        taxonomy.note_use(unit, entry, edit.content.terms, ())
        return await writing.save(unit, entry, None, edit, publish)


async def _readable(unit: UnitOfWork, source: Entry, handed: int | None) -> Readable | None:
    placed = await unit.store(PublicationStore).by_id(unit.conn, [source.id])
    return readable(unit.actor, source, placed.get(source.id), handed)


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
        # Following a revision hands it over, so no one can follow one that they may not read.
        newest = await _readable(unit, source, entry.source_revision)
        if not (newest and (newest.is_whole or number in {newest.number, entry.source_revision})):
            raise Forbidden("auth.forbidden", "Give the revision that `sourceText` has now.")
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


async def _newest(product: Product, actor: Actor, entries: list[Entry]) -> list[Readable | None]:
    found = await lookups.entries_by_id(product, (entry.source_id for entry in entries))
    others = (id for id, source in found.items() if not reaches(actor, source))
    placed = await product.batched(product.store(PublicationStore).by_id).load(others)
    return [
        readable(actor, source, placed.get(source.id), entry.source_revision)
        if (source := found.get(entry.source_id or ""))
        else None
        for entry in entries
    ]


async def _contents(product: Product, wanted: list[Readable | None]) -> list[Content | None]:
    keys = [(each.source.id, each.number) if each else ("", 0) for each in wanted]
    return [
        each.shown(product.config, revision.content) if each and revision else None
        for each, revision in zip(
            wanted, await lookups.numbered_revisions(product, keys), strict=True
        )
    ]


async def source_texts(
    product: Product, actor: Actor, entries: list[Entry]
) -> list[SourceText | None]:
    newest = await _newest(product, actor, entries)
    return [
        SourceText(each.source.language, each.number, content) if each and content else None
        for each, content in zip(newest, await _contents(product, newest), strict=True)
    ]


async def newer_sources(
    product: Product, actor: Actor, entries: list[Entry]
) -> list[Readable | None]:
    """For each translation that is behind what the actor may read of its source."""
    return [
        each
        if each and each.source.state is not State.DELETED and each.number != entry.source_revision
        else None
        for entry, each in zip(entries, await _newest(product, actor, entries), strict=True)
    ]


async def source_diffs(
    product: Product, actor: Actor, entries: list[Entry], mode: DiffMode
) -> list[Diff | None]:
    newer = await newer_sources(product, actor, entries)
    followed = [
        each and each._replace(number=entry.source_revision or 0)
        for entry, each in zip(entries, newer, strict=True)
    ]
    olds, news = await _contents(product, followed), await _contents(product, newer)
    return [
        await lookups.difference(product, entry, old, new, mode) if old and new else None
        for entry, old, new in zip(entries, olds, news, strict=True)
    ]
