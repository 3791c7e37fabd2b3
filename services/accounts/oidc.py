"""Checking bearer JWTs against an OpenID Connect issuer's published keys."""

import asyncio
import math
import time
from collections.abc import Mapping
from typing import Any

import httpx
import jwt
import structlog

from domain.accounts.oidc import OidcConfig, actor_of, is_for_us
from domain.core.actors import Actor
from domain.core.config import CoreConfig
from domain.core.errors import Invalid, Unauthenticated, Unavailable
from services.core.outbound import Answer, Unreachable, call
from services.core.product import Product

KEYS_LIFE = 300
"""Seconds until the keys are fetched again, so that a withdrawn one stops working."""
RETRY_AFTER = 5
"""The least seconds between fetches, however many unknown key ids come in."""
CLOCK_SKEW = 10
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS.append("EdDSA")
_CODES: dict[type[Exception], tuple[str, str]] = {
    jwt.ExpiredSignatureError: ("auth.token_expired", "The token has expired."),
    jwt.InvalidAudienceError: ("auth.wrong_audience", "The token is meant for another audience."),
    jwt.InvalidIssuerError: ("auth.wrong_issuer", "The token comes from another issuer."),
}
_GRANT_KEYS = ("grant_type", "code", "code_verifier", "redirect_uri", "refresh_token")
log = structlog.get_logger()


class Issuer:
    def __init__(self, config: OidcConfig, product: CoreConfig) -> None:
        self.config = config
        self._scopes = {value: each.scope.known(product) for value, each in config.roles.items()}
        self._discovery: dict[str, Any] = {}
        self._keys: dict[str | None, dict[str, Any]] = {}
        self._fetched = -math.inf
        self._fetching = asyncio.Lock()

    async def verify(self, token: str) -> Actor:
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in _ALGORITHMS:
                raise jwt.InvalidAlgorithmError("Only public-key signatures count.")
            key = await self._key(header.get("kid"))
            claims = jwt.decode(
                token,
                jwt.PyJWK(key, key.get("alg") or header["alg"]),
                algorithms=_ALGORITHMS,
                audience=[self.config.audience, self.config.client_id or self.config.audience],
                issuer=self.config.issuer,
                leeway=CLOCK_SKEW,
                options={"require": ["exp", "sub"]},
            )
            if not is_for_us(self.config, claims):
                raise jwt.InvalidAudienceError
        except jwt.PyJWTError as error:
            fallback = "auth.required", f"The token is not valid: {error}"
            raise Unauthenticated(*_CODES.get(type(error), fallback)) from None
        return actor_of(self.config, self._scopes, claims)

    async def discovery(self) -> dict[str, Any]:
        """The issuer's metadata, which names its endpoints."""
        await self._refresh(KEYS_LIFE)
        return self._discovery

    async def redeem(self, form: Mapping[str, str], secret: str) -> Answer:
        """Ask for the console's tokens, with the secret that a browser cannot keep."""
        if form.get("grant_type") not in ("authorization_code", "refresh_token"):
            raise Invalid("grant_type", "Redeem a code or a refresh token.")
        data = {name: form[name] for name in _GRANT_KEYS if name in form}
        data |= {"client_id": self.config.client_id or "", "client_secret": secret}
        endpoint = (await self.discovery())["token_endpoint"]
        try:
            async with httpx.AsyncClient() as http:
                return await call(http, "POST", endpoint, timeout=10, data=data)
        except Unreachable:
            raise _issuer_down() from None

    async def _key(self, key_id: str | None) -> dict[str, Any]:
        if key_id not in self._keys:
            await self._refresh(RETRY_AFTER)
        elif not self._fetching.locked():  # a slow issuer holds up one request, not all
            await self._refresh(KEYS_LIFE)
        if key_id not in self._keys:
            raise jwt.InvalidKeyError("The issuer has no such key.")
        return self._keys[key_id]

    async def _refresh(self, max_age: float) -> None:
        """While the issuer is down, the last keys stay in use."""
        max_age = max_age if self._keys else RETRY_AFTER
        if time.monotonic() - self._fetched >= max_age:
            async with self._fetching:
                if time.monotonic() - self._fetched >= max_age:
                    try:
                        await self._fetch()
                    except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
                        log.warning("cannot read the issuer's keys", error=repr(error))
                    self._fetched = time.monotonic()
        if not self._keys:
            raise _issuer_down()

    async def _fetch(self) -> None:
        url = f"{self.config.issuer.rstrip('/')}/.well-known/openid-configuration"
        async with httpx.AsyncClient(timeout=5) as http:
            discovery = (await http.get(url)).raise_for_status().json()
            if discovery["issuer"] != self.config.issuer:
                raise ValueError(f"It calls itself {discovery['issuer']}.")
            published = (await http.get(discovery["jwks_uri"])).raise_for_status().json()["keys"]
        keys = {key.get("kid"): key for key in published if key.get("use", "sig") == "sig"}
        if len(keys) == 1:  # a token need not name the only key
            keys[None] = next(iter(keys.values()))
        self._discovery, self._keys = discovery, keys


def _issuer_down() -> Unavailable:
    return Unavailable("auth.issuer_unavailable", "The sign-in service is not answering.")


def issuer_of(product: Product[CoreConfig]) -> Issuer | None:
    settings = product.config.optional(OidcConfig)
    return Issuer(settings, product.config) if settings else None
