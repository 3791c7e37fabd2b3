"""Sending what is due. Each destination has a task and connections of its own."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack
from datetime import timedelta
from uuid import uuid4

import httpx
import structlog

from domain.deliveries.queue import (
    WEBHOOK,
    Delivery,
    Outcome,
    Priority,
    Status,
    Verdict,
    apply_outcome,
)
from services.content.product import Product
from services.core import tracing
from services.core.loops import is_fault
from services.core.outbound import Unreachable
from services.core.signals import Alarm
from services.deliveries.destination import Destination
from services.deliveries.webhook_relay import WebhookRelay
from stores.deliveries.queue import DeliveryStore

FRESH_FOR = 1
"""No send starts later than this many seconds after its row was checked."""
LEASE_MARGIN = 5
DOWN_AFTER = 10
DOWN_PAUSE = 5
POLL = 0.25
REST = 0.025
log = structlog.get_logger()


async def dispatch(product: Product, destinations: Mapping[str, Destination], alarm: Alarm) -> None:
    """Keep a task at work for each destination that has something due, until cancelled."""
    tasks: dict[str, asyncio.Task[None]] = {}
    woken = False
    async with asyncio.TaskGroup() as group:
        while True:
            due = await product.read(
                product.store(DeliveryStore).due, [*destinations], product.now()
            )
            tasks = {name: task for name, task in tasks.items() if not task.done()}
            busy = tasks.keys() & due
            for name in due:
                if name not in tasks:
                    destination = destinations.get(name) or WebhookRelay(
                        product, name.removeprefix(WEBHOOK)
                    )
                    tasks[name] = group.create_task(_drain(destination))
            # A stream of changes that no destination wants needs no look after each.
            await asyncio.sleep(4 * REST if woken and not due else REST)
            # A busy task may be about to end, without having seen the newest rows.
            woken = not busy and await alarm.wait(POLL)


async def _drain(destination: Destination) -> None:
    """Send until nothing is due."""
    limit = destination.batch
    try:
        async with AsyncExitStack() as stack:
            # A client for each lane: httpx's pool looks at all its connections on every request.
            lanes = range(destination.concurrency)
            clients = [await stack.enter_async_context(destination.open_client()) for _ in lanes]
            while claim := await Claim.take(destination, limit):
                await claim.work(clients)
                if not destination.bulk:
                    # Claim little more than a slow destination gets through.
                    limit = min(destination.batch, 2 * claim.tried + destination.concurrency)
    except Exception as error:
        if is_fault(error):
            log.warning("sending failed; retrying", destination=destination.name, exc_info=error)
        await asyncio.sleep(DOWN_PAUSE)


class Claim:
    """Rows of one destination, leased to this process."""

    def __init__(self, destination: Destination, holder: str, rows: list[Delivery]) -> None:
        self._destination = destination
        self._holder = holder
        self._rows = rows
        self._outcomes: dict[int, Outcome] = {}
        self._stuck: set[str] = set()
        self._failed_in_a_row = 0
        self._pause = 0.0
        self._send_by = 0.0

    @classmethod
    async def take(cls, destination: Destination, limit: int) -> "Claim | None":
        product, holder = destination.product, str(uuid4())
        now = product.now()
        until = now + timedelta(seconds=FRESH_FOR + destination.timeout + LEASE_MARGIN)
        rows = await product.write(
            product.store(DeliveryStore).claim, destination.name, holder, limit, now, until
        )
        return cls(destination, holder, rows) if rows else None

    @property
    def tried(self) -> int:
        return len(self._outcomes)

    async def work(self, clients: list[httpx.AsyncClient]) -> None:
        """Whatever ends it, what was learnt is stored and the other rows are released."""
        destination = self._destination
        try:
            unsent = await destination.check(self._rows)
            self._send_by = asyncio.get_running_loop().time() + FRESH_FOR
            runs: defaultdict[str, list[Delivery]] = defaultdict(list)
            for row in self._rows:
                if row.id in unsent:
                    self._record(row, unsent[row.id])
                else:
                    runs["" if destination.bulk else row.key].append(row)
            waiting = iter(runs.values())
            async with asyncio.TaskGroup() as lanes:
                for http in clients[: len(runs)]:
                    lanes.create_task(self._lane(http, waiting))
        finally:
            await self._store()

    async def _lane(self, http: httpx.AsyncClient, runs: Iterator[list[Delivery]]) -> None:
        clock = asyncio.get_running_loop().time
        for run in runs:
            for rows in [run] if self._destination.bulk else ([row] for row in run):
                if self._pause or clock() > self._send_by:
                    return
                if rows[0].key in self._stuck:
                    break
                for row, outcome in zip(rows, await self._send(http, rows), strict=False):
                    self._record(row, outcome)

    async def _send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        destination = self._destination
        tracing.resume(rows[0].trace if len(rows) == 1 else None)
        try:
            async with asyncio.timeout(destination.timeout + 1):
                outcomes = list(await destination.send(http, rows))
        except Unreachable as error:
            outcomes = [Outcome(Verdict.RETRY, str(error))] * len(rows)
        except TimeoutError:
            outcomes = [Outcome(Verdict.RETRY, "network: no answer in time")] * len(rows)
        except Exception as error:
            log.error("sending failed", destination=destination.name, exc_info=error)
            outcomes = [Outcome(Verdict.RETRY, "internal: see the log")] * len(rows)
        down = outcomes[0].verdict in {Verdict.RETRY, Verdict.DEFERRED}
        self._failed_in_a_row = self._failed_in_a_row + 1 if down else 0
        if self._failed_in_a_row >= DOWN_AFTER or (down and len(rows) == destination.batch):
            self._pause = max(self._pause, DOWN_PAUSE)
        return outcomes

    def _record(self, row: Delivery, outcome: Outcome) -> None:
        destination = self._destination
        backoff = None if outcome.succeeded else destination.backoff(row.failures + 1)
        apply_outcome(row, outcome, backoff, destination.product.now(), destination.secrets)
        self._outcomes[row.id] = outcome
        if outcome.pause:
            self._pause = max(self._pause, outcome.wait or backoff or 0)
        if row.status is Status.PENDING:
            self._stuck.add(row.key)
        elif row.status is Status.FAILED:
            log.warning("delivery failed", destination=row.destination, id=row.id, note=row.note)

    async def _store(self) -> None:
        product, name = self._destination.product, self._destination.name
        now, error = product.now(), None
        for row in self._rows:
            if row.id not in self._outcomes:
                row.due_at = row.created_at
            elif row.status is not Status.DONE:
                error = row.note
        priority, rest = self._rows[0].priority, self._pause
        if priority is Priority.BACKLOG:
            sent = sum(each.verdict is not Verdict.SKIPPED for each in self._outcomes.values())
            rest = max(rest, sent * self._destination.backlog_pace)
        pause = {priority: now + timedelta(seconds=rest)} if rest else {}
        async with product.db.transaction() as conn:
            await product.store(DeliveryStore).store_outcomes(
                conn, self._holder, self._rows, self._stuck, now
            )
            await product.store(DeliveryStore).note_run(conn, name, now, error, pause)
