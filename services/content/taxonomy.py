"""Finding, making and rearranging terms."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from domain.content.content import MAX_TERMS
from domain.content.entries import Entry
from domain.content.terms import (
    MAX_DEPTH,
    Term,
    TermChange,
    TermRef,
    TermRequest,
    TreeChange,
    depth_first,
    name_key,
    proposal_in,
    proposed_term,
)
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, NotFound, Refusal, TooLarge
from domain.core.ids import new_id
from domain.core.json_values import without_none
from domain.core.paging import Page, Window
from domain.core.slugs import numbered, slugify
from domain.core.validation import parse_input
from services.content.product import Product, UnitOfWork
from services.core.hooks import Hook
from stores.content.terms import Sight, TermStore
from stores.core.state import StateStore

MAX_TREE = 10_000
_CREATION_LOCK = "term creation"
TERM_TREE_LOCK = "term tree"
"""Shared by whoever lists a publication under its terms' ancestors."""
TREE_CHANGED = Hook[Callable[[UnitOfWork, TreeChange], Awaitable[None]]]()
TERM_CHANGING = Hook[Callable[[UnitOfWork, TermChange], Awaitable[None]]]()
"""While its entries are still under it."""
Given = Sequence[Mapping[str, Any]]
Resolve = Callable[[UnitOfWork, Given], Awaitable[list[TermRef]]]


async def list_terms(
    product: Product, actor: Actor, vocabulary: str | None, window: Window
) -> Page[Term]:
    product.config.require_vocabulary(vocabulary)
    return await product.page(
        product.store(TermStore).by_name, window, vocabulary=vocabulary, **Sight(actor).params
    )


async def find(product: Product, actor: Actor, vocabulary: str, slug: str) -> Term | None:
    product.config.require_vocabulary(vocabulary)
    return await product.read(product.store(TermStore).by_slug, vocabulary, slug, Sight(actor))


async def tree(product: Product, actor: Actor, vocabulary: str) -> list[Term]:
    product.config.require_vocabulary(vocabulary)
    terms = await product.read(
        product.store(TermStore).first, vocabulary, MAX_TREE + 1, Sight(actor)
    )
    if len(terms) > MAX_TREE:
        raise TooLarge("the terms of a tree (page through `terms` instead)", MAX_TREE)
    return depth_first(terms)


async def children(product: Product, actor: Actor, ids: list[str]) -> list[Term]:
    return await product.read(product.store(TermStore).children, ids, Sight(actor))


async def by_translated_names(unit: UnitOfWork, language: str, given: Given) -> Given:
    """Put its id for each term that is asked for by the name that it has in this language."""
    if language == unit.product.config.languages[0]:
        return given
    requests = _requests(unit, given)
    if all(request.id or request.slug for request in requests):
        return given
    terms = await unit.store(TermStore).labelled(unit.conn, language, Sight(unit.actor))
    found = (request.find_in(terms) for request in requests)
    return [{"id": term.id} if term else each for term, each in zip(found, given, strict=True)]


async def resolve(unit: UnitOfWork, given: Given) -> list[TermRef]:
    """Find or make the terms of a revision, each once, in the order given."""
    requests = _requests(unit, given)
    if not unit.actor.edits_all:
        await _find_visible(unit, requests)
    return list(dict.fromkeys(term.ref for term in await ensure(unit, requests)))


async def propose(unit: UnitOfWork, given: Given) -> list[TermRef]:
    """Find the terms of a draft. It makes none, as a half-typed name should leave no trace."""
    requests = _requests(unit, given)
    pairs = zip(requests, await _find_visible(unit, requests), strict=True)
    return list(dict.fromkeys((term or proposed_term(request)).ref for request, term in pairs))


async def make_proposed(unit: UnitOfWork, refs: Sequence[TermRef]) -> tuple[TermRef, ...]:
    proposed = [ref for ref in refs if proposal_in(ref.id)]
    requests = _requests(unit, [{"id": ref.id} for ref in proposed])
    made = dict(zip(proposed, await ensure(unit, requests) if proposed else (), strict=True))
    return tuple(dict.fromkeys(made[ref].ref if ref in made else ref for ref in refs))


def note_use(
    unit: UnitOfWork, entry: Entry, refs: Sequence[TermRef], before: Sequence[TermRef]
) -> None:
    gained = {ref.id for ref in refs} - {ref.id for ref in before}
    unit.store(TermStore).note_use(unit.writes, entry.id, sorted(gained))


async def _find_visible(unit: UnitOfWork, requests: list[TermRequest]) -> list[Term | None]:
    """Without its name, a term is found only by someone who sees it."""
    known = await _candidates(unit, requests)
    ids = [term.id for term in known]
    sight = Sight(unit.actor)
    visible = await unit.store(TermStore).visible_among(unit.conn, ids, sight)
    found = [request.find_in(known) for request in requests]
    for n, term in enumerate(found):
        if term and term.merged_into:
            visible |= await unit.store(TermStore).visible_among(
                unit.conn, [term.merged_into], sight
            )
            found[n] = await get(unit, term.merged_into)
    for n, (request, term) in enumerate(zip(requests, found, strict=True)):
        if term is None or term.id not in visible:
            found[n] = None
            if request.id or not request.name or (term and term.name_key != name_key(request.name)):
                raise _not_found(request.id or request.slug)
    return found


async def _candidates(unit: UnitOfWork, requests: list[TermRequest]) -> list[Term]:
    return await unit.store(TermStore).candidates(
        unit.conn,
        ids=[request.id for request in requests if request.id],
        slugs=[request.slug for request in requests if request.slug],
        names=[request.name for request in requests if request.name],
    )


async def ensure(unit: UnitOfWork, requests: list[TermRequest]) -> list[Term]:
    known = await _candidates(unit, requests)
    if not all(request.find_in(known) for request in requests):
        await unit.lock(_CREATION_LOCK)
        known = await _candidates(unit, requests)
    terms = []
    for request in requests:
        term = request.find_in(known)
        if term is None:
            known.append(term := await _create(unit, request))
        terms.append(await get(unit, term.merged_into) if term.merged_into else term)
    return terms


async def create_term(product: Product, actor: Actor, given: Mapping[str, Any]) -> Term:
    actor.require_unscoped(Role.EDITOR)
    async with product.transaction(actor) as unit:
        (term,) = await ensure(unit, [_request(unit, given, "")])
        await product.store(TermStore).curate(unit.conn, term.lineage)
    return term


async def rename(
    product: Product,
    actor: Actor,
    term_id: str,
    name: str,
    description: str | None,
    language: str | None,
) -> Term:
    actor.require_unscoped(Role.EDITOR)
    new = parse_input(TermRequest, {"name": name, "description": description})
    language = product.config.known_language(language)
    async with product.transaction(actor) as unit:
        term = await lock_tree(unit, term_id)
        before = deepcopy(term)
        if language == product.config.languages[0]:
            term.name = new.name or term.name
            await _require_own_name(unit, term)
            term.labels.pop(language, None)
            if description is not None:
                term.description = description or None
        else:
            given = without_none({"name": new.name, "description": description})
            label = term.labels.get(language, {}) | given
            term.labels[language] = {key: text for key, text in label.items() if text}
        await product.store(TermStore).update(unit.conn, term)
        if term != before:
            await unit.notify(TERM_CHANGING, TermChange(Action.TERM_RENAMED, term))
        in_language = without_none({"language": product.config.among_several(language)})
        unit.audit(Action.TERM_RENAMED, term=term_id, name=new.name, **in_language)
    return term.in_language(language)


async def _require_own_name(unit: UnitOfWork, term: Term) -> None:
    place = term.vocabulary, term.parent_id
    for other in await unit.store(TermStore).candidates(unit.conn, [], [], [term.name]):
        if other.id != term.id and (other.vocabulary, other.parent_id) == place:
            raise Conflict("term.exists", f"There is a term {other.name} already.")


async def move(product: Product, actor: Actor, term_id: str, parent_id: str | None) -> Term:
    actor.require_unscoped(Role.EDITOR)
    async with product.transaction(actor) as unit:
        term = await lock_tree(unit, term_id)
        lineage = await _parent_lineage(unit, term.vocabulary, parent_id)
        if term_id in lineage:
            raise Refusal("term.cycle", "A term cannot go under itself or its descendant.")
        if lineage != term.ancestor_ids:
            await unit.notify(TERM_CHANGING, TermChange(Action.TERM_MOVED, term))
        term.ancestor_ids = lineage
        await product.store(TermStore).update(unit.conn, term)
        await product.store(TermStore).curate(unit.conn, lineage)
        await regraft(unit, term, term.lineage)
        await unit.notify(TREE_CHANGED, TreeChange(term_id, removed=False))
        unit.audit(Action.TERM_MOVED, term=term_id, parent=parent_id)
    return term


async def remove(product: Product, actor: Actor, term_id: str) -> str:
    """Remove the term from everything. Its children move up to its parent."""
    actor.require_unscoped(Role.EDITOR)
    async with product.transaction(actor) as unit:
        term = await lock_tree(unit, term_id)
        await unit.notify(TERM_CHANGING, TermChange(Action.TERM_REMOVED, term))
        await regraft(unit, term, term.ancestor_ids)
        await product.store(TermStore).remove(unit.conn, term_id)
        await unit.notify(TREE_CHANGED, TreeChange(term_id, removed=True))
        unit.audit(Action.TERM_REMOVED, term=term_id, name=term.name)
    return term_id


def _requests(unit: UnitOfWork, given: Given) -> list[TermRequest]:
    if len(given) > MAX_TERMS:
        raise TooLarge("the terms of an entry", MAX_TERMS, field="content.terms")
    return [_request(unit, values, f"content.terms[{n}]") for n, values in enumerate(given)]


def _not_found(key: str | None) -> NotFound:
    return NotFound("term.not_found", f"There is no term {key}.")


def _request(unit: UnitOfWork, given: Mapping[str, Any], field: str) -> TermRequest:
    request = parse_input(TermRequest, proposal_in(given.get("id") or "") or given, field)
    if not (request.id or request.slug or request.name):
        raise Invalid(field, "Give an id, a slug or a name.")
    if not request.id:
        unit.product.config.require_vocabulary(
            request.vocabulary, f"{field}.vocabulary".lstrip(".")
        )
    return request


async def _create(unit: UnitOfWork, request: TermRequest) -> Term:
    if request.id or not request.name:
        raise _not_found(request.id or request.slug)
    terms, term_id = unit.store(TermStore), new_id("trm", unit.now)
    slug = request.slug or slugify(request.name) or term_id.removeprefix("trm_").lower()
    taken = await terms.slugs_like(unit.conn, request.vocabulary, slug)
    term = Term(
        id=term_id,
        vocabulary=request.vocabulary,
        slug=next(each for each in numbered(slug) if each not in taken),
        name=request.name,
        description=request.description,
        ancestor_ids=await _parent_lineage(unit, request.vocabulary, request.parent_id),
    )
    await terms.add(unit.conn, term)
    unit.audit(Action.TERM_CREATED, term=term.id)
    return term


async def get(unit: UnitOfWork, term_id: str) -> Term:
    term = (await unit.store(TermStore).get(unit.conn, [term_id])).get(term_id)
    if term and term.id == term_id:
        return term
    raise _not_found(term_id)


async def lock_tree(unit: UnitOfWork, term_id: str) -> Term:
    """Get a term in order to change it, which changes how its publications read."""
    await unit.lock(_CREATION_LOCK)
    await unit.lock(TERM_TREE_LOCK)
    await unit.store(StateStore).raise_epoch(unit.conn)
    return await get(unit, term_id)


async def _parent_lineage(unit: UnitOfWork, vocabulary: str, parent_id: str | None) -> list[str]:
    if parent_id is None:
        return []
    parent = await get(unit, parent_id)
    if parent.vocabulary != vocabulary:
        raise Refusal("term.parent_vocabulary", "The parent is in another vocabulary.")
    _require_depth(len(parent.lineage))
    return parent.lineage


async def regraft(unit: UnitOfWork, term: Term, lineage: list[str]) -> None:
    """Give the term's descendants this lineage in place of the term's old one."""
    _require_depth(await unit.store(TermStore).regraft(unit.conn, term.id, lineage))


def _require_depth(ancestors: int) -> None:
    if ancestors >= MAX_DEPTH:
        raise TooLarge("the depth of a term tree", MAX_DEPTH, field="parentId")
