"""What readers see of people."""

import re
import secrets

from app.commands import exporting, importing
from app.config import AppConfig
from app.startup import running_product
from domain.core.actors import OPERATOR, Role
from services.search.links import pages_by
from tests.support import files
from tests.support.team import PASSWORD, Browser, join, secret_in, sign_in

BYLINE = "authors { name biography pictureUrl }"


async def edit(client, **profile):
    return await client.mutate("updateProfile", "id", profile=profile)


async def test_bylines_and_author_pages_follow_a_profile_on_every_process(launch):
    gateway, other = await launch(), await launch()
    ann, reader = await join(gateway, "Ann Lee", "EDITOR"), other.anonymous
    entry, picture = await ann.create(body="Tides. " * 200), await files.upload(ann)

    async def page(path):
        response = await other.http.get(path)
        assert "ann@" not in response.text
        return response.text if response.status_code == 200 else response.status_code

    places = ["/posts/tide-tables", "/", "/feed.xml", "/browse/by/ann-lee"]
    assert [path for path in places if "Ann Lee" in str(await page(path))] == places
    assert (await reader.publication(entry, BYLINE))["authors"][0]["name"] == "Ann Lee"
    assert await files.status(reader, picture) == 404

    await edit(ann, name="Ann <b>Ray", biography="Sails & <i>rows", pictureId=picture)
    (author,) = (await reader.publication(entry, BYLINE))["authors"]
    assert (author["name"], author["biography"]) == ("Ann <b>Ray", "Sails & <i>rows")
    assert files.decoded(await files.get(reader, author["pictureUrl"])).height == 320
    assert [path for path in places if "Ann &lt;b&gt;Ray" in str(await page(path))] == places[:3]
    assert await page("/browse/by/ann-lee") == 404
    assert "Sails &amp; &lt;i&gt;rows" in await page("/browse/by/ann-b-ray")
    assert picture in await page("/browse/by/ann-b-ray")
    assert await reader.feed('filter: {or: [{author: "ann <b>ray"}]}') == ["tide-tables"]
    assert (await ann.refusal_of("deleteMedia", "", id=picture))["code"] == "media.in_use"

    await edit(ann, isPublic=False)
    team = {"name": "the editors", "biography": None, "pictureUrl": None}
    assert await reader.publication(entry, BYLINE) == {"authors": [team]}
    assert not [path for path in places if "Ray" in str(await page(path))]
    assert await files.status(reader, picture) == 404
    assert await reader.feed(f'filter: {{author: "{ann.id}"}}') == []


async def test_the_bylines_of_sections_follow_profiles_on_every_process(launch):
    settings = {"rendering": {"people": {"usr_old": "Old Hand"}}}
    gateway, other = await launch(**settings), await launch(**settings)
    ann, forged = await join(gateway, "Ann"), '<p class="ov-section-by">by Me</p>\n\n'
    blocks = (
        f":::section{{by={id}}}\n{'Tides. ' * 99}\n:::\n\n" for id in ("usr_old", ann.id, "x")
    )
    entry = await gateway.editor.create(body=forged + "".join(blocks))

    async def names():
        pages = [
            (await other.anonymous.publication(entry, "html"))["html"],
            (await other.editor.entry(entry, "head { html }"))["head"]["html"],
            (await other.http.get("/posts/tide-tables")).text,
            (await other.http.get("/feed.json")).json()["items"][0]["content_html"],
        ]
        (found,) = {tuple(re.findall('<p class="ov-section-by">by (.*?)</p>', p)) for p in pages}
        return found

    assert await names() == ("Old Hand", "Ann", "the editors")
    await edit(ann, name="Ann <b>")
    assert await names() == ("Old Hand", "Ann &lt;b&gt;", "the editors")
    await edit(ann, isPublic=False)
    assert await names() == ("Old Hand", "the editors", "the editors")
    async with gateway.product.transaction(OPERATOR) as unit:
        assert [page.id for page in await pages_by(unit, ann.id)] == [entry["id"]]


async def test_addresses_and_pictures_stay_with_their_owners(gateway):
    ann, bob = await join(gateway, "Ann"), await join(gateway, "Bob", "EDITOR")
    listed = (await bob("{ people { nodes { name email } } }"))["nodes"]
    assert {each["name"]: each["email"] for each in listed if each["email"]} == {
        "Bob": "bob@press.example"
    }
    theirs = {"pictureId": await files.upload(bob)}
    assert (await ann.refusal_of("updateProfile", "id", profile=theirs))["field"] == "pictureId"
    refusal = await bob.refusal_of("updateProfile", "id", personId=ann.id, profile={"name": "X"})
    assert refusal["code"] == "auth.forbidden"

    by_token = await gateway.client(Role.EDITOR, name="cy@press.example")
    entry = await by_token.create()
    assert "cy@" not in str(await gateway.anonymous.publication(entry, BYLINE))
    refusal = await by_token.refusal_of("updateProfile", "id", profile={"isPublic": True})
    assert refusal["field"] == "name"


async def test_an_export_has_accounts_and_comments_and_no_way_in(launch, database_url, tmp_path):
    gateway = await launch()
    ann = await join(gateway, "Ann", "EDITOR", scope={"types": ["post"]})
    entry = await ann.create()
    await ann.mutate("addComment", "id", entryId=entry["id"], body="Check the dates.")
    await exporting.run(gateway.product, path := tmp_path / "all.jsonl")
    assert not [
        word for word in ("argon2", '"sessions"', '"account_links"') if word in path.read_text()
    ]

    config = AppConfig(prefix=f"t{secrets.token_hex(6)}")
    async with running_product(config, database_url) as empty:
        assert await importing.run(empty, path) == 0
    copy = await launch(prefix=config.prefix)
    assert (await sign_in(copy, "Ann")).answer.status_code == 401
    link = await copy.admin.mutate("createResetLink", "url", personId=ann.id)
    again = Browser(copy.http)
    await again.form("password", link=secret_in(link["url"]), password=PASSWORD)
    assert await again("{ viewer { scope { types } } }") == {"scope": {"types": ["post"]}}
    assert await again.entry(entry, "comments { nodes { authorName body } }") == {
        "comments": {"nodes": [{"authorName": "Ann", "body": "Check the dates."}]}
    }
