"""The form for declared fields."""

import pytest
from playwright.async_api import expect

from tests.content.test_nested_fields import RECIPE
from tests.support.files import picture

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_nested_values_are_edited_moved_and_refused_in_place(visits):
    gateway = await visits.launch(types={"post": {"fields": RECIPE | {"photo": {"type": "media"}}}})
    prose = {"_shape": "prose", "text": "A\n\nB"}
    entry = await gateway.editor.create("Bread", fields={"sections": [prose], "legacy": [1]})
    tab = await visits.open(gateway.editor, f"entries/{entry['id']}")

    def group(name):
        return tab.page.get_by_role("group", name=name, exact=True)

    await tab.press("Fields")
    await tab.field("Starts").fill("2027-03-10T13:00")
    for name in ("salt", "flour"):
        await tab.press("Add an item")
        await expect(tab.field("Name (required)").last).to_be_focused()
        await tab.page.keyboard.type(name)
    await group("Item 2").get_by_label("Grams").fill("-1")
    await tab.press("Move Item 2 up")
    await expect(tab.button("Move Item 1 up")).to_be_focused()
    await tab.field("Text").press("Control+a")
    await tab.field("Text").press("Control+b")
    await tab.press("Add teaser")
    await tab.field("Of").select_option(label="Bread")
    await tab.press("Choose a file")
    await tab.field("Upload").set_input_files(
        {"name": "loaf.jpg", "mimeType": "image/jpeg", "buffer": picture()}
    )
    await tab.sees("1 file chosen")
    await tab.answer("Choose")
    await expect(group("Photo")).to_contain_text("loaf.jpg")

    await tab.press("Save")
    grams = group("Item 1").get_by_label("Grams")
    await expect(grams).to_have_attribute("aria-invalid", "true")
    await expect(tab.page.get_by_role("alert")).to_contain_text("Ingredients, item 1, Grams: ")
    await grams.fill("500")
    await tab.press("Save")
    await tab.sees("Saved as revision 2")
    fields = (await gateway.editor.entry(entry, "head { fields }"))["head"]["fields"]
    assert fields.pop("photo").startswith("med_")
    assert fields == {
        "legacy": [1],
        "serves": 4,
        "starts": "2027-03-10T12:00:00.000Z",
        "ingredients": [
            {"name": "flour", "grams": 500, "optional": False},
            {"name": "salt", "optional": False},
        ],
        "sections": [prose | {"text": "**A**\n\n**B**"}, {"_shape": "teaser", "of": entry["id"]}],
    }
