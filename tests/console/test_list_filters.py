"""The filters and checks that the API has for the console's screens."""

import pytest

from tests.support.client import eventually

LATER = "2099-01-0{}T00:00:00Z"


async def listed(client, field, arguments, key):
    page = await client(f"{{ {field}({arguments}) {{ totalCount nodes {{ {key} }} }} }}")
    assert page["totalCount"] == len(page["nodes"])
    return [node[key] for node in page["nodes"]]


async def test_entries_by_mark_and_by_autosaved_title(gateway, editor):
    down, wrong, asked, typed = [{"entryId": (await editor.create(n))["id"]} for n in "abcd"]
    await editor.mutate("takeDown", **down, reason="Legal")
    await editor.mutate("retract", **wrong, notice="Wrong")
    await editor.mutate("submitForReview", **asked, revision=1)
    draft = {**typed, "baseRevision": 1, "expectedVersion": 0}
    await editor.mutate("saveDraft", "version", **draft, content={"title": "100% Ferries"})
    for mark, slug in zip(("TAKEN_DOWN", "RETRACTED", "IN_REVIEW", "UNSAVED"), "abcd", strict=True):
        assert await listed(editor, "entries", f"mark: {mark}", "slug") == [slug]
    assert await listed(editor, "entries", 'draftTitle: "% ferr"', "slug") == ["d"]
    assert await listed(editor, "entries", 'draftTitle: "1%s"', "slug") == []
    assert await listed(gateway.author, "entries", 'draftTitle: "ferr"', "slug") == []
    await editor.mutate("discardDraft", **typed, expectedVersion=1)
    assert await listed(editor, "entries", "mark: UNSAVED", "slug") == []


async def test_redirects_jobs_and_releases_are_narrowed(editor):
    entry = {"entryId": (await editor.create("Gone"))["id"]}
    await editor.mutate("unpublish", **entry)
    await editor.mutate("setRedirect", "path", path="/café", to="https://far.example/")
    assert len(await listed(editor, "redirects", "first: 9", "path")) == 2
    for arguments in ("dormant: false", 'text: "Café"', 'text: "far.ex"'):
        assert await listed(editor, "redirects", arguments, "location") == ["https://far.example/"]

    for day in (1, 2, 3):
        await editor.mutate("schedulePublish", "id", **entry, revision=1, at=LATER.format(day))
    bounds = f'since: "{LATER.format(2)}", before: "{LATER.format(3)}"'
    (time,) = await listed(editor, "scheduledJobs", bounds, "runAt")
    assert time.startswith("2099-01-02")

    await editor.mutate("createRelease", "id", name="With", members=[entry | {"revision": 1}])
    await editor.mutate("createRelease", "id", name="Without")
    assert await listed(editor, "releases", f'entryId: "{entry["entryId"]}"', "name") == ["With"]


async def test_a_bulk_edit_of_no_ids_matches_nothing(editor):
    await editor.create(body="Harbor")
    change = {"replace": {"find": "Harbor", "replaceWith": "Port"}}
    trial = await editor.mutate("bulkEdit", "matched", filter={}, ids=[], change=change)
    assert trial == {"matched": 0}


@pytest.mark.tasks
async def test_an_emptied_release_does_not_go_out(editor):
    release = await editor.mutate("createRelease", "id", name="Spring")
    await editor.mutate("scheduleRelease", "id", **release, at="2020-01-01T00:00:00Z")

    async def errors():
        jobs = await editor("{ scheduledJobs { nodes { lastError } } }")
        return [job["lastError"] for job in jobs["nodes"] if job["lastError"]]

    assert "held no entries" in (await eventually(errors))[0]
    assert await listed(editor, "releases", "state: OPEN", "name") == ["Spring"]


async def test_a_channels_name_is_not_spaces(gateway):
    names = {"slug": "desk", "redisChannel": "desk"}
    assert (await gateway.admin.refusal_of("createChannel", "id", name=" ", **names))[
        "field"
    ] == "name"
    made = await gateway.admin.mutate("createChannel", "name", name="Desk ", **names)
    assert made == {"name": "Desk"}
    again = {"name": "Other", "slug": "other", "redisChannel": "desk "}
    assert (await gateway.admin.refusal_of("createChannel", "id", **again))[
        "code"
    ] == "channel.exists"
