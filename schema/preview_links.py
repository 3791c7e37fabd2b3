"""Preview links, and what they show."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from domain.editing import preview_links, terms
from domain.live import publications
from schema.context import Info, caller
from schema.fields import TEXT_COST, computed, field, grouped, relation
from schema.publications import Citation, Disclosure
from schema.terms import Term
from services.editing import references
from services.readers import reading


async def links_of(root: list[Any], info: Info) -> list[list[preview_links.PreviewLink]]:
    product, ids = info.context.product, [entry.id for entry in root]
    links = await product.read(product.previews.in_force, ids, product.now())
    return grouped(ids, ((link.entry_id, link) for link in links))


def _url(root: preview_links.PreviewLink, info: Info) -> str:
    return f"{info.context.product.config.base_url}/preview/{root.token}"


@strawberry.type(description="A signed link that shows one revision to anyone who has it.")
class PreviewLink:
    id: strawberry.ID = field("Pass it to `revokePreviewLink`.")
    revision: int = field("The revision that it shows.")
    token: str = field("Pass it to `preview`.")
    url: str = computed(_url, "The page that shows it.")
    expires_at: datetime = field("When it stops working.")


async def _terms(root: publications.Publication, info: Info) -> list[terms.Term]:
    return (await reading.terms_by_id(info.context.product, [root.term_ids]))[0]


async def _fields(root: list[publications.Publication], info: Info) -> list[dict[str, Any]]:
    return await references.readable_fields(*caller(info), root)


@strawberry.type(description="One revision as readers would get it. It leads to no other.")
class Preview:
    type: str = field("The entry's type.")
    revision: int = field("The revision's number.")
    slug: str = field("The slug that it would have.")
    title: str = field("Plain text.")
    summary: str | None = field("Plain text.")
    body: str = field("Markdown.", cost=TEXT_COST)
    html: str = field("The body as safe HTML.", cost=TEXT_COST)
    fields: JSON = relation(_fields, "The product's own values.")
    terms: list[Term] = computed(_terms, "In the order given.")
    citations: list[Citation] = field("In the order given.")
    disclosure: Disclosure | None = field("Null for text that people wrote alone.")
