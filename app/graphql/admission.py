"""Who may start an operation now: their token, their rate, and whether there is room."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from app import cookies
from app.runtime import Runtime
from app.traffic import Traffic
from domain.core.actors import ANONYMOUS, Actor
from domain.core.errors import RateLimited, Refusal, Unavailable
from schema.core.context import Context
from services.content import scopes

TRACKED_CALLERS = 100_000


class Admission:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._limits = runtime.product.config.api
        self._arrival_times = LRUCache[str, float](TRACKED_CALLERS)
        self._closed = False
        self.subscriptions: set[Callable[[Refusal], None]] = set()
        """How to end each one that is open."""
        self.rechecks: set[Callable[[], Awaitable[None]]] = set()
        """How to check the caller of each one again."""
        self.traffic = Traffic(self._limits)
        runtime.on_reload.append(self._end_subscriptions)

    def credentials(self, headers: cookies.Headers) -> str:
        return cookies.credentials(headers, self._runtime.product.config)

    async def recheck(self) -> None:
        """Someone's rights have changed. The checks share a query."""
        await asyncio.gather(*(check() for check in self.rechecks))

    async def authenticate(self, authorization: str | None) -> Actor:
        if not authorization:
            return ANONYMOUS
        return await self._runtime.attempt(
            lambda product: scopes.authenticate(product, authorization)
        )

    async def admit(self, authorization: str | None, address: str) -> Context:
        actor = await self.authenticate(authorization)
        if actor.role:
            self._limit_rate(actor.id, self._limits.rate_limit)
        else:
            self._limit_rate(address, self._limits.anonymous_rate_limit)
        return Context(self._runtime.product, actor, authorization)

    def _limit_rate(self, caller: str, per_minute: int) -> None:
        """Rate limiting by GCRA, with a burst of one minute."""
        if per_minute:
            now = time.monotonic()
            until = max(self._arrival_times.get(caller, now), now) + 60 / per_minute
            if (early := until - now - 60) > 1e-6:
                message = f"Too many requests: the limit is {per_minute:,} a minute."
                raise RateLimited("request.rate_limited", message, retryAfter=math.ceil(early))
            self._arrival_times[caller] = until

    @contextmanager
    def subscription(self, context: Context, end: Callable[[Refusal], None]) -> Iterator[None]:
        if self._closed or context.product is not self._runtime.product:
            raise _stopping()
        if len(self.subscriptions) >= self._limits.max_subscriptions:
            raise Unavailable("server.busy", "This server has no room for another subscription.")
        self.subscriptions.add(end)
        try:
            yield
        finally:
            self.subscriptions.remove(end)

    def close(self) -> None:
        self._closed = True
        self._end_subscriptions()

    def _end_subscriptions(self) -> None:
        """With an error from which each client can resume."""
        for end in self.subscriptions:
            end(_stopping())


def _stopping() -> Unavailable:
    return Unavailable(
        "server.stopping", "The server is stopping or reloading. Resume from your cursor."
    )
