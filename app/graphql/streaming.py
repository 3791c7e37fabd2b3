"""What both streaming transports do with an operation's results."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from graphql import OperationType

from app.graphql.admission import Admission
from app.graphql.operations import Call, Operations
from app.traffic import Allowance
from domain.core.errors import Conflict, Refusal, Unauthenticated
from schema.core.context import Context
from schema.execution.errors import RequestError, coded
from schema.execution.run import Result
from services.core.turns import next_tick

RECHECK_SECONDS = 5.0
MAX_MESSAGE_BYTES = 16 * 2**20
"""A message is copied several times on its way out, so it is bounded lower than a response."""


async def authorized_results(
    operations: Operations, admission: Admission, call: Call
) -> AsyncGenerator[Result]:
    """Each result counts against the process's memory until its consumer asks for the next."""
    traffic = admission.traffic
    if call.operation.type is not OperationType.SUBSCRIPTION:
        allowance = Allowance(traffic)
        try:
            yield await operations.run(call, allowance, MAX_MESSAGE_BYTES)
        finally:
            allowance.release()
        return
    watch = _Watch(admission, call.context)
    try:
        with admission.subscription(call.context, watch.end):
            async with aclosing(operations.events(call)) as results:
                while result := await watch.next_of(results):
                    traffic.hold(result.size)
                    try:
                        yield result
                    finally:
                        traffic.hold(-result.size)
    except Refusal as refusal:
        raise RequestError([coded(refusal)]) from None
    finally:
        watch.stop()


class _Watch:
    """A subscription outlives the check at its start: check for each event, and while idle."""

    def __init__(self, admission: Admission, context: Context) -> None:
        self._admission = admission
        self._context = context
        self._waiting: asyncio.Timeout | None = None
        self._refusal: Refusal | None = None
        self._checked = False
        self._task = asyncio.create_task(self._watch())
        if context.authorization:
            admission.rechecks.add(self._recheck)

    async def next_of(self, results: AsyncGenerator[Result]) -> Result | None:
        if self._refusal:
            raise self._refusal
        try:
            async with asyncio.timeout(None) as self._waiting:
                result = await anext(results, None)
        except TimeoutError as interruption:
            raise self._refusal or interruption from None
        finally:
            self._waiting = None
        await self._check()
        if self._refusal:  # it came meanwhile, and the result may be of older settings
            raise self._refusal
        self._checked = True
        return result

    def end(self, refusal: Refusal) -> None:
        self._refusal = refusal
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    def stop(self) -> None:
        self._task.cancel()
        self._admission.rechecks.discard(self._recheck)

    async def _check(self) -> None:
        was = self._context.actor
        now = await self._admission.authenticate(self._context.authorization)
        if was.role and not now.role:
            raise Unauthenticated("auth.required", "The session has ended.")
        if (was.role, was.scope) != (now.role, now.scope):
            raise Conflict("auth.rights_changed", "Your rights have changed. Subscribe again.")

    async def _recheck(self) -> None:
        try:
            await self._check()
        except Refusal as refusal:
            if refusal.status < 500:
                self.end(refusal)

    async def _watch(self) -> None:
        while self._context.authorization:
            await next_tick(RECHECK_SECONDS)
            if self._checked:  # by an event since the last tick
                self._checked = False
                continue
            await self._recheck()
