"""What both streaming transports do with an operation's results."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from graphql import OperationType

from domain.errors import Refusal
from schema.context import Context
from schema.execution.errors import RequestError, coded
from schema.execution.executor import Executor, Operation
from schema.execution.run import Result
from services import tokens


async def authorized_results(
    executor: Executor, operation: Operation, context: Context
) -> AsyncGenerator[Result]:
    """A subscription outlives the check at its start, so its token is checked for each event."""
    async with aclosing(executor.results(operation, context)) as results:
        async for result in results:
            if operation.type is OperationType.SUBSCRIPTION:
                try:
                    await tokens.authenticate(context.product, context.authorization)
                except Refusal as refusal:
                    raise RequestError([coded(refusal)]) from None
            yield result
