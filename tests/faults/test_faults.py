import asyncpg
import pytest

from tests.faults.checker import broken_promises
from tests.faults.load import OUTPUT, SECRET
from tests.faults.trial import trial
from tests.support.client import eventually


@pytest.mark.timeout(240)
async def test_every_promise_holds_and_the_checker_notices_when_one_does_not():
    async with trial(seed=1, faults=6) as (load, broken):
        world, evidence = load.world, load.evidence
        assert broken == {}
        assert len(evidence.live) > 5
        assert all(evidence.cursors.values())
        await eventually(load.reads_on_replica)

        await world.editors[0].create(body=SECRET)
        await load.read_once()
        conn = await asyncpg.connect(world.postgres.url)
        await conn.execute("""
            insert into masthead_messages (channel, kind, item_id, created_at)
            values ('content:sea', 'published', 'first-sea', now())""")
        await conn.execute("alter table masthead_redirects rename to lost")
        await conn.close()
        crash = await world.readers[0].http.get("/nowhere", headers={"Connection": "close"})
        assert crash.status_code == 500
        world.receiver.accepted.clear()
        evidence.owed.add("never sent")
        assert (await broken_promises(world, evidence)).keys() == {
            "every acknowledged write is there, once",
            "each channel has each item once",
            "each subscriber saw its log exactly",
            "a Redis consumer got each item once",
            "every delivery arrived",
            "nothing unpublished was served",
            "no server logged an error",
        }

        world.postgres.stop()
        response = await world.readers[0].post("{ feed { totalCount } }")
        assert response.status_code == 503
        assert response.json()["errors"][0]["extensions"]["code"] == "database.unavailable"
        async with world.editors[0].subscribe(OUTPUT, channel="content:sea") as stream:
            (error,) = (await stream.message())["payload"]
        assert error["extensions"]["code"] == "database.unavailable"
