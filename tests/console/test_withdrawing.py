"""Takedown, retraction, purge and redirects in the console, checked on the public site."""

import pytest
from playwright.async_api import expect

from tests.support.client import eventually

pytestmark = pytest.mark.asyncio(loop_scope="package")

NOTICE = "The <b>figures</b> were wrong."


async def test_an_editor_withdraws_an_entry_and_an_admin_purges_it(visits):
    gateway = await visits.launch()
    entry = await gateway.editor.create(body="High tide at noon.")
    screen, path = f"entries/{entry['id']}", "/posts/tide-tables"
    editor = await visits.open(gateway.editor, screen)
    admin = await visits.open(gateway.admin, screen)

    async def answer_to(path):
        response = await gateway.http.get(path)
        return response.status_code, response.headers.get("location")

    await editor.press("Take down")
    await expect(editor.button("Purge")).to_have_count(0)
    await editor.answer("Take down", Reason="Court order")
    await admin.sees("Taken down: Court order")
    assert await answer_to(path) == (404, None)
    await editor.press("Retract")
    await editor.answer("Retract", Notice="Wrong.")
    await editor.press("Change the notice")
    await expect(editor.field("Notice")).to_have_value("Wrong.")
    await editor.answer("Change", Notice=NOTICE)
    await editor.sees(f"Retracted: {NOTICE}")
    await editor.follow("Entries")
    await expect(editor.row("Tide tables").locator(".badge")).to_have_text(
        ["Taken down", "Retracted"]
    )
    await admin.press("Lift the takedown")
    await admin.answer("Lift the takedown")
    await admin.sees("Revision 1 is live")
    assert "The &lt;b&gt;figures&lt;/b&gt; were wrong." in (await gateway.http.get(path)).text
    await admin.press("Lift the retraction")
    await admin.answer("Lift the retraction")
    await admin.button("Retract").wait_for()
    page = (await gateway.http.get(path)).text
    assert "High tide at noon." in page
    assert "were wrong" not in page

    for number in range(30):
        await gateway.editor.mutate("setRedirect", "path", path=f"/a{number}", to="/elsewhere")
    await editor.follow("Redirects")
    await editor.press("New redirect")
    await editor.answer("Add", From="/marée", To=path)
    await editor.sees("/marée now redirects")
    await expect(editor.dialog).to_have_count(0)
    assert await answer_to("/marée") == (301, path)
    await editor.press("Show more")
    await expect(editor.row("/marée")).to_contain_text("Tide tables")
    await editor.row("/marée").get_by_role("button", name="Remove").click()
    await editor.answer("Remove")
    await expect(editor.dialog).to_have_count(0)
    assert await answer_to("/marée") == (404, None)

    async def is_erased(tab):
        return "Unsent" not in await tab.page.evaluate("JSON.stringify(localStorage)")

    async def lose_autosave(route):
        await (route.abort() if "saveDraft" in route.request.post_data else route.fallback())

    # Both browsers hold text that the server lacks.
    await editor.page.goto(f"{visits.origins[0]}/console#/{screen}")
    for tab in (editor, admin):
        await tab.page.route("**/graphql", lose_autosave)
        await tab.write("Unsent words")
        assert not await is_erased(tab)
    stored = await editor.page.evaluate("({ ...localStorage })")
    await admin.press("Purge")
    await admin.field("I understand that this cannot be undone").check()
    await admin.answer("Purge", Reason="Personal data")
    for tab in (admin, editor):
        await tab.sees("This entry was purged")
        assert await is_erased(tab)
    assert await answer_to(path) == (404, None)
    assert await gateway.admin.entry(entry, "id") is None

    # A browser that was away still has its copy, and never opens the entry again.
    await editor.follow("Entries")
    await editor.page.evaluate("stored => void Object.assign(localStorage, stored)", stored)
    assert not await is_erased(editor)
    await editor.page.reload()
    await eventually(lambda: is_erased(editor))
    visits.excuse("ERR_FAILED")

    deleted = await gateway.editor.create("Old news")
    await gateway.editor.mutate("deleteEntry", "id", entryId=deleted["id"])
    await admin.page.goto(f"{visits.origins[0]}/console#/entries/{deleted['id']}")
    await admin.press("Purge")
    await admin.field("I understand that this cannot be undone").check()
    await admin.answer("Purge", Reason="Personal data")
    await admin.sees("This entry was purged")
    assert await gateway.admin.entry(deleted, "id") is None
