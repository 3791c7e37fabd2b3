"""What an operator relies on: retries, caps, traces, metrics, checks, poolers and backups."""

import asyncio
import subprocess
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.commands import checking
from app.graphql import streaming
from domain.actors import OPERATOR, Role
from domain.config import Config
from services import idempotency
from services.sign_in import tokens
from stores.cluster import find_programs
from tests.support.bouncer import bouncer
from tests.support.cable import Cable
from tests.support.client import Client, eventually
from tests.support.gateway import connect_once, http_client, start_gateway
from tests.support.processes import free_port
from tests.support.receivers import Receiver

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


async def test_a_statement_cannot_wait_for_ever(launch, database_url, prefix):
    editor = (await launch(statement_timeout_seconds=1, work=False)).editor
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
    absent = Config(prefix=prefix, redis_url=f"redis://127.0.0.1:{free_port()}")
    assert await checking.run(absent, database_url) == 1
    assert await checking.run(Config(prefix=f"{prefix}x"), database_url) == 0
    assert await checking.run(Config(prefix=f"{prefix}x", auto_migrate=False), database_url) == 1
    report = capsys.readouterr().out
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


async def test_a_database_that_falls_silent_holds_up_no_request(gateway, direct_url, prefix):
    async with (
        Cable(direct_url) as cable,
        start_gateway(cable.url, prefix=prefix, statement_timeout_seconds=600) as behind,
    ):
        await behind.editor.create()
        cable.plugged.clear()
        for _ in range(2):  # those under way, and those that come later
            answers = await asyncio.gather(*(behind.editor.post(CREATE) for _ in range(40)))
            assert {(each.status_code, code(each.json())) for each in answers} == {
                (503, "database.unavailable")
            }
        cable.plugged.set()

        async def is_ready():
            return (await behind.http.get("/readyz")).is_success

        await eventually(is_ready)
        assert await behind.anonymous.feed() == ["tide-tables"]


async def works(gateway):
    entries = await asyncio.gather(
        *(gateway.editor.create(terms=[{"name": "Sea"}]) for _ in range(6))
    )
    found = await gateway.anonymous('{ search(text: "tide") { totalCount } }')
    await eventually(
        lambda: gateway.sql("select from {p}_messages where item_id = $1", entries[0]["id"])
    )
    return found["totalCount"]


@pytest.fixture
def direct_url(database_url):
    if "pgbouncer" in database_url:
        pytest.skip("it needs a direct connection")
    return database_url


async def test_through_pgbouncer(direct_url, prefix):
    with bouncer(direct_url) as url:
        async with start_gateway(url, prefix=prefix) as gateway:
            assert await works(gateway) == 6


async def test_the_runtime_role_cannot_create_tables(gateway, direct_url, prefix):
    for statement in (
        "create role {p} login",
        "grant select, insert, update, delete on all tables in schema public to {p}",
        "grant usage on all sequences in schema public to {p}",
    ):
        await gateway.sql(statement)
    url = direct_url.replace(f"//{urlsplit(direct_url).username}", f"//{prefix}", 1)
    async with start_gateway(url, prefix=prefix, search_language="simple") as limited:
        assert await works(limited) == 6
        assert not (await limited.sql("select has_schema_privilege('public', 'create')"))[0][0]


async def test_a_dump_restores_to_a_working_product(gateway, direct_url, prefix, tmp_path):
    def run(program, *arguments):
        subprocess.run([find_programs(version) / program, *arguments], check=True)

    version = int((await gateway.sql("show server_version_num"))[0][0]) // 10_000
    for name in ("original", "restored"):
        await gateway.sql(f"create database {{p}}_{name}")
    original, restored = (
        direct_url.replace("/postgres?", f"/{prefix}_{name}?") for name in ("original", "restored")
    )
    everything = (
        "{ entries { nodes { id head { title terms { id } } } } auditLog { nodes { id } } }"
    )
    async with start_gateway(original) as first:
        await works(first)
        before = await first.admin(everything)
        run("pg_dump", "--format=custom", "--file", tmp_path / "dump", original)
    run("pg_restore", "--exit-on-error", "--no-owner", "--dbname", restored, tmp_path / "dump")
    async with start_gateway(restored) as second:
        after = await Client(second.http, first.admin.token)(everything)
        assert after["entries"] == before["entries"]
        assert before["auditLog"]["nodes"][0] in after["auditLog"]["nodes"]
        assert await works(second) == 12
