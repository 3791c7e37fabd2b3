"""The ASGI application of one running product."""

from contextlib import nullcontext
from functools import lru_cache

from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Match, Route, Router, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from app import health
from app.console import account_routes
from app.console import routes as console
from app.graphql.admission import Admission
from app.graphql.http import GraphQLOverHttp
from app.graphql.operations import Operations
from app.graphql.websocket import GraphQLOverWebSocket
from app.integrations import exported
from app.mcp.transports import McpOverHttp
from app.media.routes import MediaRoutes
from app.mounting import mounted
from app.observing import Observer
from app.runtime import Runtime
from app.site.routes import Site
from domain.content.blocks.images import ROUTE
from domain.core.actors import ANONYMOUS
from domain.core.errors import Unavailable
from schema.execution.errors import coded
from services.content.product import Product
from services.publishing import redirects
from stores.core.replica import public_request

_ALWAYS_ANSWERED = {"/healthz", "/metrics"}


def build_application(runtime: Runtime, admission: Admission) -> ASGIApp:
    operations = Operations(runtime)
    observer = Observer(runtime, admission)
    graphql = GraphQLOverHttp(operations, admission)
    always = [
        WebSocketRoute("/graphql", GraphQLOverWebSocket(runtime, operations, admission)),
        Route("/metrics", observer.metrics.answer),
        *health.routes(runtime),
        *(account_routes.routes(runtime) if runtime.product.config.console.enabled else ()),
        *console.routes(runtime.product),
    ]
    mcp = Route("/mcp", McpOverHttp(runtime, admission), methods=["POST"])
    routes_of = lru_cache(1)(lambda product: _Routes(product, always, mcp))
    routes_of(runtime.product)  # a faulty theme stops the start

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        is_http = scope["type"] == "http"
        crowded = admission.traffic.is_crowded(websocket=not is_http)
        if crowded and scope["path"] not in _ALWAYS_ANSWERED:
            return await _busy()(scope, receive, send)
        if is_http and scope["path"] == "/graphql":
            return await graphql(scope, receive, send)
        if is_http and scope["path"].startswith(ROUTE):
            return await media(scope, receive, send)
        return await route(scope, receive, send)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            return await runtime.attempt(lambda product: routes_of(product)(scope, receive, send))
        except Unavailable:
            return await routes_of(runtime.product).site.unavailable(scope, send)

    media = MediaRoutes(runtime, admission, otherwise=route)
    gzip = GZipMiddleware(dispatch, minimum_size=1000, compresslevel=4)

    async def compressed(scope: Scope, receive: Receive, send: Send) -> None:
        # A file's ranges and ETag are those of its plain bytes.
        asked = b"accept-encoding" in dict(scope["headers"]) and ROUTE not in scope["path"]
        await (gzip if asked else dispatch)(scope, receive, send)

    async def on_replica(scope: Scope, receive: Receive, send: Send) -> None:
        with public_request() if _is_public(scope, admission) else nullcontext():
            await compressed(scope, receive, send)

    inner = on_replica if runtime.product.replica else compressed
    whole = mounted(observer.around(inner), runtime.product.config.base_path)
    if origins := runtime.product.config.api.cors_origins:
        return CORSMiddleware(
            whole,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["ETag", "Retry-After", "X-Request-Id"],
        )
    return whole


class _Routes:
    """All but GraphQL over HTTP, for one product."""

    def __init__(self, product: Product, always: list[BaseRoute], mcp: Route) -> None:
        self._product = product
        self.site = Site(product)
        added = [route for routes in exported("app", "routes") for route in routes(product)]
        added.append(mcp)
        self._added = {route.path: route for route in added}
        # No middleware that answers errors: a request may yet be tried again.
        self._router = ExceptionMiddleware(Router([*always, *added], default=self.site))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in self._added and await self._asks_for_a_page(scope):
            return await self.site(scope, receive, send)
        return await self._router(scope, receive, send)

    async def _asks_for_a_page(self, scope: Scope) -> bool:
        """MCP and the routes of integrations reserve no path, so they displace no page."""
        match, _ = self._added[scope["path"]].matches(scope)
        if match is Match.FULL or scope.get("method") not in {"GET", "HEAD"}:
            return False
        return (await redirects.resolve(self._product, ANONYMOUS, scope["path"])).status != 404


def _is_public(scope: Scope, admission: Admission) -> bool:
    """A stream is left out: it must also see what is committed after it began."""
    if scope["type"] != "http" or scope["path"] in _ALWAYS_ANSWERED:
        return False
    if scope["path"] != "/graphql":
        return scope["method"] in {"GET", "HEAD"}
    headers = dict(scope["headers"])
    is_stream = b"text/event-stream" in headers.get(b"accept", b"").lower()
    return not (is_stream or admission.credentials(headers))


def _busy() -> JSONResponse:
    refusal = Unavailable("server.busy", "This server has no room for another connection.")
    headers = {"Retry-After": "1", "Connection": "close"}
    return JSONResponse({"errors": [coded(refusal).formatted]}, refusal.status, headers)
