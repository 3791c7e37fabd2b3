"""Changing many locked entries in one transaction, with a few statements for each batch."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import TypeVar

from domain.content.entries import Entry
from services.content.product import UnitOfWork
from services.core.turns import taking_turns
from stores.publishing.preloading import PreloadStore

T = TypeVar("T")
SIZE = 32
"""The texts of a whole batch are in memory at once."""


async def in_batches(
    unit: UnitOfWork, items: Sequence[T], needs: Callable[[T], tuple[Entry, int | None]]
) -> AsyncIterator[T]:
    """Give each item once the entry and the revision that it needs are at hand."""
    for start in range(0, len(items), SIZE):
        batch = items[start : start + SIZE]
        await unit.flush()
        await unit.store(PreloadStore).load(unit.conn, map(needs, batch))
        async for item in taking_turns(batch):
            yield item
