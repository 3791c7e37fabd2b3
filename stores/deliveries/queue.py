"""The one queue of all that goes to the outside, and the state of each destination.

A pending row's `due_at` is when it may next be claimed, so it is the end of its lease too.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Integer,
    Select,
    Text,
    Uuid,
    bindparam,
    case,
    delete,
    exists,
    func,
    null,
    or_,
    select,
    true,
    tuple_,
    union_all,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from domain.deliveries.queue import LBLOD, WEBHOOK, Delivery, Parcel, Status
from stores.database import Connection
from stores.sql import (
    Appends,
    Statement,
    among,
    array_param,
    equals,
    insert_one,
    param,
    transpose,
    unnest,
)
from stores.tables import Key, Tables, Time, optional, primary, required, serial

RUN = 25
"""The most rows of one key in a claim, so that a claim has several keys to send side by side."""
PARKED_FOR = timedelta(minutes=10)
_PARCEL = ("key", "event", "payload", "text", "entry_id", "trace")
_SETTLED = ("id", "status", "attempts", "failures", "due_at", "finished_at", "note")
_PLANNING = {"plan_cache_mode": "force_custom_plan"} | dict.fromkeys(
    ("enable_seqscan", "enable_bitmapscan", "enable_sort", "jit"), "off"
)
_BY_INDEX = Statement(select(*(func.set_config(*each, true()) for each in _PLANNING.items())))
"""Until the transaction ends. A queue fills faster than its statistics follow, and a plan made
for an empty table would take seconds on a backlog."""


def delivery_from(row: Any) -> Delivery:
    delivery = Delivery(*row)
    delivery.status = Status(delivery.status)
    delivery.history = row["history"]["attempts"] if row["history"] else []
    return delivery


class DeliveryStore:
    def __init__(self, tables: Tables) -> None:
        self._table = table = tables.declare(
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
        )
        states = tables.declare(
            "destinations",
            primary("name", Key),
            optional("paused_until", Time),
            required("last_run_at", Time),
            optional("last_error", Text),
        )
        c = table.c
        pending = c.status == Status.PENDING.value
        tables.index("deliveries_due", c.destination, c.due_at, c.id, where=pending)
        tables.index("deliveries_key", c.key, c.destination, c.id, where=pending)
        tables.index("deliveries_entry", c.entry_id)
        tables.index("deliveries_sent", c.destination, c.id)
        tables.index("deliveries_failed", c.id, where=c.status == Status.FAILED.value)
        tables.index("deliveries_ended", c.status, c.finished_at, where=c.finished_at.is_not(None))
        open_task = (c.destination == LBLOD) & (c.status != Status.DONE.value)
        tables.index("deliveries_task", c.key, unique=True, where=open_task)

        given = [c[name] for name in (*_PARCEL, "created_at", "due_at", "destination")]
        self._add = Statement(
            insert(table).from_select(given, unnest(*given)).on_conflict_do_nothing()
        )
        hooks = tables["webhooks"].c
        new = unnest(*given[:-1]).add_columns(
            func.unnest(array_param(hooks.id, "type")).label("type")
        )
        rows = select(new.subquery(), func.row_number().over().label("place")).subquery()
        self._add_for_webhooks = Statement(
            insert(table).from_select(
                given,
                select(*(rows.c[each.name] for each in given[:-1]), WEBHOOK + hooks.id)
                .where(hooks.enabled, _admits(hooks.events, rows.c.event))
                .where(_admits(hooks.types, rows.c.type))
                .order_by(rows.c.place),
            )
        )

        wanted = select(c.id).where(among(c.key, "keys"), among(c.destination, "names"), pending)
        backing_off = wanted.where(c.claim.is_(None), c.failures > 0)
        self._hasten = Statement(
            update(table)
            .where(c.id.in_(backing_off.with_for_update(skip_locked=True)))
            .values(due_at=c.created_at)
        )

        self._now = now = param(c.due_at, "now")
        names = union_all(
            unnest(states.c.name), select(WEBHOOK + hooks.id).where(hooks.enabled)
        ).subquery()
        paused = exists().where(states.c.name == names.c.name, states.c.paused_until > now)
        earliest = select(c.due_at).where(c.destination == names.c.name, pending).order_by(c.due_at)
        self._due = Statement(
            select(names.c.name).where(earliest.limit(1).scalar_subquery() <= now, ~paused)
        )
        here = param(c.destination, "here")
        self._claim = self._claiming(
            ~exists().where(states.c.name == here, states.c.paused_until > now)
        )

        settled = unnest(
            *(c[name] for name in (*_SETTLED, "history", "payload", "claim"))
        ).subquery()
        done = settled.c.status == Status.DONE.value
        self._settle = Statement(
            update(table)
            .where(c.id == settled.c.id, c.claim == settled.c.claim)
            .values({name: settled.c[name] for name in (*_SETTLED[1:], "history")})
            .values(payload=case((~done, settled.c.payload)), text=case((~done, c.text)))
            .values(claim=null())
        )
        untried = c.claim.is_(None), c.failures == 0, c.history.is_(None)
        keys = unnest(c.key).subquery()
        behind = self._in_order(here, keys.c.key).offset(1).lateral()
        waiting = select(behind.c.id).select_from(keys.join(behind, true())).scalar_subquery()
        self._park = Statement(
            update(table)
            .where(c.id == func.any(func.array(waiting)), *untried)
            .where(c.due_at <= param(c.due_at, "retry"))
            .values(due_at=param(c.due_at, "until"))
        )
        second = select(c.due_at).where(c.id == self._nth(here, keys.c.key, 1)).scalar_subquery()
        self._crowded = Statement(select(keys.c.key).where(second <= now))
        firsts = select(self._nth(here, keys.c.key, 0)).select_from(keys).scalar_subquery()
        self._unpark = Statement(
            update(table)
            .where(c.id == func.any(func.array(firsts)), *untried, c.due_at > now)
            .values(due_at=c.created_at)
        )
        state = insert_one(states)
        self._note_run = Statement(
            state.on_conflict_do_update(
                index_elements=[states.c.name],
                set_={
                    "paused_until": func.greatest(
                        states.c.paused_until, state.excluded.paused_until
                    ),
                    "last_run_at": state.excluded.last_run_at,
                    "last_error": state.excluded.last_error,
                },
            )
        )
        of_entry = select(c.id).where(equals(c.entry_id, "purged"))
        # Taking the claim away stops a worker from storing an answer that may quote the text.
        self._scrub = Statement(
            update(table)
            .where(c.id.in_(of_entry.order_by(c.id).with_for_update()))
            .values(text=null(), history=null(), note=null(), claim=null())
        )
        expired = select(c.id).where(equals(c.status), c.finished_at < param(c.finished_at))
        self._prune = Statement(
            delete(table)
            .where(c.id.in_(expired.limit(bindparam("limit")).with_for_update(skip_locked=True)))
            .returning(c.id)
        )

    def _in_order(self, destination: Any, key: Any) -> Select[*tuple[Any, ...]]:
        """A key's pending rows. Written as a range, it fits one index whatever the statistics."""
        rows = self._table.alias()
        c = rows.c
        group, wanted = tuple_(c.key, c.destination), tuple_(key, destination)
        return (
            select(c.id)
            .where(c.status == Status.PENDING.value, group >= wanted, group <= wanted)
            .order_by(c.key, c.destination, c.id)
            .correlate_except(rows)
        )

    def _nth(self, destination: Any, key: Any, n: int) -> ColumnElement[Any]:
        return self._in_order(destination, key).offset(n).limit(1).scalar_subquery()

    def _claiming(self, unpaused: ColumnElement[bool]) -> Statement:
        """Whoever holds a key's first row holds the key, and takes the rows behind it too."""
        c, head, limit = (
            self._table.c,
            self._table.alias("head").c,
            bindparam("limit", type_=Integer),
        )
        here = param(c.destination, "here")
        heads = (
            select(head.id, head.key)
            .where(head.destination == here, head.status == Status.PENDING.value, unpaused)
            .where(head.due_at <= self._now, head.id <= self._nth(here, head.key, 0))
            .order_by(head.due_at, head.id)
            .limit(limit)
            .with_for_update(skip_locked=True)
            .cte("heads")
        )
        # A requeued row can head a key of which another holds later rows. Its run ends there.
        run = self._in_order(here, heads.c.key)
        row = run.selected_columns.id.table.c
        leased = row.claim.is_not(None) & (row.due_at > self._now)
        held = func.bool_or(leased).over(order_by=(row.key, row.destination, row.id))
        runs = run.add_columns(held.label("held")).limit(RUN).lateral()
        chosen = select(runs.c.id).select_from(heads.join(runs, true()))
        chosen = chosen.where(~runs.c.held).order_by(runs.c.id)
        return Statement(
            update(self._table)
            .where(c.id == func.any(func.array(chosen.limit(limit).scalar_subquery())))
            .where(c.finished_at.is_(None), or_(c.claim.is_(None), c.due_at <= self._now))
            .values(claim=param(c.claim, "holder"), due_at=param(c.due_at, "until"))
            .returning(*(c[name] for name in Delivery.__dataclass_fields__))
        )

    def add(
        self,
        appends: Appends,
        destination: str,
        parcels: Sequence[Parcel],
        now: datetime,
        due_at: datetime,
    ) -> None:
        same = {"destination": destination, "created_at": now, "due_at": due_at}
        columns = {name: [value] * len(parcels) for name, value in same.items()}
        appends.add(self._add, **transpose(parcels, *_PARCEL), **columns)

    def add_for_webhooks(self, appends: Appends, parcel: Parcel, type: str, now: datetime) -> None:
        """Queue a copy for each webhook that wants it, with no round trip to ask which do."""
        columns = transpose([parcel], *_PARCEL)
        appends.add(self._add_for_webhooks, **columns, type=[type], created_at=[now], due_at=[now])

    def hasten(self, appends: Appends, name: str, keys: list[str]) -> None:
        """End the backoff of these keys."""
        appends.add(self._hasten, names=[name], keys=keys)

    async def due(self, conn: Connection, names: list[str], now: datetime) -> list[str]:
        """Which of these destinations, and which webhooks, have work and are not paused."""
        return await self._due.column(conn, name=names, now=now)

    async def claim(
        self, conn: Connection, name: str, holder: str, limit: int, now: datetime, until: datetime
    ) -> list[Delivery]:
        await _BY_INDEX.all(conn)
        rows = await self._claim.all(
            conn, here=name, holder=holder, limit=limit, now=now, until=until
        )
        return sorted(map(delivery_from, rows), key=lambda row: row.id)

    async def settle(
        self, conn: Connection, holder: str, rows: list[Delivery], stuck: set[str], now: datetime
    ) -> None:
        """Store the rows that are still this holder's, and release them.

        What waits behind a `stuck` key, or in a long line for one key, is parked, so that claims
        need not step over it, until it is the first of its key.
        """
        history = [{"attempts": row.history} if row.history else None for row in rows]
        columns = transpose(rows, *_SETTLED, "payload")
        await _BY_INDEX.all(conn)
        await self._settle.all(conn, **columns, history=history, claim=[holder] * len(rows))
        here = rows[0].destination
        if stuck:
            retry = max(row.due_at for row in rows if row.key in stuck and not row.finished_at)
            await self._park.all(conn, here=here, key=stuck, retry=retry, until=retry + PARKED_FOR)
        moving = Counter(row.key for row in rows if row.key not in stuck)
        long = [key for key, count in moving.items() if count == RUN]
        if long and (crowded := await self._crowded.column(conn, here=here, key=long, now=now)):
            await self._park.all(conn, here=here, key=crowded, retry=now, until=now + PARKED_FOR)
        await self._unpark.all(conn, here=here, key=list(moving), now=now)

    async def note_run(
        self, conn: Connection, name: str, now: datetime, error: str | None, pause: datetime | None
    ) -> None:
        await self._note_run.all(
            conn, name=name, last_run_at=now, last_error=error, paused_until=pause
        )

    async def scrub(self, conn: Connection, entry_id: str) -> None:
        await self._scrub.all(conn, purged=entry_id)

    async def prune(self, conn: Connection, status: Status, before: datetime, limit: int) -> int:
        return len(await self._prune.all(conn, status=status, finished_at=before, limit=limit))


def _admits(wanted: ColumnElement[Any], value: ColumnElement[Any]) -> ColumnElement[bool]:
    return or_(func.cardinality(wanted) == 0, value == func.any(wanted))
