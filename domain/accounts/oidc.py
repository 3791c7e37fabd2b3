"""Who the bearer of an OpenID Connect issuer's token is."""

from collections.abc import Mapping
from functools import reduce
from hashlib import sha256
from typing import Any, Literal

from pydantic import Field, SecretStr, model_validator
from ulid import ULID

from domain.accounts.scopes import ScopeRequest, joined, require_suited
from domain.core.actors import Actor, Role, Scope
from domain.core.config import OptionalSection
from domain.core.errors import Forbidden, Invalid
from domain.core.json_values import dig
from domain.core.validation import Model

RoleName = Literal["reader", "author", "editor", "admin"]


CLIENT_CLAIMS = ("client_id", "azp", "appid", "cid")
"""Where issuers name the client that a token was given to."""
_OF_A_SIGN_IN = ("sid", "session_state", "amr", "nonce")
_GOOGLE = "https://accounts.google.com"


class Grant(Model):
    role: RoleName
    scope: ScopeRequest = ScopeRequest()

    @model_validator(mode="before")
    @classmethod
    def _role_alone(cls, value: Any) -> Any:
        return {"role": value} if isinstance(value, str) else value


class OidcConfig(OptionalSection):
    table = "oidc"

    issuer: str = Field(pattern=r"^(https://|http://(localhost|127\.0\.0\.1|\[::1\])(:|/|$))")
    audience: str = Field(min_length=1)
    role_claim: str = "roles"
    roles: dict[str, Grant] = Field(min_length=1)
    """Which value of the claim gives which role."""
    client_id: str | None = None
    client_secret: SecretStr | None = None
    person_claim: str | None = None
    """A claim that only people's tokens have, for an issuer whose tokens show it no other way."""
    scope: str = "openid profile"

    @classmethod
    def check(cls, config: Any) -> None:
        for value, grant in config.oidc.roles.items() if config.oidc else ():
            try:
                require_suited(Role[grant.role.upper()], grant.scope.known(config))
            except Invalid as refusal:
                raise ValueError(f"oidc.roles.{value}: {refusal}") from None


def actor_of(
    config: OidcConfig, scopes: Mapping[str, Scope | None], claims: dict[str, Any]
) -> Actor:
    """Read verified claims. The highest role that they map to counts, with its scopes."""
    # A claim's name may hold dots itself, as a URL does, or lead into an object.
    granted = claims.get(config.role_claim) or dig(claims, config.role_claim)
    if config.role_claim == "email" and claims.get("email_verified") in (False, "false"):
        granted = None
    values = granted.split() if isinstance(granted, str) else granted
    roles = {
        value: Role[grant.role.upper()]
        for value, grant in config.roles.items()
        if granted == value or (isinstance(values, list) and value in values)
    }
    if not roles:
        raise Forbidden("auth.no_role", f"The claim {config.role_claim} gives no role here.")

    subject, role = claims["sub"], max(roles.values())
    scope = reduce(joined, (scopes[value] for value in roles if roles[value] is role))
    shown = claims.get("name") or claims.get("preferred_username") or subject
    name = "".join(filter(str.isprintable, str(shown)))[:100]
    digest = sha256(f"{config.issuer} {subject}".encode(errors="replace")).digest()
    if _is_service(claims) or not _is_person(config, claims):
        return Actor(f"svc:{digest.hex()[:26]}", name, role, scope=scope)
    return Actor(f"usr_{ULID.from_bytes(digest[:16])}", name, role, scope=scope)


def is_for_us(config: OidcConfig, claims: dict[str, Any]) -> bool:
    """Where access tokens are opaque, the console sends the ID token that it was given."""
    audiences = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
    return config.audience in audiences or (
        audiences == [config.client_id]
        and all(claims.get(name) in (None, config.client_id) for name in CLIENT_CLAIMS)
    )


def _is_person(config: OidcConfig, claims: dict[str, Any]) -> bool:
    """`auth_time` and a name prove nothing: Authentik gives both to machines."""
    get = claims.get
    return bool(
        any(map(get, _OF_A_SIGN_IN))
        or (config.person_claim and (get(config.person_claim) or dig(claims, config.person_claim)))
        or (get("tid") and get("scp"))  # Entra ID gives scopes only on behalf of a user
        or (get("cid") and get("uid"))  # Okta
        or "|" in claims["sub"]  # Auth0 names a user by their connection and id
        or (claims["iss"] == _GOOGLE and get("at_hash"))
    )


def _is_service(claims: dict[str, Any]) -> bool:
    """Signs of a client that acts for itself. They outweigh any of a person."""
    clients = [client for name in CLIENT_CLAIMS if (client := claims.get(name))]
    username = str(claims.get("preferred_username"))
    return (
        claims["sub"].removesuffix("@clients") in clients
        or any(username == f"service-account-{client}".lower() for client in clients)  # Keycloak
        or claims.get("idtyp") == "app"  # Entra ID
        or claims.get("gty") in ("client-credentials", "client_credentials")  # Auth0
        or str(claims.get("email")).endswith(".gserviceaccount.com")
    )
