"""Wake-ups for background loops. Each is only a hint: a short poll backs it."""

import asyncio
import secrets
from collections import defaultdict
from contextlib import suppress
from weakref import WeakSet

from services.core.redis_client import RedisClient


class Signals:
    """Wakes the loops of this process at once, and through Redis those of the others."""

    def __init__(self, prefix: str) -> None:
        self.channel = f"{prefix}:wake"
        self._sender = secrets.token_hex(8)
        self._listeners: defaultdict[str, WeakSet[asyncio.Event]] = defaultdict(WeakSet)
        self._unsent: set[str] = set()
        self._has_unsent = asyncio.Event()

    def listen(self, topic: str) -> "Alarm":
        self._listeners[topic].add(event := asyncio.Event())
        return Alarm(event)

    def wake(self, topic: str) -> None:
        self._ring(topic)
        self._unsent.add(topic)
        self._has_unsent.set()

    def _ring(self, topic: str) -> None:
        for event in self._listeners.get(topic, ()):
            event.set()

    async def send(self, redis: RedisClient) -> None:
        """Pass this process's wake-ups on, until cancelled."""
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            topics, self._unsent = self._unsent, set()
            await redis.publish(self.channel, " ".join([self._sender, *topics]))
            await asyncio.sleep(0.01)

    async def receive(self, redis: RedisClient) -> None:
        """Take in the wake-ups of other processes, until cancelled."""
        async with redis.pubsub(ignore_subscribe_messages=True) as subscription:
            await subscription.subscribe(self.channel)
            while True:
                if message := await subscription.get_message(timeout=1):
                    sender, *topics = message["data"].decode().split(" ")
                    if sender != self._sender:
                        for topic in topics:
                            self._ring(topic)


class Alarm:
    def __init__(self, event: asyncio.Event) -> None:
        self._event = event

    async def wait(self, seconds: float) -> bool:
        """Return whether it was woken within this long. A wake-up since the last wait counts."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        woken = self._event.is_set()
        self._event.clear()
        return woken
