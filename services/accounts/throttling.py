"""Limits on guessing passwords and on asking for mail, which all processes share."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from ipaddress import IPv6Address, ip_network

from cachetools import LRUCache

from domain.accounts.settings import AccountsConfig
from domain.core.config import CoreConfig
from domain.core.errors import RateLimited
from services.accounts.secrets import hashed
from services.core.product import Product
from stores.accounts.credentials import AttemptStore

PERIOD = timedelta(minutes=15)
MAX_WAITING = 50
REFUSAL_DELAY = 1.0
"""A refusal that came at once would let a flood keep the event loop busy."""

Limits = dict[bytes, int]


def limits_for(product: Product[CoreConfig], action: str, subject: str, client: str) -> Limits:
    """One client cannot use up an address's allowance, and so cannot lock its owner out."""
    most = product.config.section(AccountsConfig).sign_in_attempts
    with suppress(ValueError):  # one machine can have a whole /64
        address = IPv6Address(client)
        client = str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return {
        hashed(f"{action}\0{subject}\0{client}"): most,
        hashed(f"{action}\0\0{client}"): 10 * most,
        hashed(f"{action}\0{subject}\0"): 10 * most,
    }


class Throttle:
    """Attempts take turns, so they hold one connection of the pool however many arrive."""

    def __init__(self, product: Product[CoreConfig]) -> None:
        self._product = product
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._barred = LRUCache[bytes, datetime](10_000)

    @asynccontextmanager
    async def attempt(self, limits: Limits) -> AsyncIterator[None]:
        """It is counted first, so that guesses sent all at once get no more than their share."""
        wait = self._barred_for(limits) or int(self._waiting >= MAX_WAITING)
        if not wait:
            self._waiting += 1
            try:
                async with self._turn:
                    if not (wait := self._barred_for(limits) or await self._count(limits)):
                        yield
                        return
            finally:
                self._waiting -= 1
        await asyncio.sleep(REFUSAL_DELAY)
        when = f"in {math.ceil(wait / 60)} minutes" if wait > 60 else "in a minute"
        message = f"Too many attempts. Try again {when}."
        raise RateLimited("request.rate_limited", message, retryAfter=wait)

    async def forgive(self, limits: Limits) -> None:
        """An attempt that succeeded does not count."""
        await self._product.write(self._product.store(AttemptStore).take_back, list(limits))

    def _barred_for(self, limits: Limits) -> int:
        now = self._product.now()
        until = max([now, *(self._barred.get(key, now) for key in limits)])
        return math.ceil((until - now).total_seconds())

    async def _count(self, limits: Limits) -> int:
        product, now = self._product, self._product.now()
        async with product.db.transaction() as conn:
            for key, most in limits.items():
                n, until = await product.store(AttemptStore).count(conn, key, now, now + PERIOD)
                if n > most:
                    self._barred[key] = until
                    break
        return self._barred_for(limits)
