"""Starting a rebuild, after a change of gate policy, paths or renderer.

What decides who may see a publication, and in which lists, changes in the commit that puts the
settings in force. The rest is left to `catching_up`.
"""

from hashlib import sha256

import orjson
import structlog

from domain.content import markdown
from domain.content.config import Config, TypeConfig, is_built_in
from domain.content.typed_fields import every_field
from domain.core.errors import SetupError
from domain.publishing import gate
from domain.publishing.blockers import path_taken
from domain.publishing.changes import Cause, RenderedRevision
from domain.publishing.publications import judge
from services.content import languages
from services.content.product import Product, UnitOfWork
from services.content.rendering import render_accepted
from services.core.turns import taking_turns
from services.publishing import catching_up
from services.publishing.batches import in_batches
from services.publishing.hooks import DERIVED_DATA
from services.publishing.projection import refresh
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.database import Connection
from stores.core.state import StateStore
from stores.publishing.rebuilds import Rebuild, RebuildStore

AT_ONCE = 200
"""So many entries are rebuilt in the same commit, so that a small product never lacks its index."""

log = structlog.get_logger()


def fingerprint(product: Product) -> str:
    """Sum up all that a stored publication depends on, apart from its entry."""
    config = product.config
    # The rest of a policy only gives noindex reasons, which are decided at read time.
    types = {
        name: [type.path, config.policies[name].sensitive_categories, _indexed(type)]
        for name, type in config.types.items()
    }
    renderer = [markdown.VERSION, config.rendering.model_dump()]
    inputs = orjson.dumps(
        [gate.VERSION, *_derived(product), renderer, types, config.languages],
        option=orjson.OPT_SORT_KEYS,
    )
    return sha256(inputs).hexdigest()


def _derived(product: Product) -> list[object]:
    return [each.fingerprint(product.config) for each in product.plugged(DERIVED_DATA)]


def _indexed(type: TypeConfig) -> dict[str, object]:
    return {
        name: [spec.type, spec.of, spec.choices, spec.unique]
        for name, spec in every_field(type.fields)
    }


def _text_inputs(product: Product, types: set[str]) -> object:
    config = product.config
    fields = {name: _indexed(config.types[name]) for name in types}
    return _derived(product), config.rendering, config.languages, fields


async def require_suited(conn: Connection, product: Product) -> None:
    """Refuse settings with which the stored entries could not be built."""
    for derived in product.plugged(DERIVED_DATA):
        await derived.require_suited(conn, product)
    for type in await product.store(EntryStore).types(conn) - product.config.types.keys():
        raise SetupError(f"Entries of the type {type} exist. Keep [types.{type}].")
    await languages.need_relabelling(conn, product)


async def start(unit: UnitOfWork, before: Product | None) -> None:
    """The caller has stopped all writers. `before` has the settings that the publications were
    built under, unless another version of Masthead built them."""
    product, conn, store = unit.product, unit.conn, unit.store(RebuildStore)
    await require_suited(conn, product)
    await languages.follow_settings(unit)
    if len(product.config.languages) > 1:  # with only one, no list asks for the language
        await store.relabel(conn)
    moves = await store.set_paths(conn, await _paths(unit))
    types = await unit.store(EntryStore).types(conn)
    changes_text = not before or _text_inputs(before, types) != _text_inputs(product, types)
    if earlier := await store.under_way(conn):
        changes_text, moves = changes_text or earlier.changes_text, moves or earlier.moves
    if before and not (earlier or changes_text):
        types = {
            name
            for name in types
            if before.config.types[name].path != product.config.types[name].path
        }
    secrecies = await _judged_anew(unit, before)
    rebuild = Rebuild(0, changes_text, moves, unit.now)
    await store.start(conn, rebuild, list(types), list(secrecies))
    if rebuild.entries:
        log.info("rebuilding, as the settings or the renderer changed", entries=rebuild.entries)
    if rebuild.entries <= AT_ONCE:
        await catching_up.build(unit, rebuild, await store.before(conn, catching_up.END, AT_ONCE))
    else:
        await _hide_and_reveal(unit, secrecies)
    await unit.store(StateStore).set_fingerprint(conn, fingerprint(product))
    await unit.store(StateStore).raise_epoch(conn)


async def _paths(unit: UnitOfWork) -> dict[str, str]:
    """Every path that is reserved under the new settings, with its entry."""
    config, wanted = unit.product.config, dict[str, str]()
    rows = await unit.store(RebuildStore).slugs(unit.conn)
    async for id, type, language, *slugs in taking_turns(rows):
        for slug in set(filter(None, slugs)):
            path = config.path(type, slug, language)
            if wanted.setdefault(path, id) != id or is_built_in(path):
                raise SetupError(
                    f"The paths of [types] and `languages` do not suit {id}: {path_taken(path)}"
                )
    return wanted


def _sensitive(config: Config) -> set[tuple[str, str]]:
    policies = config.policies.items()
    return {(type, name) for type, policy in policies for name in policy.sensitive_categories}


async def _judged_anew(unit: UnitOfWork, before: Product | None) -> dict[str, int]:
    """The publications that the gate may now judge otherwise, each with its secrecy so far.
    Of the settings, only the sensitive categories bear on that."""
    now, then = _sensitive(unit.product.config), _sensitive(before.config) if before else set()
    if before and now == then:
        return {}
    return await unit.store(RebuildStore).maybe_sensitive(
        unit.conn, [name for _, name in now | then]
    )


async def _hide_and_reveal(unit: UnitOfWork, secrecies: dict[str, int]) -> None:
    config, conn = unit.product.config, unit.conn
    entries = list((await unit.store(EntryStore).lock_many(conn, list(secrecies))).values())
    async for entry in in_batches(unit, entries, lambda entry: (entry, entry.live)):
        revision = await unit.store(RevisionStore).get(conn, entry.id, entry.live or 0)
        if judge(config, entry, revision, unit.now).secrecy != secrecies[entry.id]:
            live = RenderedRevision(revision, await render_accepted(config, revision.content))
            await refresh(unit, entry, entry, live, Cause.REBUILD)
