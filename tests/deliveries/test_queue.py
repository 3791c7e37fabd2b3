"""The queue's own promises, shown with webhooks."""

import pytest

from domain.core.actors import OPERATOR
from domain.deliveries.queue import NewDelivery
from services.deliveries import operating
from services.deliveries.dispatcher import Claim
from services.deliveries.queueing import enqueue
from services.deliveries.webhook_relay import WebhookRelay
from stores.deliveries.operating import DeliveryAdminStore
from stores.deliveries.statements import RUN
from stores.integrations.melding.tasks import MeldingStore
from tests.deliveries.test_webhooks import LOCAL, hook
from tests.support.queue import rows, state
from tests.support.receivers import Receiver

pytestmark = pytest.mark.tasks


async def fill(gateway, name, keys):
    """Queue an event for each key, numbered in order."""
    deliveries = [
        NewDelivery(key, "e", {"id": "x", "data": {"n": n}}) for n, key in enumerate(keys)
    ]
    async with gateway.product.transaction(OPERATOR) as unit:
        enqueue(unit, name, deliveries)


async def idle_webhook(serve, launch):
    receiver, idle = await serve(Receiver()), await launch(webhooks=LOCAL, work=False)
    return receiver, idle, WebhookRelay(idle.product, (await hook(idle, receiver.url))["id"])


async def work(claim, relay):
    async with relay.open_client() as http:
        await claim.work([http])


def numbers(receiver):
    return [call.json["data"]["n"] for call in receiver.calls]


async def test_claims_need_not_step_over_a_long_line_for_one_key(serve, launch):
    receiver, idle, relay = await idle_webhook(serve, launch)
    await fill(idle, relay.name, ["a"] * (3 * RUN + 2))
    await work(await Claim.take(relay, 200), relay)
    due = "select count(*) from {p}_deliveries where status = 'pending' and due_at <= now()"
    assert (await idle.sql(due))[0][0] == 1
    while claim := await Claim.take(relay, 200):
        await work(claim, relay)
    assert numbers(receiver) == list(range(3 * RUN + 2))


async def test_a_requeued_row_lets_nothing_overtake_a_row_that_another_holds(serve, launch):
    receiver, idle, relay = await idle_webhook(serve, launch)
    await fill(idle, relay.name, "aaa")
    await idle.sql(
        "update {p}_deliveries set status = 'failed', finished_at = now()"
        " where id = (select min(id) from {p}_deliveries)"
    )
    second = await Claim.take(relay, 1)
    await idle.admin("mutation { retryFailedDeliveries }")
    await work(await Claim.take(relay, 10), relay)
    await work(second, relay)
    await work(await Claim.take(relay, 10), relay)
    assert numbers(receiver) == [0, 1, 2]


async def test_after_a_410_the_rest_waits_until_it_is_discarded(serve, launch):
    receiver, idle, relay = await idle_webhook(serve, launch)
    await fill(idle, relay.name, "aab")
    refusal = await idle.admin.refusal_of("discardDeliveries", "", destination=relay.name)
    assert refusal["code"] == "destination.enabled"
    receiver.script = [410] * 3
    await work(await Claim.take(relay, 10), relay)
    assert [row["status"] for row in await rows(idle)] == ["FAILED", "PENDING", "PENDING"]
    assert await idle.admin.mutate("discardDeliveries", "", destination=relay.name) == 3
    assert await rows(idle) == []


async def test_a_destination_that_left_the_settings_can_be_discarded(launch):
    idle = await launch(work=False)
    await fill(idle, "search", "ab")
    await fill(idle, "events", "a")
    assert (await state(idle, "search"))["enabled"] is False
    assert await idle.admin.mutate("discardDeliveries", "", destination="search") == 2
    assert await idle.admin("{ destinations { name } }") == [{"name": "events"}]


async def test_a_webhook_deleted_in_mid_send_leaves_nothing_behind(serve, launch):
    _, idle, relay = await idle_webhook(serve, launch)
    await fill(idle, relay.name, "a")
    claim = await Claim.take(relay, 10)
    await idle.admin.mutate("deleteWebhook", "", id=relay.name.removeprefix("webhook:"))
    await work(claim, relay)
    await fill(idle, relay.name, "b")
    await fill(idle, "search", "c")
    assert await idle.admin("{ destinations { name } }") == [{"name": "search"}]
    await operating.discard_strays(idle.product)
    assert [row["destination"] for row in await rows(idle)] == ["search"]
    assert await idle.sql("select from {p}_destinations") == []


async def test_mending_reads_none_of_the_done_rows(launch):
    idle = await launch(work=False)
    product, desk = idle.product, idle.product.store(DeliveryAdminStore)
    await idle.sql(
        "insert into {p}_deliveries (destination, key, event, status, created_at, due_at,"
        " finished_at) select 'search', n, 'e', 'done', now(), now(), now()"
        " from generate_series(1, 5000) n"
    )
    await idle.sql("analyze {p}_deliveries")
    read = "select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = $1"
    table, now = f"{product.config.prefix}_deliveries", product.now()
    async with product.db.transaction() as conn:
        await conn.fetch("set local plan_cache_mode = force_generic_plan")
        before = await conn.fetch(read, table)
        await desk.retry_failed(conn, None, now)
        await desk.hurry(conn, "search", now)
        await product.store(MeldingStore).revive(conn, "search", 10, now)
        await desk.discard(conn, "search")
        assert (await conn.fetch(read, table))[0][0] - before[0][0] < 100
