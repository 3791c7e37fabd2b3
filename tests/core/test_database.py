"""The database as operators run it: silent, pooled, restricted, crashed and restored."""

import asyncio
import os
import re
import signal
import subprocess
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from sqlalchemy import Text, bindparam, literal, select

from app.commands import checking
from app.config import AppConfig
from domain.core.actors import OPERATOR
from domain.core.errors import Unavailable
from services.routing import router
from stores.content.entries import EntryStore
from stores.core import pool
from stores.core.cluster import find_programs, private_cluster
from stores.core.sql import Statement
from tests.support.bouncer import bouncer
from tests.support.cable import Cable
from tests.support.cases import ROOT
from tests.support.client import Client, eventually
from tests.support.gateway import start_gateway
from tests.support.routing import OUTPUT, ids_on, item, log_of, route, subscribed

pytestmark = [pytest.mark.tasks, pytest.mark.own_tables]

CREATE = 'mutation { createEntry(content: {title: "Once"}) { id } }'


async def test_a_frozen_process_does_not_keep_its_locks(launch, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 1)
    frozen = await launch(work=False)
    monkeypatch.undo()
    other = await launch(work=False)

    async def freeze():
        async with frozen.product.transaction(OPERATOR) as unit:
            await router.lock(unit)
            assert (await route(other.editor, item("a")))["accepted"] == 1

    with pytest.raises(Unavailable):
        await freeze()
    assert await ids_on(other, "content:sea") == ["a"]


async def test_a_private_cluster_that_dies_comes_back(tmp_path):
    with private_cluster(tmp_path) as url:
        async with start_gateway(url) as gateway:
            await gateway.editor.create()
            pid_file = tmp_path / "postgres/postmaster.pid"
            os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT)
            await eventually(lambda: not pid_file.exists())
            await eventually(gateway.anonymous.is_ready, timeout=30)
            assert await gateway.anonymous.feed() == ["tide-tables"]


async def test_a_database_that_falls_silent_holds_up_no_request(gateway, direct_url, prefix):
    async with (
        Cable(direct_url) as cable,
        start_gateway(cable.url, prefix=prefix, statement_timeout_seconds=600) as behind,
    ):
        await behind.editor.create()
        cable.plugged.clear()
        for _ in range(2):  # those under way, and those that come later
            answers = await asyncio.gather(*(behind.editor.post(CREATE) for _ in range(40)))
            assert {
                (each.status_code, each.json()["errors"][0]["extensions"]["code"])
                for each in answers
            } == {(503, "database.unavailable")}
        cable.plugged.set()
        await eventually(behind.anonymous.is_ready)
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


async def test_the_runtime_role_cannot_create_tables(gateway, direct_url, prefix, capsys):
    await gateway.sql("create role {p} login")
    url = direct_url.replace(f"//{urlsplit(direct_url).username}", f"//{prefix}", 1)
    for grant in re.findall("GRANT .*;", (ROOT / "docs/deploying.md").read_text()):
        assert await checking.run(AppConfig(prefix=prefix), url) == 1
        await gateway.sql(grant.replace("masthead_runtime", prefix))
    assert await checking.run(AppConfig(prefix=prefix), url) == 0
    assert "The role lacks USAGE on" in capsys.readouterr().out
    async with start_gateway(url, prefix=prefix, search_language="simple") as limited:
        assert await works(limited) == 6
        assert not (await limited.sql("select has_schema_privilege('public', 'create')"))[0][0]


@pytest.mark.port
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
        await eventually(lambda: first.sql("select from {p}_messages offset 5"))
        before = await first.admin(everything)
        run("pg_dump", "--format=custom", "--file", tmp_path / "dump", original)
        await route(first.editor, *(item(f"lost-{n}") for n in range(10)))
        cursor = (await log_of(first, "content:sea"))[-1]["cursor"]
    run("pg_restore", "--exit-on-error", "--no-owner", "--dbname", restored, tmp_path / "dump")
    async with start_gateway(restored) as second:
        after = await Client(second.http, first.admin.token)(everything)
        assert after["entries"] == before["entries"]
        assert before["auditLog"]["nodes"][0] in after["auditLog"]["nodes"]
        async with second.reader.subscribe(OUTPUT, after=cursor) as subscription:
            await subscribed(second)
            await route(second.editor, item("new"))
            assert (await subscription.next())["itemId"] == "new"
        assert await works(second) == 12


async def test_a_constant_is_never_taken_for_a_parameter(gateway):
    text = "$1::TEXT[] %(word)s :word"
    statement = Statement(select(literal(text), bindparam("word", type_=Text)))
    (row,) = await gateway.product.read(statement.all, word="given")
    assert tuple(row) == (text, "given")


async def test_a_transaction_sends_the_writes_that_still_wait(gateway, editor):
    entry = await editor.create()
    async with gateway.product.transaction(OPERATOR) as unit:
        locked = await gateway.product.store(EntryStore).lock(unit.conn, entry["id"])
        gateway.product.store(EntryStore).put(unit.writes, replace(locked, retraction="Sent"))
    assert await editor.entry(entry, "retraction") == {"retraction": "Sent"}


async def test_a_full_disk_is_named_and_the_server_is_not_ready(gateway, editor):
    await gateway.sql("""create function {p}_full() returns trigger language plpgsql
        as 'begin raise disk_full; end'""")
    await gateway.sql(
        "create trigger no_room before insert on {p}_revisions execute function {p}_full()"
    )
    assert (await editor.refused(CREATE))["code"] == "database.full"
    assert not await editor.is_ready()


@pytest.mark.parametrize("fields", ["head { title }", "head { blockers { code } gate { codes } }"])
async def test_a_purge_in_the_middle_of_a_query_is_no_error(gateway, editor, monkeypatch, fields):
    _, doomed = [await editor.create(name) for name in ("Kept", "Doomed")]
    page, purged = gateway.product.page, []

    async def page_then_purge(*arguments, **where):
        found = await page(*arguments, **where)
        if not purged:
            purged.append(
                await gateway.admin.mutate("purgeEntry", "", entryId=doomed["id"], reason="Asked")
            )
        return found

    monkeypatch.setattr(gateway.product, "page", page_then_purge)
    nodes = (await editor(f"{{ entries {{ nodes {{ slug {fields} }} }} }}"))["nodes"]
    assert [node["slug"] for node in nodes] == ["kept"]
