"""The library, terms, translations, bulk edits, singletons and the calendar."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.content.test_nested_fields import SETTINGS
from tests.support.files import media, picture

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_the_library_and_the_term_tree(visits):
    gateway = await visits.launch()
    editor = gateway.editor
    tab = await visits.open(editor, "media")
    gull = {"name": "gull.jpg", "mimeType": "image/jpeg", "buffer": picture()}
    await tab.field("Upload").set_input_files(gull)
    await tab.page.get_by_role("link", name="gull.jpg").click()
    await tab.sees("No entry uses it")
    id = tab.page.url.rsplit("/", 1)[1]
    terms = [{"name": "Boats"}, {"name": "Ships"}]
    entry = await editor.create("Quay", body=f"![](media:{id})", terms=terms)
    await editor.create("Other", terms=[{"name": "Sea"}])
    await tab.field("From the left").fill("20")
    await tab.field("Alt text").fill("A gull")
    await gateway.admin.mutate("updateMedia", "id", id=id, input={"credit": "The port"})
    await tab.press("Save")
    await tab.sees("Someone else has changed this file")
    await tab.press("Save")
    await tab.sees("Readers get it at once")
    expected = {"alt": "A gull", "credit": "The port", "focalX": 0.2, "focalY": 0.5}
    assert await media(editor, id, " ".join(expected)) == expected
    await expect(tab.row("Quay")).to_contain_text("In what is live")
    await tab.press("Delete")
    await tab.answer("Delete")
    await tab.sees("still uses it")
    await tab.answer("Cancel")

    await tab.follow("Terms")
    await tab.press("Rename Boats")
    await tab.answer("Rename", Name="Vessels")
    await tab.press("Move Vessels")
    await tab.answer("Move", Under="Sea")
    await tab.press("Merge Ships")
    await expect(tab.dialog).to_contain_text("Its 1 entry")
    await tab.answer("Merge", Into="Sea \u203a Vessels")
    await expect(tab.field("Terms").get_by_role("link")).to_have_text(["Sea", "Vessels"])
    assert await editor.publication(entry, "terms { name parent { name } }") == {
        "terms": [{"name": "Vessels", "parent": {"name": "Sea"}}]
    }


async def test_a_translation_and_a_singleton(visits):
    gateway = await visits.launch(languages=["en", "fr"], types={"post": {}, "site": SETTINGS})
    entry = await gateway.editor.create("Tides", body="High at noon.")
    tab = await visits.open(gateway.editor, "translations")
    await tab.press("Translate into French")
    await expect(tab.region("Source")).to_contain_text("High at noon.")
    await tab.write("Haute à midi.")
    await gateway.editor.save(entry, body="High at dusk.")
    await expect(tab.region("Source").locator("ins")).to_contain_text("dusk")
    await tab.press("Mark as caught up")
    await tab.sees("It now follows revision 2")
    assert await gateway.editor.entry(entry, "translations { behind }") == {
        "translations": [{"behind": False}]
    }

    await tab.follow("Entries")
    await tab.press("Site")
    await tab.answer("Start")
    await tab.field("Motto").fill("Onward")
    await tab.press("Publish")
    await expect(tab.region("Afterwards")).to_contain_text("It has no page of its own")
    await tab.answer("Publish")
    await tab.follow("Entries")
    await tab.press("Site")
    await expect(tab.field("Motto")).to_have_value("Onward")


async def test_a_bulk_edit_and_the_calendar(visits):
    gateway = await visits.launch()
    editor = gateway.editor
    one, planned, spared = [await editor.create(n, body="The Harbor.") for n in ("A", "B", "C")]
    await editor.create("Never live", body="The Harbor.", publish=False)
    at = (datetime.now(UTC).replace(day=28) + timedelta(days=7)).replace(day=15, hour=9)
    await editor.save(planned, summary="Soon", publish=False)
    await editor.mutate("schedulePublish", "id", entryId=planned["id"], revision=2, at=str(at))
    tab = await visits.open(editor, "entries", timezone_id="UTC")
    await tab.field("Select all shown").check()
    await tab.field("Select C").uncheck()
    await tab.press("Edit what is live")
    await tab.answer("Preview the changes", Find="Harbor", **{"Replace with": "Harbour"})
    await expect(tab.region("Changes").locator("ins")).to_contain_text("Harbour")
    await tab.sees("1 entry cannot be changed · 1 entry not live")
    await tab.sees("A job or a release is waiting for it")
    assert await editor.publication(one, "body") == {"body": "The Harbor."}
    await tab.answer("Change 1 entry")
    await tab.press("Roll back")
    await expect(tab.region("Afterwards")).to_contain_text("Readers get revision 1")
    await expect(tab.region("Afterwards")).to_contain_text("https://press.example/posts/a")
    await tab.answer("Cancel")
    bodies = [(await editor.publication(each, "body"))["body"] for each in (one, planned, spared)]
    assert bodies == ["The Harbour.", "The Harbor.", "The Harbor."]

    await tab.follow("Schedule")
    await tab.follow("Calendar")
    await tab.press("Next month")

    def job_on(day):
        return tab.page.locator(f"li:has(> time[datetime='{at:%Y-%m}-{day}']) button")

    await job_on(15).click()
    await tab.answer("Move")
    await tab.answer("Schedule", When=f"{at:%Y-%m}-17T08:00")
    await expect(job_on(15)).to_have_count(0)
    await job_on(17).click()
    await tab.answer("Cancel")
    await tab.answer("Cancel the job")
    await tab.sees("Nothing is scheduled")
    await tab.follow("List")
    await tab.field("Status").select_option("CANCELLED")
    await tab.row("08:00").get_by_role("button", name="Schedule again").click()
    await tab.answer("Schedule")
    await expect(tab.dialog).to_have_count(0)
    (job,) = (await editor.entry(planned, "scheduled { runAt }"))["scheduled"]
    assert job["runAt"].startswith(f"{at:%Y-%m}-17T08:00")
