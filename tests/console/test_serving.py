"""The console's files, and the parts of the API that are there for editor UIs."""

import re

from graphql import parse, validate

from app.console.routes import STATIC
from app.graphql.schema import build_schema
from tests.support.issuer import running_issuer


async def test_its_files_are_small_and_revalidated(gateway):
    page = await gateway.http.get("/console")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy

    size = page.num_bytes_downloaded
    for file in [*STATIC.rglob("*.js"), *STATIC.rglob("*.css")]:
        if file.parent.name not in {"graphiql", "react"}:
            answer = await gateway.http.get(f"/console/{file.relative_to(STATIC)}")
            assert answer.content == file.read_bytes()
            size += answer.num_bytes_downloaded
    assert size < 350_000

    again = await gateway.http.get(answer.url, headers={"If-None-Match": answer.headers["etag"]})
    assert again.status_code == 304
    assert (await gateway.http.get("/console/routes.py")).status_code == 404


async def test_a_browser_keeps_the_files_of_this_version_only(gateway):
    page = (await gateway.http.get("/console")).text
    (version,) = set(re.findall(r'"/console/main\.js(\?v=\w+)"', page))
    for query, kept in ((version, True), ("?v=older", False), ("", False)):
        answer = await gateway.http.get(f"/console/main.js{query}")
        assert ("immutable" in answer.headers["cache-control"]) is kept


async def test_it_can_be_switched_off(launch):
    gateway = await launch(console={"enabled": False})
    for path in ("/console", "/console/main.js", "/console/settings.json"):
        assert (await gateway.http.get(path)).status_code == 404


async def test_it_still_takes_tokens_while_the_issuer_is_down(launch):
    with running_issuer() as issuer:
        settings = issuer.settings
    gateway = await launch(oidc=settings)
    assert (await gateway.http.get("/console")).status_code == 200
    assert (await gateway.http.get("/console/settings.json")).json()["issuer"] is None


async def test_the_explorers_examples_run(gateway):
    examples = re.findall("`(.*?)`", (STATIC / "explorer/examples.js").read_text(), re.S)
    *operations, subscription = examples
    assert [bool(await gateway.editor(each)) for each in operations] == [True] * 3
    assert validate(build_schema(), parse(subscription)) == []


async def test_a_draft_is_judged_by_its_own_text(launch):
    fields = {"depth": {"type": "number", "required": True}}
    gateway = await launch(gate={"min_words": 3}, types={"post": {"fields": fields}})
    entry = await gateway.editor.create(body="One two three", fields={"depth": 1})
    draft = await gateway.editor.mutate(
        "saveDraft",
        "blockers { code } gate { reasons { detail } }",
        entryId=entry["id"],
        baseRevision=1,
        expectedVersion=0,
        content={"body": "One", "fields": {}},
    )
    assert draft["blockers"] == [{"code": "field.required"}]
    assert draft["gate"]["reasons"] == [{"detail": "1 of 3 words"}]


async def test_a_settlement_covers_only_the_conflicts_that_were_seen(gateway, editor):
    entry = await editor.create("Title", body="One.\n\nTwo.\n\nThree.\n")
    ours = {"title": "Ours", "body": "One, ours.\n\nTwo, ours.\n\nThree.\n"}
    of_entry = {"entryId": entry["id"]}
    await editor.mutate(
        "saveDraft", "version", **of_entry, baseRevision=1, expectedVersion=0, content=ours
    )
    entry = await gateway.admin.save(entry, title="Theirs")
    await gateway.admin.save(entry, body="One.\n\nTwo, theirs.\n\nThree, theirs.\n")

    commit = {**of_entry, "expectedVersion": 1}
    stale = await editor.refusal_of("commitDraft", **commit, settle={"revision": 2, "keep": "OURS"})
    assert (stale["code"], stale["current"]) == ("revision.merge_conflict", 3)
    settled = await editor.mutate(
        "commitDraft",
        "head { title body } people { name }",
        **commit,
        settle={"revision": 3, "keep": "THEIRS"},
    )
    body = "One, ours.\n\nTwo, theirs.\n\nThree, theirs.\n"
    assert settled["head"] == {"title": "Theirs", "body": body}
    assert [each["name"].split("-")[0] for each in settled["people"]] == ["editor", "admin"]


def test_serve_prints_a_sign_in_link_only_for_a_given_token(masthead, capfd):
    token = masthead.token()
    url = masthead.serve(CONSOLE_TOKEN=token).url
    masthead.serve(CONSOLE_TOKEN="")
    assert re.findall(r"\S*#token=\S*", capfd.readouterr().out) == [f"{url}/console#token={token}"]
