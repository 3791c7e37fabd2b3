"""Invitations, passwords, sessions, and leaving."""

import asyncio
import json
from datetime import timedelta

import pytest
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from app.commands import accounts
from domain.core.actors import Role
from services.accounts import links, throttling
from tests.support import files
from tests.support.client import Client
from tests.support.issuer import running_issuer
from tests.support.team import PASSWORD, Browser, code_of, invite, join, secret_in, sign_in

VIEWER = "{ viewer { id name role } }"
WATCH = "subscription($id: ID!) { entryChanged(entryId: $id) { action } }"


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(throttling, "REFUSAL_DELAY", 0)


def later(gateway, **span):
    time = gateway.product.now() + timedelta(**span)
    gateway.product.now = lambda: time


async def test_a_link_works_once_and_every_dead_one_gets_the_same_message(gateway):
    browser = Browser(gateway.http)
    replaced, good, expiring = [
        secret_in((await invite(gateway, name))["url"]) for name in ("Ann", "Ann", "Bob")
    ]
    told = (await browser.form("link", link=good)).json()
    assert told == {"purpose": "invitation", "email": "ann@press.example", "name": None}
    form = {"name": "Ann Lee", "password": PASSWORD}
    for bad in ({"password": "short"}, {"name": " "}, {"name": "ann@press.example"}, {"name": 1}):
        response = await browser.form("password", link=good, **form | bad)
        assert code_of(response) == (422, "request.invalid")

    both = [Browser(gateway.http).form("password", link=good, **form) for _ in range(2)]
    assert sorted(each.status_code for each in await asyncio.gather(*both)) == [200, 410]
    assert (await (await sign_in(gateway, "ANN"))(VIEWER))["name"] == "Ann Lee"
    later(gateway, days=7, seconds=1)
    dead = [replaced, good, expiring, good[:-1], ""]
    answers = {(await browser.form("password", link=link, **form)).text for link in dead}
    assert [json.loads(each)["errors"][0]["message"] for each in answers] == [
        "This link no longer works. Ask for a new one."
    ]
    again = await gateway.admin.refusal_of("invite", "url", email="Ann@press.example", role="ADMIN")
    assert again["code"] == "person.exists"
    for email in (
        "ann",
        "a@b.example, c@d.example",
        "a@b.example\nBcc: c@d.example",
        "a@" + "é" * 99,
    ):
        refusal = await gateway.admin.refusal_of("invite", "url", email=email, role="ADMIN")
        assert refusal["field"] == "email"


async def test_sign_in_does_not_tell_who_exists_and_all_processes_limit_it_together(launch):
    settings = {"accounts": {"sign_in_attempts": 2}}
    one, other = await launch(**settings), await launch(**settings)
    await join(one, "Ann")
    await invite(one, "Invited")
    for _ in range(3):  # successes do not count
        assert await (await sign_in(one, "Ann")).is_signed_in()
    seen = {}
    for name in ("Ann", "Nobody", "Invited"):
        tries = [await sign_in(each, name, "wrong password") for each in (one, other, one, other)]
        seen[name] = [
            (t.answer.status_code, t.answer.json()["errors"][0]["message"]) for t in tries
        ]
    assert seen["Ann"] == seen["Nobody"] == seen["Invited"]
    assert [status for status, _ in seen["Ann"]] == [401, 401, 429, 429]
    assert int((await sign_in(one, "Ann")).answer.headers["retry-after"]) > 800
    later(one, minutes=15)
    assert await (await sign_in(one, "Ann")).is_signed_in()
    assert (await one.sql("select password from {p}_people where joined_at is not null"))[0][
        0
    ].startswith("$argon2id$")


def test_one_client_cannot_lock_an_address_out(gateway):
    def keys(client):
        return throttling.limits_for(gateway.product, "sign in", "ann@press.example", client)

    assert keys("2001:db8::1") == keys("2001:db8::2")
    assert keys("::ffff:192.0.2.1") == keys("192.0.2.1")
    (shared,) = keys("192.0.2.1").keys() & keys("192.0.2.2").keys()
    assert keys("192.0.2.1")[shared] == 10 * min(keys("192.0.2.1").values())


@pytest.mark.port
async def test_only_the_products_own_pages_can_use_the_cookie(gateway):
    await join(gateway, "Ann")
    ann, credentials = Browser(gateway.http), {"email": "ann@press.example", "password": PASSWORD}
    foreign = await ann.form("sign-in", {"Origin": "https://other.example"}, **credentials)
    assert code_of(foreign) == (403, "auth.cross_origin")
    own = await ann.form("sign-in", {"Origin": "https://press.example"}, **credentials)
    assert {"HttpOnly", "SameSite=strict", "Secure"} <= set(own.headers["set-cookie"].split("; "))

    cookie, here = ann.headers, str(gateway.http.base_url).rstrip("/")
    for headers, works in [
        ({"Origin": here}, True),
        ({"Origin": "https://press.example", "Sec-Fetch-Site": "same-origin"}, True),
        ({"Origin": "https://blog.press.example", "Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "http://press.example", "Host": "press.example"}, False),
        ({"Origin": "null"}, False),
    ]:
        ann.headers = cookie | headers
        answer = await ann.post("mutation { createEntry(content: {}) { id } }")
        assert ("errors" not in answer.json()) == works, headers
        assert (await files.send(ann, files.SVG)).status_code == (201 if works else 401)

    async def over_a_socket(origin):
        url, options = f"ws{here[4:]}/graphql", {"additional_headers": cookie, "proxy": None}
        async with connect(
            url, origin=origin, subprotocols=["graphql-transport-ws"], **options
        ) as ws:
            await ws.send('{"type": "connection_init"}')
            await ws.recv()
            await ws.send(
                json.dumps({"type": "subscribe", "id": "1", "payload": {"query": VIEWER}})
            )
            return await ws.recv()

    assert '"Ann"' in await over_a_socket(here)
    assert "auth.required" in await over_a_socket("https://other.example")


async def test_people_see_and_end_their_sessions(gateway):
    first, bob = await join(gateway, "Ann"), await join(gateway, "Bob")
    second, third, fourth = [await sign_in(gateway, "Ann") for _ in range(3)]
    listed = await second("{ sessions { id isCurrent } }")
    assert [each["isCurrent"] for each in listed] == [False, False, True, False]
    assert (await bob.refusal_of("endSession", "", id=listed[0]["id"]))["status"] == 404
    await second.mutate("endSession", "", id=listed[0]["id"])
    kept = third.headers
    await third.form("sign-out")
    third.headers = kept
    assert [await each.is_signed_in() for each in (first, third, fourth)] == [True, False, False]
    assert await third.feed() == []  # a dead cookie does not keep a reader out

    change = {"current": "not the password", "password": "another password"}
    assert (await second.refusal_of("changePassword", "", **change))["field"] == "current"
    await second.mutate("changePassword", "", **change | {"current": PASSWORD})
    assert [await each.is_signed_in() for each in (first, second)] == [False, True]
    assert code_of((await sign_in(gateway, "Ann")).answer) == (401, "auth.wrong_password")

    link = await gateway.admin.mutate("createResetLink", "url", personId=first.id)
    await first.form("password", link=secret_in(link["url"]), password="ｆｕｌｌ width too")
    assert [await each.is_signed_in() for each in (first, second)] == [True, False]
    assert await (await sign_in(gateway, "Ann", "full width too")).is_signed_in()
    later(gateway, days=30)
    assert not await first.is_signed_in()
    assert code_of(await first.form("reset", email="ann@press.example"))[1] == "mail.not_configured"


@pytest.mark.port
async def test_deactivating_ends_every_way_in_and_keeps_the_history(launch):
    gateway, other = await launch(), await launch()
    by_token = await gateway.client(Role.EDITOR, name="ann")
    entry, id = await by_token.create(), (await by_token(VIEWER))["id"]
    ann = await join(gateway, "Ann Lee", "EDITOR", personId=id)
    assert await ann.entry(entry, "owner") == {"owner": ann.id}
    reset = await gateway.admin.mutate("createResetLink", "url", personId=id)

    async with by_token.subscribe(WATCH, id=entry["id"]) as watching:
        await by_token(VIEWER)
        await gateway.admin.mutate("deactivatePerson", "id", personId=id)
        assert (await watching.message(2))["payload"][0]["extensions"]["status"] == 401
    ann.http = other.http
    assert not await ann.is_signed_in()
    assert (await Client(other.http, by_token.token).post(VIEWER)).status_code == 401
    assert code_of((await sign_in(gateway, "Ann")).answer) == (401, "auth.wrong_password")
    assert (await ann.form("link", link=secret_in(reset["url"]))).status_code == 410
    revived = await gateway.admin.refusal_of("createToken", "", name="ann", role="READER")
    assert revived["code"] == "person.deactivated"
    byline = await gateway.anonymous.publication(entry, "authors { name }")
    assert byline == {"authors": [{"name": "Ann Lee"}]}

    await gateway.admin.mutate("reactivatePerson", "id", personId=id)
    assert not await ann.is_signed_in()
    assert await (await sign_in(gateway, "Ann")).is_signed_in()


@pytest.mark.port
async def test_changed_rights_hold_at_once_for_sessions_tokens_and_subscriptions(gateway):
    ann, admin = await join(gateway, "Ann", "EDITOR"), gateway.admin
    whole, reading, pages = [
        Client(gateway.http, await admin.mutate("createToken", "", personId=ann.id, **arguments))
        for arguments in (
            {"name": "a", "role": "EDITOR"},
            {"name": "b", "role": "READER"},
            {"name": "c", "role": "EDITOR", "scope": {"types": ["page"]}},
        )
    ]
    beyond = await admin.refusal_of("createToken", "", personId=ann.id, name="d", role="ADMIN")
    assert beyond["field"] == "role"
    async with whole.subscribe(WATCH, id=(await ann.create())["id"]) as watching:
        await ann(VIEWER)
        await admin.mutate(
            "setRights", "id", personId=ann.id, role="AUTHOR", scope={"types": ["post"]}
        )
        message = await watching.message(2)
        assert message["payload"][0]["extensions"]["code"] == "auth.rights_changed"
    rights = [await c("{ viewer { role scope { types } } }") for c in (ann, whole, reading, pages)]
    limited = {"role": "AUTHOR", "scope": {"types": ["post"]}}
    assert rights == [limited] * 2 + [{"role": "READER", "scope": None}] * 2


async def test_the_last_admin_stays_even_if_two_leave_at_once(gateway):
    ann, bob = await join(gateway, "Ann", "ADMIN"), await join(gateway, "Bob", "ADMIN")
    await invite(gateway, "Cy", "ADMIN")
    leave = 'mutation { setRights(personId: "%s", role: EDITOR) { id } }'
    answers = await asyncio.gather(*(each.post(leave % each.id) for each in (ann, bob)))
    (last,) = [each for each, a in zip((ann, bob), answers, strict=True) if "errors" in a.json()]
    refusal = await last.refusal_of("deactivatePerson", "id", personId=last.id)
    assert refusal["code"] == "person.last_admin"


async def test_the_first_run_link_makes_one_admin(gateway, database_url):
    config = gateway.product.config
    assert await accounts.first_run_secret(config, database_url, has_admin_token=False) is None
    secrets = [await links.setup_secret(gateway.product) for _ in range(2)]
    browser, form = (
        Browser(gateway.http),
        {"name": "Ann", "email": "a@b.example", "password": PASSWORD},
    )
    await browser.form("password", link=secrets[0], **form)
    assert (await browser(VIEWER))["role"] == "ADMIN"
    assert (await browser.form("link", link=secrets[1])).status_code == 410
    assert await links.setup_secret(gateway.product) is None


@pytest.mark.port
async def test_an_issuers_person_is_limited_by_the_mapping_and_can_be_deactivated(launch):
    roles = {
        "staff": "author",
        "posts": {"role": "editor", "scope": {"types": ["post"]}},
        "notes": {"role": "editor", "scope": {"types": ["note"]}},
        "desk": "editor",
    }
    with running_issuer() as issuer:
        types = {"post": {}, "note": {}}
        gateway = await launch(oidc=issuer.settings | {"roles": roles}, types=types)
        for given, scope in [
            (["posts", "desk"], None),
            (["posts", "notes"], {"types": ["note", "post"]}),
            (["staff", "posts"], {"types": ["post"]}),
        ]:
            person = Client(gateway.http, issuer.token(roles=given))
            viewer = await person("{ viewer { id scope { types } person { scope { types } } } }")
            assert viewer["scope"] == viewer["person"]["scope"] == scope
        assert (await person.refusal_of("createEntry", type="page", content={}))["status"] == 403
        await gateway.admin.mutate("deactivatePerson", "id", personId=viewer["id"])
        assert (await person.refused(VIEWER))["code"] == "auth.deactivated"
        with pytest.raises(ConnectionClosed):
            async with person.subscribe(VIEWER):
                pass
        misspelt = {"x": {"role": "editor", "scope": {"types": ["psot"]}}}
        with pytest.raises(ValueError, match=r"oidc\.roles\.x: scope\.types"):
            await launch(oidc=issuer.settings | {"roles": misspelt})
