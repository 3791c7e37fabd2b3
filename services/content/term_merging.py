"""Merging one term into another. No revision changes, so nothing is published by it."""

from domain.content.terms import Term, TermChange, TreeChange
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict, Invalid, Refusal
from services.content import taxonomy
from services.content.product import Product
from stores.content.terms import TermStore


async def merge(product: Product, actor: Actor, term_id: str, into_id: str) -> Term:
    """The other takes over its entries and its children, and answers to its id, slug and name."""
    actor.require_unscoped(Role.EDITOR)
    async with product.transaction(actor) as unit:
        term, into = await taxonomy.lock_tree(unit, term_id), await taxonomy.get(unit, into_id)
        if term.vocabulary != into.vocabulary:
            raise Invalid("intoId", "The terms are in different vocabularies.")
        if term_id in into.lineage:
            raise Refusal("term.cycle", "A term cannot be merged into itself or its descendant.")
        sensitive = {
            s for each in product.config.policies.values() for s in each.sensitive_categories
        }
        if term.vocabulary == "category" and sensitive & {term.slug, into.slug}:
            message = (
                "The gate knows a sensitive category by its slug. Retag with bulkEdit instead."
            )
            raise Conflict("term.sensitive", message)
        await unit.notify(taxonomy.TERM_CHANGING, TermChange(Action.TERM_MERGED, term, into))
        await taxonomy.regraft(unit, term, into.lineage)
        await unit.store(TermStore).merge(unit.conn, term_id, into)
        if term.curated:
            await unit.store(TermStore).curate(unit.conn, into.lineage)
        await unit.notify(taxonomy.TREE_CHANGED, TreeChange(term_id, removed=True))
        unit.audit(Action.TERM_MERGED, term=term_id, into=into_id)
    return into
