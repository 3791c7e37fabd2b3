"""Pages, feeds, sitemaps and long bodies: `scripts/bench site`."""

import argparse
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median

import httpx

from bench import harness
from bench.harness import HERE, Postgres, masthead, measure, postgres, print_table

Row = list[object]
PARAGRAPH = ":::callout{tone=tip}\n## Tides\nThe *sea* turns [twice](/a) a day, as ever.\n:::\n\n"
PREVIEW = "query($body: String!) { renderPreview(body: $body) { wordCount } }"
COPY = """
    with copies as (select n, (select id from masthead_entries limit 1) as original
                    from generate_series(1, {count}) n),
    entries as (
        insert into masthead_entries
        select (jsonb_populate_record(e, jsonb_build_object('id', 'ent_' || n))).*
        from copies join masthead_entries e on e.id = original)
    insert into masthead_publications
    select copy.* from copies join masthead_publications p on p.id = original,
        jsonb_populate_record(p, jsonb_build_object(
            'id', 'ent_' || n, 'slug', 'copy-' || n, 'path', '/posts/copy-' || n,
            'published_at', p.published_at - n * interval '1 second')) copy
"""


def rate(url: str, path: str, pages: int, ending: str) -> float:
    for seconds in (harness.WARMUP, harness.DURATION):
        wrk = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout", "10s", "-s", f"{HERE}/site.lua"]
        result = subprocess.run([*wrk, url, "--", path, str(pages), ending], capture_output=True)
        if result.returncode:
            sys.exit(f"{path} failed:\n{result.stdout.decode()}")
    return float(re.findall(rb"rps=([\d.]+)", result.stdout)[0])


def reading(url: str, pid: int, entries: int, uncached_url: str) -> list[Row]:
    entry = measure(f"{url}/graphql", HERE / "queries/entry.graphql", pid, entries).rate
    pages, fresh = (
        rate(each, "/posts/entry-%d", entries, "</html>") for each in (url, uncached_url)
    )
    feeds = rate(url, "/feed.xml?%d", 1, "</rss>")
    return [
        ["pages a second", f"{pages:,.0f}", "half of entry", f"{pages / entry:.2f}×"],
        ["the same, not cached", f"{fresh:,.0f}", "0.6× the cached", f"{fresh / pages:.2f}×"],
        [
            "RSS feeds a second, of 20 bodies",
            f"{feeds:,.0f}",
            "half of entry",
            f"{feeds / entry:.2f}×",
        ],
    ]


def at_most(name: str, figure: float, goal: float) -> Row:
    return [name, f"{figure:,.2f}", f"≤ {goal:,}", f"{figure / goal:.2f}×"]


def peak_mb(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def sitemaps(pg: Postgres, http: httpx.Client, pid: int, entries: int, total: int) -> list[Row]:
    """The loaded entries are topped up with copies of one, as loading them all takes long."""
    pg.sql(COPY.format(count=total - entries), "product")
    pg.sql("vacuum analyze", "product")
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
    before, start = peak_mb(pid), time.perf_counter()
    files = re.findall(r"/sitemap\.xml\?page=\d+", http.get("/sitemap.xml").text)
    urls = sum(http.get(path).text.count("<url>") for path in files)
    seconds = time.perf_counter() - start
    if urls != total + 1:  # with the front page
        sys.exit(f"The sitemaps hold {urls:,} URLs, not {total:,}.")
    return [
        at_most(f"seconds for the sitemaps of {total:,}", seconds, 2),
        at_most("their extra memory, MB", peak_mb(pid) - before, 100),
    ]


def crawlers(http: httpx.Client, total: int) -> list[Row]:
    """Four crawlers ask without a pause. A publish before each tenth page outdates the caches."""
    kinds = {
        "no crawler": None,
        "crawlers of sitemaps": lambda n: f"/sitemap.xml?page={n % (total // 5000) + 1}",
        "crawlers of deep list pages": lambda n: f"/?page={n * 37 % (total // 40) + total // 50}",
    }
    rows, query = [], (HERE / "queries/publish.graphql").read_text()
    for name, path_of in kinds.items():
        end, numbers, waits = time.monotonic() + harness.DURATION, count(), []

        def crawl(path_of=path_of, end=end, numbers=numbers) -> None:
            while path_of and time.monotonic() < end:
                http.get(path_of(next(numbers))).raise_for_status()

        with ThreadPoolExecutor(4) as pool:
            running = [pool.submit(crawl) for _ in range(4)]
            while time.monotonic() < end:
                if len(waits) % 10 == 0:
                    variables = {"slug": "entry-1", "body": f"word{next(numbers)} " * 400}
                    http.post("/graphql", json={"query": query, "variables": variables})
                waits.append(http.get("/").raise_for_status().elapsed.total_seconds() * 1000)
                time.sleep(0.02)
            for each in running:
                each.result()
        rows.append(at_most(f"median ms of the front page beside {name}", median(waits), 30))
    return rows


def rendering(http: httpx.Client, size: int) -> list[Row]:
    def seconds(length: int) -> float:
        body, start = PARAGRAPH * (length // len(PARAGRAPH)), time.perf_counter()
        result = http.post("/graphql", json={"query": PREVIEW, "variables": {"body": body}}).json()
        if "errors" in result:
            sys.exit(str(result))
        return time.perf_counter() - start

    seconds(size // 10)  # starts the worker process
    tenth, whole = (min(seconds(length) for _ in range(2)) for length in (size // 10, size))
    waits = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(seconds, size)
        while not running.done():
            waits.append(http.get("/posts/entry-1").raise_for_status().elapsed.total_seconds())
            time.sleep(0.005)
        running.result()
    return [
        at_most(f"time for {size:,} characters ({whole:.2f} s) over a tenth's", whole / tenth, 15),
        at_most("ms of the slowest page meanwhile", max(waits) * 1000, 100),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it runs")
    quick = parser.parse_args().quick
    entries, total = (200, 12_000) if quick else (10_000, 100_000)
    harness.WARMUP, harness.DURATION = (1, 1) if quick else (harness.WARMUP, 5)
    with postgres() as pg, masthead(pg.with_entries(entries)) as command:
        headers = {"Authorization": f"Bearer {command.token()}"}
        server, uncached = (
            command.serve(),
            command.serve("--no-tasks", MASTHEAD_SITE__MEMORY_MB="0"),
        )
        with httpx.Client(
            base_url=server.url, headers=headers, trust_env=False, timeout=60
        ) as http:
            rows = reading(server.url, server.pid, entries, uncached.url)
            rows += rendering(http, 1_000_000)
            rows += sitemaps(pg, http, server.pid, entries, total)
            rows += crawlers(http, total)
    print_table(["Measure", "Figure", "Goal", "Ratio"], rows)


if __name__ == "__main__":
    main()
