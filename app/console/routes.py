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

from app.console import token_route
from app.site.responses import Document
from domain.accounts.settings import MailConfig
from domain.core.errors import Unavailable
from domain.reading.settings import SiteConfig
from services.accounts.oidc import issuer_of
from services.content.product import Product
from stores.accounts.people import PeopleStore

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
    if file.suffix in _MEDIA_TYPES
}
_HEADERS = {
    "cache-control": "no-cache",
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex, nofollow",
}
_FOR_EVER = _HEADERS | {"cache-control": "public, max-age=31536000, immutable"}
_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
_POLICIES = {
    # A preview shows a body's images, wherever they are, and an upload shows before it has gone.
    "index.html": "style-src 'self'; img-src 'self' https: blob:; media-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'",
    "explorer/graphiql.html": "style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src data:; frame-ancestors 'self'",
}


def routes(product: Product) -> list[Route]:
    if not product.config.console.enabled:
        return []
    console, issuer = _Console(product), product.service(issuer_of)
    found = [Route(path, console, methods=["GET"]) for path in ("/console", "/console/{name:path}")]
    if issuer and (secret := issuer.config.client_secret):
        found.insert(0, token_route.token_route(issuer, secret.get_secret_value()))
    return found


class _Console:
    def __init__(self, product: Product) -> None:
        self._product = product

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = scope["path_params"].get("name") or "index.html"
        if name in _POLICIES:
            endpoint = (await self._issuer() or {}).get("tokenEndpoint")
            is_outside = endpoint and not endpoint.startswith("/")
            origin = URL(str(endpoint)).origin if is_outside else ""
            document = _page(name, origin, self._product.config.base_path)
        elif name == "settings.json":
            settings = {
                "name": self._product.config.section(SiteConfig).name,
                "issuer": await self._issuer(),
                "hasAccounts": await self._has_accounts(),
                "sendsMail": bool(self._product.config.optional(MailConfig)),
            }
            document = Document(orjson.dumps(settings), "application/json", _HEADERS)
        elif name in _FILES:
            document = _file(name, scope["query_string"] == _version().encode())
        else:
            raise HTTPException(404)
        await document.send(scope, send, time.time())

    async def _has_accounts(self) -> bool:
        """While the database is down, the console still opens, and offers every way in."""
        with suppress(Unavailable):
            return await self._product.read(self._product.store(PeopleStore).any_account)
        return True

    async def _issuer(self) -> dict[str, str] | None:
        """While the issuer cannot be used, the console still takes tokens."""
        issuer = self._product.service(issuer_of)
        if issuer and issuer.config.client_id:
            with suppress(Unavailable, KeyError):
                discovery = await issuer.discovery()
                return {
                    "clientId": issuer.config.client_id,
                    "scope": issuer.config.scope,
                    "audience": issuer.config.audience,
                    "authorizationEndpoint": discovery["authorization_endpoint"],
                    "tokenEndpoint": self._product.config.base_path + token_route.PATH
                    if issuer.config.client_secret
                    else discovery["token_endpoint"],
                }
        return None


def _document(name: str, body: bytes, headers: dict[str, str]) -> Document:
    document = Document(body, _MEDIA_TYPES[_FILES[name].suffix], headers)
    document.compress()
    return document


@cache
def _file(name: str, is_versioned: bool) -> Document:
    return _document(name, _FILES[name].read_bytes(), _FOR_EVER if is_versioned else _HEADERS)


@cache
def _version() -> str:
    """A query that names these very files, so that a browser need never ask for one again."""
    contents = b"\0".join(file.read_bytes() for _, file in sorted(_FILES.items()))
    return f"v={sha256(contents).hexdigest()[:12]}"


def _versioned(page: str) -> str:
    """Modules import each other by plain addresses, which the import map leads to the version."""
    page = re.sub(r'("/console/[^"]+\.(?:js|css|svg))"', rf'\1?{_version()}"', page)
    own = (f"/console/{name}" for name in _FILES if re.fullmatch(r"(?!vendor/).*\.js", name))
    entries = "".join(f'"{path}":"{path}?{_version()}",' for path in sorted(own))
    return page.replace('"imports": {', f'"imports": {{{entries}')


@cache
def _page(name: str, issuer_origin: str, base_path: str) -> Document:
    """The only inline script that may run is the page's import map."""
    text = _versioned(_FILES[name].read_text(encoding="utf-8"))
    text = text.replace('"/console/', f'"{base_path}/console/')
    maps = re.findall(r'<script type="importmap">(.*?)</script>', text, re.S)
    hashes = [f"'sha256-{b64encode(sha256(each.encode()).digest()).decode()}'" for each in maps]
    scripts = " ".join(["script-src 'self'", *hashes])
    connections = f"connect-src 'self' {issuer_origin}".strip()
    policy = "; ".join([_NOTHING, scripts, connections, _POLICIES[name]])
    return _document(name, text.encode(), _HEADERS | {"content-security-policy": policy})
