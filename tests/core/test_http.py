"""GraphQL over HTTP, and two servers on one database."""

import json
from hashlib import sha256

import pytest
from graphql import get_introspection_query

from services.reading import reading
from tests.support.client import Client
from tests.support.gateway import http_client

pytestmark = pytest.mark.port

FEED = "{ feed { nodes { title } } }"
MODERN = {"Accept": "application/graphql-response+json"}


async def test_get_revalidates(gateway, editor):
    first = await gateway.http.get("/graphql", params={"query": FEED})
    again = {"params": {"query": FEED}, "headers": {"If-None-Match": first.headers["ETag"]}}
    assert first.headers["Cache-Control"] == "public, no-cache"
    assert first.headers["Surrogate-Control"] == "max-age=0"
    assert (await gateway.http.get("/graphql", **again)).status_code == 304
    await editor.create()
    assert "Tide tables" in (await gateway.http.get("/graphql", **again)).text
    private = await gateway.http.get("/graphql", params={"query": FEED}, headers=editor.headers)
    assert private.headers["Cache-Control"] == "private, no-cache"


async def test_statuses(gateway):
    http, mutation = gateway.http, 'mutation { unpublish(entryId: "x") { id } }'
    as_json = {"Content-Type": "application/json"}
    for request, status in [
        (http.get("/graphql", params={"query": mutation}), 405),
        (http.put("/graphql"), 405),
        (http.post("/graphql", content=json.dumps({"query": FEED})), 415),
        (http.post("/graphql", content=b"{\xff", headers=as_json), 400),
        (http.post("/graphql", content=b"[" * 100_000, headers=as_json), 400),
        (http.post("/graphql", json=[{"query": FEED}]), 400),
        (http.post("/graphql", json={"query": FEED, "variables": "x"}), 400),
        (http.post("/graphql", json={"query": "{"}, headers=MODERN), 400),
        (http.post("/graphql", json={"query": "{ none }"}), 200),
        (http.post("/graphql", json={"query": "{ a" * 3000}), 200),
        (http.post("/graphql", json={"query": FEED, "operationName": "None"}), 200),
        (http.post("/graphql", json={"query": mutation}, headers=MODERN), 200),
    ]:
        response = await request
        assert response.status_code == status
        assert response.json()["errors"][0]["extensions"]["code"] != "internal"


async def test_an_internal_error_tells_nothing(gateway, monkeypatch):
    monkeypatch.setattr(reading, "feed", lambda *_: gateway.sql("select secret from nowhere"))
    (error,) = (await gateway.anonymous.post(FEED)).json()["errors"]
    assert error["message"] == "Something went wrong on the server."
    assert error["extensions"] == {"code": "internal", "status": 500}


async def test_persisted_queries(gateway):
    extensions = {"persistedQuery": {"version": 1, "sha256Hash": sha256(FEED.encode()).hexdigest()}}

    async def by_hash():
        return (
            await gateway.http.get("/graphql", params={"extensions": json.dumps(extensions)})
        ).json()

    async def register(query):
        return await gateway.http.post("/graphql", json={"query": query, "extensions": extensions})

    assert (await register("{ __typename }")).status_code == 400
    assert (await by_hash())["errors"][0]["message"] == "PersistedQueryNotFound"
    assert (await register(FEED)).json() == await by_hash() == {"data": {"feed": {"nodes": []}}}


async def test_introspection_is_within_the_limits_and_compressed(gateway):
    response = await gateway.anonymous.post(get_introspection_query())
    assert response.headers["Content-Encoding"] == "gzip"
    assert response.json()["data"]["__schema"]["queryType"]["name"] == "Query"


@pytest.mark.parametrize(
    ("origins", "allowed"), [([], None), (["https://ui.example"], "https://ui.example")]
)
async def test_cors(launch, origins, allowed):
    gateway = await launch(api={"cors_origins": origins})
    asking = {"Origin": "https://ui.example", "Access-Control-Request-Method": "POST"}
    response = await gateway.http.options("/graphql", headers=asking)
    assert response.headers.get("Access-Control-Allow-Origin") == allowed


async def test_a_change_through_one_process_is_in_the_next_answer_of_another(masthead):
    token, one, other = masthead.token(), masthead.serve(), masthead.serve("--no-tasks")
    async with http_client(one.url) as writing, http_client(other.url) as reading:
        editor, member, public = Client(writing, token), Client(reading, token), Client(reading)
        entry = await editor.create("Old", terms=[{"name": "Sea"}])

        async def seen(client):
            shown = await client.publication(entry, "title terms { name }")
            feed = await client('{ feed(term: "sea") { nodes { title terms { name } } } }')
            assert feed["nodes"] in ([], [shown])
            return shown and (shown["title"], shown["terms"][0]["name"], len(feed["nodes"]))

        assert await seen(public) == await seen(public) == ("Old", "Sea", 1)
        await editor.save(entry, title="New")
        assert await seen(public) == ("New", "Sea", 1)
        sea = await editor('{ term(slug: "sea") { id } }')
        await editor.mutate("renameTerm", "id", id=sea["id"], name="Ocean")
        assert await seen(public) == ("New", "Ocean", 1)
        await editor.mutate("setVisibility", entryId=entry["id"], visibility="PRIVATE")
        assert await seen(member) == await seen(member) == ("New", "Ocean", 0)
        assert await seen(public) is None
        await editor.mutate("unpublish", entryId=entry["id"])
        assert await seen(member) is None


async def test_an_event_stream_carries_a_validation_error(gateway):
    query, headers = {"query": "subscription { nothing }"}, {"Accept": "text/event-stream"}
    response = await gateway.http.post("/graphql", json=query, headers=headers)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert response.text.split()[:2] == ["event:", "next"]
    assert "nothing" in response.text
