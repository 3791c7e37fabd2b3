"""From a publish to the channel log, its subscribers and Redis."""

import asyncio
import json

from redis.asyncio import Redis

from services import redis_feed, router, tail
from stores.sql import Appends
from tests.support.client import eventually

SEA = [{"name": "Sea"}]
OUTPUT = """subscription($channel: String! = "content:sea", $after: String) {
    channelOutput(channel: $channel, after: $after) {
        cursor kind itemId payload publication { title terms { name } } } }"""


async def log_of(gateway, channel, length):
    async def read():
        query = (
            "query($c: String!) { channelMessages(channel: $c) { nodes { cursor kind payload } } }"
        )
        nodes = (await gateway.reader(query, c=channel))["nodes"]
        return len(nodes) >= length and nodes

    return await eventually(read)


async def subscribed(gateway):
    await eventually(lambda: gateway.product.tail._inboxes)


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


async def test_a_resumed_or_slow_subscriber_misses_nothing(gateway, editor, monkeypatch):
    monkeypatch.setattr(tail, "BACKLOG", 1)
    monkeypatch.setattr(tail, "BATCH", 4)
    ids = [(await editor.create(f"{n}", terms=SEA))["id"] for n in range(10)]
    first = (await log_of(gateway, "content:sea", 10))[0]
    async with gateway.reader.subscribe(OUTPUT, after=first["cursor"]) as subscription:
        ids += [(await editor.create(f"{n}", terms=SEA))["id"] for n in range(10, 30)]
        assert [(await subscription.next())["itemId"] for _ in ids[1:]] == ids[1:]
    await eventually(lambda: not gateway.product.tail._inboxes)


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
        {"channel": "feeds:best", "domain": "admin"},
    ]
    await editor.mutate("publish", entryId=entry["id"], revision=1)
    (message,) = await log_of(gateway, "feeds:best", 1)
    assert message["payload"]["publisher"]["channel_id"] == created["id"]


async def test_a_slow_commit_is_not_skipped(gateway, editor, monkeypatch):
    flush, stalled, release = Appends.flush, asyncio.Event(), asyncio.Event()
    await editor.mutate("createTerm", "id", name="Sea")

    async def stall_once(appends, conn):
        has_rows = bool(appends._columns)
        await flush(appends, conn)
        if has_rows and not stalled.is_set():
            stalled.set()
            await release.wait()

    monkeypatch.setattr(Appends, "flush", stall_once)
    slow = asyncio.create_task(editor.create("Slow", terms=SEA))
    await stalled.wait()
    await editor.create("Quick", terms=SEA)
    (quick,) = await log_of(gateway, "content:sea", 1)
    release.set()
    async with gateway.reader.subscribe(OUTPUT, after=quick["cursor"]) as subscription:
        assert (await subscription.next())["itemId"] == (await slow)["id"]


async def received(subscription, count):
    async def one():
        message = await eventually(lambda: subscription.get_message(timeout=0.1))
        return message["channel"].decode(), json.loads(message["data"])

    return [await one() for _ in range(count)]


async def test_redis_gets_each_item_once_even_if_a_batch_is_resent(launch, redis_server, prefix):
    gateway = await launch(redis_url=redis_server.url, work=False)
    product, editor = gateway.product, gateway.editor

    async def route_and_feed():
        await router.route_batch(product)
        await redis_feed.feed_batch(product, product.redis)

    async with (
        Redis.from_url(redis_server.url) as redis,
        redis.pubsub(ignore_subscribe_messages=True) as consumer,
    ):
        await consumer.subscribe("content:sea", f"{prefix}:withdrawn")
        entry = await editor.create("One", terms=SEA)
        await route_and_feed()
        # As after a crash between Redis's answer and the commit.
        await gateway.sql("update {p}_cursors set position = 0")
        await gateway.sql("update {p}_routed set on_redis = false")
        await route_and_feed()
        for name, arguments in [("unpublish", {}), ("publish", {"revision": 1})]:
            await editor.mutate(name, entryId=entry["id"], **arguments)
            await route_and_feed()
        await editor.create("Two", terms=SEA)
        await route_and_feed()

        one, withdrawal, two = await received(consumer, 3)
    assert (one[1]["title"], two[1]["title"]) == ("One", "Two")
    assert withdrawal == (f"{prefix}:withdrawn", {"id": entry["id"], "channel": "content:sea"})


async def test_a_redis_outage_fails_no_publish_and_loses_no_event(launch, redis_server):
    gateway = await launch(redis_url=redis_server.url)
    async with gateway.reader.subscribe(OUTPUT) as subscription:
        await subscribed(gateway)
        redis_server.stop()
        await gateway.editor.create("During", terms=SEA)
        assert (await subscription.next())["publication"]["title"] == "During"
        assert await gateway.sql("select from {p}_routed where on_redis") == []
        redis_server.start()
        await eventually(lambda: gateway.sql("select from {p}_routed where on_redis"))
