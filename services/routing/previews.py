"""Asking the routing code what it would do. Nothing is stored or sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson

from domain.content.classification import Item
from domain.content.entries import Revision
from domain.core.actors import Actor, Role
from domain.core.errors import Invalid
from domain.core.paging import MAX_PAGE, Window
from domain.core.validation import parse_input
from domain.publishing.publications import FeedFilter, project
from domain.routing.channels import Rules
from domain.routing.entries import SentItem, as_item
from domain.routing.intake import read_item
from domain.routing.rules import Report, explain
from domain.routing.settings import RoutingConfig
from services.content.product import Product
from services.content.rendering import render
from services.editing import forecasts
from services.publishing import catching_up
from services.reading import reading
from services.routing import router
from stores.routing.channels import ChannelStore
from stores.routing.items import ItemStore

MAX_RECENT = 1000
_AT_ONCE = 100


@dataclass(slots=True)
class RulesPreview:
    rules: Rules
    examined: int
    match_count: int
    samples: list[Item]


async def _explain(product: Product, items: list[Item | None]) -> list[Report]:
    channels = await product.read(product.store(ChannelStore).all)
    return [
        explain(item, product.config.section(RoutingConfig).domains, channels) for item in items
    ]


async def of_item(product: Product, actor: Actor, raw: object) -> Report:
    actor.require(Role.READER)
    item, _ = read_item(raw)
    (report,) = await _explain(product, [item])
    return report


async def of_revisions(product: Product, revisions: list[Revision]) -> list[Report]:
    """Say where each revision would go if it went live now."""
    config, now = product.config, product.now()
    publications = [
        project(config, entry, revision, await render(config, revision.content), now)
        for entry, revision in zip(
            await forecasts.if_live(product, revisions), revisions, strict=True
        )
    ]
    terms = await reading.terms_by_id(product, (each.term_ids for each in publications))
    items = [
        as_item(config, publication, its_terms)
        if publication.listable and publication.path
        else None
        for publication, its_terms in zip(publications, terms, strict=True)
    ]
    return await _explain(product, items)


async def of_rules(
    product: Product, actor: Actor, given: Mapping[str, Any], recent: int, samples: int
) -> RulesPreview:
    """Try rules on the latest items, those that went to no channel included."""
    actor.require(Role.READER)
    preview = RulesPreview(parse_input(Rules, given, "rules"), 0, 0, [])
    for name, value, most in (("recent", recent, MAX_RECENT), ("samples", samples, MAX_PAGE)):
        if not 0 <= value <= most:
            raise Invalid(name, f"Ask for 0 to {most:,}.")
    latest = [
        *await product.read(product.store(ItemStore).recent, recent),
        *await _entries(product, recent),
    ]
    ids = [item_id for _, item_id in sorted(latest, reverse=True)[:recent]]
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        await catching_up.of_entries(product, some)
        async with product.db.connection() as conn:
            encoded = await router.encoded_items(product, conn, set(some))
        items = [SentItem.model_validate(orjson.loads(encoded[id])) for id in some if id in encoded]
        matching = [item for item in items if not preview.rules.failed_by(item)]
        preview.examined += len(items)
        preview.match_count += len(matching)
        preview.samples += matching[: samples - len(preview.samples)]
    return preview


async def _entries(product: Product, count: int) -> list[tuple[datetime, str]]:
    found: list[tuple[datetime, str]] = []
    after = None
    while len(found) < count:
        page = await reading.feed(product, FeedFilter(), Window(MAX_PAGE, after))
        found += ((ref.published_at, ref.id) for ref in page.nodes)
        if not page.has_next_page:
            break
        after = page.end_cursor
    return found
