"""A database and an export that Masthead 0.1.0 wrote open whole."""

import pytest

from app.commands import importing
from app.config import AppConfig
from app.startup import running_product
from domain.core.actors import Role
from services.publishing import rebuilding
from services.publishing.catching_up import Progress
from tests.conftest import execute
from tests.support.cases import CASES
from tests.support.client import Client
from tests.support.gateway import start_gateway
from tests.support.jobs import NOON, jobs, run_at
from tests.support.site import answer

RELEASED = CASES / "released"


@pytest.fixture(params=["database", "large database", "export"])
async def gateway(request, database_url, prefix, monkeypatch):
    if request.param == "large database":
        monkeypatch.setattr(rebuilding, "AT_ONCE", 0)
    if request.param != "export":
        await execute(
            database_url, (RELEASED / "database.sql").read_text().replace("released_", f"{prefix}_")
        )
    else:
        async with running_product(AppConfig(prefix=prefix), database_url) as product:
            assert await importing.run(product, RELEASED / "export.jsonl") == 0
    async with start_gateway(database_url, prefix=prefix, work=False) as gateway:
        yield gateway


async def test_its_entries_have_sections_and_its_review_notes_are_comments(gateway):
    sea = await gateway.editor('{ term(vocabulary: "tag", slug: "sea") { id } }')
    scope = {"terms": [sea["id"]]}
    token = await gateway.admin.mutate("createToken", "", name="sea", role="EDITOR", scope=scope)
    entries = await Client(gateway.http, token)("{ entries { nodes { slug } } }")
    assert entries == {"nodes": [{"slug": "tide-tables"}]}
    column = await gateway.editor(
        '{ entry(slug: "column") { owner comments { nodes { kind body } } } }'
    )
    assert column["comments"]["nodes"] == [{"kind": "CHANGE_REQUEST", "body": "Shorter."}]
    assert {"id": column["owner"]} in (await gateway.admin("{ people { nodes { id } } }"))["nodes"]


async def test_it_reads_and_goes_on_as_it_should(gateway):
    editor, reader = gateway.editor, gateway.anonymous
    assert await answer(gateway, "/sitemap.xml") == (200, None)
    assert await reader('{ publication(slug: "sale") { previous { slug } } }') == {
        "previous": {"slug": "planned"}
    }
    assert await reader.feed() == ["kept", "sale", "planned", "corrected", "tide-tables"]
    shown = "html fields terms { name } citations { url }"
    assert await reader(f'{{ publication(slug: "tide-tables") {{ {shown} }} }}') == {
        "html": "<p>High water at <em>noon</em>.</p>\n",
        "fields": {"port": "Ostend"},
        "terms": [{"name": "Sea"}],
        "citations": [{"url": "https://tides.example/"}],
    }
    assert await answer(gateway, "/posts/tides") == (301, "/posts/tide-tables")
    assert await answer(gateway, "/offers") == (301, "https://shop.example/")
    assert await answer(gateway, "/posts/inquiry") == (404, None)
    await gateway.product.service(Progress).finish()
    assert await reader('{ search(text: "noon") { totalCount } }') == {"totalCount": 1}
    column = await editor(
        '{ entry(slug: "column") { drafts { body terms { name } } head { reviews { note } } } }'
    )
    assert column == {
        "drafts": [{"body": "Unsaved.", "terms": [{"name": "Own"}, {"name": "Typed"}]}],
        "head": {"reviews": [{"note": "Shorter."}]},
    }
    assert await gateway.admin("{ channels { version } webhooks { version } }") == {
        "channels": [{"version": 1}],
        "webhooks": [{"version": 1}],
    }
    terms = await (await gateway.client(Role.AUTHOR))("{ terms { nodes { name } } }")
    assert terms["nodes"] == [{"name": "Curated"}, {"name": "Sea"}]

    releases = {
        each["name"]: {"id": each["id"]}
        for each in (await editor("{ releases { nodes { id name } } }"))["nodes"]
    }
    assert (await editor.refusal_of("publishRelease", "id", **releases["Outdated"]))[
        "code"
    ] == "release.overtaken"
    await editor.mutate("rollBackRelease", "id", **releases["Spring"])
    await run_at(gateway, NOON.replace(year=2091))
    assert (len(await jobs(editor, "DONE")), len(await jobs(editor, "SKIPPED"))) == (1, 1)
    bodies = [node["body"] for node in (await reader("{ feed { nodes { body } } }"))["nodes"]]
    assert bodies[1:4] == ["Full price.", "Next year.", "The correction."]
