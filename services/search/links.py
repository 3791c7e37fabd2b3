"""What refers to an entry, and which unique values are taken."""

from functools import partial

from pydantic import AwareDatetime

from domain.content.entries import Entry
from domain.content.terms import Term
from domain.content.typed_fields import Kind, Value, every_field
from domain.core.actors import Actor, Secrecy
from domain.core.paging import Order, Page, Window
from domain.publishing.changes import Cause, PublicationChange
from domain.publishing.publications import Placement, Publication, PublicationRef
from domain.search.values import byline_tag, section_tag, unique_measure
from services.content.product import Product, UnitOfWork
from services.core.batching import grouped
from services.publishing.catching_up import Progress
from services.publishing.visibility import readable
from stores.content.reach import reach_of
from stores.content.terms import TermStore
from stores.content.translations import TranslationStore
from stores.core.tables import END_OF_TIME
from stores.publishing.publications import PublicationStore
from stores.search.links import Affected, LinkStore

_NEWEST_FIRST = Order[PublicationRef]("referrers", published_at=AwareDatetime, id=str)
_OLDEST_FIRST = Order[Entry]("referring entries", id=str)


async def taken_values(unit: UnitOfWork, entry: Entry, values: list[Value]) -> list[Value]:
    await unit.product.service(Progress).require_derived(unit.conn)
    measures = list(map(unique_measure, values))
    held = await unit.store(LinkStore).held_by_others(unit.conn, entry, measures)
    return [at for at, measure in zip(values, measures, strict=True) if measure in held]


async def referring_publications(
    product: Product, actor: Actor, targets: list[Publication], type: str | None, window: Window
) -> list[Page[PublicationRef]]:
    """Nothing refers to a publication whose references the actor is shown as null."""
    product.config.known_type(type)
    store, (time, last) = product.store(LinkStore), _NEWEST_FIRST.start(window) or (END_OF_TIME, "")
    shown = await readable(product, actor, [each.id for each in targets])
    ids = [each.id if each.id in shown else "" for each in targets]
    page = {"type": type, "time": time, "last": last, "limit": window.first + 1}
    found = grouped(ids, await product.read(store.listed, list(set(ids)), **page))
    return [
        _NEWEST_FIRST.page(window, refs, partial(product.read, store.count_listed, id, type))
        for id, refs in zip(ids, found, strict=True)
    ]


async def referring_entries(
    product: Product, actor: Actor, ids: list[str], type: str | None, window: Window
) -> list[Page[Entry]]:
    product.config.known_type(type)
    store, (last,) = product.store(LinkStore), _OLDEST_FIRST.start(window) or ("",)
    where = {"type": type, **reach_of(actor)}
    rows = await product.read(
        store.entries, list(set(ids)), last=last, limit=window.first + 1, **where
    )
    return [
        _OLDEST_FIRST.page(window, entries, partial(product.read, store.count_entries, id, **where))
        for id, entries in zip(ids, grouped(ids, rows), strict=True)
    ]


async def pages_showing(unit: UnitOfWork, change: PublicationChange) -> list[Affected]:
    """The other publications that readers see change with this one."""
    targets = unit.product.service(_target_types)
    entry, referrers = change.after, partial(unit.store(LinkStore).referrers, unit.conn)
    if not change.is_visible or not targets & {None, entry.type}:
        return []
    old, new = ((each.path, each.secrecy) if each else None for each in (change.old, change.new))
    if change.cause is Cause.REBUILD and old == new:
        return []  # if texts change, the rebuild reaches every page
    pages = {page.id: page for page in await referrers(entry.id)}
    # A page in its language that refers to one of its translations shows this entry instead.
    for sibling in await _live_siblings(unit, entry):
        for page in await referrers(sibling.id):
            if page.language == entry.language and page.id != entry.id:
                seen_by = max(page.secrecy, sibling.secrecy)
                pages.setdefault(page.id, page._replace(secrecy=seen_by))
    return _seen(list(pages.values()))


async def _live_siblings(unit: UnitOfWork, entry: Entry) -> list[Placement]:
    if len(unit.product.config.languages) == 1:
        return []
    family = await unit.store(TranslationStore).siblings(unit.conn, [entry.translation_key])
    ids = [each.id for its in family.values() for each in its if each.id != entry.id]
    return list((await unit.store(PublicationStore).by_id(unit.conn, ids)).values())


async def pages_under(unit: UnitOfWork, term: Term) -> list[Affected]:
    subtrees = await unit.store(TermStore).subtrees(unit.conn, [term.slug])
    return _seen(
        await unit.store(LinkStore).tagged(unit.conn, subtrees[term.slug][term.vocabulary])
    )


async def pages_by(unit: UnitOfWork, person_id: str) -> list[Affected]:
    tags = [byline_tag(person_id), section_tag(person_id)]
    return _seen(await unit.store(LinkStore).tagged(unit.conn, tags))


def _seen(pages: list[Affected]) -> list[Affected]:
    return [page for page in pages if page.secrecy < Secrecy.HIDDEN]


def _target_types(product: Product) -> set[str | None]:
    """None stands for a reference to any type."""
    specs = (spec for type in product.config.types.values() for _, spec in every_field(type.fields))
    return {spec.to for spec in specs if spec.item is Kind.REFERENCE}
