"""Importing Markdown."""

from datetime import UTC, datetime
from pathlib import PurePath

import pytest

from app import importing
from domain.errors import Invalid
from domain.frontmatter import read_post
from tests.support.cases import THIRD_PARTY, needs_third_party


@needs_third_party
async def test_real_posts(gateway, capsys):
    folder = THIRD_PARTY / "import" / "markdown"
    for summary in ("25 published\n", "25 already imported\n"):
        assert await importing.run(gateway.product, folder, announce=False) == 0
        assert capsys.readouterr().out == summary

    query = """{ entries(first: 100) { nodes { slug publishedAt oldPaths
        head { body terms { name } authorship { originalAuthor } } } } }"""
    entries = {node["slug"]: node for node in (await gateway.editor(query))["nodes"]}
    assert len(await gateway.anonymous.feed()) == len(entries) == 25
    for term, count in {"release": 17, "community": 6, "partners": 1, "meetup": 1}.items():
        assert len(await gateway.anonymous.feed(f'term: "{term}"')) == count
    assert len({each["head"]["authorship"]["originalAuthor"] for each in entries.values()}) == 8
    assert "jekyll-sass-converter-3.0-released" in entries
    assert entries["jekyll-3-9-3-released"]["publishedAt"].startswith("2023-01-29")
    assert entries["jekyll-turns-2-0-0"]["publishedAt"].startswith("2014-05-06")
    assert entries["development-update"]["publishedAt"] == "2018-04-19T15:07:00.000Z"
    assert entries["jekyll-4-0-0-pre-beta1-released"]["oldPaths"] == [
        "/news/2019/07/20/jekyll-4-0-0-pre-beta1-released"
    ]
    assert await gateway.sql("select from {p}_inbox union all select from {p}_messages") == []


async def test_awkward_files(gateway, tmp_path, capsys):
    files = {
        "draft.md": "\ufeff---\r\nTitle: Kept back\r\ndraft: true\r\n---\r\nBody\r\n".encode(),
        "one/notes.md": b'+++\ntitle = "One"\ndate = 2020-01-02\ntags = ["Sea"]\n+++\nOne',
        "two/notes.MD": b"---\ntitle: Two\n---\nTwo",
        "latin.md": "café".encode("latin-1"),
        "nul.md": b"a\0",
        "open.md": b"---\ndraft: true\n",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert await importing.run(gateway.product, tmp_path, announce=True) == 1
    report = capsys.readouterr()
    assert report.out == "2 published, 1 imported as drafts, 3 failed\n"
    assert "latin.md: file: Byte 3 is not UTF-8" in report.err
    assert await gateway.anonymous.feed() == ["notes-2", "notes"]
    assert await gateway.editor('{ entry(slug: "draft") { state head { title body } } }') == {
        "state": "DRAFT",
        "head": {"title": "Kept back", "body": "Body\n"},
    }


def read(matter, name="post.md"):
    return read_post(PurePath(name), f"---\n{matter}\n---\n")


@pytest.mark.parametrize(
    "date",
    [
        "2024-03-25",
        "2024/3/25",
        "25 March 2024",
        "Mar 25, 2024",
        "25.03.2024",
        "2024-03-25 01:00 +0100",
    ],
)
def test_date_spellings(date):
    assert read(f"date: {date}").published_at == datetime(2024, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize("date", ["01/02/2024", "March 2024", "2024-02-30", "2024-03-25 10:00 CST"])
def test_an_unclear_date_is_not_guessed(date):
    with pytest.raises(Invalid, match="unclear"):
        read(f"date: {date}")


def test_text_stays_as_written():
    changes = read("title: 3.10\ntags: [no, 007]").changes
    assert [changes["title"], *(term["name"] for term in changes["terms"])] == ["3.10", "no", "007"]
