"""One execution of an event for all the subscribers who would get the same result."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator

import orjson
from graphql.execution.values import VariableValues

from schema.execution.plan import Step
from schema.execution.run import Result


def arguments_below(step: Step, variables: VariableValues) -> Iterator[str]:
    """Subscribers differ in the root's arguments, such as a cursor. Only these shape a result."""
    for selection in step.selections.values():
        for below in selection.steps:
            if below.field.args:
                yield repr(below.arguments(variables))
            yield from arguments_below(below, variables)


class SharedRuns:
    """Nothing is cached: a run starts after all who share it have asked, so it is never stale."""

    def __init__(self) -> None:
        self._gathering: dict[Hashable, asyncio.Task[Result]] = {}

    async def result(self, key: Hashable, run: Callable[[], Awaitable[Result]]) -> Result:
        if key not in self._gathering:
            self._gathering[key] = asyncio.create_task(self._run(key, run))
        return await asyncio.shield(self._gathering[key])

    async def _run(self, key: Hashable, run: Callable[[], Awaitable[Result]]) -> Result:
        del self._gathering[key]
        result = await run()
        if result.data:
            result.data = {k: orjson.Fragment(orjson.dumps(v)) for k, v in result.data.items()}
        return result
