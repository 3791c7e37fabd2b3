"""GraphQL over HTTP, as a bare ASGI application: it is the hot path."""

import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from hashlib import sha256

import orjson
from graphql import GraphQLError, OperationType
from sse_starlette import EventSourceResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from app.graphql.requests import (
    NotAcceptable,
    NotAllowed,
    PersistedQueries,
    from_body,
    from_query_string,
)
from app.graphql.streaming import authorized_results
from schema.context import Context
from schema.execution.errors import RequestError, coded
from schema.execution.executor import Executor, Operation
from schema.execution.run import Result
from services import tokens
from services.product import Product

GRAPHQL_JSON = b"application/graphql-response+json"
STALLED_SECONDS = 60
"""An event stream whose peer takes nothing for this long is closed."""
Headers = list[tuple[bytes, bytes]]


class GraphQLOverHttp:
    def __init__(self, product: Product, executor: Executor) -> None:
        self._product = product
        self._executor = executor
        self._persisted = PersistedQueries()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        accept = headers.get(b"accept", b"")
        streaming = b"text/event-stream" in accept
        media_type = GRAPHQL_JSON if GRAPHQL_JSON in accept else b"application/json"
        status, extra = 200, [(b"cache-control", b"no-store")]
        try:
            context, operation = await self._read(scope, headers, receive)
            if streaming and (
                operation.type is OperationType.SUBSCRIPTION or b"json" not in accept
            ):
                async with aclosing(self._events(operation, context)) as events:
                    response = EventSourceResponse(events, send_timeout=STALLED_SECONDS)
                    with suppress(TimeoutError):
                        await response(scope, receive, send)
                return None
            if operation.type is OperationType.SUBSCRIPTION:
                raise NotAcceptable(
                    "request.malformed", "Subscribe with Accept: text/event-stream."
                )
            result = await self._executor.run(operation, context).result()
            body = encode(result)
            if result.errors:
                status = 503 if any(_status(error) == 503 for error in result.errors) else 200
            elif scope["method"] == "GET":
                status, extra = _revalidate(body, headers, private=context.actor.role is not None)
        except ClientDisconnect:
            return None
        except RequestError as error:
            # A client that takes plain JSON cannot tell our 400 from a proxy's, so it gets 200.
            status, body = 400 if media_type is GRAPHQL_JSON else 200, _encode_errors(error.errors)
        except Exception as error:
            refusal = coded(error)
            status, body = _status(refusal), _encode_errors([refusal])
            extra += _HEADERS_OF_STATUS.get(status, [])

        if status == 304:
            body = b""
        else:
            extra.append((b"content-type", media_type + b"; charset=utf-8"))
            extra.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": extra})
        return await send({"type": "http.response.body", "body": body})

    async def _read(
        self, scope: Scope, headers: dict[bytes, bytes], receive: Receive
    ) -> tuple[Context, Operation]:
        product, method = self._product, scope["method"]
        authorization = headers.get(b"authorization", b"").decode("latin-1")
        actor = await tokens.authenticate(product, authorization)
        if method == "POST":
            api = product.config.api
            limit = api.max_body_bytes if actor.role else api.max_anonymous_body_bytes
            request = await from_body(headers, receive, limit)
        elif method == "GET":
            request = from_query_string(scope["query_string"])
        else:
            raise NotAllowed("request.malformed", "Use GET or POST.")
        text = self._persisted.text_of(request)
        operation = self._executor.prepare(text, request.variables, request.operation_name)
        if method == "GET" and operation.type is OperationType.MUTATION:
            raise NotAllowed("request.malformed", "Send a mutation by POST.")
        return Context(product, actor, authorization), operation

    async def _events(
        self, operation: Operation, context: Context
    ) -> AsyncGenerator[dict[str, str]]:
        """The distinct-connections mode of GraphQL over server-sent events."""
        try:
            async with aclosing(authorized_results(self._executor, operation, context)) as results:
                async for result in results:
                    yield {"event": "next", "data": encode(result).decode()}
        except RequestError as error:
            yield {"event": "next", "data": _encode_errors(error.errors).decode()}
        yield {"event": "complete", "data": ""}


_HEADERS_OF_STATUS = {
    401: [(b"www-authenticate", b"Bearer")],
    405: [(b"allow", b"GET, POST")],
    503: [(b"retry-after", b"1")],
}


def encode(result: Result) -> bytes:
    if not result.errors:
        return orjson.dumps({"data": result.data})
    return orjson.dumps({"data": result.data, "errors": _formatted(result.errors)})


def _encode_errors(errors: Sequence[GraphQLError]) -> bytes:
    return orjson.dumps({"errors": _formatted(errors)})


def _formatted(errors: Sequence[GraphQLError]) -> orjson.Fragment:
    # A message may quote input that only the standard library can escape.
    return orjson.Fragment(json.dumps([error.formatted for error in errors]))


def _status(error: GraphQLError) -> int:
    return int((error.extensions or {})["status"])


def _revalidate(body: bytes, headers: dict[bytes, bytes], *, private: bool) -> tuple[int, Headers]:
    """A cache may keep the answer, but must ask each time whether it still holds."""
    tag = b'"%s"' % sha256(body).hexdigest()[:32].encode()
    status = 304 if tag in headers.get(b"if-none-match", b"") else 200
    return status, [
        (b"etag", b"W/" + tag),
        (b"cache-control", b"private, no-cache" if private else b"public, no-cache"),
        (b"vary", b"Accept, Authorization"),
    ]
