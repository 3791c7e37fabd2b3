"""Search, filters, releases, jobs, diffs and merges: `scripts/bench newsroom`."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from bench import make_entries
from bench.harness import masthead, postgres, print_table

NODES = "nodes { slug title summary publishedAt terms { slug name } citations { url title } }"
ROWS = "nodes { slug state head { title } }"
rng = random.Random(2)
LISTS: dict[str, Callable[[], str]] = {
    "search, a common word": lambda: (
        f'search(text: "{rng.choice(make_entries.NOUNS)}") {{ {NODES} }}'
    ),
    "search, five words": lambda: (
        f'search(text: "{" ".join(rng.sample(make_entries.NOUNS, 5))}") {{ {NODES} }}'
    ),
    "search, no match": lambda: f'search(text: "x{rng.random()}") {{ {NODES} }}',
    "entries by text": lambda: f'entries(text: "{rng.choice(make_entries.NOUNS)}") {{ {ROWS} }}',
    "entries by term": lambda: f'entries(term: "term-{rng.randint(1, 200)}") {{ {ROWS} }}',
    "entries by author": lambda: (
        f'entries(author: "{rng.choice(["svc:masthead", "nobody"])}") {{ {ROWS} }}'
    ),
    "entries by date": lambda: (
        f'entries(publishedBefore: "20{rng.randint(20, 40)}-02-01T00:00:00Z") {{ {ROWS} }}'
    ),
}


class Api:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def __call__(self, query: str, **variables: object) -> Any:
        result = self._http.post("/graphql", json={"query": query, "variables": variables}).json()
        assert "errors" not in result, result
        return next(iter(result["data"].values()))

    def ms(self, query: str, **variables: object) -> float:
        start = time.perf_counter()
        self(query, **variables)
        return (time.perf_counter() - start) * 1000

    def median_ms(self, make: Callable[[], str]) -> float:
        """Each document is sent twice, so that parsing it is not what is timed."""
        queries = [f"{{ {make()} }}" for _ in range(20)]
        return statistics.median([(self(query), self.ms(query))[1] for query in queries])


def lists(api: Api) -> list[list[object]]:
    feed = api.median_ms(lambda: f'feed(term: "term-{rng.randint(1, 200)}") {{ {NODES} }}')
    rows: list[list[object]] = [["feed, nothing remembered", f"{feed:.1f}", "", ""]]
    for name, make in LISTS.items():
        rows.append([name, f"{(ms := api.median_ms(make)):.1f}", f"{ms / feed:.1f}× a feed", "10×"])
    return rows


def release(api: Api, size: int) -> list[object]:
    ids = [api(f'{{ entry(slug: "entry-{n + 1}") {{ id }} }}')["id"] for n in range(size)]
    publish = "mutation($id: ID!) { publish(entryId: $id, revision: 1) { id } }"
    singly = sum(api.ms(publish, id=id) for id in ids)
    create = 'mutation($m: [ReleaseMemberInput!]) { createRelease(name: "R", members: $m) { id } }'
    made = api(create, m=[{"entryId": id, "revision": 2} for id in ids])
    together = api.ms("mutation($id: ID!) { publishRelease(id: $id) { id } }", **made)
    return [f"a release of {size}", f"{together:.0f}", f"{together / singly:.2f}× one by one", "1×"]


def bulk_edit(api: Api, size: int) -> list[object]:
    """Against publishing the same new bodies one by one."""
    bodies = [make_entries.body(rng) for _ in range(size)]
    upsert = """mutation($slug: String!, $body: String) {
        upsertEntry(slug: $slug, content: {body: $body}, publish: true) { id } }"""
    create = """mutation($slug: String, $body: String) {
        createEntry(content: {slug: $slug, body: $body, terms: [{name: "Bulk"}]}, publish: true) {
            id } }"""
    for n in range(size):
        api(create, slug=f"bulk-{n}", body="First")
    singly = sum(api.ms(upsert, slug=f"bulk-{n}", body=body) for n, body in enumerate(bodies))
    edit = """mutation($confirm: String) { bulkEdit(filter: {term: "bulk"}, name: "B",
        change: {replace: {find: "the", replaceWith: "one"}}, confirm: $confirm) { checksum } }"""
    together = api.ms(edit, confirm=api(edit)["checksum"])
    return [
        f"a bulk edit of {size}",
        f"{together:.0f}",
        f"{together / singly:.2f}× one by one",
        "0.33×",
    ]


def scheduled(api: Api, size: int) -> list[object]:
    ids = [api(f'{{ entry(slug: "entry-{n + 1}") {{ id }} }}')["id"] for n in range(size)]
    due = datetime.now(UTC) + timedelta(seconds=3)
    schedule = """mutation($id: ID!, $at: DateTime!) {
        schedulePublish(entryId: $id, revision: 3, at: $at) { id } }"""
    for id in ids:
        api(schedule, id=id, at=due.isoformat())
    while api("{ scheduledJobs(status: DONE) { totalCount } }")["totalCount"] < size:
        time.sleep(0.02)
    late = (datetime.now(UTC) - due).total_seconds() * 1000
    return [f"the last of {size} jobs that are due together", f"{late:.0f}", "", "1,000 ms"]


def long_texts(api: Api) -> list[list[object]]:
    blocks = [make_entries.block(rng) for _ in range(750)]

    def edited(offset: int) -> str:
        return "\n\n".join(
            b.replace(" the ", " one ") if n % 10 == offset else b for n, b in enumerate(blocks)
        )

    create = "mutation($b: String) { createEntry(content: {body: $b}) { id } }"
    save = """mutation($id: ID!, $b: String) {
        saveRevision(entryId: $id, expectedRevision: 1, content: {body: $b}, merge: true) { id }
    }"""
    entry = api(create, b=edited(-1))
    api(save, **entry, b=edited(0))
    diff = (
        "query($id: ID) { entry(id: $id) { diff(from: 1, to: 2, mode: WORD) { ops { op text } } } }"
    )
    size = f"{len(edited(0)) // 1000} KB"
    return [
        [f"word diff, {size}", f"{api.ms(diff, **entry):.0f}", "", "200 ms"],
        [f"merge and save, {size}", f"{api.ms(save, **entry, b=edited(5)):.0f}", "", "200 ms"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="on 1,000 entries")
    quick = parser.parse_args().quick
    with postgres() as pg, masthead(pg.with_entries(1000 if quick else 100_000)) as command:
        headers = {"Authorization": f"Bearer {command.token()}"}
        server = command.serve(MASTHEAD_API__MEMORY_MB="0")
        with httpx.Client(
            base_url=server.url, headers=headers, timeout=60, trust_env=False
        ) as http:
            api = Api(http)
            rows = [*lists(api), release(api, 50 if quick else 500), *long_texts(api)]
            rows += bulk_edit(api, 50 if quick else 500), scheduled(api, 50)
    print_table(["One request at a time", "ms", "Ratio", "Goal"], rows)


if __name__ == "__main__":
    main()
