"""GraphQL over HTTP, as a bare ASGI application: it is the hot path."""

import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import lru_cache
from hashlib import sha256

import orjson
from graphql import GraphQLError, OperationType
from sse_starlette import EventSourceResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from app.graphql.admission import Admission
from app.graphql.operations import Call, Operations
from app.graphql.requests import (
    GraphQLRequest,
    NotAcceptable,
    NotAllowed,
    PersistedQueries,
    from_body,
    from_query_string,
)
from app.graphql.result_cache import ResultCache
from app.graphql.streaming import MAX_MESSAGE_BYTES, authorized_results
from app.traffic import Allowance
from domain.core.actors import Actor
from domain.core.errors import Invalid
from domain.reading import cache_keys
from domain.reading.settings import REVALIDATE
from schema.core.context import Context
from schema.execution.errors import RequestError, coded
from schema.execution.run import MAX_BYTES, Result
from services.core import idempotency

GRAPHQL_JSON = b"application/graphql-response+json"
_EVENTS = b"text/event-stream"
_NO_STORE = b"cache-control", b"no-store"
_PRIVATE = [(b"cache-control", b"private, no-cache")]
_PUBLIC = [(name.encode(), value.encode()) for name, value in REVALIDATE.items()]
Headers = list[tuple[bytes, bytes]]
Answer = tuple[int, Headers, bytes]


class GraphQLOverHttp:
    def __init__(self, operations: Operations, admission: Admission) -> None:
        self._operations = operations
        self._admission = admission
        self._persisted = PersistedQueries()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        allowance = Allowance(self._admission.traffic)
        try:
            await self._serve(scope, receive, send, allowance)
        finally:
            allowance.release()

    async def _serve(
        self, scope: Scope, receive: Receive, send: Send, allowance: Allowance
    ) -> None:
        headers = dict(scope["headers"])
        accept = _acceptable(headers.get(b"accept", b""))
        media_type = GRAPHQL_JSON if GRAPHQL_JSON in accept else b"application/json"
        status, extra, wait = 200, [_NO_STORE], 1
        try:
            answer = await self._respond(scope, headers, accept, receive, allowance)
            if not isinstance(answer, tuple):
                return await _stream(answer, scope, receive, send)
            status, extra, body = answer
        except ClientDisconnect:
            return None
        except RequestError as error:
            if _takes_only_events(
                accept
            ):  # an EventSource could not read them from any other answer
                return await _stream(_only(_encode_errors(error.errors)), scope, receive, send)
            # A client that takes plain JSON cannot tell our 400 from a proxy's, so it gets 200.
            status, body = 400 if media_type is GRAPHQL_JSON else 200, _encode_errors(error.errors)
        except Exception as error:
            refusal = coded(error)
            status, body = _status(refusal), _encode_errors([refusal])
            wait = (refusal.extensions or {}).get("retryAfter", 1)

        extra += _HEADERS_OF_STATUS.get(status, [])
        if status in {429, 503}:
            extra.append((b"retry-after", b"%d" % wait))
        if status == 304:
            body = b""
        else:
            extra.append((b"content-type", media_type + b"; charset=utf-8"))
            extra.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": extra})
        allowance.release()  # from here on, what is unsent counts
        return await send({"type": "http.response.body", "body": body})

    async def _respond(
        self,
        scope: Scope,
        headers: dict[bytes, bytes],
        accept: bytes,
        receive: Receive,
        allowance: Allowance,
    ) -> Answer | AsyncGenerator[bytes]:
        """One answer, or a stream of events."""
        request, context = await self._read(scope, headers, receive)
        is_public, is_get = not context.actor.role, scope["method"] == "GET"
        as_event, cache = _takes_only_events(accept), context.product.service(ResultCache)
        cached = await cache.get(request) if is_public and not as_event else None
        if isinstance(cached, Result):
            return _to_query(encode(cached), cached, headers, is_get=is_get, is_public=True)

        call = await self._operations.prepare(request, context)
        type = call.operation.type
        if is_get and type is OperationType.MUTATION:
            raise NotAllowed("request.malformed", "Send a mutation by POST.")
        if type is OperationType.SUBSCRIPTION:
            if _EVENTS not in accept:
                raise NotAcceptable(
                    "request.malformed", "Subscribe with Accept: text/event-stream."
                )
            return self._results(call)
        most = MAX_MESSAGE_BYTES if as_event else MAX_BYTES
        body, result = await self._run(call, headers.get(b"idempotency-key"), allowance, most)
        if as_event:
            return _only(body)
        if result.errors or type is OperationType.MUTATION:
            # A 503 invites a repeat, which must not follow what has committed.
            is_down = any(_status(error) == 503 for error in result.errors)
            return 503 if is_down and not result.committed else 200, [_NO_STORE], body
        if cached and call.operation.plan.stable:
            cache.put(cached, result, len(body))
        return _to_query(body, result, headers, is_get=is_get, is_public=is_public)

    async def _read(
        self, scope: Scope, headers: dict[bytes, bytes], receive: Receive
    ) -> tuple[GraphQLRequest, Context]:
        method = scope["method"]
        authorization = self._admission.credentials(headers)
        context = await self._admission.admit(authorization, (scope["client"] or [""])[0])
        if method == "POST":
            api = context.product.config.api
            limit = api.max_body_bytes if context.actor.role else api.max_anonymous_body_bytes
            request = await from_body(headers, receive, limit)
        elif method == "GET":
            request = from_query_string(scope["query_string"])
        else:
            raise NotAllowed("request.malformed", "Use GET or POST.")
        request.query = self._persisted.text_of(request)
        return request, context

    async def _run(
        self, call: Call, key: bytes | None, allowance: Allowance, max_bytes: int
    ) -> tuple[bytes, Result]:
        """Return the result, encoded and as it is. A repeat's is empty."""
        if key is None or call.operation.type is not OperationType.MUTATION:
            result = await self._operations.run(call, allowance, max_bytes)
            return encode(result), result
        outcome, request = Result(None, []), call.request

        async def run(actor: Actor) -> bytes:
            call.context.actor = actor
            result = await self._operations.run(call, allowance, max_bytes)
            outcome.errors, outcome.committed = result.errors, result.committed
            return encode(result)

        if len(call.operation.plan.root.steps) != 1:
            raise Invalid(
                "Idempotency-Key", "It covers one transaction, so send one mutation with it."
            )
        asked = [request.query, request.variables, request.operation_name]
        digest, context = json.dumps(asked, sort_keys=True).encode(), call.context
        return await idempotency.once(context.product, context.actor, key, digest, run), outcome

    async def _results(self, call: Call) -> AsyncGenerator[bytes]:
        try:
            async with aclosing(
                authorized_results(self._operations, self._admission, call)
            ) as results:
                async for result in results:
                    yield encode(result)
        except RequestError as error:
            yield _encode_errors(error.errors)


def _takes_only_events(accept: bytes) -> bool:
    return _EVENTS in accept and b"json" not in accept


def _to_query(
    body: bytes, result: Result, headers: dict[bytes, bytes], *, is_get: bool, is_public: bool
) -> Answer:
    status, own = (
        _revalidate(body, headers, private=not is_public) if is_get else (200, [_NO_STORE])
    )
    # Cached JSON does not say which terms it shows, so any term may have changed it.
    keys = cache_keys.headers([cache_keys.TERMS, *result.cache_keys])
    return status, own + [(name.encode(), value.encode()) for name, value in keys.items()], body


async def _stream(
    results: AsyncGenerator[bytes], scope: Scope, receive: Receive, send: Send
) -> None:
    """The distinct-connections mode of GraphQL over server-sent events."""

    async def events() -> AsyncGenerator[dict[str, str]]:
        async for result in results:
            yield {"event": "next", "data": result.decode()}
        yield {"event": "complete", "data": ""}

    async with aclosing(results), aclosing(events()) as stream:
        await EventSourceResponse(stream)(scope, receive, send)


async def _only(result: bytes) -> AsyncGenerator[bytes]:
    yield result


_HEADERS_OF_STATUS = {
    401: [(b"www-authenticate", b"Bearer")],
    405: [(b"allow", b"GET, POST")],
}


@lru_cache(100)
def _acceptable(accept: bytes) -> bytes:
    """The Accept header without the types that it refuses."""
    return re.sub(rb"[^,]*?;\s*q=0(\.0*)?\s*(,|$)", b"", accept[:500].lower())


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
    known = headers.get(b"if-none-match", b"")
    status = 304 if tag in known or known == b"*" else 200
    return status, [
        (b"etag", b"W/" + tag),
        *(_PRIVATE if private else _PUBLIC),
        (b"vary", b"Accept, Authorization"),
    ]
