"""graphql-transport-ws: Strawberry speaks the protocol, and Masthead's executor runs operations."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import timedelta
from typing import Any, cast

import orjson
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types.execution import ExecutionResult, PreExecutionError

from app.graphql.admission import Admission
from app.graphql.operations import Operations
from app.graphql.requests import GraphQLRequest
from app.graphql.streaming import authorized_results
from app.runtime import Runtime
from domain.core.errors import Forbidden, Refusal, Unauthenticated, Unavailable
from schema.core.context import Context
from schema.execution.errors import RequestError, coded

INIT_TIMEOUT = timedelta(seconds=10)


class GraphQLOverWebSocket(GraphQL[Context, None]):
    def __init__(self, runtime: Runtime, operations: Operations, admission: Admission) -> None:
        super().__init__(
            schema=cast("Any", self),  # all that the protocol asks of a schema is `stream`
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
            connection_init_wait_timeout=INIT_TIMEOUT,
        )
        self._runtime = runtime
        self._operations = operations
        self._admission = admission

    def _check_websocket_origin(self, request: Any) -> bool:
        """Any page may connect: tokens are explicit, and a cookie counts only from our own."""
        return True

    async def get_context(self, request: Any, response: Any) -> Context:
        return Context(
            self._runtime.product,
            authorization=self._admission.credentials(dict(request.headers.raw)),
            address=request.client.host,
        )

    async def on_ws_connect(self, context: Context) -> Any:
        params = {key.lower(): value for key, value in context.connection_params.items()}
        context.authorization = str(params.get("authorization") or context.authorization or "")
        try:
            await self._admission.authenticate(context.authorization)
        except (Unauthenticated, Forbidden):
            raise ConnectionRejectionError from None
        except Unavailable:
            pass  # each operation checks the token again, and can answer with a code
        return await super().on_ws_connect(context)

    def encode_json(self, data: object) -> str:
        return orjson.dumps(data).decode()

    async def stream(
        self,
        query: Any,
        *,
        variable_values: Any,
        context_value: Context,
        operation_name: Any,
        **_: Any,
    ) -> AsyncGenerator[ExecutionResult]:
        values = {"query": query, "variables": variable_values, "operationName": operation_name}
        return self._results(values, context_value)

    async def _results(
        self, values: dict[str, Any], connection: Context
    ) -> AsyncGenerator[ExecutionResult]:
        try:
            request = GraphQLRequest.of(values)
            context = await self._admission.admit(connection.authorization, connection.address)
            call = await self._operations.prepare(request, context)
            async with aclosing(
                authorized_results(self._operations, self._admission, call)
            ) as results:
                async for result in results:
                    yield ExecutionResult(result.data, result.errors)
        except Refusal as refusal:
            yield PreExecutionError(None, [coded(refusal)])
        except RequestError as error:
            yield PreExecutionError(None, error.errors)
