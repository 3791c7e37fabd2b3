"""Group commit: concurrent changes to entries share their locks, statements and commit.

The members of a group run one after another, each in a savepoint, so each sees the ones before
it and a refusal undoes nothing else. A group that meets any other trouble is rolled back, and
its members each get a transaction of their own.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context, copy_context
from dataclasses import dataclass, field

from domain.content.entries import Entry
from domain.core.actors import OPERATOR, Actor
from domain.core.errors import Refusal
from services.content.product import Product, UnitOfWork
from services.core.unit_of_work import KeyedActor
from services.publishing.batches import SIZE
from stores.content.entries import EntryStore
from stores.publishing.paths import PathStore
from stores.publishing.preloading import PreloadStore

HOLDS_UP_NEXT = 0.03
"""The most seconds for which a group keeps the next one waiting."""
PATIENCE = 0.25
"""Seconds after which a group that waits, as for a lock or a long text, breaks up."""


@dataclass(frozen=True, slots=True)
class Target:
    """What a change will lock and read, as far as is known before. It only saves queries."""

    entry_id: str | None = None
    path: str | None = None
    revision: int | None = None
    """By default, the head."""


Change = Callable[[UnitOfWork], Awaitable[Entry]]


@dataclass(slots=True)
class _Member:
    actor: Actor
    target: Target
    change: Change
    context: Context = field(default_factory=copy_context)
    outcome: "asyncio.Future[Entry | None]" = field(default_factory=asyncio.Future)
    """None sends it on alone."""


class _BrokenUpError(Exception):
    pass


async def commit(product: Product, actor: Actor, target: Target, change: Change) -> Entry:
    """Make the change, and return once it has committed. It may be called more than once."""
    if isinstance(actor, KeyedActor):  # its key is recorded by its own transaction
        return await _alone(product, actor, target, change)
    changed = await product.service(_Groups).join(_Member(actor, target, change))
    return changed or await _alone(product, actor, target, change)


async def _alone(product: Product, actor: Actor, target: Target, change: Change) -> Entry:
    async with product.transaction(actor) as unit:
        await _preload(unit, [target])
        return await change(unit)


async def _preload(unit: UnitOfWork, targets: list[Target]) -> None:
    locked: dict[str | None, Entry] = {}
    if ids := [each.entry_id for each in targets if each.entry_id]:
        locked.update((await unit.store(EntryStore).lock_many(unit.conn, ids)).items())
    if paths := [each.path for each in targets if each.path]:
        locked.update((await unit.store(PathStore).lock_holders(unit.conn, paths)).items())
    found = ((locked.get(each.entry_id or each.path), each.revision) for each in targets)
    wanted = [(entry, number or entry.head) for entry, number in found if entry]
    await unit.store(PreloadStore).load(unit.conn, wanted)


class _Groups:
    """A lone change starts at once. While a group is at work, the next waits until it has
    ended or the next is as large, so that PostgreSQL works on one and this process on the other."""

    def __init__(self, product: Product) -> None:
        self._product = product
        self._waiting: list[_Member] = []
        self._sizes: dict[asyncio.Task[None], int] = {}
        """Of the groups that hold up the next."""
        self._running: set[asyncio.Task[None]] = set()

    def join(self, member: _Member) -> "asyncio.Future[Entry | None]":
        self._waiting.append(member)
        self._start()
        return member.outcome

    def _start(self) -> None:
        while self._waiting and len(self._waiting) >= min(sum(self._sizes.values()), SIZE):
            due, self._waiting = self._waiting[:SIZE], self._waiting[SIZE:]
            if not (members := [each for each in due if not each.outcome.cancelled()]):
                continue
            loop = asyncio.get_running_loop()
            task = loop.create_task(self._run(members), context=members[0].context.copy())
            self._sizes[task] = len(members)
            self._running.add(task)
            task.add_done_callback(self._running.remove)
            task.add_done_callback(self._make_room)
            loop.call_later(HOLDS_UP_NEXT, self._make_room, task)

    def _make_room(self, task: "asyncio.Task[None]") -> None:
        self._sizes.pop(task, None)
        self._start()

    async def _run(self, members: list[_Member]) -> None:
        outcomes: list[Entry | Exception | None]
        try:
            if len(members) == 1:
                (only,) = members
                outcomes = [await _alone(self._product, only.actor, only.target, only.change)]
            else:
                outcomes = await self._together(members)
        except _BrokenUpError:
            outcomes = [None] * len(members)
        except Exception as error:
            outcomes = [error] * len(members)
        for member, outcome in zip(members, outcomes, strict=True):
            if member.outcome.cancelled():
                continue
            if isinstance(outcome, Exception):
                member.outcome.set_exception(outcome)
            else:
                member.outcome.set_result(outcome)

    async def _together(self, members: list[_Member]) -> list[Entry | Exception | None]:
        """A refusal, too, is told only after the commit, as it may rest on an earlier member."""
        async with self._product.transaction(OPERATOR) as unit:
            try:
                async with asyncio.timeout(PATIENCE):
                    await _preload(unit, [each.target for each in members])
                    outcomes: list[Entry | Exception | None] = [
                        await asyncio.create_task(_take_turn(unit, each), context=each.context)
                        for each in members
                    ]
                    await unit.flush()
            except Exception as error:
                raise _BrokenUpError from error
        return outcomes


async def _take_turn(unit: UnitOfWork, member: _Member) -> Entry | Refusal:
    try:
        async with unit.savepoint(member.actor) as part:
            part.now = unit.product.now()
            return await member.change(part)
    except Refusal as refusal:
        return refusal
