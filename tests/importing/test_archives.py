"""An archive reads as it did: text, dates, addresses and files. The samples are model-written."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from domain.content.markdown import plain
from domain.importing import dialects, shortcodes
from domain.importing.html import to_markdown
from domain.importing.raw_html import without_html
from domain.importing.shelf import Leftovers
from domain.importing.wordpress_html import as_shown
from services.core import outbound
from tests.importing.test_blogs import item, shown, wxr
from tests.importing.test_markdown import post, posts_in

pytestmark = pytest.mark.tasks

SAMPLES = Path(__file__).parent / "samples"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}"/>'


async def page(gateway, path):
    answer = await gateway.http.get(path, follow_redirects=True)
    assert answer.status_code == 200, path
    return answer.text


def html_of(folder, slug):
    return shown(posts_in(folder)[slug].changes["body"]).html


def test_raw_html_and_boxes():
    html = html_of(SAMPLES / "raw-html", "slipway")
    assert "contractor" not in html
    assert '<img src="https://img.example/slipway.jpg" alt="The slipway"' in html
    assert "9-12<br />14-17" in html
    html = html_of(SAMPLES / "boxes", "bilge-pump")
    assert html.count("<aside") == 3
    assert all(each in html for each in ("Disconnect", "Spare parts", "Rinse", "Close the hatch"))


async def test_dates(bring):
    entries = (await bring(SAMPLES / "dates")).entries
    assert entries.pop("regatta-results")["state"] == "SCHEDULED"
    assert {slug: each["publishedAt"][:13] for slug, each in entries.items()} == {
        "winter-moorings": "2021-12-01T00",
        "tide-tables": "2019-03-04T00",
        "net-mending": "2020-07-08T09",
    }


def test_time_zones_and_addresses():
    folders = "time-zone/site", "time-zone/hugo", "hugo-addresses/site"
    found = {slug: each for name in folders for slug, each in posts_in(SAMPLES / name).items()}
    assert [found[slug].published_at.hour for slug in ("late-ferry", "night-boat")] == [13, 13]
    assert {each.old_paths[0] for each in found.values()} == {
        "/2021/03/10/early-ferry/",
        "/2021/03/11/late-ferry/",
        "/2021/03/13/utc-ferry/",
        "/posts/night-boat/",
        "/en/2021/04/dredging/",
        "/cn/2021/04/shujun/",
        "/guides/callvhf/",
    }


async def test_a_short_undated_page_is_indexed_and_leads_no_feed(gateway, bring):
    result = await bring(SAMPLES / "theme-copy/site")
    assert "about.md: It has no date, and is dated 2020-12-31." in result.err
    assert await gateway.anonymous.feed() == ["new-year", "about"]
    assert "About the harbour" in await page(gateway, "/about/")
    edit = {"entryId": result.entries["about"]["id"], "expectedRevision": 1, "publish": True}
    await gateway.editor.mutate("saveRevision", **edit, content={"body": "Shorter."})
    assert "noindex" not in await page(gateway, "/about/")
    assert "/about<" in await page(gateway, "/sitemap.xml")


async def test_template_tags(gateway, bring):
    result = await bring(SAMPLES / "template-tags/site", dry_run=True)
    assert "logbook-script.md: Line 7: No page or file is at /assets/chart.png." in result.err
    html = html_of(SAMPLES / "template-tags/site", "logbook-script")
    assert 'href="/2020/01/02/knots.html"' in html
    assert "language-python" in html
    assert "self.miles = 2*3*4" in plain(html)
    html = html_of(SAMPLES / "template-tags/hugo", "chain")
    assert all(each in html for each in ('href="/posts/anchors/"', "/img/chain.jpg", ">Ten metres"))


def test_liquid_reads_nothing_outside_the_site(write):
    body = (
        '{% include note.html who="Ann" %}\n\n{% include ../../outside.txt %}\n'
        "{% include link.txt %}{% include loop.html %}{% comment %}Aside{% endcomment %}\n"
        "{% plugin x %}Kept{% endplugin %} {% raw %}`{{ as.is }}`{% endraw %}"
        "{% if false %}Never{% endif %}"
    )
    root = write(
        {
            "outside.txt": "hunter2",
            "site/_config.yml": "title: Quay",
            "site/_data/crew.yml": "cook: Bo",
            "site/_includes/note.html": "<b>{{ include.who }}</b> {{ site.data.crew.cook }}",
            "site/_includes/loop.html": "{% include loop.html %}",
            "site/_posts/2020-01-01-a.md": post("title: A", body),
        }
    )
    (root / "site/_includes/link.txt").symlink_to(root / "outside.txt")
    found = posts_in(root / "site")["a"]
    assert shown(found.changes["body"]).text == "Ann Bo Kept {{ as.is }}"
    assert "Line 8: Kept from readers, in a comment: {% plugin x %}" in found.warnings


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('A <a href="/x y"><b>bold</b> link</a>', "A [**bold** link](/x%20y)"),
        ("`<b>x</b>` and List<T>", "`<b>x</b>` and List<T>"),
        ("```\n<div>x</div>\n```", "```\n<div>x</div>\n```"),
        ("Text\n\n    <img src=a>", "Text\n\n    <img src=a>"),
        ('<div class="a">\n\n*One*\n\n</div>', "*One*"),
        ("<ul>\n<li>a_b</li>\n</ul>", "- a\\_b"),
        (
            '<div style="display: none">\n\nNo\n\n</div>',
            '<!-- <div style="display: none">\n\nNo\n\n</div> -->',
        ),
        ('<iframe src="//youtu.be/x"></iframe>', ':::embed{url="https://youtu.be/x"}:::'),
    ],
)
def test_html_in_markdown(source, expected):
    assert without_html(source, Leftovers()).strip() == expected


def test_other_dialects():
    left = Leftovers()
    boxes = '> [!WARNING]\n> Hot\n\n!!! tip "Try"\n    Cold\n\n:::tabs\nMild\n:::\n'
    assert shown(dialects.with_callouts(boxes, left)).text == "Hot\nTry\nCold\nMild"
    assert left == [":::tabs"]
    mdx = (
        'import a from "./a.png"\n\n<Card x={{a: 1}}>Hi</Card>{/* no */} <Image src={a} alt="A" />'
    )
    assert shown(dialects.without_mdx(mdx, left)).text == "Hi"
    hugo = "{{< tab >}}In{{< /tab >}} {{% comment %}}No{{% /comment %}} `{{</* x */>}}`"
    assert shown(shortcodes.expand_hugo(hugo, left, str, {})).text == "In {{< x >}}"
    headings = dialects.with_heading_ids("## v1.2\n\n## A\n\n## A", only_linked=False)
    assert headings == "## v1.2 {#v12}\n\n## A\n\n## A {#a-1}"
    stored = "[sic] [box a=1]In[/box] [members]No[/members] [[gallery]]"
    assert shown(to_markdown(as_shown(stored))).text == "[sic] In [gallery]"


async def test_bare_addresses(bring):
    await bring(SAMPLES / "bare-urls/ghost.json", origin="https://old.example/")
    entries = (await bring(SAMPLES / "bare-urls/export.xml")).entries
    html = "".join(shown(each["body"]).html for each in entries.values())
    assert "\\" not in html
    for address in (
        "https://www.youtube.com/watch?v=Ab_cd-EF123",
        "https://www.youtube.com/watch?v=Ab_cd-EF124",
        "https://www.youtube.com/watch?v=Ab_cd-EF125",
        "https://ferry-line.example/time_table?day=1&amp;route=2",
        "mailto:harbour-office@port-town.example",
        "https://old.example/other/",
    ):
        assert f'href="{address}"' in html


async def test_a_gallery_from_an_uploads_folder(gateway, bring, write):
    export = (SAMPLES / "gallery/export.xml").read_text().replace(".jpg", ".svg")
    files = {f"uploads/boat-{n}.svg": PICTURE.format(n) for n in (11, 12)}
    root = write(files | {"a.xml": export})
    result = await bring(root / "a.xml")
    assert "for want of --uploads or --download: https://old.example/wp-content/" in result.err
    result = await bring(root / "a.xml", uploads=root / "uploads", update=True)
    entry = result.entries["launch-day"]
    assert (result.counts, entry["body"].count("(media:med_")) == ("1 updated", 2)
    assert f"(media:{entry['fields']['image']})" in entry["body"]
    assert 'href="https://old.example/wp-content/uploads/horn.mp3"' in shown(entry["body"]).html
    assert await page(gateway, "/wp-content/uploads/boat-12.svg") == PICTURE.format(12)
    assert "Launch day" in await page(gateway, "/feed/")
    again = await bring(root / "a.xml", uploads=root / "uploads", update=True)
    assert (again.counts, again.entries) == ("1 already imported", result.entries)


async def test_downloading(bring, write, monkeypatch):
    root = write({"old/a.svg": PICTURE.format(5)})
    handler = partial(SimpleHTTPRequestHandler, directory=root / "old")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        old = {"origin": f"http://127.0.0.1:{server.server_port}", "download": True}
        path = write({"a.xml": wxr(item(1, '<img src="/a.svg"><img src="/b.svg">'))}) / "a.xml"
        assert "GET" not in (await bring(path, dry_run=True, **old)).err
        assert "private address" in (await bring(path, **old)).err
        monkeypatch.setattr(outbound, "is_public", lambda address: address == "127.0.0.1")
        result = await bring(path, update=True, **old)
        server.shutdown()
    assert result.entries["same"]["body"].count("media:med_") == 1
    assert "The old site answered 404" in result.err


async def test_two_files_are_two_posts(bring, write):
    matter = "title: Minutes\ndate: 2020-01-01"
    root = write({f"{name}/minutes.md": post(matter, name) for name in ("finance", "planning")})
    for name in ("finance", "planning"):
        assert (await bring(root / name)).counts == "1 published"


async def test_updating_spares_what_was_edited(gateway, bring, write):
    files = {f"{name}.md": post(f"title: {name}\ndate: 2020-01-01") for name in "abc"}
    entries = (await bring(write(files))).entries
    edit = {"entryId": entries["b"]["id"], "expectedRevision": 1, "content": {"body": "Ours"}}
    await gateway.editor.mutate("saveRevision", **edit)
    dates = {"a": 2019, "b": 2019, "c": 2090}
    root = write({f"{k}.md": post(f"title: {k}\ndate: {v}-01-01", "New") for k, v in dates.items()})
    rehearsal = await bring(root, update=True, dry_run=True)
    result = await bring(root, update=True)
    assert rehearsal.counts == result.counts == "2 updated, 1 changed since they were imported"
    a, b, c = map(result.entries.get, "abc")
    assert (a["body"], a["publishedAt"][:4], b["body"]) == ("New", "2019", "Ours")
    assert (c["state"], await gateway.anonymous.feed()) == ("SCHEDULED", ["b", "a"])


async def test_updating_withdraws_what_became_a_draft(gateway, bring, write):
    dates = {"live": 2020, "due": 2090, "ours": 2020}
    matter = {name: f"title: {name}\ndate: {year}-01-01" for name, year in dates.items()}
    files = {f"{name}.md": post(each + "\ndraft: true") for name, each in matter.items()}
    first = files | {f"{name}.md": post(matter[name]) for name in ("live", "due")}
    ours = (await bring(write(first))).entries["ours"]
    await gateway.editor.mutate("publish", entryId=ours["id"], revision=1)
    await bring(write(files), update=True, dry_run=True)
    assert set(await gateway.anonymous.feed()) == {"live", "ours"}
    result = await bring(write(files), update=True)
    assert await gateway.anonymous.feed() == ["ours"]
    assert result.entries["due"]["state"] == "DRAFT"
    assert f"an editor did. Check {ours['id']}" in result.err


async def test_links_between_plain_files(gateway, bring, write):
    root = write({"a/n.md": "First", "b/n.md": "Second", "c.md": "[It](b/n.md#top)"})
    body = (await bring(root)).entries["c"]["body"]
    assert body.endswith("#top)")
    assert "Second" in await page(gateway, body[5:-5])


@pytest.mark.own_tables
async def test_translations_types_and_lists(launch, prefix, bring, write):
    types = {"post": {}, "page": {}, "recipe": {"fields": {"serves": {"type": "integer"}}}}
    own = await launch(prefix=f"{prefix}b", languages=["en", "fr"], types=types)
    meta = "<wp:meta_key>serves</wp:meta_key><wp:meta_value>4</wp:meta_value>"
    files = {
        "config/_default/hugo.toml": 'ignoreFiles = ["skip"]',
        "config/_default/languages.toml": "[en]\n[fr]",
        "content/blog/tide.md": post("title: Tide\ntags: [Sea Level]"),
        "content/blog/tide.fr.md": post("title: Marée"),
        "content/blog/skip.md": "No",
        "a.xml": wxr(
            item(1) + "<wp:post_type>recipe</wp:post_type>" + f"<wp:postmeta>{meta}</wp:postmeta>"
        ),
    }
    assert (await bring(write(files), own)).counts == "2 published"
    assert 'hreflang="fr"' in await page(own, "/blog/tide/")
    assert "Marée" in await page(own, "/fr/blog/tide/")
    assert "Tide" in await page(own, "/tags/sea-level/index.xml")
    recipe = (await bring(write({}) / "a.xml", own)).entries["same"]
    assert (recipe["type"], recipe["fields"]) == ("recipe", {"serves": 4})


def test_astro_and_eleventy(write):
    root = write(
        {
            "a/astro.config.mjs": "export default {}",
            "a/src/pages/log/[...slug].astro": 'getCollection("blog")',
            "a/src/content/blog/One.mdx": post("pubDate: Jul 08 2022"),
            "a/src/content/blog/_two.md": post("title: Two"),
            "a/README.md": "Not content",
            "e/eleventy.config.js": 'export const config = { dir: { input: "src" } }',
            "e/src/log/one/one.md": post("title: One", "{{ title }}"),
            "e/src/lab/lab.json": json.dumps({"permalink": False}),
            "e/src/lab/two.md": "Two",
        }
    )
    for name, first in (("a", "One"), ("e", "one")):
        found = posts_in(root / name)
        assert [slug for slug, each in found.items() if not each.draft] == [first]
        assert (len(found), found[first].old_paths) == (2, ["/log/one/"])
    assert found["one"].changes["body"] == "One"


@pytest.mark.parametrize(
    ("settings", "name", "body"),
    [
        ("hugo.toml", "content/a.md", "<!-- {{< x >}} No -->"),
        ("hugo.toml", "content/a.md", "<div>\nNo\n</div>"),
        ("_config.yml", "a.md", "<!-- {% x %} No -->"),
        ("_config.yml", "a.md", "{% hide %}No <!-- a --> No{% endhide %}"),
        ("_config.yml", "a.md", "{::comment}No{:/}"),
        ("_config.yml", "a.md", ":::private\nNo\n:::"),
        ("_config.yml", "a.md", "A <span hidden>No</span>"),
        ("_config.yml", "a.md", "<div>\n\n<!--\n\nNo </div>\n\n-->\n\n</div>"),
        ("_config.yml", "a.md", "<table><tr><td>A <!-- No --></td></tr></table>"),
        ("other", "a.mdx", "<Hidden>No</Hidden>"),
    ],
)
def test_what_was_hidden_stays_hidden(write, settings, name, body):
    html = html_of(write({settings: "", name: post("title: A", f"{body}\n\nShown")}), "a")
    assert "No" not in html
    assert "Shown" in html
