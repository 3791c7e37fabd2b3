"""Every query, mutation, route and command, at 1,000 and at 100,000 entries.

`scripts/bench everything` prints those whose time grows with the product, and then the slowest.
"""

import argparse
import random
import statistics
import time
from collections import defaultdict
from typing import Any

import httpx
from graphql import get_named_type, is_leaf_type, is_required_argument

from bench import make_entries
from bench.harness import WORK, Postgres, masthead, postgres, print_table
from resolvers import build_schema
from tests.support.processes import Masthead

SCHEMA = build_schema()
ROUNDS = 7
LATER = "2040-01-01T00:00:00Z"
rng = random.Random(3)


def selection(type: Any) -> str:
    """Every leaf that needs no argument, of the type and of a connection's nodes."""
    if is_leaf_type(type := get_named_type(type)):
        return ""
    leaves = [
        name + (selection(field.type) if name == "nodes" else "")
        for name, field in type.fields.items()
        if name == "nodes" or is_leaf_type(get_named_type(field.type))
        if name != "totalCount" and not any(map(is_required_argument, field.args.values()))
    ]
    return f"{{ __typename {' '.join(leaves)} }}"


class Stopwatch:
    def __init__(self, http: httpx.Client) -> None:
        self.http = http
        self.times: defaultdict[str, list[float]] = defaultdict(list)

    def __call__(self, name: str, only: str = "", /, **arguments: object) -> Any:
        root = SCHEMA.query_type if name in SCHEMA.query_type.fields else SCHEMA.mutation_type
        field = root.fields[name]
        declared = ", ".join(f"${key}: {field.args[key].type}" for key in arguments)
        passed = ", ".join(f"{key}: ${key}" for key in arguments)
        query = (
            f"{root.name.lower()}{declared and f'({declared})'} {{ {name}{passed and f'({passed})'}"
        )
        query += f"{f'{{ {only} }}' if only else selection(field.type)} }}"
        response = self.http.post("/graphql", json={"query": query, "variables": arguments})
        result = response.json()
        assert "errors" not in result, (name, result)
        label = f"{name}.{only}" if only == "totalCount" else name
        self.times[label].append(response.elapsed.total_seconds() * 1000)
        return result["data"][name]

    def get(self, label: str, path: str = "") -> None:
        response = self.http.get(path or label)
        assert response.is_success, (path, response)
        self.times[f"GET {label}"].append(response.elapsed.total_seconds() * 1000)

    def command(self, command: Masthead, *arguments: object) -> None:
        start = time.perf_counter()
        command.run(*arguments)
        self.times[f"masthead {arguments[0]}"].append((time.perf_counter() - start) * 1000)


def read(call: Stopwatch, slug: str, term: str) -> None:
    for name, field in SCHEMA.query_type.fields.items():
        plain = not any(map(is_required_argument, field.args.values()))
        if plain and name not in {"publication", "entry", "sourceIndexes", "ingestPreview"}:
            call(name)
            if "totalCount" in getattr(get_named_type(field.type), "fields", ()):
                call(name, "totalCount")
    item = {"id": "x", "topics": [term]}
    call("publication", slug=slug)
    call("entry", slug=slug)
    call("term", slug=term)
    call("resolvePath", path=f"/posts/{slug}")
    call("termTree", vocabulary="tag")
    call("search", text=rng.choice(make_entries.NOUNS))
    call("revisionsCiting", sourceItemId="x")
    call("evaluateGate", facts={"state": "draft", "visibility": "public", "text": ""})
    call("renderPreview", body=make_entries.body(rng))
    call("rulesPreview", rules={})
    call("ingestItems", outcome="HELD")
    call("aiDrafts", status="FAILED")
    call("routingPreview", item=item)
    call("routingReport", item=item)
    call("channelMessages", channel=f"content:{term}", first=10)
    for path in ("/", "/feed.xml", "/atom.xml", "/feed.json", "/sitemap.xml", "/robots.txt"):
        call.get(path)
    for path in ("/healthz", "/readyz", "/metrics", "/console"):
        call.get(path)
    call.get("a page", f"/posts/{slug}")
    call.get("a term's list", f"/browse/tag/{term}")


def edit(call: Stopwatch, n: int, term: str) -> None:
    def content() -> dict[str, object]:
        return {"title": make_entries.title(rng), "body": make_entries.body(rng)}

    first = content() | {"terms": [{"slug": term}]}
    entry = {"entryId": call("createEntry", content=first, publish=True)["id"]}
    call("saveRevision", **entry, expectedRevision=1, content=content())
    for name, base in (("commitDraft", 2), ("discardDraft", 3)):
        call("saveDraft", **entry, baseRevision=base, expectedVersion=0, content=content())
        call(name, **entry, expectedVersion=1)
    call("submitForReview", **entry, revision=3)
    call("review", **entry, revision=3, approve=True)
    link = call("createPreviewLink", **entry, revision=3)
    call("preview", token=link["token"])
    call("revokePreviewLink", id=link["id"])
    call("publish", **entry, revision=3)
    call("revert", **entry, toRevision=1, expectedRevision=3)
    call("cancelJob", id=call("schedulePublish", **entry, revision=4, at=LATER)["id"])
    call("scheduleUnpublish", **entry, at=LATER)
    release = {"id": call("createRelease", name="R")["id"]}
    call("updateRelease", **release, add=[entry | {"revision": 4}])
    call("release", **release)
    call("scheduleRelease", **release, at=LATER)
    for name in ("publishRelease", "rollBackRelease", "deleteRelease"):
        call(name, **release)
    media = "med_" + f"{n:026}"
    attached = call("attachMedia", **entry, mediaId=media)
    for name in ("markMediaBroken", "markMediaAvailable", "media"):
        call(name, id=media)
    call("entriesUsing", mediaId=media)
    call("detachMedia", **entry, id=attached["id"])
    call("setDiscussion", **entry, threadId="thread")
    call("takeDown", **entry, reason="x")
    call("retract", **entry, notice="x")
    call("setVisibility", **entry, visibility="UNLISTED")
    for name in ("liftTakedown", "liftRetraction", "unpublish", "deleteEntry", "restoreEntry"):
        call(name, **entry)
    other = call("upsertEntry", slug=f"other-{n}", content=content(), publish=True)["id"]
    call("setRedirect", path=f"/old-{n}", entryId=other)
    call("removeRedirect", path=f"/old-{n}")
    call("mergeEntries", **entry, intoId=other)
    call("purgeEntry", **entry, reason="x")


def administer(call: Stopwatch, n: int) -> None:
    term = {"id": call("createTerm", name=f"New {n}")["id"]}
    call("renameTerm", **term, name=f"Newer {n}")
    call("moveTerm", **term)
    call("removeTerm", **term)
    name = {"name": f"token-{n}"}
    call("createToken", **name, role="READER")
    call("setTokenExpiry", **name)
    call("revokeToken", **name)
    channel = {"id": call("createChannel", name="C", slug="c", redisChannel="c")["id"]}
    call("routeItems", items=[{"id": f"item-{n}", "topics": ["weather"]}])
    call("channel", **channel)
    call("updateChannel", **channel, name="D")
    call("deleteChannel", **channel)
    made = call("createWebhook", "webhook { id }", url="http://127.0.0.1:9/")["webhook"]
    call("updateWebhook", **made, enabled=False)
    call("rotateWebhookSecret", **made)
    call("deleteWebhook", **made)
    call("retryFailedDeliveries")


def time_all(pg: Postgres, entries: int) -> dict[str, float]:
    settings = {"MASTHEAD_WEBHOOKS__ALLOW_PRIVATE": "true"}
    with masthead(pg.with_entries(entries), **settings) as command:
        headers = {"Authorization": f"Bearer {command.token()}"}
        with httpx.Client(
            base_url=command.serve().url, headers=headers, timeout=60, trust_env=False
        ) as http:
            call = Stopwatch(http)
            for n in range(ROUNDS):
                term = f"term-{rng.randint(1, 200)}"
                read(call, f"entry-{rng.randint(1, entries)}", term)
                edit(call, n, term)
                administer(call, n)
        (post := WORK / "post.md").write_text(make_entries.body(rng))
        for arguments in (
            ["check"],
            ["migrate"],
            ["schema"],
            ["token", "revoke", "alice"],
            ["import", post],
        ):
            call.command(command, *arguments)
    return {name: statistics.median(times) for name, times in call.times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=100_000, help="the entries of the large run")
    size = parser.parse_args().large
    with postgres() as pg:
        small, large = time_all(pg, 1000), time_all(pg, size)
    grown = [name for name in large if large[name] > 2 * small[name] + 1]
    slowest = sorted(large.keys() - set(grown), key=large.__getitem__)[-8:]
    rows = [[name, f"{small[name]:.1f}", f"{large[name]:.1f}"] for name in [*grown, *slowest[::-1]]]
    print_table(["Median ms", "1,000 entries", f"{size:,} entries"], rows)
    print(f"\n{len(large)} timed, {len(grown)} grew more than twofold; the median is ", end="")
    print(
        f"{statistics.median(small.values()):.1f} and {statistics.median(large.values()):.1f} ms."
    )
    fields = SCHEMA.query_type.fields.keys() | SCHEMA.mutation_type.fields.keys()
    print("Not timed here:", ", ".join(sorted(fields - large.keys())))


if __name__ == "__main__":
    main()
