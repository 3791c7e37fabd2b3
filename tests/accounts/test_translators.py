"""Someone whose scope is one language reads the source, and nothing unpublished of it."""

import pytest

from tests.accounts.test_rights import category, scoped

SOURCE = "source { id } behind sourceText { revision body } sourceDiff { __typename }"


@pytest.fixture
async def gateway(launch):
    return await launch(languages=["en", "fr", "de"], types={"post": {}, "note": {}})


async def seen(client, translation):
    """The source's revision and body, and whether the translation is behind it."""
    found = await client.entry(translation, SOURCE)
    listed = await client("{ entries(behind: true) { totalCount } }")
    assert found["source"] is None
    assert found["behind"] == bool(found["sourceDiff"]) == bool(listed["totalCount"])
    return found["sourceText"] and (*found["sourceText"].values(), found["behind"])


async def test_a_translator_copies_and_follows_what_is_published(gateway):
    chief, client = gateway.editor, await scoped(gateway, {"languages": ["fr"]})
    entry = await chief.create(body="One.<!-- Zebra -->")
    entry = await chief.save(entry, body="Zebra.", publish=False)
    french = await client.mutate("createTranslation", entryId=entry["id"], language="fr")
    assert await client.entry(french, "head { body }") == {"head": {"body": "One."}}
    assert await seen(client, french) == (1, "One.", False)
    for number in (2, 99):
        refusal = await client.refusal_of(
            "followSource", entryId=french["id"], sourceRevision=number
        )
        assert refusal["code"] == "auth.forbidden"

    await chief.save(entry, body="Three.<!-- Zebra -->")
    assert await seen(client, french) == (3, "Three.", True)
    await client.mutate("followSource", entryId=french["id"], sourceRevision=3)
    assert await seen(client, french) == (3, "Three.", False)
    assert (await client.refusal_of("unpublish", entryId=entry["id"]))["code"] == "auth.forbidden"
    await chief.mutate("deleteEntry", entryId=entry["id"])
    assert await seen(client, french) is None


async def test_an_editor_hands_over_one_revision_of_a_draft(gateway):
    chief, client = gateway.editor, await scoped(gateway, {"languages": ["fr"]}, "AUTHOR")
    entry = await chief.create(body="One.", publish=False)
    french = await chief.mutate("createTranslation", entryId=entry["id"], language="fr")
    person_id = (await client("{ viewer { id } }"))["id"]
    await chief.mutate("assignEntry", entryId=french["id"], personId=person_id)
    await chief.save(entry, body="Two.", publish=False)
    assert await seen(client, french) == (1, "One.", False)
    await chief.mutate("followSource", entryId=french["id"], sourceRevision=2)
    assert await seen(client, french) == (2, "Two.", False)


async def test_only_the_language_of_a_published_source_may_be_outside_the_scope(gateway):
    chief = gateway.editor
    terms = [await chief.mutate("createTerm", "id", **category("Sport"))]
    scope = {"types": ["post"], "terms": [terms[0]["id"]], "languages": ["fr"]}
    editor, author = [await scoped(gateway, scope, role) for role in ("EDITOR", "AUTHOR")]
    inside, withdrawn = [await chief.create(title, terms=terms) for title in ("In", "Withdrawn")]
    await chief.mutate("takeDown", entryId=withdrawn["id"], reason="Asked")
    for client, source, language in [
        (editor, await chief.create("Draft", terms=terms, publish=False), "fr"),
        (editor, withdrawn, "fr"),
        (editor, await chief.create("Other section"), "fr"),
        (editor, await chief.create("Other type", type="note", terms=terms), "fr"),
        (editor, inside, "de"),
        (author, inside, "fr"),
    ]:
        refusal = await client.refusal_of(
            "createTranslation", entryId=source["id"], language=language, content={"terms": terms}
        )
        assert refusal["code"] == "auth.forbidden"
    assert await editor.mutate("createTranslation", entryId=inside["id"], language="fr")
