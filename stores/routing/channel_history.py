"""Questions about the channel log's past."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Text, bindparam, func, select

from domain.routing.channels import Message, MessageKind
from domain.routing.statistics import Activity
from stores.database import Connection
from stores.routing.channel_log import like, read_message
from stores.sql import Statement, count, equals, param
from stores.tables import Tables

_BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)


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
        self._statements = cache(self._page_and_count)
        domain = func.coalesce(func.max(log.c.domain), "")
        self._activity = Statement(
            select(log.c.channel, domain, func.count(), func.max(log.c.created_at))
            .where(log.c.kind == MessageKind.PUBLISHED.value, self._tests["since"])
            .group_by(log.c.channel)
            .order_by(log.c.channel)
        )

    def _page_and_count(self, *tests: str) -> tuple[Statement, Statement]:
        position = self._log.c.position
        rows = select(self._log).where(*(self._tests[name] for name in tests))
        page = rows.where(position < param(position, "before")).order_by(position.desc())
        return Statement(page.limit(bindparam("limit"))), count(rows)

    async def page(
        self, conn: Connection, where: HistoryFilter, before: int, limit: int
    ) -> list[Message]:
        given = where.parameters()
        rows = await self._statements(*given)[0].all(conn, **given, before=before, limit=limit)
        return [read_message(row) for row in rows]

    async def count(self, conn: Connection, where: HistoryFilter) -> int:
        given = where.parameters()
        return int(await self._statements(*given)[1].value(conn, **given))

    async def activity(self, conn: Connection, since: datetime | None) -> list[Activity]:
        return [Activity(*row) for row in await self._activity.all(conn, since=since or _BEGINNING)]
