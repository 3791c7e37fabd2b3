"""One browser for all tests, and for each test a real gateway that it visits."""

import re
from contextlib import AsyncExitStack

import pytest_asyncio

from tests.console.browser import PATIENCE_MS, Tab, chromium
from tests.support.gateway import start_gateway

# Lists and the corner poll five times as often, so that no test waits for them.
HURRY = "{ const every = setInterval; window.setInterval = (run, ms) => every(run, ms / 5); }"


@pytest_asyncio.fixture(scope="package", loop_scope="package")
async def browser():
    async with chromium() as browser:
        yield browser


class Visits:
    """Starts a gateway, opens tabs on it, and notes all that goes wrong in them."""

    def __init__(self, browser, stack, database_url, prefix):
        self._browser, self._stack = browser, stack
        self._database_url, self._prefix = database_url, prefix
        self.origins = []
        self.problems = []

    async def launch(self, **settings):
        gateway = start_gateway(self._database_url, prefix=self._prefix, **settings)
        gateway = await self._stack.enter_async_context(gateway)
        self.origins.append(str(gateway.http.base_url).rstrip("/"))
        return gateway

    async def open(self, client=None, screen=None, **options):
        """Follow a sign-in link in a new browser profile."""
        options = {"locale": "en-GB", "timezone_id": "Europe/Berlin", **options}
        context = await self._stack.enter_async_context(await self._browser.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        await context.add_init_script(HURRY)
        context.on("weberror", lambda event: self.problems.append(str(event.error)))
        context.on("console", lambda note: note.type == "error" and self.problems.append(note.text))
        context.on("request", self._check_origin)
        tab = await self.tab(context, f"#token={client.token}" if client else "")
        if client:
            await tab.button("Sign out").wait_for()
        if screen:
            await tab.page.goto(f"{self.origins[0]}/console#/{screen}")
        return tab

    async def tab(self, context, fragment):
        page = await context.new_page()
        await page.goto(f"{self.origins[0]}/console{fragment}")
        return Tab(page)

    def excuse(self, pattern):
        """The browser logs a failed request as an error, also where a test caused it."""
        self.problems[:] = [each for each in self.problems if not re.search(pattern, each)]

    def _check_origin(self, request):
        if not request.url.startswith((*self.origins, "data:", "blob:")):
            self.problems.append(f"asked another host for {request.url}")


@pytest_asyncio.fixture(loop_scope="package")
async def visits(browser, database_url, prefix):
    async with AsyncExitStack() as stack:
        visits = Visits(browser, stack, database_url, prefix)
        yield visits
        assert visits.problems == []
