"""Exporting a product, and importing that."""

import json
import re
import secrets

import pytest

from app.commands import exporting, importing
from app.config import AppConfig
from app.startup import running_product
from domain.core.actors import Role
from domain.core.errors import SetupError
from stores.importing.snapshots import LEFT_OUT, SECRET_COLUMNS
from tests.support.client import Client

pytestmark = pytest.mark.tasks

QUERY = """{
    entries(first: 50) { nodes { id slug state owner updatedAt publishedAt oldPaths
        revisions(first: 5) { nodes { number title body fields createdAt } } } }
    feed(term: "sea") { nodes { id title html publishedAt updatedAt terms { id name } } }
    search(text: "herring") { nodes { id } }
    audit: auditLog(first: 100) { nodes { action at } }
}"""
NOT_SECRET = {"sequencer.key", "sequencer.hash", "terms.name_key"}


@pytest.fixture
async def empty(database_url):
    config = AppConfig(prefix=f"t{secrets.token_hex(6)}", base_url="https://press.example")
    async with running_product(config, database_url) as product:
        yield product


@pytest.fixture
async def exported(gateway, tmp_path):
    await gateway.editor.create("One")
    await exporting.run(gateway.product, tmp_path / "all.jsonl")
    return tmp_path / "all.jsonl"


async def test_the_copy_gives_the_same_answers(launch, empty, tmp_path):
    gateway = await launch(work=False)
    editor, admin = await gateway.client(Role.EDITOR, name="ann"), gateway.admin
    fields = {"z": [1.0, None, 2**62], "a": 'é\n"\\\u2028'}
    entry = await editor.create("One", body="A herring", fields=fields, terms=[{"name": "Sea"}])
    await editor.save(entry, slug="renamed")
    await editor.create("Draft", publish=False)
    purged = await editor.create("Erased words")
    await admin.mutate("purgeEntry", "", entryId=purged["id"], reason="Asked")
    await admin.mutate("createWebhook", "__typename", url="https://hooks.example/a")
    await exporting.run(gateway.product, path := tmp_path / "all.jsonl.gz")
    assert path.stat().st_mode & 0o077 == 0

    assert await importing.run(empty, path, dry_run=True) == 0
    assert await importing.run(empty, path) == 0
    await exporting.run(empty, again := tmp_path / "again.jsonl")
    text = again.read_text()
    assert "Erased words" not in text
    assert "whsec_" not in text

    copy = await launch(prefix=empty.config.prefix, work=False)
    theirs, ours = await admin(QUERY), await copy.admin(QUERY)
    del ours["audit"]["nodes"][: len(Role)]  # the copy's own tokens
    assert ours == theirs
    assert theirs["search"]["nodes"] == [{"id": entry["id"]}]
    assert (await Client(copy.http, editor.token).post(QUERY)).status_code == 401
    (old,), (new,) = [
        await each.sql("select secret, enabled from {p}_webhooks") for each in (gateway, copy)
    ]
    assert (new["enabled"], new["secret"] == old["secret"]) == (False, False)
    assert (await copy.editor.save(entry | {"head": {"number": 2}}, title="On"))["live"][
        "number"
    ] == 3
    versions = [
        (await each.sql("select last_value from {p}_versions"))[0][0] for each in (gateway, copy)
    ]
    assert versions[1] > versions[0]


async def test_every_table_is_exported_or_listed(gateway, exported):
    query = """select substr(table_name, length('{p}_') + 1), column_name::text
        from information_schema.columns where starts_with(table_name, '{p}_')"""
    columns = {tuple(row) for row in await gateway.sql(query) if row[0] != "alembic"}
    header = json.loads(exported.read_text().splitlines()[0])
    written = {(table, name) for table, names in header["tables"].items() for name in names}
    secret = {(table, name) for table, names in SECRET_COLUMNS.items() for name in names}
    left_out = {*LEFT_OUT, "seen_events", "strays", "rebuilds", "unbuilt"}
    assert {each for each in columns if each[0] not in left_out} == written | secret
    assert left_out <= {table for table, _ in columns}
    suspect = {
        ".".join(each) for each in written if re.search("secret|token|hash|key|passw", each[1])
    }
    assert suspect <= NOT_SECRET, "List it in SECRET_COLUMNS, or here if it is harmless."


async def test_only_into_an_empty_product(gateway, exported):
    with pytest.raises(SetupError, match="only into an empty product"):
        await importing.run(gateway.product, exported)
    with pytest.raises(SetupError, match="exists already"):
        await exporting.run(gateway.product, exported)


async def test_a_damaged_export_changes_nothing(empty, exported):
    whole = exported.read_text()
    lines = whole.splitlines(keepends=True)
    damaged = {
        "cut short": "".join(lines[:-1]),
        "lost or gained": "".join(lines[:1] + lines[2:]),
        "Line 2 ": whole.replace('"row":{', '"row":{"x":1,', 1),
        "row of entries": whole.replace('"head":1', '"head":"one"'),
        "newer Masthead": whole.replace('"version":', '"version":9', 1),
        r"Add \[types.memo\]": whole.replace('"type":"post"', '"type":"memo"'),
    }
    for cause, text in damaged.items():
        exported.write_text(text)
        with pytest.raises(SetupError, match=cause):
            await importing.run(empty, exported)
    exported.write_bytes(("\ufeff" + whole.replace("\n", "\r\n")).encode())
    assert await importing.run(empty, exported) == 0
