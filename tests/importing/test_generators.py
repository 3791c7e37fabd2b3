"""What a site adds to its generator: taxonomies, templates, drawings and numbered addresses."""

import asyncio
import json

import pytest

from domain.content.markdown import plain
from domain.importing import dialects, shortcodes
from domain.importing.raw_html import without_html
from domain.importing.shelf import Leftovers
from services.importing import importing
from services.importing.folders import Folder
from tests.importing.test_archives import PICTURE, html_of, page
from tests.importing.test_blogs import item, shown, wxr
from tests.importing.test_markdown import post

pytestmark = pytest.mark.tasks


async def leads(gateway, path):
    return (await gateway.http.get(path)).headers.get("location")


def blog(*items, head=""):
    return wxr(*items).replace("<channel>", f"<channel><link>https://old.example</link>{head}")


@pytest.mark.own_tables
async def test_old_lists_lead_to_the_like_list(launch, prefix, bring, write):
    own = await launch(prefix=f"{prefix}b", languages=["en", "fr"], vocabularies=["series"])
    files = {
        "hugo.yaml": "taxonomies: {series: series, mood: moods}\nlanguages: {en: {}, fr: {}}",
        "content/series/marée/_index.fr.md": "---\nurl: suites/maree\n---\n",
        "content/posts/a.md": post("title: A\nseries: [Low Tide]\nmoods: calm\nauthors: [Ann Lee]"),
        "content/posts/a.fr.md": post("title: B\nseries: [Marée]"),
    }
    result = await bring(write(files), into=own)
    assert "1 mentions of terms in the vocabulary mood" in result.out
    for old, new in {
        "/series/low-tide/": "/browse/series/low-tide",
        "/series/low-tide/index.xml": "/browse/series/low-tide/feed.xml",
        "/series/": "/browse/series",
        "/authors/ann-lee/": "/browse/by/ann-lee",
        "/posts/page/1/": "/browse/post",
        "/fr/posts/": "/fr/browse/post",
        "/fr/suites/maree/": "/fr/browse/series/maree",
        "/moods/calm/": "/",
        "/en/": "/",
    }.items():
        assert await leads(own, old) == new
        await page(own, old)


async def test_numbered_addresses_of_wordpress(gateway, bring, write):
    category = "<wp:term_id>3</wp:term_id><wp:category_nicename>sea</wp:category_nicename>"
    about = item(7, title="About") + "<wp:post_type>page</wp:post_type>"
    items = item(12, title="Tide"), item(13, status="draft"), about
    await bring(
        write({"a.xml": blog(*items, head=f"<wp:category>{category}</wp:category>")}) / "a.xml"
    )
    assert await leads(gateway, "/?p=12") == await leads(gateway, "/?x=1&p=12") == "/posts/tide"
    assert await leads(gateway, "/?page_id=7") == "/about"
    assert await leads(gateway, "/?cat=3") == "/browse/category/sea"
    assert await leads(gateway, "/?p=13") is await leads(gateway, "/?p=1") is None
    assert "Tide" in await page(gateway, "/posts/tide?p=7")


async def test_pages_that_only_redirect(gateway, bring, write):
    files = {
        "_config.yml": "",
        "a.html": "---\nredirect_to: https://new.example/a?b\n---\n",
        "b.md": "---\nredirect_to: javascript:x\n---\n",
        "c.md": "---\nredirect_to: /x\npublished: false\n---\n",
        "demo.html": "<p>Static</p>",
    }
    result = await bring(write(files))
    assert await leads(gateway, "/a.html") == "https://new.example/a?b"
    assert (result.entries, await leads(gateway, "/c.html")) == ({}, None)
    assert "error: b.md: redirect_to" in result.err
    assert "demo.html: Skipped, with all static HTML files" in result.err


@pytest.mark.own_tables
async def test_declared_fields_get_their_files(launch, prefix, bring, write):
    fields = {"chart": {"type": "media", "required": True}, "more": {"type": "list", "of": "media"}}
    own = await launch(prefix=f"{prefix}b", types={"post": {"fields": fields}, "page": {}})
    meta = "<wp:meta_key>chart</wp:meta_key><wp:meta_value>5</wp:meta_value>"
    file = "<wp:attachment_url>https://old.example/uploads/1.svg</wp:attachment_url>"
    files = {
        "a.md": post("title: A\nchart: 1.svg\nmore: [1.svg, 2.svg]"),
        "a.xml": blog(
            f"{item(1)}<wp:postmeta>{meta}</wp:postmeta>", item(5, status="inherit") + file
        ),
    }
    root = write(files | {f"{n}.svg": PICTURE.format(n) for n in (1, 2)})
    assert (await bring(root, into=own, dry_run=True)).counts == "1 published"
    await bring(root, into=own)
    entries = (await bring(root / "a.xml", into=own, uploads=root)).entries
    ids = [*entries["a"]["fields"]["more"], *(entries[k]["fields"]["chart"] for k in ("a", "same"))]
    assert [await page(own, f"/_media/{id}") for id in ids] == [
        PICTURE.format(n) for n in (1, 2, 1, 1)
    ]


async def test_inline_svg_becomes_a_picture(gateway, bring, write):
    svg = '<svg viewBox="0 0 9 9">\n<!-- note -->\n<text>High&nbsp;water</text></svg>'
    root = write({"a.md": post("title: A", f'{svg}\n\n<svg><use href="#i"/></svg>')})
    result = await bring(root)
    body = result.entries["a"]["body"]
    id = body.partition("water](media:")[2].partition(")")[0]
    picture = await page(gateway, f"/_media/{id}")
    assert 'viewBox="0 0 9 9"' in picture
    assert "note" not in picture
    assert "Kept from readers, in a comment: <svg><use" in result.err
    assert (await bring(root, update=True)).counts == "1 already imported"


TEMPLATES = {
    "buy": '<a href="{{ .Get "to" }}">{{ with .Get "label" }}{{ . }}{{ else }}Buy{{ end }}</a>',
    "said": "<blockquote>\n{{- .Inner | markdownify -}}\n</blockquote>",
    "raw": "{{.Inner}}",
    "memo": "<!-- {{ .Inner }} -->",
    "folded": "<div hidden>{{ .Inner }}</div>",
    "clever": "{{ range .Site.Pages }}{{ .Title }}{{ end }}{{ .Inner }}",
}


@pytest.mark.parametrize(
    ("source", "html", "named"),
    [
        ('{{< buy to="/a" >}}', '<p><a href="/a" rel="noopener">Buy</a></p>', 0),
        ('{{< buy to="/a" label="<b>" >}}', '<p><a href="/a" rel="noopener">&lt;b&gt;</a></p>', 0),
        (
            "{{< said >}}*a*\n\nb{{< /said >}}",
            "<blockquote><p><em>a</em></p><p>b</p></blockquote>",
            0,
        ),
        ("{{< raw >}}<b>a</b>{{< /raw >}}", "<p><strong>a</strong></p>", 0),
        ("{{< memo >}}a --> b{{< /memo >}}", "", 1),
        ("{{< folded >}}a{{< /folded >}}", "", 1),
        ('{{< clever title="T" >}}a{{< /clever >}}', "<p>T</p><p>a</p>", 1),
    ],
)
def test_own_shortcodes(source, html, named):
    left = Leftovers()
    body = shortcodes.expand_hugo(source, left, str, {}, TEMPLATES.get)
    assert (shown(body).html.replace("\n", ""), len(left)) == (html, named)


def test_nunjucks(write):
    body = (
        "{% if no %}Hidden{% elseif 1 %}{{ 2 * 2 }} {{ boat.name | upper }}{% endif %}"
        '{# note #} {% include "end.njk" %} {{ unknown }}{% include "../../outside" %}'
    )
    files = {
        "outside": "Secret",
        "site/.eleventy.js": 'return { markdownTemplateEngine: "njk" }',
        "site/_data/boat.json": '{"name": "Tern"}',
        "site/_includes/end.njk": "{{ title }}",
        "site/a.md": post("title: Log", body),
        "site/b.njk": post("title: B", "{% set n = 2 %}<p><b>{{ n }}</b></p>"),
    }
    site = write(files) / "site"
    assert plain(html_of(site, "a")) == "4 TERN Log"
    assert html_of(site, "b") == "<p><strong>2</strong></p>\n"


def test_a_page_made_of_a_collection(write):
    files = {
        "_config.yml": "collections: [tips]",
        "_includes/tip.html": "## {{ tip.title }}{{ tip.content }}",
        "_tips/a.md": post("title: A", "*{{ page.title }}* <!-- note -->"),
        "_tips/b.md": post("title: B\npublished: false", "Secret"),
        "_tips/_c.md": post("title: C", "Secret"),
        "tips.md": post(
            "title: Tips", "{% for tip in site.tips %}{% include tip.html %}{% endfor %}"
        ),
    }
    assert html_of(write(files), "tips") == '<h3 id="a">A</h3>\n<p><em>A</em></p>\n'


async def test_a_content_folder_for_each_language(gateway, bring, write):
    files = {
        "hugo.yaml": "languages: {en: {contentDir: content.en}, fr: {contentDir: content.fr}}",
        "README.md": "Not a page",
        "content.en/docs/deep/_index.md": "---\ntitle: Deep\n---\n",
        "content.en/docs/a.md": post("title: Tide"),
        "content.fr/docs/a.md": post("title: Marée"),
        "content.fr/docs/b.md": post("title: B", '[a]({{< ref "/docs/a" >}})'),
    }
    entries = (await bring(write(files))).entries
    assert (set(entries), entries["b-fr"]["body"]) == ({"a", "a-fr", "b-fr"}, "[a](/fr/docs/a/)")
    assert "Marée" in await page(gateway, "/fr/docs/a/")
    assert await leads(gateway, "/docs/deep/") == "/browse/post"


@pytest.mark.parametrize(
    "source", ['<h2><a href="/a"><img src="/b"></a></h2>', '<a href="/a">\n\n<img src="/b">\n</a>']
)
def test_a_linked_picture_stays(source):
    assert "[![](/b)](/a)" in without_html(source, Leftovers())


async def test_a_time_in_seconds(bring, write):
    row = {"title": "A", "html": "B", "status": "published", "published_at": 1283780649}
    root = write({"a.json": json.dumps({"data": {"posts": [row]}})})
    assert (await bring(root / "a.json")).entries["a"]["publishedAt"].startswith("2010-09-06")


def test_the_name_above_code():
    code = "```toml {filename=a.toml}\nx\n```\n"
    quoted = f"````\n{code}````"
    assert dialects.with_code_titles(code + quoted) == f"`a.toml`\n{code}{quoted}"


def test_formulas_written_for_mathjax():
    source = r"\\(a\_1 \\cdot b\\) and `\\(c\\)`"
    assert dialects.with_dollars(source) == r"$a_1 \cdot b$ and `\\(c\\)`"


async def test_an_interrupted_import_resumes(gateway, bring, write, monkeypatch):
    files = {
        f"_posts/2020-01-0{n}-same.md": post(f"title: T{n}", "![](/a.svg)") for n in range(1, 8)
    }
    root = write(files | {"a.svg": PICTURE.format(1)})
    read = Folder.read

    def read_until_stopped(folder, path):
        if "01-06" in path.name:
            raise asyncio.CancelledError
        return read(folder, path)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "BATCH", 2)
        patch.setattr(Folder, "read", read_until_stopped)
        with pytest.raises(asyncio.CancelledError):
            await bring(root)
    result = await bring(root)
    assert result.counts == "3 published, 4 already imported"
    assert len({entry["body"] for entry in result.entries.values()}) == 1
    for n in range(1, 8):
        assert f"T{n}</h1>" in await page(gateway, f"/2020/01/0{n}/same.html")
    assert await leads(gateway, "/rss.xml") == "/feed.xml"


async def test_linked_data_comes_along_only_if_the_site_served_it(gateway, bring, write):
    links = "[a](/budget.csv) [b](notes.txt) [c](/secrets.json) [d](../../../secrets.json)"
    files = {
        "hugo.yaml": "title: Harbour",
        "secrets.json": "{}",
        "static/budget.csv": "roads,12",
        "content/posts/tide/notes.txt": "High water",
        "content/posts/tide/index.md": post("title: Tide", links),
    }
    assert "with 2 pictures and files" in (await bring(write(files))).out
    assert (await gateway.http.get(await leads(gateway, "/budget.csv"))).text == "roads,12"


async def test_a_fold_that_hugo_omitted_stays_hidden(gateway, bring, write):
    raw = "<details>\n<summary>Omitted</summary>\n\nShown\n\n</details>"
    shortcode = '{{< details summary="Label" >}}\nInner\n{{< /details >}}'
    files = {
        "hugo.yaml": "title: Harbour",
        "content/posts/tide.md": post("title: Tide", f"{raw}\n\n{shortcode}"),
    }
    entry = (await bring(write(files))).entries["tide"]
    assert await gateway.anonymous.publication(entry, "text") == {"text": "Shown Label Inner"}
