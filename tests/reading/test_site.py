"""Pages, feeds and sitemaps, as independent readers find them."""

import asyncio
import random
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import extruct
import pytest

from domain.core.errors import SetupError
from domain.core.text import clip
from domain.reading import sitemaps
from domain.reading.pagination import Pagination
from tests.support.site import LONG, ULID, answer, assert_inert, feed, page, parse_page, sitemap

ORIGIN = "https://press.example"
AI = {"mode": "AI", "workflowId": "news.draft", "runId": "1"}


def meta(tree, name):
    (content,) = tree.xpath("//meta[@name=$n or @property=$n]/@content", n=name)
    return content


async def test_a_publication_page(launch):
    ada = f"usr_{ULID}"
    gateway = await launch(site={"name": "Gazette"}, rendering={"people": {ada: "Ada"}})
    entry = await gateway.editor.create(
        body=LONG,
        summary="When the sea turns.",
        fields={"image": "/quay.jpg", "ai_summary": "Tides.", "ai_facts": {"Ports": 7}},
        terms=[{"name": "Sea"}, {"name": "News", "vocabulary": "category"}],
        citations=[{"url": "https://tides.example/", "title": "Almanac"}, {"sourceItemId": "s1"}],
        authorship=AI | {"mode": "HYBRID", "authors": [ada]},
    )
    response = await gateway.http.get("/posts/tide-tables")
    tree, url = parse_page(response), f"{ORIGIN}/posts/tide-tables"
    assert response.headers["x-robots-tag"] == meta(tree, "robots") == "index, follow"
    assert response.headers["content-security-policy"].startswith("default-src 'none';")
    assert tree.findtext(".//title") == "Tide tables · Gazette"
    assert tree.xpath("//link[@rel='canonical']/@href") == [url] == [meta(tree, "og:url")]
    assert meta(tree, "og:image") == f"{ORIGIN}/quay.jpg"
    assert tree.xpath("//nav[@class='ov-breadcrumbs']//a/@href") == ["/", "/browse/category/news"]
    for words in ("by Ada", "with AI assistance", "Almanac", "s1", "Ports: 7"):
        assert words in tree.body.text_content()
    styles = await gateway.http.get(tree.xpath("//link[@rel='stylesheet']/@href")[0])
    assert styles.headers["content-type"] == "text/css"

    data = extruct.extract(response.text, syntaxes=["json-ld"])["json-ld"]
    assert [each["@type"] for each in data] == ["Article", "WebPage", "BreadcrumbList"]
    assert data[0]["author"] == [{"@type": "Person", "name": "Ada"}]
    assert (data[0]["wordCount"], len(data[0]["citation"])) == (200, 1)
    headless = await gateway.anonymous.publication(entry, "jsonLd head { html tags { name text } }")
    assert headless["jsonLd"] == data
    assert headless["head"]["html"] in response.text
    assert headless["head"]["tags"][0] == {"name": "title", "text": "Tide tables · Gazette"}

    await gateway.editor.mutate("retract", entryId=entry["id"], notice="The moon was wrong.")
    tree = await page(gateway, "/posts/tide-tables")
    assert "The moon was wrong." in tree.find_class("retraction")[0].text_content()
    assert meta(tree, "robots") == "noindex, follow"
    assert "The moon was wrong." in (await feed(gateway, "/atom.xml")).entries[0].content[0].value
    assert (await gateway.http.post("/posts/tide-tables")).status_code == 405


async def test_lists_and_their_feeds(launch):
    gateway = await launch(site={"page_size": 2})
    assert (await feed(gateway, "/atom.xml")).entries == []
    assert await sitemap(gateway) == []
    assert meta(await page(gateway, "/"), "robots") == "noindex, follow"
    editor = gateway.editor
    await editor.create("About", type="page")
    entries = [
        await editor.create(f"N{n}", body="[x](/x?a&b)", terms=[{"name": "海"}] * (n % 2))
        for n in range(4)
    ]
    for path, titles in {
        "/": ["N3", "N2"],
        "/?page=x": ["N3", "N2"],
        "/browse/tag/海": ["N3", "N1"],
        "/browse/page": ["About"],
    }.items():
        assert (await page(gateway, path)).xpath("//article/h2/a/text()") == titles
    second = await page(gateway, "/?page=2")
    assert second.xpath("//head/link[@rel='prev' or @rel='next']/@href") == [
        f"{ORIGIN}/",
    ]
    for path in ("/?page=3", "/?page=" + "9" * 30, "/browse/tag/none", "/browse/x/feed.xml"):
        assert await answer(gateway, path) == (404, None)

    for under, count in {"": 4, "/browse/tag/海": 2, "/browse/post": 4}.items():
        items = (await gateway.http.get(f"{under}/feed.json")).json()["items"]
        for name, version in {"feed.xml": "rss20", "atom.xml": "atom10"}.items():
            parsed = await feed(gateway, f"{under}/{name}")
            assert (parsed.version, len(parsed.entries)) == (version, count)
            assert [each.id for each in parsed.entries] == [each["id"] for each in items]
            assert parsed.entries[0].tags[0].term == "海"
        assert f'href="{ORIGIN}/x?a&amp;b"' in items[0]["content_html"]
    await editor.save(entries[3], slug="renamed")
    newest = (await feed(gateway, "/feed.xml")).entries[0]
    assert (newest.id, newest.link) == (items[0]["id"], f"{ORIGIN}/posts/renamed")
    await editor.create("Novel", summary="It is long.", body="***a*** " * 6000 + "&" * 30_000)
    assert (await feed(gateway, "/atom.xml")).entries[0].content[0].value == "<p>It is long.</p>"


async def test_nothing_hidden_appears_anywhere(launch):
    gateway = await launch(site={"page_size": 3, "feed_size": 100})
    editor, choose = gateway.editor, random.Random(6).choice
    served, listed, indexed, secrets = set(), set(), set(), set()
    for n in range(32):
        name = f"x{n}x"
        fact = choose([{}] * 4 + [{"noindex": True}, {"sensitive": True}, {"body": name}])
        visibility = choose(["PUBLIC"] * 4 + ["UNLISTED", "PRIVATE", "GATED"])
        step = choose([None] * 5 + ["unpublish", "deleteEntry", "takeDown", "retract", "review"])
        content = {"body": f"{name} {LONG}", "terms": [{"name": name}, {"name": "all"}]} | fact
        if step == "review":
            content["authorship"] = AI
        entry = await editor.create(name, slug=f"old-{n}", body=LONG)
        await gateway.http.get(f"/posts/old-{n}")
        entry = await editor.save(entry, slug=name, **content, publish=step != "review")
        if step == "review":
            review = {"entryId": entry["id"], "revision": 2}
            await editor.mutate("review", **review, approve=True)
            await editor.mutate("publish", **review)
        for path in (f"/posts/{name}", "/", "/feed.xml"):
            await gateway.http.get(path)
        await editor.mutate("setVisibility", entryId=entry["id"], visibility=visibility)
        if step:
            more = {"takeDown": {"reason": "r"}, "retract": {"notice": "n"}}.get(step, {})
            more = {"revision": 2, "approve": False} if step == "review" else more
            await editor.mutate(step, entryId=entry["id"], **more)
        is_open = step in {None, "retract"} and "sensitive" not in fact
        if is_open and visibility in {"PUBLIC", "UNLISTED"}:
            served.add(name)
        (listed if is_open and visibility == "PUBLIC" else secrets).add(name)
        if name in listed and not (fact or step):
            indexed.add(name)

        gone = step == "deleteEntry" and visibility in {"PUBLIC", "UNLISTED"}
        hidden = tuple(
            (410 if gone and shown else 404, None) for shown in ("sensitive" not in fact, True)
        )
        expected = ((200, None), (301, f"/posts/{name}")) if name in served else hidden
        found = await answer(gateway, f"/posts/{name}"), await answer(gateway, f"/posts/old-{n}")
        assert found == expected, (fact, visibility, step)
        for path in (f"/browse/tag/{name}", f"/browse/tag/{name}/atom.xml"):
            assert await answer(gateway, path) == (200 if name in listed else 404, None)

    assert set() < indexed < listed < served
    assert set(await sitemap(gateway)) == {
        f"{ORIGIN}/",
        *(f"{ORIGIN}/posts/{name}" for name in indexed),
    }
    pages = -(-len(listed) // 3)
    for under in ("", "/browse/post", "/browse/tag/all"):
        assert await answer(gateway, f"{under or '/'}?page={pages + 1}") == (404, None)
        views = [[f"{under or '/'}?page={n + 1}" for n in range(pages)]]
        views += [[f"{under}/{name}"] for name in ("feed.xml", "atom.xml", "feed.json")]
        for paths in views:
            text = "".join([(await gateway.http.get(path)).text for path in paths])
            assert {name for name in listed | secrets if name in text} == listed


async def test_script_and_control_characters_stay_text(gateway, editor):
    text = '</script><script>x</script>]]>"\' onload="x\x08\x1f\ufffe&'
    entry = await editor.create(
        text,
        slug="a",
        summary=text,
        body=f"{text} {LONG}",
        fields={"image": "javascript:x", "ai_summary": text, "ai_facts": {text: text}},
        terms=[{"name": text, "slug": "t", "vocabulary": "category"}],
        citations=[{"url": "https://a.example/\"'", "title": text, "quote": text}],
        authorship={"mode": "IMPORTED", "importedFrom": text, "originalAuthor": text},
    )
    assert await sitemap(gateway) == [f"{ORIGIN}/", f"{ORIGIN}/posts/a"]
    await editor.mutate("retract", entryId=entry["id"], notice=text)
    for path in (
        "/",
        "/browse/category/t",
        "/posts/a",
        "/browse/category",
        f"/search?q={quote(text)}",
    ):
        assert_inert(await page(gateway, path))
    for path in ("/feed.xml", "/atom.xml", "/browse/category/t/feed.xml"):
        (item,) = (await feed(gateway, path)).entries
        assert "script" in item.summary
        assert "<script>" not in item.content[0].value


async def test_validators_follow_every_change(gateway, editor):
    async def revalidate(response, header="if-none-match", validator="etag"):
        headers = {header: response.headers[validator]}
        return (await gateway.http.get(response.url, headers=headers)).status_code

    entry = await editor.create(body=LONG, terms=[{"name": "Sea"}])
    paths = ("/posts/tide-tables", "/feed.xml", "/browse/tag/sea")
    for path in paths:
        await gateway.http.get(path)
    await asyncio.sleep(1)
    responses = [await gateway.http.get(path) for path in paths]
    for response in responses:
        assert response.headers["cache-control"] == "public, no-cache"
        assert response.headers["surrogate-control"] == "max-age=0"
        assert await revalidate(response) == 304
        assert await revalidate(response, "if-modified-since", "last-modified") == 304
    (term,) = (await editor.publication(entry, "terms { id }"))["terms"]
    await editor.mutate("renameTerm", "id", id=term["id"], name="Ocean")
    for response in responses:
        assert await revalidate(response) == 200
        assert await revalidate(response, "if-modified-since", "last-modified") == 200
        assert "Ocean" in (await gateway.http.get(response.url)).text
    plain = await gateway.http.get(paths[0], headers={"accept-encoding": "identity"})
    assert "content-encoding" not in plain.headers
    assert plain.text == (await gateway.http.get(paths[0])).text
    assert (await gateway.http.head("/feed.xml")).content == b""


async def test_a_remembered_page_still_expires(gateway, editor):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    entry = await editor.create(body=LONG, expiresAt=tomorrow.isoformat())
    for robots, urls in (("index, follow", 2), ("noindex, follow", 1)):
        assert meta(await page(gateway, "/posts/tide-tables"), "robots") == robots
        assert f'"{robots}"' in (await editor.publication(entry, "head { html }"))["head"]["html"]
        assert len(await sitemap(gateway)) == urls
        gateway.product.now = lambda: tomorrow


async def test_a_large_sitemap_is_an_index(launch, monkeypatch):
    monkeypatch.setattr(sitemaps, "FILE_SIZE", 2)
    gateway = await launch(site={"robots": {"blocked_crawlers": ["BadBot"]}})
    for slug in "abc":
        await gateway.editor.create(slug=slug, body=LONG, fields={"image": "/i.png"})
    await gateway.editor.create(slug="copy", body=LONG, canonicalUrl="https://else.example/")
    files = [url.removeprefix(ORIGIN) for url in await sitemap(gateway)]
    assert [await sitemap(gateway, path) for path in files] == [
        [f"{ORIGIN}/", f"{ORIGIN}/posts/a", f"{ORIGIN}/posts/b"],
        [f"{ORIGIN}/posts/c"],
    ]
    assert f"<image:loc>{ORIGIN}/i.png<" in (await gateway.http.get(files[0])).text
    assert await answer(gateway, "/sitemap.xml?page=3") == (404, None)
    assert (await gateway.http.get("/robots.txt")).text == (
        "User-agent: *\nAllow: /\n\nUser-agent: BadBot\nDisallow: /\n\n"
        f"Sitemap: {ORIGIN}/sitemap.xml\n"
    )


async def test_a_product_overrides_the_theme(launch, tmp_path):
    (tmp_path / "static" / ".git").mkdir(parents=True)
    (tmp_path / "static" / ".git" / "config").write_text("private")
    (tmp_path / "static" / "site.css").write_text("p {}")
    own = '{% extends "default/base.html" %}{% block footer %}<p id="own"></p>{% endblock %}'
    (tmp_path / "base.html").write_text(own)
    gateway = await launch(site={"theme": tmp_path, "cache_seconds": 60})
    response = await gateway.http.get("/")
    assert parse_page(response).xpath("//p[@id='own']")
    assert "s-maxage=60" in response.headers["cache-control"]
    assert "surrogate-control" not in response.headers
    assert (await gateway.http.get("/_theme/site.css")).text == "p {}"
    assert await answer(gateway, "/_theme/.git/config") == (404, None)

    (tmp_path / "list.html").write_text("\n{% if %}")
    with pytest.raises(SetupError, match=r"list\.html, line 2"):
        await launch(site={"theme": tmp_path})


def test_pagination_and_clipping():
    assert Pagination("/", 6, 10, 200).numbers == [1, None, 4, 5, 6, 7, 8, None, 20]
    assert Pagination("/", 4, 10, 61).numbers == [1, 2, 3, 4, 5, 6, 7]
    assert clip(" High  water, low water", 15) == "High water…"
    assert clip("a " + "b" * 20, 10) == "a bbbbbbb…"
