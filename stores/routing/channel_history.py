"""Questions about the channel log's past."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Text, bindparam, func, select

from domain.routing.channels import Message, MessageKind
from domain.routing.statistics import Activity
from domain.times import EPOCH
from stores.database import Connection
from stores.paging import Paged
from stores.routing.channel_log import like, read_message
from stores.sql import Statement, equals, param
from stores.tables import Tables


@dataclass(frozen=True, slots=True)
class HistoryFilter:
    channel: str | None = None
    item_id: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def parameters(self) -> dict[str, Any]:
        """Those that are given, each named for its test."""
        name = self.channel
        channel = {"pattern": like(name)} if name and "*" in name else {"channel": name}
        values = {**channel, "item_id": self.item_id, "since": self.since, "until": self.until}
        return {key: value for key, value in values.items() if value is not None}


class ChannelHistoryStore:
    def __init__(self, tables: Tables) -> None:
        self._log = log = tables["messages"]
        self._tests = {
            "channel": equals(log.c.channel),
            "pattern": log.c.channel.like(bindparam("pattern", type_=Text)),
            "item_id": equals(log.c.item_id),
            "since": log.c.created_at >= param(log.c.created_at, "since"),
            "until": log.c.created_at < param(log.c.created_at, "until"),
        }
        self.newest = cache(self._newest)
        domain = func.coalesce(func.max(log.c.domain), "")
        self._activity = Statement(
            select(log.c.channel, domain, func.count(), func.max(log.c.created_at))
            .where(log.c.kind == MessageKind.PUBLISHED.value, self._tests["since"])
            .group_by(log.c.channel)
            .order_by(log.c.channel)
        )

    def _newest(self, *tests: str) -> Paged[Message]:
        """The messages that pass the tests of these names."""
        rows = select(self._log).where(*(self._tests[name] for name in tests))
        return Paged(
            "messages",
            rows,
            self._log.c.position,
            read=read_message,
            descending=True,
            max_page=1000,
        )

    async def activity(self, conn: Connection, since: datetime | None) -> list[Activity]:
        return [Activity(*row) for row in await self._activity.all(conn, since=since or EPOCH)]
