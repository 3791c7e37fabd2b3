"""Who works on an entry: those who may, and those who have it open."""

from datetime import timedelta

from domain.accounts.people import Person
from domain.content.entries import Entry, no_such_entry
from domain.content.rights import reaches
from domain.core.actors import Actor, Role
from services.accounts import people
from services.content import scopes
from services.content.access import require_own
from services.content.product import Product
from services.core.batching import grouped
from stores.accounts.people import PeopleStore
from stores.content.entries import EntryStore
from stores.core.database import Connection
from stores.editing.comments import PresenceStore

OPEN_FOR = timedelta(seconds=45)


async def colleagues(
    conn: Connection, product: Product, entries: list[Entry]
) -> list[list[Person]]:
    """For each entry, the people who may edit it, by name."""
    staff = await product.store(PeopleStore).at_least(conn, Role.AUTHOR)
    actors = await scopes.with_descendants(conn, product, [person.actor for person in staff])
    pairs = list(zip(staff, actors, strict=True))
    return [[person for person, actor in pairs if reaches(actor, entry)] for entry in entries]


async def note_open(product: Product, actor: Actor, entry_id: str, *, is_open: bool) -> Entry:
    """It takes no lock and leaves no record, as every open editor repeats it."""
    actor.require(Role.AUTHOR)
    people.require_person(actor)
    async with product.transaction(actor) as unit:
        if not (found := await unit.store(EntryStore).get(unit.conn, [entry_id])):
            raise no_such_entry(entry_id)
        require_own(actor, found[entry_id])
        until = unit.now + OPEN_FOR if is_open else unit.now
        await unit.store(PresenceStore).put(unit.conn, entry_id, actor.id, until)
    return found[entry_id]


async def others_in(product: Product, actor: Actor, ids: list[str]) -> list[list[Person]]:
    present = await product.read(product.store(PresenceStore).of, ids, product.now())
    known = await people.by_id(product, (id for _, id in present if id != actor.id))
    return grouped(ids, ((e, known[id]) for e, id in present if id != actor.id and id in known))


async def prune(product: Product) -> None:
    await product.write(product.store(PresenceStore).prune, product.now())
