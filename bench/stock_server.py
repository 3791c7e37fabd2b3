"""`masthead serve` with graphql-core's stock executor in place of the planned one.

It is spared parsing and validating, which Strawberry would do for each request.
"""

from graphql import DocumentNode

from app.cli import run
from schema.execution.run import Result, Run
from tests.support.stock import execute_stock


async def stock_result(run: Run, root: object = None) -> Result:
    document = DocumentNode(definitions=(run._plan.operation, *run._plan.fragments.values()))
    result = await execute_stock(run._schema, document, run._context, run._variables.coerced)
    return Result(result.data, result.errors or [])


if __name__ == "__main__":
    Run.result = stock_result
    run()
