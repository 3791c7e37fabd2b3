"""Terms."""

from typing import Annotated

import strawberry

from domain.content import terms
from schema.core.connections import connection
from schema.core.context import Info, caller
from schema.core.fields import about, computed, field, relation
from services.content import taxonomy
from services.core.batching import grouped
from services.reading import reading

Terms = list[terms.Term]
Language = Annotated[
    str | None,
    about("By default its publication's. What it lacks comes from the default language."),
]


async def _parents(root: Terms, info: Info) -> list[terms.Term | None]:
    found = await reading.relatives(info.context.product, root, lambda term: term.ancestor_ids[-1:])
    return [parents[0] if parents else None for parents in found]


async def _breadcrumbs(root: Terms, info: Info) -> list[Terms]:
    return await reading.relatives(info.context.product, root, lambda term: term.lineage)


async def _children(root: Terms, info: Info) -> list[Terms]:
    ids = [term.id for term in root]
    below = await taxonomy.children(*caller(info), list(set(ids)))
    found = grouped(ids, ((term.parent_id, term) for term in below))
    return [
        [each.in_language(term.language) for each in its]
        for term, its in zip(root, found, strict=True)
    ]


def _name(root: terms.Term, info: Info, language: Language = None) -> str:
    return root.in_language(info.context.product.config.among_several(language)).name


def _description(root: terms.Term, info: Info, language: Language = None) -> str | None:
    return root.in_language(info.context.product.config.among_several(language)).description


@strawberry.type(description="A tag, category or other label.")
class Term:
    id: strawberry.ID = field(
        "`trm_` and a ULID, or `new:…` until the draft that names it is saved."
    )
    vocabulary: str = field("The vocabulary that it belongs to.")
    slug: str = field("Unique within the vocabulary. It never changes.")
    name: str = computed(_name, "What readers see.", stable=True, usually="name")
    description: str | None = computed(_description, "What the term covers.", stable=True)
    depth: int = field("How many ancestors it has.")
    parent: "Term | None" = relation(_parents, "The term directly above.", stable=True)
    breadcrumbs: list["Term"] = relation(
        _breadcrumbs, "Its ancestors from the root down, and then the term.", stable=True
    )
    children: list["Term"] = relation(
        _children, "The terms directly below, by name. Readers get only those in use."
    )


TermConnection = connection(Term)
