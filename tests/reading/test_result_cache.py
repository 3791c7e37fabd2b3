"""Whole results are used again, and are never stale."""

import asyncio
import random

import pytest

from services.reading import reading, sitemaps
from tests.support.client import mutation
from tests.support.site import LONG

SHOWN = "id title retraction terms { name parent { name } }"
QUERIES = [
    f"{{ feed {{ totalCount pageInfo {{ endCursor }} nodes {{ {SHOWN} }} }} }}",
    f'{{ feed(term: "sea") {{ nodes {{ {SHOWN} }} }} }}',
    f'{{ search(text: "tide") {{ totalCount nodes {{ {SHOWN} }} }} }}',
    *(f'{{ publication(slug: "page-{n}") {{ {SHOWN} }} }}' for n in range(3)),
]


async def test_a_repeat_runs_no_resolver_unless_it_has_a_token(gateway, editor, monkeypatch):
    await editor.create()
    feeds, feed = [], reading.feed
    monkeypatch.setattr(reading, "feed", lambda *given: feeds.append(given) or feed(*given))
    answers = [await gateway.anonymous.post(QUERIES[0]) for _ in range(5)]
    assert len({(each.text, each.headers["surrogate-key"]) for each in answers}) == 1
    assert len(feeds) == 3  # the first loads, and the third learns the count
    await gateway.reader(QUERIES[0])
    assert len(feeds) == 4


@pytest.mark.parametrize("seed", range(3))
async def test_a_caching_server_answers_as_one_without_a_cache(launch, seed):
    cached, plain = await launch(), await launch(api={"memory_mb": 0})
    rng, editor = random.Random(seed), plain.editor
    names = ["Sea", "Land", "Sky"]
    terms = [(await editor.mutate("createTerm", "id", name=name))["id"] for name in names]
    ids = [(await editor.create(slug=f"page-{n}"))["id"] for n in range(3)]
    for step in range(30):
        entry, (term, other) = {"entryId": rng.choice(ids)}, rng.sample(terms, 2)
        content = {"title": f"{rng.choice(['Tide', 'Wind'])} {step}", "terms": [{"id": term}]}
        save = {"slug": f"page-{rng.randrange(3)}", "content": content, "publish": True}
        name, arguments = rng.choice(
            [
                *[("upsertEntry", save)] * 3,
                ("unpublish", entry),
                ("setVisibility", entry | {"visibility": rng.choice(["PUBLIC", "PRIVATE"])}),
                ("renameTerm", {"id": term, "name": f"Name {step}"}),
                ("moveTerm", {"id": term, "parentId": other}),
            ]
        )
        answer = (await editor.post(mutation(name, "id", arguments), **arguments)).json()
        assert "errors" not in answer or answer["errors"][0]["extensions"]["code"] == "term.cycle"
        for query in QUERIES:
            right = await plain.anonymous(query)
            assert [await cached.anonymous(query) for _ in range(3)] == [right] * 3


async def test_crawlers_that_come_together_share_one_sitemap(gateway, editor, monkeypatch):
    await editor.create()
    for _ in range(2):  # the second learns the proof
        await gateway.http.get("/sitemap.xml")
    await editor.create("Ferry", body=LONG)
    builds, build = [], sitemaps.build
    monkeypatch.setattr(sitemaps, "build", lambda *given: builds.append(given) or build(*given))
    answers = await asyncio.gather(*(gateway.http.get("/sitemap.xml") for _ in range(6)))
    assert all("/posts/ferry" in each.text for each in answers)
    assert len(builds) == 1
