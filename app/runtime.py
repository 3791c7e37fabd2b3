"""Keeping a process under its product's current settings, and on its current database."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

import structlog

from domain.core.errors import Outdated
from services.content.product import Product
from services.core import loops
from services.core.loops import Loop
from services.publishing import settings
from services.routing import router
from stores.core.settings import SettingsStore

T = TypeVar("T")
POLL_SECONDS = 0.5
log = structlog.get_logger()


class Runtime:
    """A `Product` serves one version of the settings on one database, and then refuses all work.

    The runtime replaces it with a new one, and with it everything that was cached.
    """

    def __init__(self, own: Product) -> None:
        """`own` has the settings of this process's file."""
        self._own = self.product = own
        self.on_reload: list[Callable[[], None]] = []
        self._loops_of: Callable[[Product], Iterable[Loop]] = lambda _: ()
        self._applies = False
        self._loops = AsyncExitStack()
        self._reloading: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def running(
        self, loops_of: Callable[[Product], Iterable[Loop]], *, applies: bool
    ) -> AsyncIterator[None]:
        """Run the background loops. Only a server `applies` new settings from its file."""
        self._loops_of, self._applies = loops_of, applies
        if await settings.is_superseded(self._own):
            log.warning(
                "newer settings are in force than this process's, and it will use those; "
                "to go back to its own, run `masthead settings apply`"
            )
        await self._reload()
        try:
            watch = Loop("settings", self.refresh, poll=POLL_SECONDS)
            async with loops.running(self._own, [watch]):
                yield
        finally:
            if self._reloading:
                self._reloading.cancel()
                await asyncio.wait([self._reloading])
            await self._loops.aclose()

    async def refresh(self) -> None:
        """Make sure that `product` is current."""
        product = self.product
        stamp = await self._own.batched(self._own.store(SettingsStore).stamps).get(None)
        if product is self.product and not (product.db.fence and product.db.fence.stamp == stamp):
            if self._reloading is None or self._reloading.done():
                self._reloading = asyncio.create_task(self._reload())
            await asyncio.shield(self._reloading)

    async def attempt(self, action: Callable[[Product], Awaitable[T]]) -> T:
        """Do something that can safely start again if the product turns out to be outdated."""
        try:
            return await action(self.product)
        except Outdated:
            await self.refresh()
            return await action(self.product)

    async def _reload(self) -> None:
        if self._applies:
            await settings.apply_if_new(self._own)
        product = await settings.take_up(self._own)
        await router.skip_ahead(product)
        if product.replica and (fence := product.db.fence):
            await product.write(product.store(SettingsStore).leave_mark, fence.stamp)
        await self._loops.aclose()
        await self._loops.enter_async_context(loops.running(product, self._loops_of(product)))
        if self.product is not self._own:
            log.info("reloaded, as the settings or the database server changed")
        self.product = product
        for callback in self.on_reload:
            callback()
