"""What editors look up: an entry, its history, and the work that is under way on it."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from domain.content.content import Content
from domain.content.entries import Entry, Review, Revision, no_such_entry, no_such_revision, purged
from domain.content.rights import reaches
from domain.core.actors import Actor, Role
from domain.core.audit import AuditRecord
from domain.core.errors import Invalid
from domain.core.paging import Order, Page, Window
from domain.core.slugs import MAX_LENGTH, composed
from domain.editing.diff import Diff, DiffMode, diff
from domain.editing.drafts import Draft
from domain.editing.jobs import Job
from domain.editing.preview_links import PreviewLink
from domain.editing.submissions import Submission
from services.content.product import Product
from services.core.batching import grouped
from services.publishing import catching_up
from stores.content.entries import EntryStore
from stores.content.reach import reach_of
from stores.content.revisions import RevisionKey, RevisionStore
from stores.core.audit import AuditStore
from stores.editing.drafts import DraftStore
from stores.editing.jobs import JobStore
from stores.editing.preview_links import PreviewStore
from stores.editing.submissions import SubmissionStore
from stores.publishing.paths import PathStore

Loaded = dict[tuple[int, int], tuple[Entry, Revision | None]]
"""Revisions by one reading of their entry, as a mutation may review one between two readings."""
_NEWEST = Order[Revision]("revisions", number=Annotated[int, Field(ge=0, lt=2**31)])


async def find(
    product: Product,
    actor: Actor,
    entry_id: str | None,
    slug: str | None,
    type: str | None,
    language: str | None,
) -> Entry | None:
    actor.require(Role.AUTHOR)
    config = product.config
    preferred, language = config.known_type(type), config.known_language(language)
    entry = None
    if entry_id is not None and slug is None:
        entry = await product.batched(product.store(EntryStore).get).get(entry_id)
    elif slug is not None and entry_id is None:
        slug = composed(slug)
        for name in [type] if type else [preferred, *sorted(config.types.keys() - {preferred})]:
            if slug.strip(".") and len(slug) <= MAX_LENGTH and entry is None:
                holder = await product.read(
                    product.store(PathStore).holder, config.path(name, slug, language)
                )
                entry = holder if holder and holder.type == name else None
    elif entry_id is None and type and config.types[type].singleton:
        existing = await product.read(product.store(EntryStore).of_type, type)
        entry = next((each for each in existing if each.language == language), None)
    else:
        raise Invalid("id", "Give either an id or a slug.")
    return entry if entry and reaches(actor, entry) and type in {None, entry.type} else None


async def audit_log(
    product: Product, actor: Actor, entry_id: str | None, window: Window
) -> Page[AuditRecord]:
    """An editor may read the records of one of their entries; the whole log is for admins."""
    actor.require(Role.ADMIN if entry_id is None else Role.EDITOR)
    store = product.store(AuditStore)
    if entry_id is None:
        return await product.page(store.whole, window)
    if actor.scope and not await find(product, actor, entry_id, None, None, None):
        raise no_such_entry(entry_id)
    return await product.page(store.of_entry, window, entry_id=entry_id)


async def was_purged(product: Product, actor: Actor, entry_id: str) -> bool:
    actor.require(Role.AUTHOR)
    return await product.read(product.store(EntryStore).was_purged, entry_id)


async def revisions(
    product: Product, entries: list[Entry], number: Callable[[Entry], int | None], loaded: Loaded
) -> list[Revision | None]:
    """Give one revision of each entry. `loaded` keeps a request from reading one twice."""
    wanted = [(entry, number(entry) or 0) for entry in entries]
    missing = [(entry, n) for entry, n in wanted if n and (id(entry), n) not in loaded]
    found = await product.batched(product.store(RevisionStore).get_many).load(
        (e.id, n) for e, n in missing
    )
    for entry, n in missing:
        revision = found.get((entry.id, n))
        if revision is None and 0 < n <= entry.head:
            raise purged(entry.id)
        loaded[id(entry), n] = entry, revision
    return [loaded[id(entry), n][1] if n else None for entry, n in wanted]


async def histories(product: Product, entries: list[Entry], window: Window) -> list[Page[Revision]]:
    start = _NEWEST.start(window)
    heads = {entry.id: entry.head for entry in entries}
    before = [(entry_id, start[0] if start else head + 1) for entry_id, head in heads.items()]
    history: dict[str, list[Revision]] = {entry_id: [] for entry_id in heads}
    for revision in await product.read(
        product.store(RevisionStore).pages, before, window.first + 1
    ):
        history[revision.entry_id].append(revision)

    async def count(entry: Entry) -> int:
        return entry.head

    return [_NEWEST.page(window, history[entry.id], partial(count, entry)) for entry in entries]


async def citing(product: Product, actor: Actor, item_id: str, window: Window) -> Page[Revision]:
    actor.require(Role.AUTHOR)
    return await product.page(
        product.store(RevisionStore).citing, window, source_items=[item_id], **reach_of(actor)
    )


async def compare(
    product: Product, entries: list[Entry], old: int, new: int, mode: DiffMode
) -> list[Diff]:
    async def contents(number: int) -> list[Content]:
        found = await revisions(product, entries, lambda _: number, {})
        for entry, revision in zip(entries, found, strict=True):
            if revision is None:
                raise no_such_revision(entry.id, number)
        return [revision.content for revision in found if revision]

    each = zip(entries, await contents(old), await contents(new), strict=True)
    return [await difference(product, *sides, mode) for sides in each]


async def difference(
    product: Product, entry: Entry, old: Content, new: Content, mode: DiffMode
) -> Diff:
    return await asyncio.to_thread(diff, old, new, mode, product.config.types[entry.type].fields)


async def entries_by_id(product: Product, ids: Iterable[str | None]) -> Mapping[str, Entry]:
    return await product.batched(product.store(EntryStore).get).load(id for id in ids if id)


async def numbered_revisions(product: Product, keys: list[RevisionKey]) -> list[Revision | None]:
    found = await product.batched(product.store(RevisionStore).get_many).load(keys)
    return [found.get(key) for key in keys]


async def reviews(product: Product, of: list[Revision]) -> list[list[Review]]:
    keys = [(each.entry_id, each.number) for each in of]
    found = await product.read(product.store(RevisionStore).reviews, list(set(keys)))
    return grouped(keys, (((each.entry_id, each.revision), each) for each in found))


async def drafts(product: Product, ids: list[str]) -> list[list[Draft]]:
    return grouped(
        ids,
        (
            (each.entry_id, each)
            for each in await product.read(product.store(DraftStore).of_entries, ids)
        ),
    )


async def submissions(product: Product, ids: list[str]) -> list[Submission | None]:
    found = await product.batched(product.store(SubmissionStore).of_entries).load(ids)
    return [found.get(id) for id in ids]


async def old_paths(product: Product, ids: list[str]) -> list[list[str]]:
    await catching_up.of_entries(product, ids)
    return grouped(ids, await product.read(product.store(PathStore).redirects, ids))


async def participants(product: Product, ids: list[str]) -> list[list[AuditRecord]]:
    """Each person's latest audit record."""
    records = await product.read(product.store(AuditStore).last_of_each_actor, ids)
    return grouped(ids, ((record.entry_id, record) for record in records))


async def waiting_jobs(product: Product, ids: list[str]) -> list[list[Job]]:
    """Of entries or of releases."""
    waiting = await product.read(product.store(JobStore).waiting, ids)
    return grouped(ids, ((job.entry_id or job.release_id, job) for job in waiting))


async def working_links(product: Product, ids: list[str]) -> list[list[PreviewLink]]:
    links = await product.read(product.store(PreviewStore).in_force, ids, product.now())
    return grouped(ids, ((link.entry_id, link) for link in links))
