"""Keeping the counts of lists quick to read."""

from domain.actors import OPERATOR
from services.product import Product


async def fold(product: Product) -> None:
    async with product.transaction(OPERATOR) as unit:
        if await product.state.try_lock(unit.conn, "counts"):
            await product.counts.fold(unit.conn)
