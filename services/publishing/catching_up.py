"""Working off a rebuild: in the background, and at once for whatever is about to be read.

An entry leaves the list in the commit that rebuilds and announces it, so a crash loses nothing.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

import structlog

from domain.content.entries import Entry
from domain.core.actors import OPERATOR
from domain.core.errors import Contended, Unfinished
from domain.publishing.changes import Cause, RenderedRevision
from services.content.product import Product, UnitOfWork
from services.content.rendering import render_accepted
from services.publishing.batches import in_batches
from services.publishing.hooks import DERIVED_DATA
from services.publishing.projection import refresh
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.database import Connection
from stores.publishing.rebuilds import Rebuild, RebuildStore

BATCH = 96
LANES = 3
"""While PostgreSQL stores one batch, Python builds the others."""
END = "~"
"""After every id."""

log = structlog.get_logger()


class Progress:
    """What a process knows of the rebuild. Only new settings start one, and they bring a new
    product: so once `rebuild` is None, no one need ask the database again."""

    def __init__(self, product: Product) -> None:
        self._product = product
        self._store = product.store(RebuildStore)
        self._barred = product.db.fence.barred if product.db.fence else {}
        self._cursor = END
        self._turn = asyncio.Lock()
        self.rebuild: Rebuild | None = None

    async def load(self, conn: Connection) -> None:
        self.rebuild = await self._store.under_way(conn)
        if self.rebuild and self.rebuild.changes_text:
            for derived in self._product.plugged(DERIVED_DATA):
                names = map(self._product.stores.tables.name, derived.tables)
                self._barred |= dict.fromkeys(names, self.require_derived)

    async def watch(self) -> None:
        """Notice the end of the rebuild, whoever has brought it about."""
        if self.rebuild:
            await self._product.read(self._is_unfinished)

    async def require_derived(self, conn: Connection) -> None:
        """For whoever relies on derived data. Queries outside a transaction ask by themselves."""
        if self.rebuild and self.rebuild.changes_text and await self._is_unfinished(conn):
            raise Unfinished("index.rebuilding", "The index for filters and search")

    async def require_paths(self) -> None:
        """For a list of the paths of all entries."""
        if self.rebuild and self.rebuild.moves and await self._product.read(self._is_unfinished):
            raise Unfinished("paths.rebuilding", "The list of paths")

    async def _is_unfinished(self, conn: Connection) -> bool:
        if not await self._store.any_left(conn) and self.rebuild:
            self.rebuild = None
            self._barred.clear()
            if replica := self._product.db.replica:  # a transaction says so only if it commits
                replica.note_primary_read()
            log.info("every publication is rebuilt")
        return self.rebuild is not None

    async def advance(self) -> bool:
        """Rebuild the next batch. Returns False after the last: busy entries wait for the next
        round."""
        if not (rebuild := self.rebuild):
            return False
        async with self._turn:
            ids = await self._product.read(self._store.before, self._cursor, BATCH)
            self._cursor = ids[-1] if ids else END
        if ids:
            async with self._product.transaction(OPERATOR) as unit:
                await _build(unit, rebuild, ids, await self._store.lock_free(unit.conn, ids))
        else:
            await self.watch()
        return bool(ids)

    async def finish(self) -> None:
        """For a command: return once nothing is left."""

        async def lane() -> None:
            while self.rebuild:
                with suppress(Contended):
                    if not await self.advance() and self.rebuild:
                        await self._wait_for_busy(self.rebuild)

        lanes = [asyncio.create_task(lane()) for _ in range(LANES)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for each in lanes:
                each.cancel()
            await asyncio.wait(lanes)

    async def _wait_for_busy(self, rebuild: Rebuild) -> None:
        ids = await self._product.read(self._store.before, END, 1)
        async with self._product.transaction(OPERATOR) as unit:
            await build(unit, rebuild, ids)


async def of_entries(product: Product, ids: Iterable[str]) -> None:
    """Bring these up to date before they are read."""
    if rebuild := product.service(Progress).rebuild:
        ids = set(ids)
        unbuilt = await product.batched(product.store(RebuildStore).among).load(ids)
        await _build_now(product, rebuild, sorted(ids & unbuilt.keys()))


async def at_path(product: Product, path: str) -> None:
    """Bring up to date whatever comes to the path or leaves it."""
    if (rebuild := product.service(Progress).rebuild) and rebuild.moves:
        ids = await product.read(product.store(RebuildStore).at_path, path)
        await _build_now(product, rebuild, ids)


async def of_file(product: Product, media_id: str) -> None:
    """Bring up to date as many entries as it takes to know who may have the file."""
    if (rebuild := product.service(Progress).rebuild) and rebuild.changes_text:
        while ids := await product.read(product.store(RebuildStore).naming, media_id, 10):
            await _build_now(product, rebuild, ids)


async def within(unit: UnitOfWork, ids: Iterable[str]) -> None:
    """As `of_entries`, for one who reads them in a transaction."""
    if rebuild := unit.product.service(Progress).rebuild:
        unbuilt = await unit.store(RebuildStore).among(unit.conn, list(ids))
        await build(unit, rebuild, list(unbuilt))


async def _build_now(product: Product, rebuild: Rebuild, ids: list[str]) -> None:
    while ids:
        with suppress(Contended):
            async with product.transaction(OPERATOR) as unit:
                await build(unit, rebuild, ids[:BATCH])
            ids = ids[BATCH:]


async def build(unit: UnitOfWork, rebuild: Rebuild, ids: list[str]) -> None:
    """Rebuild those that are still on the list, once whoever has them is done."""
    if ids:
        await _build(unit, rebuild, ids, await unit.store(EntryStore).lock_many(unit.conn, ids))


async def _build(
    unit: UnitOfWork, rebuild: Rebuild, ids: list[str], locked: dict[str, Entry]
) -> None:
    entries = await unit.store(RebuildStore).take(unit.conn, ids, locked)
    followers = unit.product.plugged(DERIVED_DATA) if rebuild.changes_text else []
    async for entry in in_batches(unit, entries, lambda entry: (entry, entry.live or entry.head)):
        numbers = {entry.live, entry.head if followers else None}
        shown = {n: await _rendered(unit, entry, n) for n in numbers if n}
        for derived in followers:
            await derived.rebuild(unit, entry, list(shown.values()))
        if entry.live:
            await refresh(unit, entry, entry, shown[entry.live], Cause.REBUILD)


async def _rendered(unit: UnitOfWork, entry: Entry, number: int) -> RenderedRevision:
    revision = await unit.store(RevisionStore).get(unit.conn, entry.id, number)
    return RenderedRevision(revision, await render_accepted(unit.product.config, revision.content))
