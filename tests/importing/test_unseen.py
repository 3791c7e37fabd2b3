"""What an old site kept from its readers stays hidden, and what it showed does not."""

import json

import pytest

from domain.importing.html import to_markdown, to_text
from domain.importing.wordpress_html import Library, as_shown
from tests.importing.test_archives import PICTURE, page
from tests.importing.test_blogs import shown
from tests.importing.test_markdown import post, posts_in

pytestmark = pytest.mark.tasks

JEKYLL = {"_config.yml": "exclude: [notes]"}


def in_jekyll(write, body):
    files = JEKYLL | {"_posts/2020-01-01-a.md": post("title: A", body)}
    return posts_in(write(files))["a"]


@pytest.mark.parametrize(
    "hidden",
    [
        '<a href="/x" hidden>Secret</a>',
        '<b style="display:none">Secret</b>',
        "<details hidden><summary>Secret</summary>Secret</details>",
        '<div style="DISPLAY:NONE">Secret</div>',
        '<div class="hidden">Secret</div>',
        "<table><tr><td class=hidden>Secret</td></tr></table>",
        "<p hidden>Secret\nSecret",
        'Secret\nSecret\n{: style="display:none"}',
        "Secret\n{: .hidden}",
        "*[HTML]: Secret",
    ],
)
def test_hidden_elements(write, hidden):
    found = in_jekyll(write, f"Before\n\n{hidden}\n\nAfter")
    html = shown(found.changes["body"]).html
    assert ("Secret" in html, "Before" in html, "After" in html) == (False, True, True)
    assert "Kept from readers" in found.warnings[0]


def test_the_word_hidden_hides_nothing(write):
    body = (
        '<img src="https://a.example/b.png" alt="A hidden cove">\n\n'
        '<div title="a hidden cost">One</div>\n\n<p class="a hidden md:block">Two</p>\n\n'
        '<a href="https://a.example/none" title="a hidden gem">Three</a> <span id=none>Four</span>'
    )
    rendered = shown(in_jekyll(write, body).changes["body"])
    assert rendered.text == "One Two Three Four"
    assert 'alt="A hidden cove"' in rendered.html
    assert 'href="https://a.example/none"' in rendered.html


def test_what_hugo_does_not_show(write):
    body = (
        "{{< rem >}}Secret{{< /rem >}} {{< box >}}One{{< /box >}}\n\n<div>\nSecret\n\nTwo\n</div>"
        "\n\n## Three {.wide #own}\n\n## Four {.wide}"
        '\n\n{{< callout type="tip" text="Five" >}}'
    )
    files = {
        "hugo.toml": "",
        "layouts/shortcodes/rem.html": "{{ $_ := .Inner }}",
        "layouts/shortcodes/box.html": "{{ $text := .Inner }}{{ $text }}",
        "content/posts/a.md": post("title: A", body),
    }
    rendered = shown(posts_in(write(files))["a"].changes["body"])
    assert rendered.text.split() == ["One", "Two", "Three", "Four", "Five"]
    assert 'id="own"' in rendered.html
    assert "<aside" in rendered.html


async def test_comments_beside_the_body(bring, write):
    matter = "title: A\nsummary: One<!-- Secret -->\nteaser: [Two<!-- Secret -->]"
    entry = (await bring(write({"a.md": post(matter)}))).entries["a"]
    assert (entry["summary"], entry["fields"]) == ("One", {"teaser": ["Two"]})
    assert to_text("<!-- wp:paragraph --><p>One</p><!-- Secret\n-->") == "One"


async def test_a_link_to_a_file_outside_the_site(bring, write):
    files = {
        "site/_config.yml": "",
        "site/_posts/2020-01-01-a.md": post("title: A", "{{ site.posts | map: 'content' }}"),
        "diary.md": post("title: Diary", "Secret"),
    }
    root = write(files)
    (root / "site/_posts/2020-01-02-b.md").symlink_to(root / "diary.md")
    result = await bring(root / "site")
    assert list(result.entries) == ["a"]
    assert "Secret" not in result.entries["a"]["body"]
    assert "2020-01-02-b.md: Skipped, with all links to files outside the site" in result.err


def test_files_that_jekyll_does_not_serve(write):
    names = "notes/a.svg", "_drafts/b.svg", "img/c.svg"
    write(dict.fromkeys(names, PICTURE.format(1)))
    found = in_jekyll(write, " ".join(f"[x](/{name})" for name in names))
    assert list(found.files) == ["/img/c.svg"]
    assert "No page or file is at /notes/a.svg" in found.warnings[0]


async def test_a_static_page(bring, write, gateway):
    document = "<html><head><title>Tides &amp; {0}</title></head><body>{1}</body></html>"
    files = JEKYLL | {
        "old/tides.html": document.format("times", "<p>High {{ water }}<!-- Secret --></p>"),
        "demo.html": document.format("demo", "<script>draw()</script>"),
        "_spare/tides.html": document.format("spare", "Spare"),
    }
    result = await bring(write(files))
    assert [(each["title"], each["fields"]) for each in result.entries.values()] == [
        ("Tides & times", {})
    ]
    assert "High {{ water }}</p>" in await page(gateway, "/old/tides.html")
    assert "demo.html: Skipped" in result.err


def test_a_collection_of_astro_outside_src(write):
    files = {
        "astro.config.mjs": "export default {}",
        "src/content.config.js": """
            const all = defineCollection({ loader: glob({ pattern: "*.md", base: "./writing" }) });
            export const collections = { posts: all };""",
        "src/pages/post/[slug].astro": 'await getCollection("posts")',
        "src/pages/about.md": post("title: About"),
        "writing/tide.md": post("title: Tide\nadded: 2020-01-02\nupdated: 2021-01-01"),
        "README.md": "Secret",
        "content/plan.md": "Secret",
    }
    found = posts_in(write(files))
    assert {slug: (each.old_paths, each.draft) for slug, each in found.items()} == {
        "about": (["/about/"], False),
        "tide": (["/post/tide/"], False),
    }
    assert found["tide"].published_at.year == 2020


async def test_pages_and_lists_of_astro(bring, write, gateway):
    files = {
        "astro.config.mjs": "export default {}",
        "src/pages/post/[slug].astro": 'await getCollection("posts")',
        "src/pages/tag/[tag].astro": "",
        "src/pages/me.astro": 'import { Content as Text } from "../content/about.md";',
        "src/content/about.md": "All about us",
        "src/content/posts/tide.md": post("title: Tide\ndate: 2020-01-02\ntags: [sea]"),
    }
    await bring(write(files))
    assert "All about us" in await page(gateway, "/me/")
    assert "Tide" in await page(gateway, "/tag/sea/")
    assert "Tide" in await page(gateway, "/posts/")


async def test_updating_names_an_address_that_another_entry_holds(bring, write):
    files = {
        "a.md": post("title: A\ndate: 2020-01-01\naliases: [/one]\ntags: [Sea]"),
        "b.md": post("title: B\ndate: 2020-01-01\naliases: [/two]"),
    }
    first = await bring(write(files))
    root = write({"b.md": post("title: B\ndate: 2020-01-01\naliases: [/two, /one]", "New")})
    rehearsal = await bring(root, update=True, dry_run=True)
    result = await bring(root, update=True)
    assert rehearsal.counts == result.counts == "1 updated, 1 already imported"
    held = f"Skipped the redirect from '/one': that path is in use by {first.entries['a']['id']}."
    assert rehearsal.err == result.err == f"warning: b.md: {held}\n"


def test_hidden_blocks_of_wordpress():
    def block(name, inner, attributes=""):
        return f"<!-- wp:{name} {attributes}-->{inner}<!-- /wp:{name} -->"

    hidden = '{"metadata":{"blockVisibility":false}} '
    secret = block("paragraph", "<p>Secret</p>")
    stored = (
        block("paragraph", "<p>One</p>")
        + block("group", f"<div>{secret}{secret}[gallery ids=1]</div>", hidden)
        + '<!-- wp:block {"ref":1,"metadata":{"blockVisibility":false}} /-->'
        + '<!-- wp:block {"ref":2} /-->'
    )
    patterns = {"1": secret, "2": block("group", secret, hidden) + "<p>Two</p>"}
    body = to_markdown(as_shown(stored, Library(patterns=patterns)))
    assert shown(body).text.split() == ["One", "Two"]
    assert "Secret" in body


def test_cards_of_ghost():
    html = (
        '<div class="kg-card kg-callout-card"><div class="kg-callout-emoji">💡</div>'
        '<div class="kg-callout-text">Mind <b>this</b></div></div>'
        '<div class="kg-card kg-toggle-card"><div class="kg-toggle-heading"><h4>Why?</h4>'
        '<button class="kg-toggle-card-icon"><svg><path d="M1 1"/></svg></button></div>'
        '<div class="kg-toggle-content"><p>Because</p></div></div>'
        '<div class="kg-card kg-audio-card"><img src="" alt="thumb" class="kg-audio-thumbnail">'
        '<audio src="/a.mp3"></audio><div class="kg-audio-player">0:00</div></div>'
    )
    rendered = shown(to_markdown(html))
    assert " ".join(rendered.text.split()) == "💡 Mind this Why? Because /a.mp3"
    assert "<aside" in rendered.html
    assert "<summary>Why?</summary>" in rendered.html
    assert "<img" not in rendered.html


async def test_the_caption_of_a_feature_image(bring, write, gateway):
    row = {"id": "1", "title": "A", "slug": "a", "status": "published", "html": "<p>Text</p>"}
    meta = {"post_id": "1", "feature_image_alt": "A gull"}
    data = {
        "posts": [row | {"feature_image": "https://img.example/a.jpg"}],
        "posts_meta": [
            meta | {"feature_image_caption": '<span>Photo by <a href="/">Ann</a></span>'}
        ],
    }
    await bring(write({"ghost.json": json.dumps({"data": data})}) / "ghost.json")
    html = await page(gateway, "/a")
    assert 'alt="A gull"' in html
    assert "Photo by Ann" in html.partition("<figcaption>")[2].partition("</figcaption>")[0]
