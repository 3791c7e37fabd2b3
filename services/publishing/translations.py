"""Which translations of a publication a reader is led to."""

from collections.abc import Iterable

from domain.core.actors import Actor
from domain.publishing.publications import Placement, PublicationRef
from services.content.product import Product
from services.publishing import catching_up
from services.publishing.visibility import link_clearance, readable, visible
from stores.publishing.publications import PublicationStore


async def of_entries(product: Product, actor: Actor, ids: list[str]) -> list[list[Placement]]:
    """The siblings of each that the actor may follow a link to, in the order of the languages."""
    order, clearance = product.config.languages, link_clearance(actor)
    if len(order) == 1:
        return [[] for _ in ids]
    siblings = product.batched(product.store(PublicationStore).translations)
    if product.service(catching_up.Progress).rebuild:
        found = await siblings.load(ids)
        await catching_up.of_entries(product, (each.id for id in ids for each in found.get(id, ())))
    found = await siblings.load(ids)
    shown = ([each for each in found.get(id, ()) if each.secrecy <= clearance] for id in ids)
    return [sorted(its, key=lambda each: order.index(each.language)) for its in shown]


async def follow(
    product: Product, actor: Actor, links: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], PublicationRef]:
    """Where each (entry id, language) leads: to the entry in that language, or else as it is.

    A link to an entry that the actor may not read leads nowhere.
    """
    links = list(links)
    targets = await readable(product, actor, [id for id, _ in links])
    siblings = await of_entries(product, actor, list(targets))
    translated = {
        (id, each.language): ref
        for id, its in zip(targets, siblings, strict=True)
        for each in its
        if (ref := visible(each, link_clearance(actor)))
    }
    return {link: translated.get(link, targets[link[0]]) for link in links if link[0] in targets}
