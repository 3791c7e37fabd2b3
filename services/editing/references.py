"""Typed fields that refer to other entries."""

from typing import Any

from domain.actors import Actor
from domain.editing import typed_fields
from domain.editing.entries import Entry
from domain.editing.typed_fields import BadField, Kind
from domain.live.gate import Secrecy
from domain.live.publications import Publication, PublicationRef
from services.product import Product, Unit
from services.readers import reading


async def check_fields(
    unit: Unit, entry: Entry, fields: dict[str, Any], before: dict[str, Any]
) -> None:
    """Refuse a new value that does not fit its declaration, or that refers to nothing."""
    declared = unit.product.config.types[entry.type].fields
    for name, spec, value in typed_fields.changed(declared, fields, before):
        if spec.item is Kind.REFERENCE:
            ids = list(set(spec.items(value)).difference(spec.items(before.get(name))))
            targets = await unit.product.entries.get(unit.conn, ids)
            for id in ids:
                if id not in targets or spec.to not in {None, targets[id].type}:
                    raise BadField("field.invalid", name, f"There is no {spec.to or 'entry'} {id}.")


async def readable(product: Product, actor: Actor, ids: list[str]) -> dict[str, PublicationRef]:
    """Find those that the actor may follow a link to. A link does not give an unlisted one away."""
    refs = await reading.of_entries(product, ids, actor.clearance if actor.role else Secrecy.LISTED)
    return {ref.id: ref for ref in refs if ref}


async def readable_fields(
    product: Product, actor: Actor, publications: list[Publication]
) -> list[dict[str, Any]]:
    """Give each publication's fields without references to what the actor may not read."""
    types = product.config.types
    held = [typed_fields.references(types[each.type].fields, each.fields) for each in publications]
    shown = await readable(
        product, actor, [id for one in held for ids in one.values() for id in ids]
    )
    results = []
    for publication, references in zip(publications, held, strict=True):
        fields = dict(publication.fields)
        for name, ids in references.items():
            kept = [id for id in ids if id in shown]
            fields[name] = kept if isinstance(fields[name], list) else next(iter(kept), None)
        results.append(fields)
    return results
