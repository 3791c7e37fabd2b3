"""The one queue of all that goes to the outside, and the state of each destination."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    Integer,
    Text,
    Uuid,
    func,
    select,
    true,
)

from domain.deliveries.queue import Delivery, NewDelivery, Priority, Status
from stores.core.database import Connection
from stores.core.sql import Statement, transpose
from stores.core.tables import Key, Tables, Time, optional, primary, required, serial
from stores.core.writes import Writes
from stores.deliveries import statements

PARKED_FOR = timedelta(minutes=10)
_PLANNING = {"plan_cache_mode": "force_custom_plan"} | dict.fromkeys(
    ("enable_seqscan", "enable_bitmapscan", "enable_sort", "jit"), "off"
)
_BY_INDEX = Statement(select(*(func.set_config(*each, true()) for each in _PLANNING.items())))
"""Until the transaction ends. A queue fills faster than its statistics follow, and a plan made
for an empty table would take seconds on a backlog."""


def delivery_from(row: Any) -> Delivery:
    delivery = Delivery(*row)
    delivery.status = Status(delivery.status)
    delivery.priority = Priority(delivery.priority)
    delivery.history = row["history"]["attempts"] if row["history"] else []
    return delivery


class DeliveryStore:
    def __init__(self, tables: Tables) -> None:
        table = tables.declare(
            "deliveries",
            serial("id"),
            required("destination", Key),
            required("key", Key),
            required("event", Key),
            optional("entry_id", Key),
            required("status", Key, server_default=Status.PENDING.value),
            required("attempts", Integer, server_default="0"),
            required("failures", Integer, server_default="0"),
            required("created_at", Time),
            required("due_at", Time),
            optional("finished_at", Time),
            optional("claim", Uuid),
            optional("note", Text),
            optional("history", JSON),
            optional("payload", JSON),
            optional("text", JSON),
            optional("trace", JSON),
            required("priority", Integer, server_default=str(Priority.LIVE.value)),
        )
        states = tables.declare(
            "destinations",
            primary("name", Key),
            *(optional(name, Time) for name in statements.PAUSES.values()),
            required("last_run_at", Time),
            optional("last_error", Text),
        )
        row, pending, webhooks = table.c, statements.is_pending(table), tables["webhooks"]
        in_turn = row.destination, row.priority, row.due_at, row.id
        tables.index("deliveries_due", *in_turn, where=pending)
        tables.index("deliveries_key", row.key, row.destination, row.id, where=pending)
        tables.index("deliveries_entry", row.entry_id)
        tables.index("deliveries_sent", row.destination, row.id)
        tables.index("deliveries_failed", row.id, where=row.status == Status.FAILED.value)
        has_ended = row.finished_at.is_not(None)
        tables.index("deliveries_ended", row.status, row.finished_at, where=has_ended)

        self._add = statements.add(table)
        self._add_for_webhooks = statements.add_for_webhooks(table, webhooks)
        self._end_backoff = statements.end_backoff(table)
        self._due = statements.destinations_due(table, states, webhooks)
        self._most_urgent = statements.most_urgent(table, states)
        self._claim = statements.claim(table)
        self._store_outcomes = statements.store_outcomes(table)
        self._park = statements.park(table)
        self._unpark = statements.unpark(table)
        self._crowded = statements.crowded_keys(table)
        self._note_run = statements.note_run(states)
        self._scrub = statements.scrub(table)
        self._prune = statements.prune(table)

    def add(
        self,
        writes: Writes,
        destination: str,
        deliveries: Sequence[NewDelivery],
        now: datetime,
        due_at: datetime,
    ) -> None:
        same = {"destination": destination, "created_at": now, "due_at": due_at}
        columns = {name: [value] * len(deliveries) for name, value in same.items()}
        writes.append(self._add, **transpose(deliveries, *statements.GIVEN), **columns)

    def add_for_webhooks(
        self, writes: Writes, delivery: NewDelivery, type: str, now: datetime
    ) -> None:
        """Queue a copy for each webhook that wants it, with no round trip to ask which do."""
        columns = transpose([delivery], *statements.GIVEN)
        writes.append(
            self._add_for_webhooks, **columns, type=[type], created_at=[now], due_at=[now]
        )

    def end_backoff(self, writes: Writes, name: str, keys: list[str]) -> None:
        """End the backoff of these keys."""
        writes.append(self._end_backoff, names=[name], keys=keys)

    async def due(self, conn: Connection, names: list[str], now: datetime) -> list[str]:
        """Which of these destinations, and which webhooks, have work and are not paused."""
        return await self._due.column(conn, name=names, now=now)

    async def claim(
        self, conn: Connection, name: str, holder: str, limit: int, now: datetime, until: datetime
    ) -> list[Delivery]:
        """Lease rows of one priority."""
        await _BY_INDEX.all(conn)
        rank = await self._most_urgent.value(conn, here=name, now=now)
        rows = await self._claim.all(
            conn, here=name, rank=rank, holder=holder, limit=limit, now=now, until=until
        )
        return sorted(map(delivery_from, rows), key=lambda row: row.id)

    async def store_outcomes(
        self, conn: Connection, holder: str, rows: list[Delivery], stuck: set[str], now: datetime
    ) -> None:
        """Store the rows that are still this holder's, and release them.

        What waits behind a `stuck` key, or in a long line for one key, is parked, so that claims
        need not step over it, until it is the first of its key.
        """
        history = [{"attempts": row.history} if row.history else None for row in rows]
        columns = transpose(rows, *statements.OUTCOME, "payload")
        await _BY_INDEX.all(conn)
        await self._store_outcomes.all(conn, **columns, history=history, claim=[holder] * len(rows))
        line = {"here": rows[0].destination, "rank": rows[0].priority}
        if stuck:
            retry = max(row.due_at for row in rows if row.key in stuck and not row.finished_at)
            await self._park.all(conn, **line, key=stuck, retry=retry, until=retry + PARKED_FOR)
        moving = Counter(row.key for row in rows if row.key not in stuck)
        long = [key for key, count in moving.items() if count == statements.RUN]
        if long and (crowded := await self._crowded.column(conn, **line, key=long, now=now)):
            await self._park.all(conn, **line, key=crowded, retry=now, until=now + PARKED_FOR)
        await self._unpark.all(conn, **line, key=list(moving), now=now)

    async def note_run(
        self,
        conn: Connection,
        name: str,
        now: datetime,
        error: str | None,
        paused_until: Mapping[Priority, datetime],
    ) -> None:
        pauses = {column: paused_until.get(each) for each, column in statements.PAUSES.items()}
        await self._note_run.all(conn, name=name, last_run_at=now, last_error=error, **pauses)

    async def scrub(self, conn: Connection, entry_id: str) -> None:
        await self._scrub.all(conn, purged=entry_id)

    async def prune(self, conn: Connection, status: Status, before: datetime, limit: int) -> int:
        return len(await self._prune.all(conn, status=status, finished_at=before, limit=limit))
