"""Turning what a caller asks of a list into criteria, with its terms and references looked up."""

from collections.abc import Mapping, Sequence
from typing import Any

from domain.core.actors import Actor
from domain.core.errors import TooLarge
from domain.search import filters, values
from domain.search.filters import BRANCHES, Declared, FilterReader, Given, Test
from services.accounts import profiles
from services.content.product import Product
from services.publishing.visibility import readable
from stores.content.terms import TermStore
from stores.search.finder import Criteria

MAX_WHERE = 10


def _declared(product: Product) -> Declared:
    return Declared(product.config)


async def narrow(
    product: Product,
    reader: Actor | None,
    wanted: Criteria,
    *,
    filter: Given | None = None,
    order_by: Sequence[Given] | None = None,
    fields: Sequence[Given] | None = None,
    **arguments: str | None,
) -> None:
    """Add a filter, an order and the list's own `term`, `vocabulary` and `author` to the criteria.

    A `reader` of publications finds nothing by a reference that they would be shown as null.
    """
    if len(fields or ()) > MAX_WHERE:
        raise TooLarge("field filters", MAX_WHERE, field="where")
    declared = product.service(_declared)
    by_author = filters.asks_for_author(filter) or filters.asks_for_author(arguments)
    named = await profiles.public(product) if by_author else {}
    checker = FilterReader(product.config, declared, named, for_readers=reader is not None)
    tests = [checker.read(filter or {}, wanted.type, "filter"), checker.read(arguments, None, "")]
    type = wanted.type or filters.only_type(filter or {})
    tests += (checker.field(each, type, "where") for each in fields or ())
    wanted.order = declared.order(order_by or (), type)
    whole = Test("and", tuple(tests))
    _require(wanted, _replaced(whole, await _look_up(product, reader, whole)))


async def _look_up(product: Product, reader: Actor | None, whole: Test) -> dict[Test, Test]:
    store, found = product.store(TermStore), {}
    slugs = {leaf for leaf in whole.leaves() if leaf.kind == "slug"}
    subtrees = await product.batched(store.subtrees).load(
        leaf.parts[0] for leaf in slugs if leaf.parts[0] is not None
    )
    for leaf in slugs:
        slug, vocabulary = leaf.parts
        if slug is None:
            ids = await product.read(store.ids_in, vocabulary)
        else:
            named = subtrees.get(slug, {})
            ids = [id for name, its in named.items() if vocabulary in {None, name} for id in its]
        found[leaf] = Test("terms", tuple(ids))
    for leaf in {leaf for leaf in whole.leaves() if leaf.kind == "refers"}:
        name, *ids = leaf.parts
        shown = await readable(product, reader, ids) if reader else ids
        found[leaf] = Test("tags", tuple(values.field_tag(name, id) for id in shown))
    return found


def _replaced(test: Test, found: Mapping[Test, Test]) -> Test:
    if test.kind not in BRANCHES:
        return found[test] if test.kind in {"slug", "refers"} else test
    parts: tuple[Any, ...] = tuple(_replaced(part, found) for part in test.parts)
    if test.kind == "or" and (kinds := {part.kind for part in parts}) in ({"terms"}, {"tags"}):
        return Test(kinds.pop(), tuple(each for part in parts for each in part.parts))
    return parts[0] if len(parts) == 1 and test.kind != "not" else Test(test.kind, parts)


def _require(wanted: Criteria, test: Test) -> None:
    """Tags and terms that every match must have are kept apart, as an index finds those."""
    if test.kind == "and":
        for part in test.parts:
            _require(wanted, part)
    elif test.kind == "terms":
        wanted.term_sets.append(list(test.parts))
    elif test.kind == "tags":
        wanted.tag_sets.append(list(test.parts))
    else:
        wanted.tests.append(test)
