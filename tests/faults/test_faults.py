import asyncpg
import pytest

from tests.faults.checker import broken_promises
from tests.faults.load import SECRET
from tests.faults.trial import trial


@pytest.mark.timeout(240)
async def test_every_promise_holds_and_the_checker_notices_when_one_does_not():
    async with trial(seed=1, faults=4) as (load, broken):
        world, evidence = load.world, load.evidence
        assert broken == {}
        assert len(evidence.live) > 5
        assert all(evidence.cursors.values())

        conn = await asyncpg.connect(world.database_url)
        await conn.execute("""
            insert into masthead_messages (channel, kind, item_id, created_at)
            values ('content:sea', 'published', 'first-sea', now())""")
        await conn.close()
        world.receiver.accepted.clear()
        await world.editors[0].create(body=SECRET)
        await load.read_once()
        assert (await broken_promises(world, evidence)).keys() == {
            "every acknowledged write is there, once",
            "each channel has each item once",
            "each subscriber saw its log exactly",
            "every delivery arrived",
            "nothing unpublished was served",
        }

        world.stop_postgres()
        response = await world.readers[0].post("{ feed { totalCount } }")
        assert response.status_code == 503
        assert response.json()["errors"][0]["extensions"]["code"] == "database.unavailable"
