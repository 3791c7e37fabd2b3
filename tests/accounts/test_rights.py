"""A scope holds for every field of the schema, and cannot be widened from within."""

import re
from types import SimpleNamespace

import pytest
from graphql import get_named_type, is_leaf_type, is_required_argument

from domain.core.actors import Role
from services.search import scoped_lists
from stores.core.audit import Tail
from stores.search import finder
from tests.accounts.test_access import SCHEMA, sample
from tests.support import files
from tests.support.client import Client
from tests.support.jobs import NOON, schedule
from tests.support.team import inbox, join

SETTINGS = {
    "api": {"max_cost": 10**9, "max_tokens": 10**6},
    "languages": ["en", "fr"],
    "types": {"post": {"fields": {"about": {"type": "reference"}}}, "note": {}},
}
SECRET = "Zebra"
WRITES_TO = ("entries", "revisions", "terms", "releases", "members", "jobs", "files", "comments")
WRITES_TO += ("drafts", "previews", "submissions", "attachments", "redirects", "presence")


def category(name, **more):
    return {"vocabulary": "category", "name": name, **more}


async def scoped(gateway, scope, role="EDITOR"):
    made = await gateway.admin.mutate(
        "createToken", "", name=f"{role} desk", role=role, scope=scope
    )
    return Client(gateway.http, made)


@pytest.fixture
async def desk(launch):
    gateway = await launch(**SETTINGS)
    terms = {}
    for name, parent in (("Sport", None), ("Sailing", "Sport"), ("Politics", None)):
        given = category(name, parentId=parent and terms[parent]["id"])
        terms[name] = await gateway.editor.mutate("createTerm", "id", **given)
    scope = {"types": ["post"], "terms": [terms["Sport"]["id"]], "languages": ["en"]}
    sport, sailing, politics = ([term] for term in terms.values())
    return SimpleNamespace(
        gateway=gateway,
        chief=gateway.editor,
        scope=scope,
        sport=sport,
        sailing=sailing,
        politics=politics,
    )


def everything(type, depth, above=()):
    """Select every field that needs no argument, this deep. A type within itself ends the walk."""
    if is_leaf_type(type := get_named_type(type)):
        return ""
    parts, depth = ["__typename"], 0 if type in above else depth
    for name, field in getattr(type, "fields", {}).items():
        is_leaf = is_leaf_type(get_named_type(field.type))
        needs_more = any(map(is_required_argument, field.args.values()))
        if name != "edges" and not needs_more and (is_leaf or depth):
            parts.append(name + "(first: 5)" * ("first" in field.args))
            parts.append(everything(field.type, depth - (name != "nodes"), (*above, type)))
    return f"{{ {' '.join(parts)} }}"


async def outside_work(desk, why, own):
    """An unpublished entry that fails one test of the scope, with all that can hang on it."""
    chief, picture = desk.chief, await files.upload(desk.chief, files.SVG, alt=SECRET)
    content = {
        "title": SECRET,
        "body": f"{SECRET} ![a](media:{picture})",
        "terms": [*(desk.politics if why == "terms" else desk.sport), {"name": SECRET}],
        "citations": [{"url": "https://source.example/", "sourceItemId": "x"}],
    }
    if why == "languages":
        entry = await chief.mutate(
            "createTranslation", entryId=own["id"], language="fr", content=content
        )
    elif why == "types":
        entry = await chief.create(type="note", publish=False, **content)
    else:
        entry = await chief.create(publish=False, fields={"about": own["id"]}, **content)
    of = {"entryId": entry["id"]}
    members = [of | {"revision": 1}, {"entryId": own["id"], "revision": 1}]
    await chief.mutate("submitForReview", **of, revision=1, note=f"{SECRET} @EDITOR desk")
    return {
        "entry": entry,
        "media": {"id": picture},
        "release": await chief.mutate("createRelease", "id", name=SECRET, members=members),
        "job": await schedule(chief, entry, NOON),
        "link": await chief.mutate("createPreviewLink", "id", **of, revision=1),
        "comment": await chief.mutate("addComment", "id", **of, body=SECRET),
        "term": (await chief.entry(entry, "head { terms { id } }"))["head"]["terms"][-1],
    }


def calls(ids):
    """Every root field, with each id in turn in all its arguments that need an id."""
    for root in (SCHEMA.query_type, SCHEMA.mutation_type, SCHEMA.subscription_type):
        is_query = root is SCHEMA.query_type
        for name, field in root.fields.items():
            takes_id = [k for k, a in field.args.items() if str(a.type) in {"ID", "ID!"}]
            given = {k: sample(a.type) for k, a in field.args.items() if is_required_argument(a)}
            given |= {"first": "5"} if "first" in field.args else {}
            named = [k for k in takes_id if k in given] or takes_id[:1]
            given |= dict.fromkeys(named, "$id")
            arguments = " ".join(f"{k}: {v}" for k, v in given.items())
            call = f"{name}({arguments})" if arguments else name
            head = root.name.lower() + "($id: ID!)" * bool(named)
            operation = f"{head} {{ {call} {everything(field.type, 2 * is_query)} }}"
            for id in ids if named else [None] * is_query:
                yield root.name, name, operation, id


@pytest.mark.port
async def test_no_field_shows_or_changes_what_is_outside_a_scope(desk):
    gateway, client = desk.gateway, await scoped(desk.gateway, desk.scope)
    own = await client.create("Regatta", terms=desk.sailing)
    *others, outside = [
        await outside_work(desk, why, own) for why in ("types", "languages", "terms")
    ]
    asked = [each["id"] for each in (*outside.values(), *(each["entry"] for each in others))]
    releases = [each["release"]["id"] for each in (*others, outside)]
    hidden = {each["id"] for work in (*others, outside) for each in work.values()}

    async def stored():
        return [await gateway.sql(f"select t::text from {{p}}_{t} t order by 1") for t in WRITES_TO]

    before, chief_sees = await stored(), set()
    for root, name, operation, id in calls([*asked, own["id"]]):
        if root == "Query":
            answer = (await client.post(operation, id=id)).text
            assert '"data"' in answer, answer
            assert SECRET.lower() not in answer.lower(), (name, id)
            # The log of their own entry does say that it was put in a release.
            known = {id, *releases * (name == "auditLog")}
            assert not [each for each in hidden - known if each in answer], (name, id)
            if name not in chief_sees and SECRET in (await desk.chief.post(operation, id=id)).text:
                chief_sees.add(name)
        elif id == own["id"]:
            continue
        elif root == "Mutation":
            assert SECRET not in (answer := await client.post(operation, id=id)).text
            assert answer.json()["errors"][0]["extensions"]["status"] < 500, name
        else:
            async with client.subscribe(operation, id=id) as subscription:
                assert (await subscription.message())["type"] == "error"
    assert await stored() == before
    assert chief_sees >= {  # so the walk would have noticed
        *("entry", "entries", "release", "releases", "reviewQueue", "scheduledJobs"),
        *("revisionsCiting", "terms", "media", "mediaLibrary", "entriesUsing"),
    }

    lists = ["entries", "reviewQueue", "releases", "scheduledJobs", "mediaLibrary", "notifications"]
    counts = await client("{ " + " ".join(f"{name} {{ totalCount }}" for name in lists) + " }")
    assert [each["totalCount"] for each in counts.values()] == [1, 0, 0, 0, 0, 0]
    for arguments in (f'text: "{SECRET}"', f'text: "{SECRET}" orderBy: [{{by: "title"}}]'):
        assert await client(f"{{ entries({arguments}) {{ totalCount }} }}") == {"totalCount": 0}
    for address in (outside["media"]["id"], outside["media"]["id"] + "?original=1"):
        assert await files.status(client, address) == 404
    named = {"title": "Mine", "terms": desk.sport, "body": f"![a](media:{outside['media']['id']})"}
    assert (await client.refusal_of("createEntry", content=named))["status"] == 404


async def test_no_one_moves_an_entry_across_the_border(desk):
    client, chief = await scoped(desk.gateway, desk.scope), desk.chief

    async def refused(name, selection="id", /, **arguments):
        return (await client.refusal_of(name, selection, **arguments))["code"] == "auth.forbidden"

    for arguments in [
        {"content": {}},
        {"content": {"terms": desk.politics}},
        {"content": {"terms": desk.sport}, "type": "note"},
        {"content": {"terms": desk.sport}, "language": "fr"},
    ]:
        assert await refused("createEntry", **arguments)
    keyed = Client(client.http, client.token)
    keyed.headers["Idempotency-Key"] = "1"
    assert (await keyed.refusal_of("createEntry", content={}))["code"] == "auth.forbidden"

    # Retagging its draft does not hand over a page that is live in another section.
    entry = await chief.create("Budget", terms=desk.politics)
    entry = await chief.save(entry, terms=desk.sport, publish=False)
    of = {"entryId": entry["id"]}
    assert await refused("unpublish", **of)
    assert await client("{ entries { totalCount } }") == {"totalCount": 0}
    await chief.mutate("publish", **of, revision=2)
    assert await client("{ entries { totalCount } }") == {"totalCount": 1}

    # Its first revision is still the other section's.
    away = {"terms": desk.politics}
    assert await refused("saveRevision", **of, expectedRevision=2, content=away)
    assert await refused("editLive", **of, expectedLive=2, content=away)
    assert await refused("publish", **of, revision=1)
    assert await refused("revert", **of, toRevision=1, expectedRevision=2)
    assert await refused("schedulePublish", **of, revision=1, at=NOON.isoformat())
    assert await refused("createRelease", name="Back", members=[of | {"revision": 1}])
    assert await refused("createTranslation", **of, language="fr")
    assert await refused("moveTerm", id=desk.politics[0]["id"], parentId=desk.sport[0]["id"])
    assert await refused("setRedirect", "path", path="/old", to="/new")

    other = await chief.create("Vote", terms=desk.politics)
    await chief.mutate("moveTerm", "id", id=desk.politics[0]["id"], parentId=desk.sailing[0]["id"])
    assert await client.entry(other, "id")
    await chief.mutate("moveTerm", "id", id=desk.politics[0]["id"])
    assert await client.entry(other, "id") is None


async def test_a_scoped_editor_does_all_an_editors_work_within_it(desk):
    client, chief = await scoped(desk.gateway, desk.scope), desk.chief
    shared, own = [await files.upload(chief, files.SVG + b" " * n) for n in (0, 1)]
    body = f"A tide ![a](media:{shared})"
    inside = await chief.create("In", body=f"{body} ![b](media:{own})", terms=desk.sailing)
    outside = await chief.create("Out", body=body, terms=desk.politics)
    await client.mutate("updateMedia", "id", id=own, input={"alt": "A boat"})
    refusal = await client.refusal_of("updateMedia", "id", id=shared, input={"alt": "A boat"})
    assert refusal["code"] == "auth.forbidden"

    edit = {
        "filter": {},
        "change": {"replace": {"find": "tide", "replaceWith": "wave"}},
        "name": "Words",
    }
    dry = await client.mutate("bulkEdit", "checksum", **edit)
    done = await client.mutate("bulkEdit", "release { id }", **edit, confirm=dry["checksum"])
    bodies = [(await chief.publication(each, "body"))["body"][:6] for each in (inside, outside)]
    assert bodies == ["A wave", "A tide"]
    assert await client("{ releases { nodes { id } } }") == {"nodes": [done["release"]]}
    await client.mutate("rollBackRelease", "id", **done["release"])
    job = await schedule(client, inside, NOON, None)
    assert await client("{ scheduledJobs { nodes { id } } }") == {"nodes": [job]}
    await client.mutate("cancelJob", "id", **job)


@pytest.mark.port
async def test_an_assigned_author_edits_the_entry_until_it_is_taken_back(desk):
    gateway, chief = desk.gateway, desk.chief
    ann = await join(gateway, "Ann", scope=desk.scope)
    picture = await files.upload(chief, files.SVG)
    entry = await chief.create(
        "Regatta", body=f"![a](media:{picture})", terms=desk.sport, publish=False
    )
    other = await chief.create("Vote", terms=desk.politics, publish=False)
    refusal = await chief.refusal_of("assignEntry", entryId=other["id"], personId=ann.id)
    assert refusal["code"] == "assignment.outside_rights"

    await chief.mutate("assignEntry", entryId=entry["id"], personId=ann.id)
    assert re.search("assigned “Regatta” to you", (await inbox(ann))[0][0])
    assert await ann("{ entries { nodes { assignee { name } } } }") == {
        "nodes": [{"assignee": {"name": "Ann"}}]
    }
    assert await chief(f'{{ entries(assignee: "{ann.id}") {{ totalCount }} }}') == {"totalCount": 1}
    assert (await files.media(ann, picture, "url"))["url"]
    entry = await ann.save(entry, title="Regatta results", publish=False)
    await chief.mutate("assignEntry", entryId=entry["id"])
    assert (await ann.entry(entry, "id"), await inbox(ann)) == (None, [])

    bob = await gateway.client(Role.AUTHOR)
    await chief.mutate(
        "assignEntry", entryId=entry["id"], personId=(await bob("{ viewer { id } }"))["id"]
    )
    watch = f'subscription {{ entryChanged(entryId: "{entry["id"]}") {{ action }} }}'
    async with bob.subscribe(watch) as watching:
        await bob("{ entries { totalCount } }")
        await chief.mutate("assignEntry", entryId=entry["id"])
        assert (await watching.message())["type"] == "error"


@pytest.mark.parametrize(
    ("role", "scope", "field"),
    [
        ("EDITOR", {"types": ["psot"]}, "scope.types"),
        ("EDITOR", {"types": []}, "scope.types"),
        ("EDITOR", {"terms": ["sport"]}, "scope.terms"),
        ("EDITOR", {"languages": ["xx"]}, "language"),
        ("ADMIN", {"types": ["post"]}, "scope"),
    ],
)
async def test_a_scope_that_would_mislead_is_refused(gateway, role, scope, field):
    refusal = await gateway.admin.refusal_of("createToken", "", name="x", role=role, scope=scope)
    assert refusal["field"] == field


@pytest.mark.parametrize("most", [1, 1000])
async def test_a_broad_scopes_list_and_count_are_never_stale(desk, monkeypatch, most):
    monkeypatch.setattr(scoped_lists, "MAX_KEPT", most)
    monkeypatch.setattr(finder, "FEW", 0)
    client, chief = await scoped(desk.gateway, desk.scope), desk.chief

    async def listed():
        page = await client("{ entries { totalCount nodes { slug } } }")
        return page["totalCount"], [each["slug"] for each in page["nodes"]]

    await chief.create("Vote", terms=desk.politics)
    assert await listed() == await listed() == (0, [])
    one, two = [await chief.create(title, terms=desk.sailing) for title in ("One", "Two")]
    assert await listed() == (2, ["two", "one"])
    await chief.save(one, terms=desk.politics, publish=False)
    assert await listed() == (1, ["two"])
    await chief.mutate("deleteEntry", entryId=two["id"])
    assert await listed() == (0, [])
    await chief.mutate("restoreEntry", entryId=two["id"])
    assert await listed() == (1, ["two"])
    await chief.mutate("mergeTerms", "id", id=desk.politics[0]["id"], intoId=desk.sailing[0]["id"])
    assert (await listed())[0] == 3
    await desk.gateway.admin.mutate("purgeEntry", "", entryId=two["id"], reason="Asked")
    assert (await listed())[0] == 2


def test_a_count_is_not_patched_from_a_log_whose_end_lacks_a_record():
    earlier = Tail(2, {7: "a", 9: "b"})
    assert Tail(3, {9: "b", 10: "c"}).entries_since(earlier) == {"c"}
    assert Tail(3, {8: "late", 9: "b"}).entries_since(earlier) == {"late"}
    assert Tail(4, {9: "b", 10: "c"}).entries_since(earlier) is None
