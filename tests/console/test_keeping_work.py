"""What a writer typed or chose is neither lost nor replaced."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.console.browser import drafted, editing

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_the_cursor_stays_and_each_clash_is_settled_alone(visits):
    gateway, entry, tab = await editing(visits, body="One.\n\nTwo.\n\nEnd.")
    await tab.select(9)
    entry = await gateway.admin.save(entry, body="First one.\n\nTwo.\n\nThe end.")
    await tab.holds("First one.\n\nTwo.\n\nThe end.")
    await tab.page.keyboard.type("!")
    await tab.holds("First one.\n\nTwo!.\n\nThe end.")
    await tab.page.keyboard.press("Control+z")
    await tab.page.keyboard.press("Control+z")
    await tab.holds("First one.\n\nTwo.\n\nThe end.")

    await tab.write("First one.\n\nMy two.\n\nThe end.\n\nMine.")
    await gateway.admin.save(entry, body="First one.\n\nYour two.\n\nThe end.\n\nYours.")
    await tab.press("Merge and save")
    await tab.field("Keep theirs").first.check()
    await tab.field("Keep both").last.check()
    await tab.answer("Save these choices")
    await tab.holds("First one.\n\nYour two.\n\nThe end.\n\nYours.\n\nMine.")

    await tab.write("Mine.\n\nFirst one.\n\nYour two.\n\nThe end.\n\nYours.")
    newest = {**entry, **await gateway.admin.entry(entry, "head { number body }")}
    await gateway.admin.save(newest, body=newest["head"]["body"] + "\n\nLast.")
    await tab.press("Merge and save")
    await tab.field("In the other order").check()
    await tab.answer("Save these choices")
    await tab.holds("Mine.\n\nFirst one.\n\nYour two.\n\nThe end.\n\nYours.\n\nLast.")


async def test_typing_on_after_a_merge_keeps_the_colleagues_part(visits):
    gateway, entry, tab = await editing(visits, body="One.\n\nTwo.")
    await tab.write("One, mine.\n\nTwo.")
    await drafted(gateway, entry, "One, mine.\n\nTwo.")
    await gateway.admin.save(entry, body="One.\n\nTwo, theirs.")
    await tab.sees("saved revision 2 while you were writing")
    await tab.select(0)
    committed, typed = asyncio.Event(), asyncio.Event()

    async def type_before_the_last_answer(route):
        if committed.is_set() and not typed.is_set() and "EntryStatus" in route.request.post_data:
            await tab.page.keyboard.type("!")
            typed.set()
        if "commitDraft" in route.request.post_data:
            committed.set()
        await route.fallback()

    await tab.page.route("**/graphql", type_before_the_last_answer)
    await tab.page.keyboard.press("Control+s")
    await tab.sees("Saved as revision 3")
    await tab.holds("!One, mine.\n\nTwo, theirs.")


async def test_typing_during_a_save_and_a_refused_value(visits):
    gateway, entry, tab = await editing(visits, body="One")
    await gateway.editor.create("Other", terms=[{"name": "Tides"}])
    await tab.press("Details")
    await tab.field("Tag").fill("tides")
    await tab.write("One two")
    typed = asyncio.Event()

    async def type_meanwhile(route):
        if "commitDraft" in route.request.post_data and not typed.is_set():
            await tab.write("One two three")
            typed.set()
        await route.fallback()

    await tab.page.route("**/graphql", type_meanwhile)
    await tab.body.press("Control+s")
    await tab.sees("Saved as revision 2")
    await tab.body.press("Control+s")
    await tab.sees("Saved as revision 3")

    await tab.field("Slug").fill("a b")
    await tab.field("Canonical URL").fill("example.org")
    await tab.write("Still saved")
    await drafted(gateway, entry, "Still saved")
    for label in ("Slug", "Canonical URL"):
        await expect(tab.field(label)).to_have_attribute("aria-invalid", "true")


async def test_an_undone_edit_leaves_no_draft_and_unsent_text_follows(visits):
    gateway, entry, tab = await editing(visits, body="One")
    await tab.write("One!")
    await drafted(gateway, entry, "One!")
    await tab.write("One")
    await drafted(gateway, entry)

    await tab.page.context.set_offline(True)
    await tab.write("Offline")
    await tab.follow("Entries")
    await tab.sees("cannot be reached")
    await tab.page.context.set_offline(False)
    await drafted(gateway, entry, "Offline")
    visits.excuse("ERR_INTERNET_DISCONNECTED")

    await tab.page.go_back()
    await tab.write("Last words")
    await tab.press("Sign out")
    await drafted(gateway, entry, "Last words")


async def test_the_way_to_a_first_publication(visits):
    gateway, entry, tab = await editing(visits, "Working title", body="", publish=False)
    await gateway.editor.create("Ferries", body="Ferries")
    await tab.field("Title").fill("Harbour reopens")
    await tab.write("Scribbles")
    await tab.press("Ask for changes")
    await tab.answer("Cancel")
    await drafted(gateway, entry, "Scribbles")
    assert await gateway.editor.entry(entry, "head { number }") == {"head": {"number": 1}}

    release = await gateway.editor.mutate("createRelease", "id", name="Spring")
    other = await visits.tab(tab.page.context, f"#/releases/{release['id']}")
    await other.press("Add an entry")
    await other.field("Entry").select_option(label="Working title")
    await other.field("Search the choices").fill("nothing")
    await expect(other.field("Entry")).not_to_contain_text("Ferries")
    await other.answer("Add")
    await other.press("Publish")
    await expect(other.dialog).to_contain_text("“Working title” has unsaved text by you")

    await tab.press("Publish")
    await expect(tab.dialog).to_contain_text("/harbour-reopens")
    await gateway.admin.save({**entry, "head": {"number": 2}}, body="Corrected")
    await tab.answer("Publish")
    await expect(tab.dialog).to_contain_text("Revision 3 is live")
    assert await gateway.anonymous.publication(entry, "body") == {"body": "Corrected"}


async def test_two_admins_do_not_undo_each_others_channel(visits):
    gateway = await visits.launch()
    names = {"name": "Desk", "slug": "desk", "redisChannel": "desk"}
    channel = await gateway.admin.mutate("createChannel", "id", **names)
    tab = await visits.open(gateway.admin, "channels/desk")
    await tab.field("Name").fill("Renamed")
    await gateway.admin.mutate("updateChannel", "id", **channel, enabled=False)
    await tab.press("Save rules")
    await tab.press("Load theirs")
    await expect(tab.field("Switched on")).not_to_be_checked()
