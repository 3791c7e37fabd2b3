"""The ASGI application of one running product."""

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from app.console import routes as console
from app.graphql.admission import Admission
from app.graphql.http import GraphQLOverHttp
from app.graphql.websocket import GraphQLOverWebSocket
from app.observing import Observer
from app.routes import deliveries, events, health
from app.site.routes import Site
from domain.errors import Unavailable
from resolvers import build_executor
from schema.execution.errors import coded
from services.product import Product

_ALWAYS_ANSWERED = {"/healthz", "/metrics"}


def build_application(product: Product, admission: Admission) -> ASGIApp:
    executor = build_executor(product.config)
    observer = Observer(product, admission)
    graphql = GraphQLOverHttp(product, executor, admission)
    others = Starlette(
        routes=[
            WebSocketRoute("/graphql", GraphQLOverWebSocket(product, executor, admission)),
            Route("/metrics", observer.metrics),
            *health.routes(product),
            events.route(product),
            *console.routes(product),
            *deliveries.routes(product),
        ]
    )
    others.router.default = Site(product)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if admission.is_crowded and scope["path"] not in _ALWAYS_ANSWERED:
            return await _busy()(scope, receive, send)
        is_graphql = scope["type"] == "http" and scope["path"] == "/graphql"
        return await (graphql if is_graphql else others)(scope, receive, send)

    gzip = GZipMiddleware(dispatch, minimum_size=1000, compresslevel=4)

    async def compressed(scope: Scope, receive: Receive, send: Send) -> None:
        asked = b"accept-encoding" in dict(scope["headers"])
        await (gzip if asked else dispatch)(scope, receive, send)

    if origins := product.config.api.cors_origins:
        return CORSMiddleware(
            observer.around(compressed),
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["ETag", "Retry-After", "X-Request-Id"],
        )
    return observer.around(compressed)


def _busy() -> JSONResponse:
    refusal = Unavailable("server.busy", "This server has no room for another connection.")
    headers = {"Retry-After": "1", "Connection": "close"}
    return JSONResponse({"errors": [coded(refusal).formatted]}, refusal.status, headers)
