"""A product serves through a rebuild, and never from what the rebuild has yet to reach."""

import asyncio
import json
import re
from datetime import timedelta

import pytest

from domain.content.blocks import parsing
from domain.core.errors import SetupError
from domain.deliveries.webhooks import REFERENCE_CHANGED
from domain.editing.jobs import MAX_ATTEMPTS
from domain.media import mentions
from services.publishing import catching_up, rebuilding, settings
from services.publishing.catching_up import Progress
from services.routing import router
from tests.support.client import eventually
from tests.support.files import upload
from tests.support.jobs import NOON, run_at
from tests.support.queue import rows
from tests.support.routing import log_of
from tests.support.site import answer

MOVED = {"types": {"post": {"path": "/news/{slug}"}}}
RENDERED = {"rendering": {"heading_shift": 2}}
COURTS = {"gate": {"sensitive_categories": ["courts"]}}
UNIQUE = {"types": {"post": {"fields": {"port": {"type": "text", "unique": True}}}}}
SEARCH = '{ search(text: "tide") { totalCount } }'
SHOWN = "path url html language terms { name } previous { path } next { path }"
QUERIES = [
    f"{{ feed {{ totalCount nodes {{ {SHOWN} }} }} }}",
    f'{{ feed(term: "sea", first: 2) {{ totalCount nodes {{ {SHOWN} }} }} }}',
    f'{{ publication(slug: "ferry", language: "nl") {{ {SHOWN} }} }}',
    '{ publication(slug: "trial") { path } }',
]
PAGES = ["/", "/feed.xml", "/browse/tag/sea", "/posts/ferry", "/news/ferry", "/posts/old", "/go"]


@pytest.fixture(autouse=True)
def _in_the_background(monkeypatch):
    monkeypatch.setattr(rebuilding, "AT_ONCE", 0)
    monkeypatch.setattr(catching_up, "BATCH", 2)


@pytest.fixture
async def entries(gateway):
    made = {
        title: await gateway.editor.create(
            title, body="# Tide\n\n" + "At noon. " * 80, terms=[{"name": "Sea"}], **more
        )
        for title, more in {
            "Old": {"fields": {"port": "Ostend"}},
            "Ferry": {},
            "Trial": {"category": "courts"},
            "Buoy": {},
        }.items()
    }
    await gateway.editor.save(made["Old"], slug="renamed")
    await gateway.editor.mutate("setRedirect", "path", path="/go", to="/posts/buoy")
    await gateway.editor.create("Draft tide", publish=False)
    return made


async def left(gateway):
    text = (await gateway.http.get("/metrics")).text
    return float(re.search(r"^masthead_rebuild_entries_left (.+)", text, re.MULTILINE)[1])


async def finish(gateway):
    await gateway.runtime.refresh()
    await gateway.product.service(Progress).finish()


async def code_of(client, query):
    response = await client.post(query)
    assert response.status_code == 503
    return response.json()["errors"][0]["extensions"]["code"]


@pytest.mark.parametrize("asked", QUERIES + PAGES)
async def test_each_first_answer_is_the_one_that_the_finished_rebuild_gives(
    launch, gateway, entries, asked
):
    async def ask(server):
        if asked in QUERIES:
            return await server.anonymous(asked)
        response = await server.http.get(asked)
        return response.status_code, response.headers.get("location"), response.text

    if "nl" not in asked:
        await ask(gateway)  # it is cached
    await launch(**MOVED, **RENDERED, **COURTS, languages=["nl"])
    during = await ask(gateway)
    assert await left(gateway) > 0
    await finish(gateway)
    assert await left(gateway) == 0
    assert during == await ask(await launch())
    assert "/posts/" not in str(during)
    assert "<h2" not in str(during) or asked in PAGES


async def test_what_is_hidden_or_revealed_is_so_at_once_and_announced(launch, gateway, entries):
    terms = [{"name": "Courts", "vocabulary": "category"}]
    await gateway.editor.create("Verdict", terms=terms)
    await gateway.admin.mutate("createWebhook", "secret", url="https://hooks.example/in")
    hiding = await launch(**COURTS)
    assert [row["event"] for row in await rows(hiding)] == ["entry.unpublished"] * 2
    assert await left(hiding) == 2
    counts = "{ feed { totalCount } }", SEARCH
    assert [(await gateway.anonymous(each))["totalCount"] for each in counts] == [3, 3]
    assert await answer(gateway, "/browse/category/courts") == (404, None)

    await launch(gate={"sensitive_categories": ["health"]})
    assert [(await gateway.anonymous(each))["totalCount"] for each in counts] == [5, 4]
    await finish(gateway)
    assert [row["event"] for row in await rows(hiding)][2:] == ["entry.published"] * 2


async def test_an_unfinished_index_answers_503_until_any_process_has_ended_it(
    launch, gateway, entries
):
    new = await launch(**UNIQUE)
    filtered = '{ feed(where: {name: "port", equals: "Ostend"}) { totalCount } }'
    by_title = '{ feed(orderBy: {by: "title"}) { nodes { slug } } }'
    for query in (SEARCH, filtered, by_title, '{ entries(text: "tide") { totalCount } }'):
        assert await code_of(gateway.editor, query) == "index.rebuilding"
    second = 'mutation { createEntry(content: {fields: {port: "Ostend"}}) { id } }'
    assert await code_of(gateway.editor, second) == "index.rebuilding"
    assert await answer(gateway, "/search?q=tide") == (503, None)
    assert await answer(gateway, "/sitemap.xml") == (200, None)
    assert len((await gateway.editor("{ entries { nodes { id } } }"))["nodes"]) == 5

    await finish(new)
    assert await gateway.anonymous(filtered) == {"totalCount": 1}
    assert await gateway.editor('{ entries(text: "tide") { totalCount } }') == {"totalCount": 5}
    assert "Another post has this value" in (await gateway.editor.post(second)).text


async def test_edits_and_a_second_change_lose_no_redirect_and_no_announcement(
    launch, gateway, entries
):
    editor = gateway.editor
    await gateway.admin.mutate("createWebhook", "secret", url="https://hooks.example/in")
    await launch(**MOVED, **RENDERED)
    assert await answer(gateway, "/sitemap.xml") == (503, None)
    assert await answer(gateway, "/news/ferry") == (200, None)
    await editor.save(entries["Buoy"], body="Moored.")
    await editor.mutate("setRedirect", "path", path="/posts/trial", to="https://courts.example/")
    await gateway.admin.mutate("purgeEntry", "", entryId=entries["Old"]["id"], reason="Asked.")

    last = await launch(types={"post": {"path": "/p/{slug}"}}, **RENDERED)
    assert await code_of(gateway.anonymous, SEARCH) == "index.rebuilding"
    await finish(last)
    assert await gateway.anonymous(SEARCH) == {"totalCount": 2}
    for path in ("/posts/ferry", "/news/ferry", "/posts/buoy", "/news/buoy"):
        assert await answer(gateway, path) == (301, f"/p/{path.rpartition('/')[2]}")
    assert await answer(gateway, "/posts/trial") == (301, "https://courts.example/")
    told = [row for row in await rows(last) if row["event"] == "entry.updated"]
    assert len(told) == 6  # each of the three, twice


async def test_clashing_paths_are_refused_before_anything_changes(launch, gateway, entries):
    await gateway.editor.create("Ferry", type="page")
    with pytest.raises(SetupError, match="do not suit"):
        await launch(types={"post": {"path": "/{slug}"}})
    assert await answer(gateway, "/posts/ferry") == (200, None)
    await launch(types={"post": {"path": "/{slug}"}, "page": {"path": "/posts/{slug}"}})
    assert "At noon" in (await gateway.http.get("/ferry")).text
    assert "At noon" not in (await gateway.http.get("/posts/ferry")).text


async def test_a_worker_goes_on_where_a_crash_left_off(launch, gateway, entries, monkeypatch):
    await gateway.admin.mutate("createWebhook", "secret", url="https://hooks.example/in")
    new = await launch(**MOVED)
    progress, refresh = new.product.service(Progress), catching_up.refresh
    await progress.advance()

    async def dying(*arguments):
        await refresh(*arguments)
        await arguments[0].flush()
        raise asyncio.CancelledError

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):  # noqa: PT012
        patch.setattr(catching_up, "refresh", dying)
        await progress.advance()
    assert (await left(new), len(await rows(new))) == (3, 1)

    await launch(work=True)

    async def is_done():
        return not await left(new)

    await eventually(is_done)
    assert len(await rows(new)) == 4
    assert (await new.http.get("/sitemap.xml")).text.count("/news/") == 4


async def test_channels_give_rebuilt_items(launch, gateway, entries):
    while await router.route_batch(gateway.product):
        pass
    await launch(**MOVED)
    items = json.dumps(await log_of(gateway, "content:sea"))
    assert (items.count("/news/ferry") > 0, "/posts/" in items) == (True, False)


@pytest.mark.parametrize("at_once", [0, 200])
async def test_a_body_beyond_new_limits_is_plain_text_and_holds_up_nothing(
    launch, gateway, entries, monkeypatch, at_once
):
    editor, file = gateway.editor, await upload(gateway.editor)
    body = f":::quote\n:::quote\nTide <b> ![Deck](media:{file})<!-- Secret -->\n:::\n:::"
    ferry = await editor.save(entries["Ferry"], body=body)
    monkeypatch.setattr(parsing, "MAX_DEPTH", 1)
    monkeypatch.setattr(rebuilding, "AT_ONCE", at_once)
    new = await launch(**RENDERED)
    assert len((await gateway.anonymous("{ feed { nodes { html } } }"))["nodes"]) == 4
    assert await gateway.anonymous.publication(ferry, "html") == {
        "html": f"<p>:::quote :::quote Tide &lt;b&gt; ![Deck](media:{file}) ::: :::</p>\n"
    }
    for path in ("/", "/feed.xml", "/posts/ferry"):
        assert await answer(gateway, path) == (200, None)
    await finish(new)
    assert await gateway.anonymous(SEARCH) == {"totalCount": 4}

    again = await editor.refusal_of("createEntry", content={"body": body}, publish=True)
    assert again["status"] == 413
    await editor.mutate("setVisibility", entryId=ferry["id"], visibility="PRIVATE")
    assert await gateway.anonymous.publication(ferry) is None


async def test_the_command_sees_its_rebuild_through(launch, gateway, entries):
    own = gateway.product.config
    await launch(**RENDERED)
    await settings.apply(gateway.product.under(own, None))
    assert await gateway.anonymous(SEARCH) == {"totalCount": 4}


async def test_a_job_that_needs_the_index_waits_for_it(launch, gateway, entries):
    editor = gateway.editor
    entry = await editor.create("Later", publish=False, fields={"port": "Calais"})
    await editor.save(entry, publish=False, title="Later still")
    await editor.mutate(
        "schedulePublish", "id", entryId=entry["id"], revision=1, at=NOON.isoformat()
    )
    new = await launch(**UNIQUE)
    for day in range(MAX_ATTEMPTS + 1):
        await run_at(new, NOON + timedelta(days=day))
    assert await new.anonymous.publication(entry) is None
    await finish(new)
    await run_at(new, NOON + timedelta(days=30))
    assert await new.anonymous.publication(entry) == {"title": "Later"}


async def test_only_what_moves_is_rebuilt_and_its_referrers_are_announced(launch):
    page = {"page": {"fields": {"about": {"type": "reference"}}}}
    first = await launch(types=page)
    post = await first.editor.create("Ferry")
    await first.editor.create("Harbour", type="page", fields={"about": post["id"]})
    await first.admin.mutate("createWebhook", "secret", url="https://hooks.example/in")
    new = await launch(types=page | MOVED["types"])
    assert await left(new) == 1
    assert "/news/ferry" in (await first.http.get("/harbour")).text
    assert [row["event"] for row in await rows(new)] == ["entry.updated", REFERENCE_CHANGED]


async def test_a_file_is_served_as_the_rebuilt_pages_show_it(launch, gateway, monkeypatch):
    file = await upload(gateway.editor)
    await gateway.editor.create("Ferry", body=f"![Deck](media:{file})")
    assert await answer(gateway, f"/_media/{file}") == (200, None)
    await launch(**RENDERED)
    monkeypatch.setattr(mentions, "in_html", lambda _: [])  # a renderer that leaves it out
    assert await answer(gateway, f"/_media/{file}") == (404, None)


async def test_a_text_that_becomes_markdown_beyond_the_limits_stays_plain(launch, gateway):
    entry = await gateway.editor.create("Ferry", fields={"crew": "a@b " * 2001})
    await launch(types={"post": {"fields": {"crew": {"type": "markdown"}}}})
    assert await answer(gateway, "/posts/ferry") == (200, None)
    shown = "typedFields { ... on PostFields { crew { text } } }"
    assert await gateway.anonymous.publication(entry, shown) == {
        "typedFields": {"crew": {"text": " ".join(["a@b"] * 2001)}}
    }
