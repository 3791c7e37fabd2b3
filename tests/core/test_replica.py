"""Public reads on a real streaming replica, which lags, freezes, dies and loses its primary."""

import asyncio
import re
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from app.commands import checking
from app.config import AppConfig
from domain.core.actors import OPERATOR, Secrecy
from domain.core.errors import SetupError
from domain.publishing.publications import PublicationRef
from services.publishing import rebuilding
from services.publishing.catching_up import Progress
from services.reading import reading
from stores.core import replica as replica_reads
from tests.support.client import eventually
from tests.support.gateway import start_gateway
from tests.support.postgres import Postgres, running_replica
from tests.support.site import answer

TITLES = "{ feed { nodes { title terms { name } } } }"


@pytest.fixture(scope="module")
def servers():
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        primary = Postgres(Path(name), "-c fsync=off -c wal_keep_size=128MB")
        primary.start()
        stack.callback(primary.stop)
        yield primary, stack.enter_context(running_replica(Path(name), primary, "-c fsync=off"))


@pytest.fixture
def replica(servers):
    return servers[1]


@pytest.fixture
def start(servers, prefix, monkeypatch):
    monkeypatch.setattr(replica_reads, "REST_SECONDS", 0.05)
    primary, replica = servers
    given = {"prefix": prefix, "database_read_url": replica.url, "work": False, "port": False}
    return lambda **settings: start_gateway(primary.url, **given | settings)


@pytest.fixture
async def gateway(start):
    async with start() as gateway:
        yield gateway


async def titles(gateway):
    return [node["title"] for node in (await gateway.anonymous(TITLES))["nodes"]]


async def on_replica(gateway, ask=titles):
    """Give the first answer for which the primary was asked nothing but its position."""
    reads = gateway.product.replica.reads

    async def once():
        before = reads.copy()
        found = await ask(gateway)
        return (reads - before).keys() == {"replica"} and [found]

    return (await eventually(once))[0]


async def test_only_public_reads_go_there_and_they_see_each_write(gateway):
    entry, reads = await gateway.editor.create("Ferry"), gateway.product.replica.reads
    assert await gateway.editor.feed() == ["ferry"]
    assert not reads
    assert await on_replica(gateway) == ["Ferry"]
    assert await on_replica(gateway, lambda g: answer(g, "/posts/ferry")) == (200, None)
    search = '{ search(text: "ferry") { totalCount } }'
    assert await on_replica(gateway, lambda g: g.anonymous(search)) == {"totalCount": 1}
    for n in range(15):
        entry = await gateway.editor.save(entry, title=f"Ferry {n}")
        assert await asyncio.gather(*(titles(gateway) for _ in range(4))) == [[f"Ferry {n}"]] * 4
    metrics = (await gateway.http.get("/metrics")).text
    assert re.search(rf'reads_total{{on="replica",worker="\d+"}} {reads["replica"]}\.0', metrics)


async def test_concurrent_requests_share_the_check(gateway, monkeypatch):
    await gateway.editor.create("Ferry")
    await on_replica(gateway)
    checks, check = [], replica_reads.ReplicaReads._check

    def counted(self):
        checks.append(self)
        return check(self)

    monkeypatch.setattr(replica_reads.ReplicaReads, "_check", counted)
    asked = (f'{{ search(text: "word{n}") {{ totalCount }} }}' for n in range(40))
    await asyncio.gather(*map(gateway.anonymous, asked))
    assert 0 < len(checks) < 10


async def test_a_paused_one_gives_nothing_stale(start, gateway, replica, monkeypatch):
    entry = await gateway.editor.create("Ferry")
    await gateway.editor.create("Trial", category="courts")
    await on_replica(gateway)
    await replica.sql("select pg_wal_replay_pause()")
    try:
        await gateway.editor.save(entry, title="Barge")
        assert await titles(gateway) == ["Trial", "Barge"]
        monkeypatch.setattr(rebuilding, "AT_ONCE", 0)
        async with start(gate={"sensitive_categories": ["courts"]}, rendering={"nofollow": True}):
            assert await titles(gateway) == ["Barge"]
            assert await answer(gateway, "/posts/trial") == (404, None)
    finally:
        await replica.sql("select pg_wal_replay_resume()")
    assert await on_replica(gateway) == ["Barge"]
    assert await answer(gateway, "/search?q=barge") == (503, None)


async def test_a_rebuild_that_a_writer_saw_end_is_not_read_unfinished(
    start, gateway, replica, monkeypatch
):
    entry = await gateway.editor.create("Ferry", body="# Tide")
    monkeypatch.setattr(rebuilding, "AT_ONCE", 0)
    async with start(rendering={"heading_shift": 2}) as other:
        await gateway.runtime.refresh()
        product, ref = gateway.product, PublicationRef(entry["id"], 0, 0, None, Secrecy.LISTED)
        await on_replica(gateway, lambda g: g.anonymous("{ feed { totalCount } }"))
        with replica_reads.public_request():
            await reading.terms_by_id(product, [["trm_none"]])  # the request has had its check
            await replica.sql("select pg_wal_replay_pause()")
            try:
                await other.product.service(Progress).finish()
                async with product.transaction(OPERATOR) as unit:
                    await product.service(Progress).require_derived(unit.conn)
                    (shown,) = await reading.load(product, [ref], frozenset({"html"}))
            finally:
                await replica.sql("select pg_wal_replay_resume()")
    assert shown.html.startswith("<h3")


async def test_one_that_lags_a_little_is_waited_for(gateway, replica, monkeypatch):
    entry = await gateway.editor.create("Ferry")
    await on_replica(gateway)
    monkeypatch.setattr(replica_reads, "WAIT_SECONDS", 10)
    await replica.sql("alter system set recovery_min_apply_delay = '200ms'")
    await replica.sql("select pg_reload_conf()")
    try:
        before = gateway.product.replica.reads.copy()
        for title in ("Barge", "Tug"):
            await gateway.editor.save(entry, title=title)
            assert await titles(gateway) == [title]
            entry["head"]["number"] += 1
        assert (gateway.product.replica.reads - before).keys() == {"replica"}
    finally:
        await replica.sql("alter system reset recovery_min_apply_delay")
        await replica.sql("select pg_reload_conf()")


async def test_a_frozen_or_dead_one_costs_only_time(start, gateway, replica):
    entry = await gateway.editor.create("Ferry")
    await on_replica(gateway)
    with replica.frozen():
        began = time.monotonic()
        assert await asyncio.gather(*(titles(gateway) for _ in range(5))) == [["Ferry"]] * 5
        assert time.monotonic() - began < 5
    await on_replica(gateway)
    replica.stop()
    try:
        assert await titles(gateway) == ["Ferry"]
        await gateway.editor.save(entry, title="Barge")
        async with start() as started_without:
            assert await titles(started_without) == ["Barge"]
            assert await started_without.anonymous.is_ready()
            await eventually(lambda: started_without.product.replica.problem)
            metrics = (await started_without.http.get("/metrics")).text
            assert re.search(r"masthead_replica_usable{.*} 0\.0", metrics)
    finally:
        replica.start()
    assert await on_replica(gateway) == ["Barge"]


async def test_one_with_commits_that_a_failover_lost_is_not_used(servers, gateway, replica):
    primary, entry = servers[0], await gateway.editor.create("Kept")
    primary.back_up()
    await gateway.editor.save(entry, title="Lost")
    for _ in range(3):  # its position is far ahead of the backup's
        await primary.sql("select txid_current(), pg_switch_wal()")
    assert await on_replica(gateway) == ["Lost"]
    await asyncio.to_thread(primary.fail_over)
    await eventually(gateway.anonymous.is_ready)
    for _ in range(5):
        assert await titles(gateway) == ["Kept"]
        await asyncio.sleep(0.06)
    replica.stop()
    await asyncio.to_thread(replica.follow, primary)
    assert await on_replica(gateway) == ["Kept"]


async def test_the_two_addresses_cannot_be_mixed_up(servers, gateway, prefix, capsys):
    primary, replica = servers
    await on_replica(gateway)
    with pytest.raises(SetupError, match="DATABASE_URL leads to a standby"):
        await start_gateway(replica.url, prefix=prefix).__aenter__()
    for url, line in ((replica.url, "ok      replica"), (primary.url, "FAILED  replica")):
        await checking.run(AppConfig(prefix=prefix, database_read_url=url), primary.url)
        assert line in capsys.readouterr().out
