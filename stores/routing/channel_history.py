"""Questions about the channel log's past."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, FromClause, func, select, true

from domain.routing.channels import Message, MessageKind
from domain.routing.statistics import Activity
from stores.counts import counted, summed, total
from stores.database import Connection
from stores.paging import Paged
from stores.routing.channel_log import like, on_channel, read_message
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
        self._counts = counts = counted(tables, "messages", "channel", "kind")
        self.newest = cache(self._newest)

        def activity(
            rows: FromClause, count: ColumnElement[int], *tests: ColumnElement[bool]
        ) -> Statement:
            """Each channel's count, with the domain and the time of the last item that it got."""
            published = MessageKind.PUBLISHED.value
            sums = select(rows.c.channel, count.label("n")).where(rows.c.kind == published, *tests)
            got = sums.group_by(rows.c.channel).having(count > 0).subquery()
            # Written as a range, it fits the index by channel whatever the statistics.
            its = log.c.channel.between(got.c.channel, got.c.channel), log.c.kind == published
            newest_first = log.c.channel.desc(), log.c.position.desc()
            last = select(log).where(*its).order_by(*newest_first).limit(1).lateral()
            each = select(got.c.channel, last.c.domain, got.c.n, last.c.created_at)
            return Statement(each.join_from(got, last, true()).order_by(got.c.channel))

        self._activity = activity(counts, summed(counts))
        self._recent_activity = activity(log, func.count(), _test(log, "since"))

    def _newest(self, *tests: str) -> Paged[Message]:
        """The messages that pass the tests of these names."""
        log, counts, length = self._log, self._counts, None
        if {"channel", "pattern"}.issuperset(tests):
            length = total(counts, *(_test(counts, name) for name in tests))
        return Paged(
            "messages",
            select(log).where(*(_test(log, name) for name in tests)),
            log.c.position,
            read=read_message,
            descending=True,
            max_page=1000,
            replanned=True,
            length=length,
        )

    async def activity(self, conn: Connection, since: datetime | None) -> list[Activity]:
        statement = self._recent_activity if since else self._activity
        return [Activity(*row) for row in await statement.replanned(conn, since=since)]


def _test(rows: FromClause, name: str) -> ColumnElement[bool]:
    match name:
        case "channel" | "pattern":
            return on_channel(rows, name == "pattern")
        case "since":
            return rows.c.created_at >= param(rows.c.created_at, name)
        case "until":
            return rows.c.created_at < param(rows.c.created_at, name)
        case _:
            return equals(rows.c[name])
