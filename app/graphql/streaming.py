"""What both streaming transports do with an operation's results."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from graphql import OperationType

from app.graphql.admission import Admission
from domain.errors import Refusal
from schema.context import Context
from schema.execution.errors import RequestError, coded
from schema.execution.executor import Executor, Operation
from schema.execution.run import Result
from services.editing.watching import next_tick
from services.sign_in import tokens

RECHECK_SECONDS = 5.0


async def authorized_results(
    executor: Executor, admission: Admission, operation: Operation, context: Context
) -> AsyncGenerator[Result]:
    if operation.type is not OperationType.SUBSCRIPTION:
        yield await executor.run(operation, context).result()
        return
    watch = _Watch(context)
    try:
        with admission.subscription(watch.end):
            async with aclosing(executor.events(operation, context)) as results:
                while result := await watch.next_of(results):
                    yield result
    except Refusal as refusal:
        raise RequestError([coded(refusal)]) from None
    finally:
        watch.stop()


class _Watch:
    """A subscription outlives the check at its start: check for each event, and while idle."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._waiting: asyncio.Timeout | None = None
        self._refusal: Refusal | None = None
        self._checked = False
        self._task = asyncio.create_task(self._watch())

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
        await tokens.authenticate(self._context.product, self._context.authorization)
        self._checked = True
        return result

    def end(self, refusal: Refusal) -> None:
        self._refusal = refusal
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    def stop(self) -> None:
        self._task.cancel()

    async def _watch(self) -> None:
        while self._context.authorization:
            await next_tick(RECHECK_SECONDS)
            if self._checked:  # by an event since the last tick
                self._checked = False
                continue
            try:
                await tokens.authenticate(self._context.product, self._context.authorization)
            except Refusal as refusal:
                if refusal.status < 500:
                    self.end(refusal)
