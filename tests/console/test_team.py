"""A team in the console, from its first account on."""

import pytest
from playwright.async_api import expect

from services.accounts import links
from tests.support import files
from tests.support.team import PASSWORD, join, secret_in

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def follow_link(visits, secret, **options):
    tab = await visits.open(**options)
    await tab.page.goto(f"{visits.origins[0]}/console#link={secret}")
    return tab


async def fill(tab, **values):
    """By keyboard, from the field that has the focus."""
    for label, value in values.items():
        await tab.field(label.replace("_", " ")).fill(value)
    await tab.page.keyboard.press("Enter")


async def signed_in(visits, name, screen, **options):
    tab = await visits.open(None, screen, **options)
    await fill(tab, Email_address=f"{name}@press.example", Password=PASSWORD)
    await tab.button("Sign out").wait_for()
    return tab


async def test_from_the_first_account_to_a_colleagues_leaving(visits):
    gateway = await visits.launch()
    await gateway.editor.mutate("createTerm", "id", vocabulary="category", name="Sport")
    await gateway.editor.create("Budget")
    ann = await follow_link(visits, await links.setup_secret(gateway.product))
    await fill(ann, Your_name="Ann", Email_address="ann@press.example", Password=PASSWORD)
    await ann.follow("Team")
    await ann.press("Invite someone")
    await ann.field("Only for some entries").check()
    await ann.answer(
        "Invite", Role="Editor", Term="Sport (category)", **{"Email address": "bob@press.example"}
    )
    secret = secret_in(await ann.field("Invitation link").input_value())
    await ann.answer("Close")
    await expect(ann.row("bob@")).to_contain_text("Sport")

    bob = await follow_link(visits, secret)
    await fill(bob, Your_name="Bob", Password=PASSWORD)
    await bob.press("New entry")
    assert not await bob.row("Budget").count()
    await bob.answer("Start writing", Title="Regatta")
    await bob.body.wait_for()
    assert "ms_" not in await bob.page.evaluate("document.cookie + JSON.stringify(localStorage)")
    await bob.follow("Bob · editor")
    portrait = {"name": "bob.jpg", "mimeType": "image/jpeg", "buffer": files.picture()}
    await bob.field("Picture").set_input_files(portrait)
    await bob.button("Remove picture").wait_for()
    await fill(bob, Name="Bob Ray")
    await bob.sees("Bob Ray · editor")
    await bob.press("Sign out")
    await fill(bob, Email_address="bob@press.example", Password="not the password")
    await bob.sees("The address or the password is wrong.")
    await fill(bob, Password=PASSWORD)
    await expect(bob.region("Sessions").get_by_role("row")).to_have_count(2)

    await ann.row("bob@").get_by_role("button", name="Deactivate").click()
    await ann.answer("Deactivate")
    await expect(ann.row("bob@")).to_contain_text("Deactivated")
    await bob.follow("Entries")
    await bob.sees("Your session has ended.")
    await bob.page.goto(f"{visits.origins[0]}/console#link={secret}")
    await bob.sees("This link no longer works.")
    visits.excuse("status of (401|410)")


async def test_an_assignment_a_mention_and_a_thread_on_a_passage(visits):
    gateway = await visits.launch()
    await join(gateway, "Ann Lee")
    entry = await (await join(gateway, "Bob", "EDITOR")).create(body="😀 Boats leave the harbour.")
    bob = await signed_in(visits, "bob", f"entries/{entry['id']}")
    await bob.press("Comments")
    await bob.press("Assign…")
    await bob.answer("Assign", To="Ann Lee")
    await expect(bob.region("Assignment")).to_contain_text("Ann Lee")
    await bob.select(15, 26)
    await bob.field("New comment").press_sequentially("<b>Which</b>, @an")
    await bob.press("@Ann Lee")
    await bob.page.keyboard.press("Control+Enter")
    await bob.button("Resolve").wait_for()

    ann = await signed_in(visits, "ann", "entries")
    await ann.follow("Inbox 2 unread")
    await ann.follow("Bob mentioned you on “Tide tables”")
    await ann.sees("Bob has this open too")
    await ann.sees("<b>Which</b>, @Ann Lee")
    await ann.press("the harbour")
    await ann.page.keyboard.insert_text("the old harbour")
    await ann.holds("😀 Boats leave the old harbour.")
    await ann.press("Save")
    await ann.press("Reply")
    await ann.field("Your reply").fill("The old one.")
    await ann.press("Send")

    await bob.sees("The old one.")
    await ann.press("Edit")
    await ann.answer("Change", Comment="The older one.")
    await bob.sees("The older one.")
    await bob.button("the old harbour").wait_for()
    await bob.press("Resolve")
    await ann.sees("1 resolved thread")


async def test_a_translator_starts_from_what_is_published(visits):
    gateway = await visits.launch(languages=["en", "fr"])
    sea = await gateway.editor.mutate("createTerm", "id", vocabulary="category", name="Sea")
    await join(gateway, "Ann", "EDITOR", scope={"languages": ["fr"], "terms": [sea["id"]]})
    await gateway.editor.create("Budget")
    await gateway.editor.create("Gulls", terms=[sea])
    entry = await gateway.editor.create("Tides", body="High at noon.", terms=[sea])
    entry = await gateway.editor.save(entry, body="Not yet.", publish=False)
    ann = await signed_in(visits, "ann", "translations")
    await expect(ann.button("Translate into French")).to_have_count(2)
    await ann.field("Search").fill("noon")
    await expect(ann.button("Translate into French")).to_have_count(1)
    await ann.press("Translate into French")
    await expect(ann.region("Source")).to_contain_text("High at noon.")
    await gateway.editor.save(entry, body="High at dusk.")
    await ann.page.reload()
    await expect(ann.region("Source").locator("ins")).to_contain_text("dusk")
    await ann.press("Mark as caught up")
    await ann.sees("It now follows revision 3")
