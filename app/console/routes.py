"""Serves the console's files, and what it must know before anyone has signed in."""

import re
import time
from base64 import b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import orjson
from ada_url import URL
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from app.site.documents import Document
from domain.errors import Unavailable
from services.product import Product

STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_FILES = {
    file.relative_to(STATIC).as_posix(): file
    for file in STATIC.rglob("*")
    if file.suffix in _MEDIA_TYPES and file.name != "index.html"
}
_HEADERS = {
    "cache-control": "no-cache",
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex, nofollow",
}
_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
_EXPLORER_POLICY = (
    f"{_NOTHING}; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; "
    "img-src 'self' data:; connect-src 'self'; frame-ancestors 'self'"
)


def routes(product: Product) -> list[Route]:
    if not product.config.console.enabled:
        return []
    console = _Console(product)
    return [Route(path, console, methods=["GET"]) for path in ("/console", "/console/{name:path}")]


class _Console:
    def __init__(self, product: Product) -> None:
        self._product = product

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = scope["path_params"].get("name")
        if not name:
            issuer = await self._issuer()
            document = _page(URL(issuer["tokenEndpoint"]).origin if issuer else "")
        elif name == "settings.json":
            settings = {"name": self._product.config.site.name, "issuer": await self._issuer()}
            document = Document(orjson.dumps(settings), "application/json", _HEADERS)
        elif name in _FILES:
            document = _file(name)
        else:
            raise HTTPException(404)
        await document.send(scope, send, time.time())

    async def _issuer(self) -> dict[str, str] | None:
        """While the issuer cannot be used, the console still takes tokens."""
        issuer = self._product.issuer
        if issuer and issuer.config.client_id:
            with suppress(Unavailable, KeyError):
                discovery = await issuer.discovery()
                return {
                    "clientId": issuer.config.client_id,
                    "scope": issuer.config.scope,
                    "audience": issuer.config.audience,
                    "authorizationEndpoint": discovery["authorization_endpoint"],
                    "tokenEndpoint": discovery["token_endpoint"],
                }
        return None


@cache
def _file(name: str) -> Document:
    return _document(_FILES[name], _EXPLORER_POLICY)


@cache
def _page(issuer_origin: str) -> Document:
    """Its one inline script is the import map. A preview shows a body's images from anywhere."""
    page = STATIC / "index.html"
    (import_map,) = re.findall(rb'<script type="importmap">(.*?)</script>', page.read_bytes(), re.S)
    digest = b64encode(sha256(import_map.replace(b"\r\n", b"\n")).digest()).decode()
    policy = (
        f"{_NOTHING}; script-src 'self' 'sha256-{digest}'; style-src 'self'; font-src 'self'; "
        "img-src 'self' https:; frame-src 'self'; frame-ancestors 'none'; "
        f"connect-src 'self' {issuer_origin}"
    )
    return _document(page, policy.strip())


def _document(file: Path, policy: str) -> Document:
    headers = _HEADERS | ({"content-security-policy": policy} if file.suffix == ".html" else {})
    document = Document(file.read_bytes(), _MEDIA_TYPES[file.suffix], headers)
    document.compress(keep_plain=False)
    return document
