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

NOTE_FIRST_ROWS = """new MutationObserver((_, observer) => {
  if (!document.querySelector("tbody tr")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.shownAt = performance.now())));
}).observe(document, { childList: true, subtree: true })"""
NOTE_KEYSTROKES = """window.delays = [];
addEventListener("keydown", ({ timeStamp }) =>
  requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))))"""
DOWNLOADS = "performance.getEntries().map((each) => [each.name, each.encodedBodySize ?? 0])"


async def opening(browser, link: str) -> float:
    """Milliseconds from the start of navigation to painted rows, with an empty cache."""
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.add_init_script(NOTE_FIRST_ROWS)
        await page.goto(link)
        return await (await page.wait_for_function("() => window.shownAt")).json_value()


async def typing(browser, link: str, entry_id: str) -> tuple[list[float], int]:
    """Milliseconds from each key to the next frame, and the bytes of the files that it took."""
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
        downloads = await tab.page.evaluate(DOWNLOADS)
        size = sum(size for url, size in downloads if urlsplit(url).path != "/graphql")
        return await tab.page.evaluate("delays"), size


async def measure(url: str, token: str) -> None:
    link = f"{url}/console#token={token}"
    async with http_client(url) as http, chromium() as browser:
        entry = await Client(http, token).create(body=BODY, publish=False)
        openings = [await opening(browser, link) for _ in range(1 + OPENINGS)][1:]
        delays, size = await typing(browser, link, entry["id"])
    figures = [
        ("Compressed size before GraphiQL, KB", size / 1000, 150),
        (f"Opening the list of {ENTRIES:,} entries, ms", statistics.median(openings), 500),
        ("Key to frame in a 100 KB body, median ms", statistics.median(delays), 50),
        ("Key to frame in a 100 KB body, p95 ms", statistics.quantiles(delays, n=20)[-1], 100),
    ]
    rows = [(name, f"{figure:.0f}", goal, f"{figure / goal:.2f}") for name, figure, goal in figures]
    print_table(["Measure", "Figure", "Goal (at most)", "Ratio"], rows)


def main() -> None:
    with postgres() as database, masthead(database.with_entries(ENTRIES)) as command:
        token = command.token("console", "editor")
        asyncio.run(measure(command.serve().url, token))


if __name__ == "__main__":
    main()
