"""What an operator relies on: retries, caps, traces, metrics, checks and signals."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from app import traffic
from app.commands import checking
from app.config import AppConfig
from app.graphql import streaming
from domain.core.actors import OPERATOR, Role
from services.accounts import tokens
from services.core import idempotency
from tests.support.client import Client, eventually
from tests.support.gateway import connect_once, http_client
from tests.support.processes import free_port
from tests.support.receivers import Receiver
from tests.support.routing import item, route

pytestmark = [pytest.mark.tasks, pytest.mark.port]

CREATE = 'mutation { createEntry(content: {title: "Once"}) { id slug } }'
WAITS = "select from pg_locks where not granted and relation = $1::text::regclass"
OUTPUT = 'subscription { channelOutput(channel: "content:sea") { itemId } }'


async def with_key(client, query, key="k"):
    headers = client.headers | {"Idempotency-Key": key}
    return (await client.http.post("/graphql", json={"query": query}, headers=headers)).json()


def code(result):
    return result["errors"][0]["extensions"]["code"]


async def metrics(gateway):
    families = text_string_to_metric_families((await gateway.http.get("/metrics")).text)
    return {
        (s.name, s.labels.get("queue") or s.labels.get("route")): s.value
        for f in families
        for s in f.samples
    }


async def test_a_mutation_with_a_key_happens_once(gateway, editor, monkeypatch):
    assert (
        code(await with_key(editor, 'mutation { unpublish(entryId: "x") { id } }'))
        == "entry.not_found"
    )
    first, *repeats = await asyncio.gather(*(with_key(editor, CREATE) for _ in range(5)))
    assert repeats == [first] * 4
    streamed = editor.headers | {"Idempotency-Key": "k", "Accept": "text/event-stream"}
    events = await gateway.http.post("/graphql", json={"query": CREATE}, headers=streamed)
    assert first["data"]["createEntry"]["id"] in events.text
    assert await editor("{ entries { totalCount } }") == {"totalCount": 1}
    assert code(await with_key(editor, CREATE.replace("Once", "Other"))) == "idempotency.key_reused"
    assert (await with_key(gateway.admin, CREATE))["data"]["createEntry"]["slug"] == "once-2"
    assert await gateway.sql("select from {p}_receipts where position('once' in answer) > 0") == []

    await gateway.sql("update {p}_receipts set answer = null")  # as after a crash at the commit
    monkeypatch.setattr(idempotency, "ANSWER_WAIT", 0)
    lost = (await with_key(editor, CREATE))["errors"][0]["extensions"]
    assert (lost["code"], lost["entryId"]) == (
        "idempotency.already_applied",
        first["data"]["createEntry"]["id"],
    )

    gateway.product.now = lambda: datetime.now(UTC) + timedelta(days=2)
    await idempotency.prune(gateway.product)
    assert "errors" not in await with_key(editor, CREATE)


async def test_each_caller_has_a_rate_of_their_own(launch):
    gateway = await launch(api={"rate_limit": 3, "anonymous_rate_limit": 1})
    for client, allowed in [(gateway.anonymous, 1), (gateway.editor, 3), (gateway.admin, 3)]:
        responses = [await client.post("{ __typename }") for _ in range(allowed + 1)]
        assert [each.status_code for each in responses] == [200] * allowed + [429]
        assert 0 < int(responses[-1].headers["Retry-After"]) <= 60


async def test_subscriptions_are_capped_and_end_with_their_token(launch, monkeypatch):
    monkeypatch.setattr(streaming, "RECHECK_SECONDS", 0.05)
    gateway = await launch(api={"max_subscriptions": 1})

    async def count_is(number):
        return (await metrics(gateway))["masthead_subscribers", None] == number

    async with (await gateway.client(Role.READER, name="leaver")).subscribe(OUTPUT) as first:
        await eventually(lambda: count_is(1))
        async with gateway.reader.subscribe(OUTPUT) as second:
            assert (await second.message())["payload"][0]["extensions"]["code"] == "server.busy"
        await tokens.revoke(gateway.product, OPERATOR, "leaver")
        assert (await first.message())["payload"][0]["extensions"]["code"] == "auth.required"
        await eventually(lambda: count_is(0))


async def test_connections_are_capped_and_silent_ones_go(launch, monkeypatch):
    monkeypatch.setattr(traffic, "HEAD_SECONDS", 1)
    gateway = await launch(api={"max_connections": 2})
    url = gateway.http.base_url
    silent = [await asyncio.open_connection(url.host, url.port) for _ in range(2)]
    silent[0][1].write(b"G")
    assert await gateway.anonymous("{ __typename }") == "Query"
    for reader, writer in silent:
        assert await reader.read() == b""
        writer.close()
    async with gateway.reader.subscribe(OUTPUT) as subscription:
        await asyncio.sleep(2.2)
        await route(gateway.editor, item("a"))
        assert await subscription.next() == {"itemId": "a"}
        async with gateway.reader.subscribe(OUTPUT), http_client(url) as late:
            assert (await Client(late).refused("{ __typename }"))["code"] == "server.busy"
            assert (await late.get("/healthz")).is_success


async def test_a_statement_cannot_wait_for_ever(launch, database_url, prefix):
    editor = (await launch(statement_timeout_seconds=3, work=False)).editor
    entry = await editor.create()
    conn = await connect_once(database_url)
    async with conn.transaction():
        await conn.execute(f"select from {prefix}_entries for update")
        assert (await editor.refusal_of("unpublish", entryId=entry["id"]))[
            "code"
        ] == "database.timeout"
    await conn.close()
    assert (await editor.mutate("unpublish", entryId=entry["id"]))["state"] == "UNPUBLISHED"


async def test_a_trace_reaches_the_log_and_the_webhook(launch, caplog):
    gateway = await launch(webhooks={"allow_private": True}, log={"requests": True})
    trace = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01", "x-request-id": "from-the-proxy"}
    async with Receiver().running() as receiver:
        await gateway.admin.mutate("createWebhook", "secret", url=receiver.url)
        gateway.editor.headers |= trace
        await gateway.editor.create()
        (call,) = await eventually(lambda: receiver.calls)
    assert trace.items() <= call.headers.items()
    assert any(
        {"request_id": "from-the-proxy", "trace_id": "a" * 32}.items() <= r.msg.items()
        for r in caplog.records
        if isinstance(r.msg, dict)
    )
    unsafe = await gateway.http.get("/healthz", headers={"X-Request-Id": "a b"})
    assert " " not in unsafe.headers["X-Request-Id"]


async def test_metrics_show_what_waits(launch):
    gateway = await launch(work=False)
    await gateway.editor.create()
    gateway.product.now = lambda: datetime.now(UTC) + timedelta(minutes=1)
    seen = await metrics(gateway)
    assert (
        seen["masthead_request_seconds_count", "graphql"]
        == seen["masthead_queue_depth", "router"]
        == 1
    )
    assert seen["masthead_queue_age_seconds", "router"] >= 60
    await gateway.editor.mutate("routeItems", "accepted", items=[{"id": "a", "topics": ["sea"]}])
    assert (await metrics(gateway))["masthead_router_deliveries_total", None] == 1


async def test_check_names_what_fails(gateway, database_url, prefix, capsys):
    assert await checking.run(gateway.product.config, database_url) == 0
    absent = AppConfig(prefix=prefix, redis_url=f"redis://127.0.0.1:{free_port()}")
    assert await checking.run(absent, database_url) == 1
    assert await checking.run(AppConfig(prefix=f"{prefix}x"), database_url) == 0
    assert await checking.run(AppConfig(prefix=f"{prefix}x", auto_migrate=False), database_url) == 1
    unsuited = AppConfig(
        prefix=prefix, search_language="klingon", network={"url": f"http://127.0.0.1:{free_port()}"}
    )
    assert await checking.run(unsuited, database_url) == 1
    report = capsys.readouterr().out
    assert "FAILED  types and search language: search_language" in report
    assert "FAILED  network accepts connections" in report
    assert "FAILED  redis" in report
    assert "masthead migrate" in report


async def test_a_request_under_way_at_sigterm_is_finished(masthead, database_url, prefix):
    token, server, conn = masthead.token(), masthead.serve(), await connect_once(database_url)
    async with http_client(server.url) as http:
        async with conn.transaction():
            await conn.execute(f"lock table {prefix}_revisions in share mode")
            request = asyncio.create_task(Client(http, token).create())
            await eventually(lambda: conn.fetch(WAITS, f"{prefix}_revisions"))
            server.terminate()
            await asyncio.sleep(0.3)
        assert (await request)["state"] == "PUBLISHED"
    await conn.close()
    assert server.wait(20) == 0


async def test_a_command_that_is_stopped_does_not_report_success(masthead, database_url, prefix):
    masthead.run("migrate")
    conn = await connect_once(database_url)
    async with conn.transaction():
        await conn.execute(f"lock table {prefix}_revisions")
        export = masthead.start("export", "all.jsonl")
        await eventually(lambda: conn.fetch(WAITS, f"{prefix}_revisions"), timeout=30)
        export.terminate()
        assert export.wait(20) == 143
    await conn.close()
    assert list(masthead.folder.iterdir()) == []


async def test_a_worker_has_metrics_of_its_own(masthead):
    masthead.start("work", "--port", port := free_port())
    async with http_client(f"http://127.0.0.1:{port}") as http:

        async def has_routed():
            with suppress(httpx.TransportError):
                text = (await http.get("/metrics")).text
                return (
                    re.search(r'task_steps_total{task="router",worker="\d+"} [1-9]', text) and text
                )

        text = await eventually(has_routed, timeout=30)
        assert "masthead_queue_depth" in text
        assert "masthead_request_seconds" not in text
        statuses = [(await http.get(path)).status_code for path in ("/readyz", "/graphql", "/")]
        assert statuses == [200, 404, 404]
