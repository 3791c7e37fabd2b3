"""Taking in classified items, from `routeItems` and from the poller."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from domain.content.classification import Item
from domain.core.actors import Actor, Role
from domain.core.errors import Refusal, TooLarge
from domain.core.paging import Page, Window
from domain.routing.intake import Rejection, read_item, require_own_id
from services.content.product import Product, UnitOfWork
from services.core.turns import taking_turns
from services.routing import router
from stores.routing.items import ItemStore
from stores.routing.rejections import RejectionStore

MAX_ITEMS = 1000


class Rejected(NamedTuple):
    place: int
    rejection: Rejection


@dataclass(slots=True)
class Batch:
    items: list[Item] = field(default_factory=list)
    encoded: dict[str, bytes] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    verdicts: dict[str, Rejection | None] = field(default_factory=dict)
    """For each id, why its last arrival was rejected, if it was."""

    @property
    def accepted(self) -> int:
        return len(self.items)


async def read_batch(product: Product, arrivals: Iterable[tuple[str, object]]) -> Batch:
    """Sort raw items, each given with its source, into the good and the bad."""
    batch = Batch()
    async for place, (source, raw) in taking_turns(enumerate(arrivals)):
        try:
            item, encoded = read_item(raw)
            require_own_id(item)
        except Refusal as refusal:
            rejection = Rejection.of(raw, refusal, source, product.now())
            batch.rejected.append(Rejected(place, rejection))
            batch.verdicts[rejection.item_id] = rejection
        else:
            batch.items.append(item)
            batch.encoded[item.id] = encoded
            batch.verdicts[item.id] = None
    return batch


async def store(unit: UnitOfWork, batch: Batch) -> None:
    product = unit.product
    # The bulk is written before `record` takes the router's lock.
    await product.store(ItemStore).put(unit.conn, batch.encoded, unit.now)
    product.store(RejectionStore).record(unit.writes, batch.verdicts)
    await router.record(unit, [(item.id, item) for item in batch.items])


async def route_items(product: Product, actor: Actor, items: list[object]) -> Batch:
    actor.require_unscoped(Role.EDITOR)
    if len(items) > MAX_ITEMS:
        raise TooLarge("the items of one call", MAX_ITEMS, field="items")
    batch = await read_batch(product, (("routeItems", raw) for raw in items))
    async with product.transaction(actor) as unit:
        await store(unit, batch)
    return batch


async def rejections(product: Product, actor: Actor, window: Window) -> Page[Rejection]:
    actor.require_unscoped(Role.EDITOR)
    return await product.page(product.store(RejectionStore).newest, window)
