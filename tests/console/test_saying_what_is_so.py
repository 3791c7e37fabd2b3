"""The screens name things as people do, and report what readers and receivers really get."""

import re

import pytest
from playwright.async_api import expect

from domain.core.actors import Role
from tests.console.browser import editing

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_an_entry_shows_its_reviews_terms_and_real_standing(visits):
    gateway = await visits.launch()
    editor = gateway.editor
    entry = await editor.create("Trial", body="One", sensitive=True, terms=[{"name": "Q&A"}])
    await editor.create("Other")
    first = {"entryId": entry["id"], "revision": 1}
    await editor.mutate("review", "id", **first, approve=True, note="Checked\ntwice")
    tab = await visits.open(editor, "entries")
    await tab.field("Term").fill("Q&A")
    await expect(tab.page.get_by_text("1 entry", exact=True)).to_be_visible()
    await tab.follow("Trial")

    await tab.press("Details")
    await tab.field("Tag").fill("mayor, council")
    await tab.press("Publishing")
    await tab.press("Publish")
    await expect(tab.dialog).to_contain_text("The live page goes offline")
    await tab.answer("Publish")
    await tab.sees("Revision 2 is published, but hidden from readers")
    await expect(tab.page.get_by_role("link", name="View it")).to_have_count(0)
    await expect(tab.region("Review")).to_contain_text("Checked twice")
    await tab.press("History")
    await expect(tab.region("Changes")).to_contain_text("tag: mayor, tag: council")
    await expect(tab.field("Revisions")).to_contain_text("Checked twice")


async def test_a_verdict_a_rollback_and_a_moved_job_say_what_readers_get(visits):
    gateway, entry, tab = await editing(visits, "Trial", body="One", sensitive=True)
    editor = gateway.editor
    for verdict, told, status in (
        ("Approve", "Readers get revision 1.", 200),
        ("Ask for changes", "they get “not found” instead", 404),
    ):
        await tab.press(verdict)
        await expect(tab.region("Afterwards")).to_contain_text(told)
        await tab.answer(verdict, **{"Note for the author": "Read"})
        await expect(tab.dialog).to_have_count(0)
        assert (await gateway.http.get("/posts/trial")).status_code == status

    await editor.save(entry, slug="verdict", sensitive=False, publish=False)
    members = [{"entryId": entry["id"], "revision": 2}]
    release = await editor.mutate("createRelease", "id", name="Spring", members=members)
    await editor.mutate("publishRelease", "id", **release)
    at = "2099-01-01T00:00:00Z"
    await editor.mutate("schedulePublish", "id", entryId=entry["id"], revision=1, at=at)
    for screen, action in ((f"releases/{release['id']}", "Roll back"), ("schedule", "Move")):
        await tab.page.goto(f"{visits.origins[0]}/console#/{screen}")
        await tab.press(action)
        await expect(tab.region("Afterwards")).to_contain_text("until it is approved")
        await expect(tab.region("Afterwards")).to_contain_text("/posts/trial")


async def test_back_returns_to_the_rows_that_were_loaded(visits):
    gateway = await visits.launch()
    for number in range(31):
        await gateway.editor.create(f"Note {number}", publish=False)
    tab = await visits.open(gateway.editor, "entries")
    asked = []
    tab.page.on("request", lambda request: asked.append(request.post_data or ""))
    await tab.page.reload()
    await tab.sees("31 entries")
    names = [name for each in asked for name in re.findall(r"query (Entries|Viewer)\b", each)]
    assert names[:2] == ["Entries", "Viewer"]  # the list does not wait for the viewer
    await tab.press("Show more")
    await expect(tab.row("Note")).to_have_count(31)
    await tab.follow("Note 0")
    await tab.body.wait_for()
    await tab.page.go_back()
    await expect(tab.row("Note")).to_have_count(31)


async def test_schedules_and_releases_stay_current(visits):
    gateway = await visits.launch()
    editor = gateway.editor
    entry = await editor.create("Old title", body="One", publish=False)
    members = [{"entryId": entry["id"], "revision": 1}]
    release = await editor.mutate("createRelease", "id", name="Spring", members=members)
    await editor.save(entry, title="New title", publish=False)
    tab = await visits.open(editor, "schedule")
    await tab.sees("No job is pending")
    await editor.mutate("scheduleRelease", "id", **release, at="2099-01-01T00:00:00Z")
    await tab.follow("Spring")
    await tab.sees("Old title")
    await editor.mutate("publishRelease", "id", **release)
    await editor.mutate("rollBackRelease", "id", **release)
    await tab.press("Copy to a new release")
    await expect(tab.button("Publish")).to_be_enabled()
    await tab.sees("Publishes revision 1")


async def test_an_admins_screens_on_a_phone(visits):
    gateway = await visits.launch(webhooks={"allow_private": True})
    await gateway.editor.create("Match", terms=[{"name": "Sport"}])
    draft = await gateway.editor.create("Soon", publish=False)
    path = (await gateway.editor.entry(draft, "headUrl"))["headUrl"].split("example")[1]
    names = {"name": "Desk", "slug": "desk", "redisChannel": "desk"}
    await gateway.admin.mutate("createChannel", "id", **names, enabled=False)
    tab = await visits.open(gateway.admin, "channels/desk", viewport={"width": 375, "height": 700})
    await expect(tab.region("Messages")).to_contain_text("Switched off")
    await tab.sees("Matches 1 of")
    await tab.field("None of these topics").fill("Sport")
    await tab.sees("Matches 0 of")

    await tab.page.evaluate("location.hash = '#token=wrong'")
    await tab.sees("You are still signed in")
    visits.excuse("status of 401")

    await tab.follow("Redirects")
    await tab.press("New redirect")
    await tab.answer("Add", From="/blog/*", To=path)
    await tab.sees("* is no wildcard")
    await tab.answer("Add", From="/blog")
    await tab.sees("will redirect once its target is public")

    async def lose_answer(route):
        if "createWebhook" in route.request.post_data:
            await route.fetch()
            await route.abort()
        else:
            await route.fallback()

    await tab.follow("Webhooks")
    await tab.press("New webhook")
    await tab.page.route("**/graphql", lose_answer)
    await tab.answer("Save", URL=f"{visits.origins[0]}/hook")
    await tab.sees("cannot be reached")
    await tab.page.unroute_all(behavior="wait")
    await tab.answer("Save")
    await tab.answer("Close")
    visits.excuse("ERR_FAILED")
    assert len(await gateway.admin("{ webhooks { id } }")) == 1
    await expect(tab.button("Delete")).to_be_in_viewport(ratio=1)

    await tab.follow("Tokens")
    await tab.row("reader-").wait_for()
    await gateway.client(Role.READER, name="Latecomer")
    await tab.row("Latecomer").wait_for()

    await tab.follow("API")
    editor = tab.page.frame_locator("iframe").locator(".graphiql-query-editor")
    assert (await editor.bounding_box())["width"] > 150
