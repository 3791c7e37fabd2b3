"""One set of settings for a product, however many processes it has and whatever their files say.

The database keeps every version of the shared settings. A server applies its own only if they
were never in force, so restarting with an old file undoes nothing.
"""

import asyncio
from contextlib import suppress

from pydantic import ValidationError

from domain.core.actors import OPERATOR
from domain.core.errors import Outdated, SetupError, Unavailable
from services.content.product import Product, UnitOfWork
from services.publishing import rebuilding
from services.publishing.catching_up import Progress
from stores.core.settings import LOCK, SettingsStore, SettingsVersion
from stores.core.state import StateStore

IMPORT_LOCK = "import"


class Unsupported(Unavailable):
    def __init__(self, cause: str) -> None:
        message = f"This process cannot run under the product's settings. {cause}"
        super().__init__("settings.unsupported", message)


async def take_up(own: Product) -> Product:
    """Return the product under the settings in force. `own` has those of this process's file."""
    async with own.db.connection() as conn:
        # Read first: should the settings change meanwhile, the result is outdated and not wrong.
        stamp = await own.store(SettingsStore).stamp(conn)
        history = await own.store(SettingsStore).history(conn)
    if not history:
        return own.under(own.config, stamp)
    product = _under(own, history[-1], stamp)
    if rebuilding.fingerprint(product) != history[-1].fingerprint:
        raise Unsupported("Another version of Masthead has built its publications.")
    async with own.db.connection() as conn:
        await product.service(Progress).load(conn)
    return product


async def apply_if_new(own: Product) -> None:
    """For a server: put its settings, and this version's renderer, in force if they never were."""
    if _news(own, await own.read(own.store(SettingsStore).history)):
        await _put_in_force(own, only_if_new=True)


async def require_served(own: Product) -> None:
    """For other commands, which may lack the server's environment, and so never rebuild."""
    stored = (await own.read(own.store(StateStore).get)).fingerprint
    history = await own.read(own.store(SettingsStore).history)
    news = _news(own, history)
    if stored and news and rebuilding.fingerprint(news) != stored:
        raise SetupError(
            "The types, languages, gate policy, rendering settings or Masthead's version differ "
            "from those last served. Use the same, or start `masthead serve` with the new ones "
            "first."
        )
    if not history:
        await _put_in_force(own, only_if_new=True)


async def is_superseded(own: Product) -> bool:
    matches = [
        each.shared == own.config.shared()
        for each in await own.read(own.store(SettingsStore).history)
    ]
    return any(matches) and not matches[-1]


async def apply(product: Product) -> None:
    """For a command: put the product's settings in force, and see their rebuild through."""
    await _put_in_force(product, only_if_new=False)
    await take_up_whole(product)


async def take_up_whole(own: Product) -> Product:
    """As `take_up`, but first help to finish any rebuild."""
    while True:
        with suppress(Outdated):
            product = await take_up(own.under(own.config, None))
            await product.service(Progress).finish()
            return product


async def _put_in_force(product: Product, *, only_if_new: bool) -> None:
    """In one commit, with the start of the rebuild of what they change."""
    async with product.under(product.config, None).transaction(OPERATOR) as unit:
        await _stop_writers(unit)
        history = await product.store(SettingsStore).history(unit.conn)
        if only_if_new:
            if (news := _news(product, history)) is None:
                return
            unit.product = news
        config = unit.product.config
        fingerprint = rebuilding.fingerprint(unit.product)
        stored = (await product.store(StateStore).get(unit.conn)).fingerprint
        if stored != fingerprint:
            await rebuilding.start(unit, _as_built(product, history, stored))
        version = SettingsVersion(len(history) + 1, config.shared(), fingerprint, unit.now)
        await product.store(SettingsStore).add(unit.conn, version)


def _as_built(own: Product, history: list[SettingsVersion], stored: str) -> Product | None:
    """The product under the last settings, if this version of Masthead built by them."""
    try:
        last = _under(own, history[-1], None) if history else None
    except Unsupported:
        return None
    return last if last and rebuilding.fingerprint(last) == stored else None


async def _stop_writers(unit: UnitOfWork) -> None:
    """An import, or another process's change, may take longer than one statement may wait."""
    while not await unit.try_lock(IMPORT_LOCK):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    await unit.lock(LOCK)


def _news(own: Product, history: list[SettingsVersion]) -> Product | None:
    """The product as this process would newly have it, or None if it brings nothing new."""
    if all(each.shared != own.config.shared() for each in history):
        return own
    current = _under(own, history[-1], None)
    fingerprint = rebuilding.fingerprint(current)
    return current if all(each.fingerprint != fingerprint for each in history) else None


def _under(own: Product, settings: SettingsVersion, stamp: str | None) -> Product:
    if settings.shared == own.config.shared():
        return own.under(own.config, stamp)
    try:
        return own.under(own.config.with_shared(settings.shared), stamp)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "settings"
        raise Unsupported(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
