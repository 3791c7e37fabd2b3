"""How soon a server answers after a change that needs a rebuild, and when that has ended."""

import argparse
import re
import time

import httpx

from bench.harness import masthead, postgres, print_table, rss_mb

CHANGES = {
    "Rendering, as in an upgrade": {"MASTHEAD_RENDERING__NOFOLLOW": "true"},
    "Every path": {"MASTHEAD_TYPES__POST__PATH": "/news/{slug}"},
    "Sensitive categories": {"MASTHEAD_GATE__SENSITIVE_CATEGORIES": '["courts"]'},
}


def time_change(url: str, variables: dict[str, str]) -> list[object]:
    with masthead(url) as command, httpx.Client(trust_env=False, timeout=30) as http:
        command.run("settings", "apply")
        start = time.monotonic()
        server = command.serve(**variables)
        ready, waits = time.monotonic() - start, []
        while True:
            waits.append(http.get(server.url).raise_for_status().elapsed.total_seconds() * 1000)
            if re.search(r"entries_left 0\.0", http.get(f"{server.url}/metrics").text):
                break
            time.sleep(0.25)
        ended, median = time.monotonic() - start, sorted(waits)[len(waits) // 2]
        return [f"{ready:.1f} s", f"{ended:.1f} s", f"{median:.0f} ms", rss_mb(server.pid)]


def main(entries: int) -> None:
    with postgres() as pg:
        rows = [
            [name, *time_change(pg.with_entries(entries), variables)]
            for name, variables in CHANGES.items()
        ]
    print_table(["Change", "Answers after", "Ends after", "Front page meanwhile", "RSS MB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    main(parser.parse_args().entries)
