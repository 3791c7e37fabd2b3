"""Signing in and out, and using a link. They set a cookie, which GraphQL cannot."""

from collections.abc import Awaitable, Callable
from typing import Any

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app import cookies
from app.bodies import read_body
from app.refusals import refusal_response
from app.runtime import Runtime
from domain.accounts.settings import AccountsConfig
from domain.core.errors import Forbidden, Invalid
from domain.core.validation import Model, parse, require_storable
from services.accounts import links, sessions
from services.content.product import Product

MAX_BYTES = 2**14
_HEADERS = {"cache-control": "no-store"}


class _Form(Model):
    email: str = ""
    password: str = ""
    name: str = ""
    link: str = ""


Action = Callable[[Product, Request, _Form], Awaitable[Response]]


def routes(runtime: Runtime) -> list[Route]:
    def route(name: str, action: Action) -> Route:
        async def answer(request: Request) -> Response:
            try:
                if not cookies.is_same_origin(dict(request.headers.raw), runtime.product.config):
                    raise Forbidden("auth.cross_origin", "Only this site's own pages can do this.")
                form = await _read(request)
                return await runtime.attempt(lambda product: action(product, request, form))
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception as error:
                return refusal_response(error)

        return Route(f"/console/{name}", answer, methods=["POST"])

    return [
        route("sign-in", _sign_in),
        route("sign-out", _sign_out),
        route("reset", _ask_for_reset),
        route("link", _describe_link),
        route("password", _use_link),
    ]


async def _read(request: Request) -> _Form:
    body = await read_body(request.receive, MAX_BYTES, request.headers.get("content-length"))
    try:
        values = orjson.loads(body or b"{}")
    except ValueError:
        values = None
    if not isinstance(values, dict):
        raise Invalid("body", "Send a JSON object.")
    require_storable(values, "")
    return parse(_Form, values)


async def _sign_in(product: Product, request: Request, form: _Form) -> Response:
    client, agent = (request.client or [""])[0], request.headers.get("user-agent", "")
    secret = await sessions.sign_in(product, form.email, form.password, client, agent)
    return _with_cookie(product, request, secret)


async def _sign_out(product: Product, request: Request, _: _Form) -> Response:
    await sessions.sign_out(product, request.cookies.get(cookies.cookie_name(product.config), ""))
    return _with_cookie(product, request, "")


async def _ask_for_reset(product: Product, request: Request, form: _Form) -> Response:
    await links.ask_for_reset(product, form.email, (request.client or [""])[0])
    return JSONResponse({}, headers=_HEADERS)


async def _describe_link(product: Product, _: Request, form: _Form) -> Response:
    link, person = await links.describe(product, form.link)
    told: dict[str, Any] = {"purpose": link.purpose, "email": person and person.email}
    told["name"] = person.name if person and person.name != links.UNNAMED else None
    return JSONResponse(told, headers=_HEADERS)


async def _use_link(product: Product, request: Request, form: _Form) -> Response:
    agent = request.headers.get("user-agent", "")
    secret = await links.use(product, form.link, form.password, form.name, form.email, agent)
    return _with_cookie(product, request, secret)


def _with_cookie(product: Product, request: Request, secret: str) -> Response:
    config, response = product.config, JSONResponse({}, headers=_HEADERS)
    response.set_cookie(
        cookies.cookie_name(config),
        secret,
        max_age=int(config.section(AccountsConfig).session_days * 86_400) if secret else 0,
        path=config.base_path or "/",
        # The origin shows the scheme that the browser used, even through a proxy.
        secure=request.headers.get("origin", request.scope["scheme"]).startswith("https"),
        httponly=True,
        samesite="strict",
    )
    return response
