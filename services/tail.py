"""One reader of the channel log for each process, fanned out to its subscribers."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator

from domain.routing.channels import Message
from stores.channel_log import ChannelLogStore
from stores.database import Database

BATCH = 500
BACKLOG = 1000
"""A subscriber further behind than this is cut loose, and catches up from the log."""

_Inbox = asyncio.Queue[Message]


class Tail:
    def __init__(self, db: Database, log: ChannelLogStore) -> None:
        self._db = db
        self._log = log
        self._inboxes: defaultdict[str, set[_Inbox]] = defaultdict(set)
        self._position = 0

    async def advance(self) -> bool:
        """Hand new messages to their subscribers. Returns whether more may wait."""
        if not self._inboxes:
            return False
        async with self._db.connection() as conn:
            messages = await self._log.after(conn, self._position, BATCH)
        for message in messages:
            self._position = max(self._position, message.position)
            for inbox in list(self._inboxes.get(message.channel, ())):
                inbox.put_nowait(message)
                if inbox.qsize() > BACKLOG:
                    self._leave(message.channel, inbox)
        return len(messages) == BATCH

    async def follow(self, channel: str, position: int) -> AsyncGenerator[Message]:
        """Yield the channel's messages after the position: in order, none missed, none twice."""
        while True:
            # Join before catching up, so that nothing falls between the two.
            inbox = await self._join(channel)
            try:
                while True:
                    async with self._db.connection() as conn:
                        missed = await self._log.after(conn, position, BATCH, channel)
                    for message in missed:
                        position = message.position
                        yield message
                    if len(missed) < BATCH:
                        break
                while inbox in self._inboxes.get(channel, ()):
                    message = await inbox.get()
                    if message.position > position:
                        position = message.position
                        yield message
            finally:
                self._leave(channel, inbox)

    async def _join(self, channel: str) -> _Inbox:
        if not self._inboxes:
            # No one was listening, so what came meanwhile needs no handing out.
            async with self._db.connection() as conn:
                end = await self._log.end(conn)
            if not self._inboxes:
                self._position = end
        self._inboxes[channel].add(inbox := _Inbox())
        return inbox

    def _leave(self, channel: str, inbox: _Inbox) -> None:
        self._inboxes[channel].discard(inbox)
        if not self._inboxes[channel]:
            del self._inboxes[channel]
