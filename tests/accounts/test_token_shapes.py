"""Which tokens of real issuers are a person's. Each issuer names where its shapes come from."""

import pytest

from domain.accounts.oidc import OidcConfig, actor_of
from domain.core.errors import Forbidden

GOOGLE = "https://accounts.google.com"
AUTHENTIK = {"sub": "9f86d0", "azp": "app", "uid": "Zx81", "auth_time": 1, "acr": "goauthentik.io"}
SHAPES = {
    # Server Administration Guide, "Using a service account"
    "keycloak": (
        [{"sub": "u", "azp": "app", "sid": "s", "preferred_username": "desk"}],
        [
            {"sub": "u", "azp": "app", "client_id": "app", "clientHost": "10.0.0.1"},
            {"sub": "u", "azp": "App", "sid": "s", "preferred_username": "service-account-app"},
        ],
    ),
    # Microsoft identity platform, "Access token claims reference" and "Optional claims reference"
    "entra": (
        [{"sub": "pairwise", "oid": "o", "tid": "t", "azp": "app", "scp": "edit"}],
        [
            {"sub": "o", "oid": "o", "tid": "t", "azp": "app", "azpacr": "1"},
            {"sub": "o", "oid": "o", "tid": "t", "appid": "app", "idtyp": "app"},
        ],
    ),
    # "Access Token Profiles"
    "auth0": (
        [{"sub": "auth0|6553", "azp": "app", "scope": "openid"}],
        [
            {"sub": "app@clients", "azp": "app", "gty": "client-credentials"},
            {"sub": "agt_72jb", "client_id": "app"},
        ],
    ),
    # authentik/providers/oauth2/id_token.py: only a session gives `sid` and `amr`
    "authentik": (
        [AUTHENTIK | {"sid": "s", "amr": ["pwd"], "preferred_username": "desk"}],
        [
            AUTHENTIK | {"preferred_username": "ak-press-client_credentials"},
            AUTHENTIK | {"preferred_username": "importer", "name": "Importer"},
        ],
    ),
    # "OpenID Connect & OAuth 2.0", reserved claims of access tokens
    "okta": (
        [{"sub": "desk@press.example", "cid": "0oa1", "uid": "00u1", "scp": ["openid"]}],
        [{"sub": "0oa1", "cid": "0oa1", "scp": ["edit"]}],
    ),
    # Google Cloud, "Token types": ID tokens of users and of service accounts
    "google": (
        [{"iss": GOOGLE, "sub": "1", "azp": "app", "email": "desk@press.example", "at_hash": "h"}],
        [{"iss": GOOGLE, "sub": "1", "azp": "1", "email": "bot@press.iam.gserviceaccount.com"}],
    ),
}


def actor(claims, **settings):
    usual = {"issuer": "https://id.example", "audience": "a", "roles": {"desk": "editor"}}
    claims = {"iss": usual["issuer"], "roles": ["desk"]} | claims
    config = OidcConfig(**usual | settings)
    return actor_of(config, dict.fromkeys(config.roles), claims)


@pytest.mark.parametrize("issuer", SHAPES)
def test_only_evidence_makes_a_person(issuer):
    people, machines = SHAPES[issuer]
    assert [each for each in people if not actor(each).is_person] == []
    assert [each for each in machines if actor(each).is_person] == []


def test_another_issuer_names_its_own_evidence():
    claims = {"sub": "1", "client_id": "app", "user": {"kind": "staff"}}
    assert not actor(claims).is_person
    assert actor(claims, person_claim="user.kind").is_person


def test_an_address_that_is_not_verified_gives_no_role():
    settings = {"role_claim": "email", "roles": {"desk@press.example": "admin"}}
    claims = {"sub": "1", "email": "desk@press.example"}
    assert actor(claims | {"email_verified": True}, **settings).role
    with pytest.raises(Forbidden):
        actor(claims | {"email_verified": False}, **settings)
