"""Locking an entry for someone who may change it."""

from domain.content.entries import Entry, deleted
from domain.content.rights import reaches
from domain.content.states import State
from domain.core.actors import Actor
from domain.core.errors import Forbidden
from services.content.product import UnitOfWork
from stores.content.entries import EntryStore


async def lock_entry(unit: UnitOfWork, entry_id: str) -> Entry:
    return require_editable(unit.actor, await unit.store(EntryStore).lock(unit.conn, entry_id))


def require_editable(actor: Actor, entry: Entry) -> Entry:
    require_own(actor, entry)
    if entry.state is State.DELETED:
        raise deleted(entry.id)
    return entry


def require_own(actor: Actor, entry: Entry) -> None:
    if not reaches(actor, entry):
        if actor.scope:
            raise Forbidden("auth.forbidden", "This entry is outside your rights.")
        raise Forbidden("auth.forbidden", "An author can change only their own entries.")
