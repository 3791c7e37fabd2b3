"""The profiles that readers see. Each process keeps them for as long as the epoch stands."""

from collections.abc import Mapping

from domain.accounts.people import Profile
from domain.core.config import CoreConfig
from services.core.product import Product
from stores.accounts.people import PeopleStore


class _Known:
    def __init__(self, _: Product[CoreConfig]) -> None:
        self.epoch = -1
        self.profiles: Mapping[str, Profile] = {}


async def public(product: Product[CoreConfig], epoch: int = 0) -> Mapping[str, Profile]:
    """By id. A caller who has just read the epoch, as with a publication, spares a query."""
    store, known = product.store(PeopleStore), product.service(_Known)
    epoch = epoch or await product.batched(store.epoch).get(None) or 0
    if known.epoch < epoch:
        read = await product.batched(store.public).get(None)
        if read and read[0] > known.epoch:
            known.epoch, known.profiles = read
    return known.profiles
