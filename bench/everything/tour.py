"""One round through the product, on inputs drawn at random."""

import random
from datetime import UTC, datetime, timedelta

from bench import make_entries
from bench.everything.stopwatch import SCHEMA, Stopwatch, needs_nothing
from tests.support.peers import Sources

LATER = "2040-01-01T00:00:00Z"
SEARCH_BY_MCP = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | {
    "params": {"name": "search", "arguments": {"text": "harbour"}}
}
rng = random.Random(3)


async def read(call: Stopwatch, slug: str, term: str) -> None:
    for name, field in SCHEMA.query_type.fields.items():
        if needs_nothing(field) and name not in {"publication", "entry", "ingestPreview"}:
            await call(name)
    item, word = {"id": "x", "topics": [term]}, rng.choice(make_entries.NOUNS)
    await call("publication", slug=slug)
    entry = await call("entry", slug=slug)
    await call("term", slug=term)
    await call("resolvePath", path=f"/posts/{slug}")
    await call("termTree", vocabulary="tag")
    await call("search", text=word)
    await call("revisionsCiting", sourceItemId="x")
    await call("evaluateGate", facts={"state": "draft", "visibility": "public", "text": ""})
    await call("renderPreview", body=make_entries.body(rng))
    await call("rulesPreview", rules={})
    await call("routingPreview", item=item)
    await call("routingReport", item=item)
    for name in ("feed", "entries"):
        await call(name, term=term)
        await call(name, "a filter, by title", filter={"term": term}, orderBy=[{"by": "title"}])
        await call(name, type="page")
        await call(name, vocabulary="category")
    await call("entries", state="DRAFT")
    await call("entries", text=word)
    await call("entries", "an absent word", text="zymurgy")
    await call("search", "an absent word", text="zymurgy")
    await call("entries", author="nobody")
    await call("wasPurged", entryId=entry["id"])
    await call("auditLog", entryId=entry["id"])
    await call("scheduledJobs", status="DONE")
    await call("deliveries", status="FAILED")
    await call("deliveries", destination="events")
    await call("deliveries", entryId=entry["id"])


async def read_channels(call: Stopwatch, term: str) -> None:
    for name in ("channelMessages", "channelHistory"):
        await call(name, channel=f"content:{term}", first=5)
        for pattern in ("content:*", "crime:*"):
            await call(name, pattern, channel=pattern)
    now = datetime.now(UTC)
    await call("channelHistory", since=(now - timedelta(hours=1)).isoformat())
    await call("channelHistory", until=(now - timedelta(days=4000)).isoformat())
    await call("channelOverview", period="ALL")


async def browse(call: Stopwatch, slug: str, term: str) -> None:
    for path in ("/", "/feed.xml", "/atom.xml", "/feed.json", "/sitemap.xml", "/robots.txt"):
        await call.get(path)
    for path in ("/healthz", "/readyz", "/metrics", "/console", "/_theme/site.css", "/?page=40"):
        await call.get(path)
    for path in ("/browse", "/browse/tag", "/browse/2020/03"):
        await call.get(path)
    await call.get("/search", f"/search?q={rng.choice(make_entries.NOUNS)}")
    await call.post("/mcp", json=SEARCH_BY_MCP, headers={"Accept": "application/json"})
    await call.get("a page", f"/posts/{slug}")
    await call.get("a type's list", "/browse/post")
    await call.get("a term's list", f"/browse/tag/{term}")
    await call.get("a term's feed", f"/browse/tag/{term}/feed.xml")


async def edit(call: Stopwatch, n: int, term: str) -> None:
    def content() -> dict[str, object]:
        return {"title": make_entries.title(rng), "body": make_entries.body(rng)}

    first = content() | {"terms": [{"slug": term}]}
    entry = {"entryId": (await call("createEntry", content=first, publish=True))["id"]}
    await call("saveRevision", **entry, expectedRevision=1, content=content())
    for name, base in (("commitDraft", 2), ("discardDraft", 3)):
        draft = await call(
            "saveDraft", **entry, baseRevision=base, expectedVersion=0, content=content()
        )
        await call(name, **entry, expectedVersion=draft["version"])
    await call("submitForReview", **entry, revision=3)
    await call("review", **entry, revision=3, approve=True)
    link = await call("createPreviewLink", **entry, revision=3)
    await call("preview", token=link["token"])
    await call.get("a preview", f"/preview/{link['token']}")
    await call("revokePreviewLink", id=link["id"])
    await call("publish", **entry, revision=3)
    await call("revert", **entry, toRevision=1, expectedRevision=3)
    job = await call("schedulePublish", **entry, revision=4, at=LATER)
    await call("cancelJob", id=job["id"])
    await call("scheduleUnpublish", **entry, at=LATER)
    release = {"id": (await call("createRelease", name="R"))["id"]}
    await call("updateRelease", **release, add=[entry | {"revision": 4}])
    await call("release", **release)
    await call("scheduleRelease", **release, at=LATER)
    for name in ("publishRelease", "rollBackRelease", "deleteRelease"):
        await call(name, **release)
    media = "med_" + f"{n:026}"
    attached = await call("attachMedia", **entry, mediaId=media)
    for name in ("markMediaBroken", "markMediaAvailable", "media"):
        await call(name, id=media)
    await call("entriesUsing", mediaId=media)
    await call("verifyMedia", **entry)
    await call("openDiscussion", **entry)
    await call("detachMedia", **entry, id=attached["id"])
    await call("setDiscussion", **entry, threadId="thread")
    await call("takeDown", **entry, reason="x")
    await call("retract", **entry, notice="x")
    await call("setVisibility", **entry, visibility="UNLISTED")
    for name in ("liftTakedown", "liftRetraction", "unpublish", "deleteEntry", "restoreEntry"):
        await call(name, **entry)
    other = (await call("upsertEntry", slug=f"other-{n}", content=content(), publish=True))["id"]
    await call("setRedirect", path=f"/old-{n}", entryId=other)
    await call("removeRedirect", path=f"/old-{n}")
    await call("mergeEntries", **entry, intoId=other)
    await call("purgeEntry", **entry, reason="x")


async def administer(call: Stopwatch, n: int) -> None:
    term = {"id": (await call("createTerm", name=f"New {n}"))["id"]}
    await call("renameTerm", **term, name=f"Newer {n}")
    await call("moveTerm", **term)
    await call("removeTerm", **term)
    name = {"name": f"token-{n}"}
    await call("createToken", **name, role="READER")
    await call("setTokenExpiry", **name)
    await call("revokeToken", **name)
    channel = {"id": (await call("createChannel", name="C", slug="c", redisChannel="c"))["id"]}
    await call("routeItems", items=[{"id": f"item-{n}", "topics": ["weather"]}])
    await call("channel", **channel)
    await call("updateChannel", **channel, name="D")
    await call("deleteChannel", **channel)
    made = {"id": (await call("createWebhook", url="http://127.0.0.1:9/"))["webhook"]["id"]}
    await call("updateWebhook", **made, enabled=False)
    await call("rotateWebhookSecret", **made)
    await call("deleteWebhook", **made)
    await call("retryFailedDeliveries")
    await call("discardDeliveries", destination="events")
    await call("retryDelivery", id=str(n + 1))


async def use_other_services(call: Stopwatch, n: int, sources: Sources) -> None:
    item_id = sources.put(n)
    await call("ingestPreview", itemId=item_id)
    await call("retryIngestItem", id=item_id)
    await call("ingestItems", outcome="HELD")
    request = await call("requestAiDraft", workflow="blog.draft_post", input={})
    await call("aiDraft", id=request["id"])
    await call("aiDrafts", status="FAILED")
    await call("retryAiDraft", id=f"failed-{n}")
    await call("backfillItems")
    await call("reindex")
    record = {"id": f"r{n}", "path": f"/records/{n}", "title": make_entries.title(rng)}
    await call("syncRecords", type="record", records=[record])
    sweep = await call("startRecordSweep", type="record")
    await call("sweepRecords", type="record", sweep=sweep, records=[record], last=True)
    await call("removeRecords", type="record", ids=[record["id"]])
