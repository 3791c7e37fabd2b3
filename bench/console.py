"""The console's size, the time to open its list, and typing in a long body."""

import asyncio
import statistics
import sys
from urllib.parse import urlsplit

from bench.harness import masthead, postgres, print_table
from tests.console.browser import Tab, chromium
from tests.support.client import Client
from tests.support.gateway import http_client

QUICK = "--quick" in sys.argv
ENTRIES, OPENINGS, KEYS = (200, 2, 60) if QUICK else (100_000, 7, 300)
PARAGRAPH = "The harbour board met on **Tuesday** and put off the vote on the ferry again. " * 5
BODY = "".join(f"{n}: {PARAGRAPH}\n\n" for n in range(300))[:100_000]

NOTE_FIRST_ROWS = """() => {
  window.shownAt = null;
  new MutationObserver((_, observer) => {
    if (!document.querySelector("tbody tr")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.shownAt = performance.now())));
  }).observe(document, { childList: true, subtree: true });
}"""
NOTE_KEYSTROKES = """window.delays = [];
addEventListener("keydown", ({ timeStamp }) =>
  requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))))"""
DOWNLOADS = "performance.getEntries().map((each) => [each.name, each.encodedBodySize ?? 0])"


async def downloaded(page) -> float:
    """The kilobytes of the console's files, as they were sent."""
    downloads = await page.evaluate(DOWNLOADS)
    return sum(size for url, size in downloads if urlsplit(url).path != "/graphql") / 1000


async def opening(browser, link: str) -> tuple[float, float, float, float]:
    """The first screen's size, and milliseconds to painted rows by three ways of getting there."""
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.add_init_script(f"({NOTE_FIRST_ROWS})()")

        async def shown() -> float:
            return await (await page.wait_for_function("() => window.shownAt")).json_value()

        await page.goto(link)
        first_visit, size = await shown(), await downloaded(page)
        await page.reload()
        reload = await shown()
        await page.get_by_role("link", name="Review").click()
        await page.get_by_text("Nothing waits").wait_for()
        await page.evaluate(NOTE_FIRST_ROWS)
        start = await page.evaluate("location.hash = '#/entries', performance.now()")
        return size, first_visit, reload, await shown() - start


async def typing(browser, link: str, entry_id: str) -> tuple[list[float], float]:
    """Milliseconds from each key to the next frame, and the size of the files that it took."""
    async with await browser.new_context() as context:
        tab = Tab(await context.new_page())
        await tab.page.goto(link)
        await tab.button("Sign out").wait_for()
        await tab.page.goto(f"{link.partition('#')[0]}#/entries/{entry_id}")
        await tab.preview.locator("strong").first.wait_for()
        await tab.page.evaluate(NOTE_KEYSTROKES)
        await tab.body.press("Control+Home")
        for _ in range(KEYS // 20):
            await tab.page.keyboard.type("tide tables at noon ", delay=80)
            await asyncio.sleep(0.75)  # the next keys meet the preview and the autosave
        await tab.sees("Draft autosaved")
        return await tab.page.evaluate("delays"), await downloaded(tab.page)


async def measure(url: str, token: str) -> None:
    link = f"{url}/console#token={token}"
    async with http_client(url) as http, chromium() as browser:
        entry = await Client(http, token).create(body=BODY, publish=False)
        openings = [await opening(browser, link) for _ in range(1 + OPENINGS)][1:]
        delays, size = await typing(browser, link, entry["id"])
    first_size, first_visit, reload, by_link = map(statistics.median, zip(*openings, strict=True))
    figures = [
        ("The first screen, compressed, KB", first_size, 150),
        ("The first screen and the editor, compressed, KB", size, 350),
        (f"The list of {ENTRIES:,} entries from another screen, ms", by_link, 300),
        ("The same after a reload, ms", reload, 300),
        ("The same on a first visit, with an empty cache, ms", first_visit, 300),
        ("Key to frame in a 100 KB body, median ms", statistics.median(delays), 30),
        ("Key to frame in a 100 KB body, p95 ms", statistics.quantiles(delays, n=20)[-1], 30),
    ]
    rows = [(name, f"{figure:.0f}", goal, f"{figure / goal:.2f}") for name, figure, goal in figures]
    print_table(["Measure", "Figure", "Goal (at most)", "Ratio"], rows)


def main() -> None:
    with postgres() as database, masthead(database.with_entries(ENTRIES)) as command:
        token = command.token("console", "editor")
        asyncio.run(measure(command.serve().url, token))


if __name__ == "__main__":
    main()
