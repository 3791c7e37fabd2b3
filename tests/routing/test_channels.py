"""From a publish to the channel log, its subscribers and its history."""

import asyncio
from datetime import timedelta

import pytest

from services.routing import retention, router, tail
from services.routing.tail import Tail
from stores.core.writes import Writes
from tests.support.client import eventually
from tests.support.routing import LOG, OUTPUT, ids_on, item, log_of, route, subscribed

pytestmark = pytest.mark.tasks

SEA = [{"name": "Sea"}]


@pytest.mark.port
async def test_a_subscriber_gets_a_new_post_with_fresh_data(gateway, editor):
    await editor.create("Before", terms=SEA)
    await log_of(gateway, "content:sea", 1)
    async with gateway.reader.subscribe(OUTPUT) as subscription:
        await subscribed(gateway)
        entry = await editor.create("Spring tide", body="*High* water", terms=SEA)
        event = await subscription.next()
        assert (event["kind"], event["itemId"]) == ("PUBLISHED", entry["id"])
        assert event["payload"]["body"] == "High water"
        assert event["payload"]["canonical_url"] == "https://press.example/posts/spring-tide"
        assert len(event["payload"]) == 42

        sea = await editor('{ term(slug: "sea") { id } }')
        await editor.mutate("renameTerm", "id", id=sea["id"], name="Ocean")
        await editor.create("Neap tide", terms=[sea])
        assert (await subscription.next())["publication"]["terms"] == [{"name": "Ocean"}]


@pytest.mark.port
async def test_a_resumed_or_slow_subscriber_misses_nothing(gateway, editor, monkeypatch):
    monkeypatch.setattr(tail, "BACKLOG", 1)
    monkeypatch.setattr(tail, "BATCH", 4)
    ids = [(await editor.create(f"{n}", terms=SEA))["id"] for n in range(10)]
    first = (await log_of(gateway, "content:sea", 10))[0]
    async with gateway.reader.subscribe(OUTPUT, after=first["cursor"]) as subscription:
        ids += [(await editor.create(f"{n}", terms=SEA))["id"] for n in range(10, 30)]
        assert [(await subscription.next())["itemId"] for _ in ids[1:]] == ids[1:]
    await eventually(lambda: not gateway.product.service(Tail)._inboxes)


async def test_edits_and_withdrawals(gateway, editor):
    entry = await editor.create(terms=SEA)
    await log_of(gateway, "content:sea", 1)
    entry = await editor.save(entry, title="Edited", terms=[{"name": "Land"}])
    assert (await log_of(gateway, "content:land", 1))[0]["payload"]["title"] == "Edited"
    sea = await log_of(gateway, "content:sea", 2)
    assert [(m["kind"], m["payload"]) for m in sea] == [("PUBLISHED", None), ("WITHDRAWN", None)]

    await editor.mutate("unpublish", entryId=entry["id"])
    assert (await log_of(gateway, "content:land", 1))[0]["payload"] is None
    await log_of(gateway, "content:land", 2)
    await editor.mutate("publish", entryId=entry["id"], revision=2)
    land = await log_of(gateway, "content:land", 3)
    assert [m["kind"] for m in land] == ["PUBLISHED", "WITHDRAWN", "PUBLISHED"]


async def test_admin_channels_and_previews(gateway, editor):
    rules = {"includeTopics": ["sea"], "minQualityScore": 50}
    channel = {"name": "Best", "slug": "best", "redisChannel": "feeds:best", "rules": rules}
    created = await gateway.admin.mutate("createChannel", "id", **channel)
    assert (await gateway.admin.refusal_of("createChannel", "id", **channel))["status"] == 409

    terms = [*SEA, {"name": "Mining"}]
    entry = await editor.create(terms=terms, classification={"quality_score": 80}, publish=False)
    assert (await editor.entry(entry, "head { routes { channel domain } }"))["head"]["routes"] == [
        {"channel": "content:sea", "domain": "topic"},
        {"channel": "content:mining", "domain": "topic"},
        {"channel": "feeds:best", "domain": "admin"},
    ]
    await editor.mutate("publish", entryId=entry["id"], revision=1)
    (message,) = await log_of(gateway, "feeds:best", 1)
    assert message["payload"]["publisher"]["channel_id"] == created["id"]


async def test_an_own_term_is_skipped_only_if_its_classifier_has_spoken(launch):
    editor = (await launch(routing={"skip_topics": ["mining", "jobs", "internal"]})).editor

    async def channels(*names, **classification):
        terms = [{"name": name} for name in names]
        entry = await editor.create(terms=terms, classification=classification)
        routes = (await editor.entry(entry, "head { routes { channel } }"))["head"]["routes"]
        return [each["channel"] for each in routes]

    assert await channels("Mining", "Jobs", "Internal") == ["content:mining", "content:jobs"]
    assert await channels("Mining", "Jobs", mining={"relevance": "not_mining"}) == ["content:jobs"]
    assert await channels(topics=["mining"]) == []


@pytest.mark.port
async def test_a_slow_commit_is_not_skipped(gateway, editor, monkeypatch):
    flush, stalled, release = Writes.flush, asyncio.Event(), asyncio.Event()
    await editor.mutate("createTerm", "id", name="Sea")

    async def stall_once(writes):
        has_rows = bool(writes._appended_targets)
        await flush(writes)
        if has_rows and not stalled.is_set():
            stalled.set()
            await release.wait()

    monkeypatch.setattr(Writes, "flush", stall_once)
    slow = asyncio.create_task(editor.create("Slow", terms=SEA))
    await stalled.wait()
    await editor.create("Quick", terms=SEA)
    (quick,) = await log_of(gateway, "content:sea", 1)
    release.set()
    async with gateway.reader.subscribe(OUTPUT, after=quick["cursor"]) as subscription:
        assert (await subscription.next())["itemId"] == (await slow)["id"]


async def test_an_invalid_item_holds_up_no_other_and_stays_visible(gateway, editor):
    entry = await editor.create()
    bad = [
        item("score", quality_score=7.5),
        item("date", published_date="2026-01-01T00:00:00"),
        item("half", title="\ud800"),
        item("huge", word_count=2**70),
        item("nan", confidence=float("nan")),
        item("nul\0"),
        item(entry["id"]),
        {"title": "No id"},
        "text",
    ]
    result = await route(editor, item("a", quality_score=72.0), *bad, item("b", title="N\0L"))
    assert result["accepted"] == 2
    assert [each["index"] for each in result["rejected"]] == list(range(1, 10))
    assert result["rejected"][0]["reason"].startswith("item.quality_score")
    a, b = await log_of(gateway, "content:sea")
    assert (a["payload"]["quality_score"], b["payload"]["title"]) == (72, "N\0L")

    await route(editor, item("score"), bad[1])
    rejected = await editor("{ rejectedItems { totalCount nodes { itemId reason source } } }")
    reasons = {each["itemId"]: each["reason"] for each in rejected["nodes"]}
    assert (rejected["totalCount"], "score" in reasons) == (8, False)
    assert "offset" in reasons["date"]
    too_many = await editor.refusal_of("routeItems", "accepted", items=[{}] * 1001)
    assert too_many["code"] == "request.too_large"


async def test_an_item_read_again_goes_only_to_new_channels(gateway, editor):
    await asyncio.gather(*(route(editor, item("a"), item("a"), item("b")) for _ in range(3)))
    await route(editor, item("a", "land", "a:b", title="Edited"), item("b", "sea", "land"))
    log = await log_of(gateway, "content:*")
    assert [(each["channel"], each["itemId"], each["kind"]) for each in log] == [
        (f"content:{topic}", id, "PUBLISHED") for topic in ("sea", "land") for id in "ab"
    ]
    assert log[0]["payload"]["title"] == "Edited"
    status = await editor("{ routerStatus { items deliveries duplicates droppedRoutes waiting } }")
    assert list(status.values()) == [11, 4, 8, 1, 0]


async def test_changing_a_channel(gateway, editor):
    admin, fields = gateway.admin, "name enabled rulesVersion rules { summary }"
    names = {"name": "Best", "slug": "best", "redisChannel": "feeds:best"}
    id = (await admin.mutate("createChannel", "id", **names, rules={"minQualityScore": 50}))["id"]
    await admin.mutate("createChannel", "id", name="All", slug="all", redisChannel="feeds:all")
    assert await admin.mutate("updateChannel", fields, id=id, enabled=False) == {
        "name": "Best",
        "enabled": False,
        "rulesVersion": 1,
        "rules": {"summary": "Items with a quality score of at least 50."},
    }
    assert await admin("{ channels(enabled: true) { slug } }") == [{"slug": "all"}]
    await route(editor, item("off", quality_score=90))
    await admin.mutate("updateChannel", "id", id=id, enabled=True, rules={"includeTopics": ["sea"]})
    assert await admin(f'{{ channel(id: "{id}") {{ rulesVersion }} }}') == {"rulesVersion": 2}
    await route(editor, item("on"))
    for changes, status in [
        ({}, 422),
        ({"name": None}, 422),
        ({"redisChannel": "feeds:*"}, 422),
        ({"rules": {"minQualityScore": 101}}, 422),
        ({"slug": "all"}, 409),
        ({"id": "none", "name": "x"}, 404),
    ]:
        refusal = await admin.refusal_of("updateChannel", "id", **{"id": id, **changes})
        assert refusal["status"] == status, changes
    await admin.mutate("deleteChannel", "", id=id)
    await route(editor, item("late"))
    assert await ids_on(gateway, "feeds:best") == ["on"]


async def test_previews_explain_items_drafts_and_unsaved_rules(gateway, editor):
    names = {"name": "Best", "slug": "best", "redisChannel": "feeds:best"}
    await gateway.admin.mutate("createChannel", "id", **names, rules={"includeTopics": ["land"]})
    report = "{ routes { channel } dropped { channel } misses { channel reason } }"
    query = f"query($item: JSON!) {{ routingReport(item: $item) {report} }}"
    assert await editor(query, item={"topics": ["sea", "a*"]}) == {
        "routes": [{"channel": "content:sea"}],
        "dropped": [{"channel": "content:a*"}],
        "misses": [
            {"channel": "feeds:best", "reason": "The channel needs one of the topics land."}
        ],
    }
    assert (await editor.refused("{ routingPreview(item: {topics: 1}) { channel } }"))["field"] == (
        "item.topics"
    )
    assert await ids_on(gateway, "*") == []

    entry = await editor.create("Own", terms=SEA)
    draft = await editor.mutate(
        "saveDraft",
        f"routing {report}",
        entryId=entry["id"],
        baseRevision=1,
        expectedVersion=0,
        content={"terms": [{"name": "Land"}]},
    )
    assert draft["routing"]["routes"] == [{"channel": "content:land"}, {"channel": "feeds:best"}]

    await route(editor, item("a", "mining", title="Unrouted"), item("b", "air"))
    preview = """{ rulesPreview(rules: {includeTopics: ["sea", "mining"]}) {
        examined matchCount samples { title } } }"""
    samples = [{"title": "Unrouted"}, {"title": "Own"}]
    assert await editor(preview) == {"examined": 3, "matchCount": 2, "samples": samples}


async def test_history_and_statistics(gateway, editor):
    product, now = gateway.product, gateway.product.now()
    names = {"name": "Idle", "slug": "idle", "redisChannel": "idle", "enabled": False}
    await gateway.admin.mutate("createChannel", "id", **names)
    for id, days in [("old", 20), ("mid", 3), ("new", 0)]:
        product.now = lambda days=days: now - timedelta(days=days)
        await route(editor, item(id, "sea", f"a_{id}", "aXb", title=id.title()))

    async def history(arguments):
        page = await editor(f"{{ channelHistory({arguments}) {{ nodes {{ item {{ title }} }} }} }}")
        return [node["item"]["title"] for node in page["nodes"]]

    then = (now - timedelta(days=3)).isoformat()
    assert await history('channel: "content:a_*"') == ["New", "Mid", "Old"]
    assert await history(f'channel: "content:sea", since: "{then}"') == ["New", "Mid"]
    assert await history(f'channel: "content:sea", until: "{then}"') == ["Old"]
    assert await history('itemId: "mid", first: 2') == ["Mid", "Mid"]
    for period, total in [("TODAY", 3), ("WEEK", 6), ("MONTH", 9), ("ALL", 9)]:
        assert await editor(f"{{ channelOverview(period: {period}) {{ total }} }}") == {
            "total": total
        }
    assert (await editor.refused('{ channelOverview(timeZone: "/x") { total } }'))["status"] == 422
    assert await editor("{ channelVolume(hours: 80) { channelCount } }") == {"channelCount": 4}
    idle, *_, sea = await editor("{ channelActivity { name domain count channel { slug } } }")
    assert idle == {"name": "idle", "domain": "admin", "count": 0, "channel": {"slug": "idle"}}
    assert sea == {"name": "content:sea", "domain": "topic", "count": 3, "channel": None}
    assert (await editor("{ topics { name count } }"))[-1] == {"name": "sea", "count": 3}


@pytest.mark.port
async def test_retention_expires_only_cursors_that_lost_something_and_keeps_dedup(launch):
    gateway = await launch(work=False)
    product, editor = gateway.product, gateway.editor
    await route(editor, item("a", "sea", "land"), item("b"), "bad")
    sea, land, _ = await log_of(gateway, "*", 3)
    later = product.now() + timedelta(days=31)
    product.now = lambda: later
    await route(editor, item("c", "sea", "land"))
    await retention.prune_batch(product)
    assert [row["id"] for row in await gateway.sql("select id from {p}_items")] == ["c"]
    assert await editor("{ rejectedItems { totalCount } }") == {"totalCount": 0}

    refusal = await editor.refused(LOG, channel="content:sea", after=sea["cursor"])
    assert refusal["code"] == "cursor.expired"
    async with editor.subscribe(OUTPUT, channel="content:*", after=land["cursor"]) as expired:
        assert (await expired.message())["payload"][0]["extensions"]["code"] == "cursor.expired"
    async with editor.subscribe(OUTPUT, channel="content:land", after=land["cursor"]) as whole:
        last = await whole.next()
    assert last["itemId"] == "c"

    later += timedelta(seconds=1)
    assert await gateway.admin("mutation { clearChannelHistory }") == 2
    async with editor.subscribe(OUTPUT, channel="content:land", after=last["cursor"]) as resumed:
        await subscribed(gateway)
        await route(editor, item("a", "land"), item("c", "land"), item("d", "land"))
        assert (await resumed.next())["itemId"] == "d"


async def test_an_entry_hidden_while_it_is_being_routed_is_withdrawn(launch, monkeypatch):
    gateway = await launch(work=False)
    entry, record = await gateway.editor.create(terms=SEA), router.record

    async def hide_and_record(unit, items):
        await gateway.editor.mutate("setVisibility", entryId=entry["id"], visibility="PRIVATE")
        await record(unit, items)

    with monkeypatch.context() as patch:
        patch.setattr(router, "record", hide_and_record)
        await router.route_batch(gateway.product)
    await router.route_batch(gateway.product)
    kinds = [message["kind"] for message in await log_of(gateway, "content:sea")]
    assert kinds == ["PUBLISHED", "WITHDRAWN"]


async def test_values_that_no_message_could_carry_are_refused(gateway, editor):
    content = {"title": "Huge", "classification": {"quality_score": 1e300}}
    refusal = await editor.refusal_of("createEntry", "id", content=content, publish=True)
    assert refusal["field"] == "content.classification.quality_score"
    result = await route(
        editor,
        item("score", quality_score=2**31),
        item("offset", published_date="2026-01-01T00:00:00+00:00:30"),
        item("date", published_date="x" * 5000),
    )
    assert result["accepted"] == 0
    assert all("RFC 3339" in each["reason"] for each in result["rejected"][1:])


async def test_an_item_mended_within_its_batch_is_not_listed_as_rejected(gateway, editor):
    await route(editor, item("a", title=1), item("a"), item("b"), item("b", title=1))
    assert await editor("{ rejectedItems { nodes { itemId } } }") == {"nodes": [{"itemId": "b"}]}


async def test_clearing_a_long_history_counts_every_batch(gateway, editor, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    await route(editor, *(item(id) for id in "abcde"))
    assert await gateway.admin("mutation { clearChannelHistory }") == 5
    assert await ids_on(gateway) == await gateway.sql("select from {p}_items") == []
