"""The system's Chromium, and a person's ways of using the console in it."""

import os
import shutil
from contextlib import asynccontextmanager, suppress

from playwright.async_api import async_playwright, expect

from tests.support.client import eventually

PATIENCE_MS = int(os.environ.get("TEST_PATIENCE_MS", 20_000))
VIEW = '(await import("@codemirror/view")).EditorView.findFromDOM(body)'

expect.set_options(timeout=PATIENCE_MS)


@asynccontextmanager
async def chromium():
    program = shutil.which("chromium")
    assert program, "The console's tests need chromium on the PATH."
    async with async_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        yield await playwright.chromium.launch(executable_path=program, args=arguments)


async def editing(visits, *title, **content):
    gateway = await visits.launch()
    entry = await gateway.editor.create(*title, **content)
    tab = await visits.open(gateway.editor, f"entries/{entry['id']}")
    await tab.body.wait_for()
    return gateway, entry, tab


async def drafted(gateway, entry, *bodies):
    async def has_them():
        drafts = (await gateway.editor.entry(entry, "drafts { body }"))["drafts"]
        return tuple(each["body"] for each in drafts) == bodies

    await eventually(has_them)


class Tab:
    """Finds things as a person does, by role and label. An open dialog hides all else."""

    def __init__(self, page):
        self.page = page
        self.dialog = page.get_by_role("dialog")
        self.body = self.field("Body")
        self.preview = self.region("Preview")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    async def text(self):
        """The body's Markdown, some marks of which the editor hides."""
        return await self.body.evaluate(f"async (body) => {VIEW}.state.doc.toString()")

    async def holds(self, text):
        async def is_so():
            return await self.text() == text

        with suppress(AssertionError):
            await eventually(is_so)
        assert (found := await self.text()) == text, repr(found)

    async def select(self, start, end=None):
        await self.body.focus()
        script = f"async (body, selection) => {VIEW}.dispatch({{ selection }})"
        await self.body.evaluate(script, {"anchor": start, "head": end or start})

    async def write(self, text):
        """Replace the body, as by selecting all and typing."""
        await self.body.press("Control+a")
        await self.page.keyboard.insert_text(text)

    async def press(self, name):
        await self.button(name).click()

    async def follow(self, name):
        await self.page.get_by_role("link", name=name, exact=True).click()

    async def sees(self, text):
        await expect(self.page.locator("body")).to_contain_text(text, use_inner_text=True)

    async def answer(self, action, **values):
        """Fill in the open dialog's fields, and press one of its buttons."""
        for label, value in values.items():
            control = self.dialog.get_by_label(label, exact=True)
            if await control.evaluate("control => control.tagName") == "SELECT":
                await control.select_option(label=value)
            else:
                await control.fill(value)
        await self.dialog.get_by_role("button", name=action, exact=True).click()
