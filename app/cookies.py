"""The session cookie, which counts only on requests from the product's own pages."""

from collections.abc import Mapping

from starlette.requests import cookie_parser

from domain.core.config import CoreConfig
from services.accounts.sessions import SCHEME

Headers = Mapping[bytes, bytes]


def cookie_name(config: CoreConfig) -> str:
    """Products on one host share their cookies, whatever their ports."""
    return f"{config.prefix}_session"


def credentials(headers: Headers, config: CoreConfig) -> str:
    """The request's bearer token, or else its session, as an Authorization value."""
    given = headers.get(b"authorization", b"").decode("latin-1")
    if b"cookie" not in headers or given[:7].lower() == "bearer ":
        return given
    secret = cookie_parser(headers[b"cookie"].decode("latin-1")).get(cookie_name(config))
    return f"{SCHEME} {secret}" if secret and is_same_origin(headers, config) else given


def is_same_origin(headers: Headers, config: CoreConfig) -> bool:
    """`SameSite` lets other ports and subdomains through. A browser names the origin of each
    POST and socket, so a request with neither header changes nothing or is no browser's."""
    if site := headers.get(b"sec-fetch-site"):
        return site in {b"same-origin", b"none"}
    if (origin := headers.get(b"origin")) is None:
        return True
    own = config.base_url.removesuffix(config.base_path).encode()
    host = origin.partition(b"://")[2]
    # With the public host, only the public scheme will do: a plain page could be anyone's.
    return origin == own or (host == headers.get(b"host") and not own.endswith(b"://" + host))
