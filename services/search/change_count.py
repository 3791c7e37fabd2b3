"""Whether anything that readers can get has changed, in one query that all who ask share."""

from services.content.product import Product
from stores.search.index import SearchIndexStore


class ChangeCount:
    """A count never comes back. So what is built after one was read holds for as long as the
    database still gives it, and building needs no query for it: `last` will do."""

    def __init__(self, product: Product) -> None:
        self._counts = product.batched(product.store(SearchIndexStore).proof)
        self.last: object = None

    async def is_still(self, count: object) -> bool:
        if count != self.last:
            return False
        self.last = now = (await self._counts.load([None]))[None]
        return now == count
