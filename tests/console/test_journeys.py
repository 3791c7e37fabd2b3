"""What people do in the console, in a real browser against the real server."""

import re
import time

import pytest
from playwright.async_api import expect

from tests.support.client import eventually
from tests.support.issuer import running_issuer
from tests.support.receivers import Receiver

pytestmark = pytest.mark.asyncio(loop_scope="package")

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
FIELDS = {
    "depth": {"type": "number", "required": True},
    "berths": {"type": "list", "of": "choice", "choices": ["north", "south"]},
    "chart": {"type": "reference", "to": "page"},
}


async def test_writing_reviewing_and_publishing(visits):
    types = {"post": {"require_approval": True, "fields": FIELDS}}
    gateway = await visits.launch(types=types, gate={"min_words": 15})
    chart = await gateway.editor.create("Chart", type="page")
    author = await visits.open(gateway.author)
    assert gateway.author.token not in author.page.url
    await expect(author.page.get_by_role("navigation")).to_have_text(
        "EntriesReviewMediaChannelsAPI"
    )
    await author.sees("No entries yet")
    await author.press("New entry")
    await author.answer("Start writing", Title=SCRIPT)

    await author.write(f"**High** tide {SCRIPT}")
    await expect(author.preview.locator("strong")).to_have_text("High")
    await expect(author.preview.locator("img, script")).to_have_count(0)
    await author.sees("It is too short: 12 of 15 words")
    await author.sees("A required field is empty")
    await author.write("High tide comes at noon today. " * 3)
    await author.press("Details")
    await author.press("Fields")
    await author.field("Depth (required)").press_sequentially("1.05")
    await author.field("Add an item").select_option("south")
    await author.field("Tag").fill("Harbour")
    await author.field("Tag").press("Enter")
    await author.press("Add a citation")
    await author.answer("Add", URL="https://tides.example/", Title="Tables")
    await expect(author.button("Publish")).to_have_count(0)
    await author.press("Submit for review")
    await author.answer("Submit", **{"Note for the reviewer": "By noon, please"})

    editor = await visits.open(gateway.editor, "review")
    await expect(editor.row("By noon, please")).to_contain_text("author-")
    await editor.follow(SCRIPT)
    await editor.sees("This type needs an approval")
    await editor.press("Fields")
    await editor.field("Chart").select_option(label="Chart")
    await editor.press("Approve")
    await editor.answer("Approve")
    await author.press("Publishing")
    await expect(author.region("Review")).to_contain_text("Approved by editor-")

    await editor.press("Publish")
    await expect(editor.dialog).to_contain_text("Listed, and open to search engines")
    await expect(editor.dialog).to_contain_text("content:harbour")
    await editor.answer("Publish")
    await editor.sees("Revision 3 is live")
    entry = {"id": editor.page.url.rsplit("/", 1)[1]}
    assert await gateway.anonymous.publication(entry, "title fields citations { title }") == {
        "title": SCRIPT,
        "fields": {"depth": 1.05, "berths": ["south"], "chart": chart["id"]},
        "citations": [{"title": "Tables"}],
    }

    await editor.follow("Entries")
    await editor.sees("2 entries")
    await editor.field("Term").fill("Harbour")
    await expect(editor.row("Chart")).to_have_count(0)
    await expect(editor.row(SCRIPT)).to_contain_text("Published")
    await editor.field("Term").fill("")
    await editor.field("Type").select_option("page")
    await expect(editor.row("Chart")).to_have_count(1)
    await editor.field("Search").fill("noon")
    await editor.sees("No entry matches")
    await editor.field("Type").select_option("")
    await expect(editor.row(SCRIPT)).to_have_count(1)
    await editor.field("State").select_option("DRAFT")
    await editor.sees("No entry matches")


async def test_two_tabs_do_not_overwrite_each_others_text(visits):
    gateway = await visits.launch()
    screen = f"entries/{(await gateway.editor.create(body='Start'))['id']}"
    one = await visits.open(gateway.editor, screen)
    other = await visits.tab(one.page.context, f"#/{screen}")
    await other.sees("Revision 1 is live")
    await one.write("From one")
    await one.sees("Draft autosaved")
    await other.write("From the other")
    await other.sees("Kept in this browser only")
    await one.write("From one, again")
    await eventually(lambda: gateway.sql("select from {p}_drafts where version = 2"))
    await other.page.close()

    reopened = await visits.tab(one.page.context, f"#/{screen}")
    await reopened.sees("This browser has unsent text from")
    assert await reopened.text() == "From one, again"
    await reopened.press("Compare or drop")
    await reopened.field("Go back to the unsent text").check()
    await reopened.answer("Keep the chosen side")
    await reopened.holds("From the other")


async def test_no_text_is_lost(visits):
    gateway = await visits.launch()
    entry = await gateway.editor.create(body="One.\n\nTwo.\n\nThree.\n")
    tab = await visits.open(gateway.editor, f"entries/{entry['id']}")
    context = tab.page.context

    async def saved(selection):
        return await gateway.editor.entry(entry, selection)

    # Typed without a connection, in a tab that is then closed.
    await tab.sees("Revision 1 is live")
    await context.set_offline(True)
    await tab.write("One, mine.\n\nTwo.\n\nThree.\n")
    await tab.sees("Kept in this browser only")
    await tab.page.close()
    await context.set_offline(False)
    tab = await visits.tab(context, f"#/entries/{entry['id']}")
    await tab.sees("Draft autosaved")
    assert await saved("drafts { body }") == {
        "drafts": [{"body": "One, mine.\n\nTwo.\n\nThree.\n"}]
    }

    # The server takes an autosave, and its answer is lost.
    async def lose_answer(route):
        if "saveDraft" in route.request.post_data:
            await route.fetch()
            await route.abort()
        else:
            await route.fallback()

    await tab.page.route("**/graphql", lose_answer)
    await tab.write("One, all mine.\n\nTwo.\n\nThree.\n")
    await tab.sees("Kept in this browser only")
    await tab.page.unroute_all(behavior="wait")
    await tab.write("One, ours.\n\nTwo.\n\nThree.\n")
    await tab.sees("Draft autosaved")
    visits.excuse("ERR_INTERNET_DISCONNECTED|ERR_FAILED")

    # A colleague changes another place, and then the same one.
    entry = await gateway.admin.save(entry, body="One.\n\nTwo.\n\nThree, theirs.\n")
    await tab.sees("saved revision 2 while you were writing")
    await tab.press("Merge and save")
    await tab.holds("One, ours.\n\nTwo.\n\nThree, theirs.\n")
    await tab.write("One, ours.\n\nTwo, ours.\n\nThree, theirs.\n")
    entry["head"]["number"] = 3
    entry = await gateway.admin.save(entry, body="One.\n\nTwo, theirs.\n\nThree, theirs.\n")
    await tab.press("Merge and save")
    await expect(tab.dialog.locator("pre")).to_have_text(
        ["Two, ours.", "Two, theirs.", "Two, theirs, ours."]
    )
    await tab.field("Keep mine").check()
    await tab.answer("Save these choices")
    await tab.holds("One.\n\nTwo, ours.\n\nThree, theirs.\n")

    # With nothing unsaved, a colleague's save simply appears.
    entry["head"]["number"] = 5
    await gateway.admin.save(entry, body="New.")
    await tab.holds("New.")

    # The same person has written elsewhere.
    elsewhere = {"entryId": entry["id"], "baseRevision": 6, "expectedVersion": 0}
    await gateway.editor.mutate("saveDraft", "version", **elsewhere, content={"body": "There."})
    await tab.write("Here.")
    await tab.press("Compare")
    await expect(tab.dialog.locator("pre")).to_have_text(["Here.", "There."])
    await tab.field("Keep this tab's").check()
    await tab.answer("Keep the chosen side")
    await tab.sees("Draft autosaved")
    await tab.body.press("Control+s")
    await tab.sees("Saved as revision 7")
    assert await saved("head { body } drafts { body }") == {"head": {"body": "Here."}, "drafts": []}


async def test_history_scheduling_previews_and_releases(visits):
    gateway = await visits.launch()
    entry = await gateway.editor.create(SCRIPT, body="The high tide.", publish=False)
    await gateway.editor.save(entry, body="The low tide.", publish=False)
    tab = await visits.open(gateway.editor, f"entries/{entry['id']}")

    await tab.press("History")
    await expect(tab.region("Changes").locator("del, ins")).to_have_text(["high", "low"])
    await tab.page.get_by_role("button", name="Revision 1").click()
    await tab.press("Revert to revision 1")
    await tab.answer("Revert")
    await tab.press("Write")
    await tab.holds("The high tide.")

    await tab.press("Share a preview")
    await tab.answer("Make the link")
    link = (await tab.field("Preview link").input_value()).removeprefix("https://press.example")
    assert "The high tide." in (await gateway.http.get(link)).text
    await tab.answer("Close")

    # In Berlin, 02:30 does not come on the first of these days, and comes twice on the second.
    await tab.press("Publish")
    await tab.answer("Schedule", When="2099-03-29T02:30")
    await tab.sees("The clocks in Europe/Berlin skip 2099-03-29 02:30")
    await tab.answer("Schedule", When="2099-10-25T02:30")
    await tab.sees("Scheduled.")
    (job,) = (await gateway.editor.entry(entry, "scheduled { runAt }"))["scheduled"]
    assert job["runAt"].startswith("2099-10-25T00:30")
    await tab.follow("Schedule")
    await expect(tab.row(SCRIPT)).to_contain_text("02:30")
    await tab.button("Cancel").dblclick()
    await tab.answer("Cancel the job")
    await tab.sees("No job is pending")

    await gateway.editor.create("Ferries", publish=False)
    await tab.page.go_back()
    await tab.press("Add to a release")
    await tab.answer("Add", **{"Name, for a new one": "Spring"})
    await tab.sees("Added to the release")
    await tab.follow("Releases")
    await tab.follow("Spring")
    await tab.press("Add an entry")
    await tab.answer("Add", Entry="Ferries")
    await expect(tab.row("Ferries")).to_contain_text("It is too short")
    await tab.press("Publish")
    await tab.answer("Publish")
    await expect(tab.button("Roll back")).to_be_visible()
    assert len(await gateway.anonymous.feed()) == 2

    await tab.follow(SCRIPT)
    await tab.press("Unpublish")
    await tab.answer("Unpublish")
    await tab.sees("Nothing is live")
    assert await gateway.anonymous.feed() == ["ferries"]


class Flaky(Receiver):
    status = 500

    async def answer(self, call):
        return self.status, {}


async def test_channels_webhooks_deliveries_and_tokens(visits):
    gateway = await visits.launch(webhooks={"allow_private": True, "retry_seconds": [0]})
    await gateway.editor.create("Ferries", terms=[{"name": "Harbour"}])
    await gateway.editor.create("Taxes")
    tab = await visits.open(gateway.admin, "webhooks")

    async with Flaky().running() as receiver:
        await tab.press("New webhook")
        await tab.field("entry.published").check()
        await tab.answer("Save", URL=receiver.url)
        await expect(tab.field("Signing secret")).to_have_value(re.compile("^whsec_"))
        await tab.answer("Close")

        await tab.follow("Channels")
        await tab.press("New channel")
        await tab.answer("Create", Name="Harbour desk", Channel="desk:harbour")
        await tab.sees("Matches 2 of the latest 2 items")
        await tab.field("Any of these topics").fill("harbour")
        await tab.sees("Matches 1 of the latest 2 items")
        await tab.field("Switched on").check()
        await tab.press("Save rules")
        await tab.sees("The rules apply from now on")
        await gateway.editor.create(SCRIPT, terms=[{"name": "Harbour"}])
        await expect(tab.region("Messages")).to_contain_text(SCRIPT)
        await expect(tab.region("Volume").locator("li > span").last).to_have_text("1")

        await tab.follow("Deliveries")
        await expect(tab.row("Failed")).to_contain_text("500")
        receiver.status, tried = 200, len(receiver.calls)
        await tab.press("Retry")
        await eventually(lambda: len(receiver.calls) > tried)

    await tab.follow("Tokens")
    await tab.press("New token")
    await tab.answer("Create", Name="visitor", Role="Reader")
    token = await tab.page.get_by_role("textbox", name="New token").input_value()
    await tab.answer("Close")
    visitor = await visits.open()
    await visitor.field("Token").fill(token)
    await visitor.press("Sign in")
    await visitor.follow("Harbour desk")
    await visitor.sees("Only an admin can save them")
    await expect(visitor.page.get_by_role("navigation")).to_have_text("ChannelsAPI")

    await tab.row("visitor").get_by_role("button", name="Revoke").click()
    await tab.answer("Revoke")
    await expect(tab.row("visitor")).to_have_count(0)
    await visitor.page.reload()
    await expect(visitor.page.get_by_role("alert")).to_contain_text("token")
    await expect(visitor.field("Token")).to_be_visible()
    visits.excuse("status of 401")


async def test_single_sign_on_and_the_explorer(visits):
    with running_issuer() as issuer:
        gateway = await visits.launch(oidc=issuer.settings)
        visits.origins.append(issuer.url)
        await gateway.editor.create("Ferries")
        tab = await visits.open(screen="releases")
        await tab.press("Use single sign-on")
        await tab.sees("Desk · editor")
        assert tab.page.url.endswith("/console#/releases")

        # The access token nears its end, and is renewed without a word.
        (first,) = issuer.refresh_tokens
        await tab.page.clock.set_system_time(time.time() + 290)
        await tab.follow("Entries")
        await tab.sees("Ferries")
        (second,) = issuer.refresh_tokens
        assert second != first

        await tab.follow("API")
        explorer = tab.page.frame_locator("iframe")
        await explorer.get_by_role("button", name="Execute query").click()
        await expect(explorer.get_by_label("Result Window")).to_contain_text("Ferries")
        await explorer.get_by_role("button", name="Watch").click()
        async with tab.page.expect_websocket():
            await explorer.get_by_role("button", name="Execute query").click()

        async def announced():
            await gateway.editor.create("Tides", terms=[{"name": "Harbour"}])
            return "Tides" in await explorer.get_by_label("Result Window").inner_text()

        await eventually(announced)

        await tab.press("Sign out")
        await tab.page.goto(f"{visits.origins[0]}/console?code=stale&state=other")
        await tab.sees("That sign-in was not started in this tab")
