"""Handing an entry to someone, who may then edit it."""

from dataclasses import replace

from domain.accounts.people import no_such_person
from domain.content.entries import Entry
from domain.content.rights import reaches
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Conflict
from domain.editing.notifications import NotificationKind
from services.content import scopes
from services.content.access import lock_entry
from services.content.product import Product
from services.editing import notifying
from services.publishing.projection import store
from stores.accounts.people import PeopleStore


async def assign(product: Product, actor: Actor, entry_id: str, person_id: str | None) -> Entry:
    """An assignment widens no scope. With no person, it ends."""
    actor.require(Role.EDITOR)
    async with product.transaction(actor) as unit:
        before = await lock_entry(unit, entry_id)
        if before.assignee == person_id:
            return before
        after = replace(before, assignee=person_id)
        if person_id is not None:
            if not (found := await unit.store(PeopleStore).get(unit.conn, [person_id])):
                raise no_such_person(person_id)
            person = found[person_id]
            (assignee,) = await scopes.with_descendants(unit.conn, product, [person.actor])
            if not reaches(assignee, after):
                message = f"The rights of {person.name} do not cover this entry."
                raise Conflict("assignment.outside_rights", message, field="personId")
            notifying.tell(unit, [person], NotificationKind.ASSIGNED, entry_id=entry_id)
        unit.audit(Action.ENTRY_ASSIGNED, entry_id, person=person_id)
        return await store(unit, before, after)
