"""Concurrent writes share a commit, and each still stands or falls alone."""

import asyncio
import random
from contextvars import ContextVar

import pytest

from domain.core.actors import OPERATOR
from services.editing import group_commit
from stores.content.entries import EntryStore
from tests.support.client import eventually, mutation
from tests.support.files import upload

SAVED = "id slug head { number title }"


@pytest.fixture(autouse=True)
def whole_groups(monkeypatch):
    """However slow the machine, a burst forms groups of growing size."""
    monkeypatch.setattr(group_commit, "HOLDS_UP_NEXT", 1)
    monkeypatch.setattr(group_commit, "PATIENCE", 1)


async def upsert(client, slug, *, publish=True, expected=None, **content):
    """Gives the entry, or the code of the refusal."""
    call = {"slug": slug, "content": content, "publish": publish, "expectedRevision": expected}
    answer = (await client.post(mutation("upsertEntry", SAVED, call), **call)).json()
    if "errors" in answer:
        return answer["errors"][0]["extensions"]["code"]
    return answer["data"]["upsertEntry"]


async def ten(editor):
    return [await editor.create(f"Page {n}", slug=f"page-{n}") for n in range(10)]


async def titles(gateway):
    return [row[0] for row in await gateway.sql("select title from {p}_publications order by slug")]


async def test_a_burst_shares_commits(gateway, editor):
    await ten(editor)
    await asyncio.gather(*(upsert(editor, f"page-{n}", title=f"New {n}") for n in range(10)))
    assert await titles(gateway) == [f"New {n}" for n in range(10)]
    ((commits,),) = await gateway.sql("select count(distinct xmin::text) from {p}_publications")
    assert commits <= 5


async def test_a_refusal_leaves_no_trace_and_fails_no_other(gateway, editor):
    await ten(editor)
    changes = [{"title": f"New {n}"} for n in range(10)]
    changes[5]["expected"] = 7
    # This one is refused after it has made a term and written its revision.
    changes[7] |= {"terms": [{"name": "Secret"}], "slug": "page-0"}
    calls = (
        upsert(editor, f"page-{n}", **change)
        if "slug" not in change
        else editor.refusal_of("upsertEntry", slug=f"page-{n}", content=change, publish=True)
        for n, change in enumerate(changes)
    )
    results = await asyncio.gather(*calls)
    assert (results[5], results[7]["code"]) == ("revision.conflict", "slug.taken")
    assert await titles(gateway) == [f"{'Page' if n in {5, 7} else 'New'} {n}" for n in range(10)]
    assert await gateway.sql("select from {p}_terms") == []
    assert len(await gateway.sql("select from {p}_revisions")) == 18
    assert len(await gateway.sql("select from {p}_audit where action = 'entry.saved'")) == 8


@pytest.mark.own_tables
@pytest.mark.parametrize("when", ["immediate", "deferred"])
async def test_only_what_commits_is_acknowledged(gateway, editor, when):
    await ten(editor)
    await gateway.sql("""create function {p}_fail() returns trigger language plpgsql
        as 'begin raise check_violation; end'""")
    await gateway.sql(f"""create constraint trigger fail after update on {{p}}_publications
        deferrable initially {when} for each row when (new.slug = 'page-6')
        execute function {{p}}_fail()""")
    results = await asyncio.gather(*(upsert(editor, f"page-{n}", title="New") for n in range(10)))
    failed = [n for n, result in enumerate(results) if isinstance(result, str)]
    assert failed == [6] if when == "immediate" else 6 in failed
    assert await titles(gateway) == [f"Page {n}" if n in failed else "New" for n in range(10)]


async def test_a_locked_entry_holds_up_only_its_own_writers(gateway, editor):
    entries = await ten(editor)
    async with gateway.product.transaction(OPERATOR) as unit:
        await unit.store(EntryStore).lock(unit.conn, entries[6]["id"])
        calls = [asyncio.create_task(upsert(editor, f"page-{n}", title="New")) for n in range(10)]
        await asyncio.gather(*calls[:6], *calls[7:])
        assert not calls[6].done()
    await calls[6]
    assert await titles(gateway) == ["New"] * 10


@pytest.mark.parametrize("seed", range(4))
async def test_bursts_end_as_their_writes_would_one_after_another(gateway, editor, seed):
    rng, saved = random.Random(seed), {}

    async def write(n):
        change = {"title": f"Title{n}", "publish": rng.random() < 0.7}
        if rng.random() < 0.5:
            change["terms"] = [{"name": name} for name in rng.sample(["A", "B", "C"], k=n % 3)]
        if rng.random() < 0.2:
            change["expected"] = rng.randrange(3)
        result = await upsert(editor, f"page-{rng.randrange(8)}", **change)
        if isinstance(result, str):
            assert result == "revision.conflict"
        else:
            saved[change["title"]] = result["id"], change["publish"]

    for burst in range(3):
        await asyncio.gather(*(write(20 * burst + n) for n in range(20)))

    history = await gateway.sql("""select entry_id, content->>'title', content->'terms'
        from {p}_revisions order by entry_id, number""")
    assert sorted(row[1] for row in history) == sorted(saved)
    live = {id: (title, terms or []) for id, title, terms in history if saved[title][1]}
    assert {id: (await editor.publication({"id": id}))["title"] for id in live} == {
        id: title for id, (title, _) in live.items()
    }
    for slug in "abc":
        listed = await gateway.anonymous(f'{{ feed(term: "{slug}") {{ nodes {{ id }} }} }}')
        assert {node["id"] for node in listed["nodes"]} == {
            id for id, (_, terms) in live.items() if slug in [term["slug"] for term in terms]
        }
    for id, (title, _) in live.items():
        found = await gateway.anonymous(f'{{ search(text: "{title}") {{ nodes {{ id }} }} }}')
        assert {"id": id} in found["nodes"]


async def test_a_head_is_indexed_though_a_check_sends_the_waiting_writes(launch):
    gateway = await launch(types={"post": {"fields": {"port": {"type": "text", "unique": True}}}})
    author, file = gateway.author, await upload(gateway.editor)
    first = await author.create("Ferry", publish=False)
    await gateway.editor.save(first, publish=False, body=(body := f"![Deck](media:{file})"))
    calls = (
        author.create(f"Tide {n}", publish=False, body=body, fields={"port": f"Port {n}"})
        for n in range(10)
    )
    await asyncio.gather(*calls)
    assert await author('{ entries(text: "tide") { totalCount } }') == {"totalCount": 10}
    for n in range(10):
        refusal = await author.refusal_of("createEntry", content={"fields": {"port": f"Port {n}"}})
        assert refusal["code"] == "field.taken"


async def test_a_caller_who_left_is_not_run_and_lends_no_one_its_request(gateway):
    request, ran, release = ContextVar("request"), [], asyncio.Event()

    async def call(name):
        async def change(_):
            ran.append(request.get())
            await release.wait()
            return name

        request.set(name)
        return await group_commit.commit(gateway.product, OPERATOR, group_commit.Target(), change)

    # Two groups of one are at work, so a third waits until it has two members.
    first, second, gone = (asyncio.create_task(call(name)) for name in ("a", "b", "gone"))
    await eventually(lambda: len(ran) == 2)
    gone.cancel()
    last = asyncio.create_task(call("last"))
    release.set()
    assert await asyncio.gather(first, second, last) == ["a", "b", "last"]
    assert sorted(ran) == ["a", "b", "last"]
