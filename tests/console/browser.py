"""The system's Chromium, and a person's ways of using the console in it."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

expect.set_options(timeout=20_000)


@asynccontextmanager
async def chromium():
    program = shutil.which("chromium")
    assert program, "The console's tests need chromium on the PATH."
    async with async_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        yield await playwright.chromium.launch(executable_path=program, args=arguments)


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
