"""Comments, kept tags, heading ids, maths and players."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from domain.content.blocks import rendering
from domain.content.blocks.settings import RenderingConfig
from domain.content.html_comments import without_comments
from tests.support.queue import stored_text


def html_of(body):
    return rendering.render(body, RenderingConfig(), {}).html.replace("\n", "")


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("a <!-- x\n\ny --> b<!---->", "a  b"),
        ("`<!-- a -->` <!-- x -->", "`<!-- a -->` "),
        ("```\n<!-- a -->\n```\n\n    <!-- b -->\n", None),
        ("a <!-- x\n\n```\n--> b\n\n<!-- y -->", "a  b\n\n"),
        ("\\<!-- a --> and <!-- opens one", None),
        ("a\n\n<!-- x\n\ny", "a\n\n"),
        ("<!<!-- x -->-- y -->a", "a"),
        ("<!" * 9 + "<!-- x -->" + "-- y -->" * 9, "<!" * 4),
    ],
)
def test_comments_go_and_code_stays(body, left):
    assert without_comments(body) == (body if left is None else left)


@pytest.mark.tasks
async def test_no_reader_gets_a_comment(launch):
    types = {"post": {"fields": {"intro": {"type": "markdown"}}}}
    gateway = await launch(types=types, search={}, work=False)
    body = "Open <!-- secret -->\n\n<!--\n:::callout{title=secret}\n:::\n-->\n\n:::quote\nEnd\n:::"
    entry = await gateway.editor.create(body=body, fields={"intro": "Hi <!-- secret -->"})
    link = await gateway.editor.mutate(
        "createPreviewLink", "token", entryId=entry["id"], revision=1
    )
    shown = "body html text fields blocks { source tree }"
    seen = [
        await gateway.anonymous.publication(entry, shown),
        await gateway.anonymous(
            f"query($t: String!) {{ preview(token: $t) {{ {shown} }} }}", t=link["token"]
        ),
        (await gateway.http.get(f"/posts/{entry['slug']}")).text,
        await stored_text(gateway),
    ]
    assert [("Open" in json.dumps(each), "secret" in json.dumps(each)) for each in seen] == [
        (True, False)
    ] * 4
    assert await gateway.anonymous('{ search(text: "secret") { totalCount } }') == {"totalCount": 0}
    assert await gateway.editor.entry(entry, "head { body }") == {"head": {"body": body}}


@pytest.mark.parametrize(
    ("body", "html"),
    [
        (
            "a<BR/>H<sub>2</sub>O <kbd>*K*</kbd>",
            "<p>a<br />H<sub>2</sub>O <kbd><em>K</em></kbd></p>",
        ),
        ("`<br>` \\<br> &lt;br>", "<p><code>&lt;br&gt;</code> &lt;br&gt; &lt;br&gt;</p>"),
        ("a<sup>b\n\nc</sup>", "<p>a<sup>b</sup></p><p>c</p>"),
        ('a <sub onclick="x">', "<p>a &lt;sub onclick=&quot;x&quot;&gt;</p>"),
        ('<a name="top"></a>Up', '<p><span id="top"></span>Up</p>'),
        (
            "<details open>\n<summary>*More*</summary>\n\n- a\n\n</details>",
            '<details open=""><summary><em>More</em></summary><ul><li>a</li></ul></details>',
        ),
        ("## Fees {#cost_2}\n## Fees", '<h3 id="cost_2">Fees</h3><h3 id="fees">Fees</h3>'),
        ("**注意：**渡轮", "<p><strong>注意：</strong>渡轮</p>"),
        (
            "$$x_1$$",
            '<p><math alttext="$$x_1$$" display="block">'
            "<mrow><msub><mi>x</mi><mn>1</mn></msub></mrow></math></p>",
        ),
        (
            '[a](javascript:x) ![b](ftp://x/y) ![1 > "<br>](/c "<d>")<br>',
            '<p>a b <img src="/c" alt="1 &gt; &quot;&lt;br&gt;" title="&lt;d&gt;" /><br /></p>',
        ),
        ("$5 and *not* $10", "<p>$5 and <em>not</em> $10</p>"),
        ("[Call](tel:+123)", '<p><a href="tel:+123" rel="noopener">Call</a></p>'),
    ],
)
def test_what_markdown_lacks(body, html):
    assert html_of(body) == html


@pytest.mark.parametrize(
    "body", ["$PATH:$HOME", "5$, or 10$", "$5 % x$", r"$\nope{x}$", r"$\def\a{b}\a$", "$x^$"]
)
def test_what_cannot_be_set_as_a_formula_stays_as_written(body):
    assert etree.fromstring(html_of(body)).xpath("string()") == body


def test_a_formula_holds_no_markup_of_its_writer():
    body = r"$a*b*c < \text{<b>x</b>} \href{https://a.example}{y}$"
    page = etree.fromstring(html_of(body))
    assert page.xpath("//mtext/text()") == ["<b>x</b>"]
    assert not page.xpath("//b | //em | //@href")
    assert rendering.render(body, RenderingConfig(), {}).text == body


def test_a_kept_tag_changes_nothing_else():
    body = "- [x] a[^1] [t](tel:1)\n\n3. b\n\na|b\n:-|-:\n1|2\n\n```py\nif\n```\n\n[^1]: c"
    assert (
        html_of(f"<sub></sub>\n\n{body}")
        .replace('=""', "")
        .endswith(html_of(body).replace('=""', ""))
    )
    assert "<details" not in html_of("<details>" * 600)


PIECES = [
    *(f"<{end}{name}>" for name in ("details", "summary", "sub", "kbd") for end in ("", "/")),
    *(
        "<br>",
        "<a id=x></a>",
        "<div>",
        "<!--",
        "-->",
        "&lt;&#xfdd2;7&gt;",
        "\n",
        "\n\n",
        "*",
        "`",
        "$",
    ),
    *(
        "- ",
        "> ",
        "## ",
        "![",
        "[",
        "](/a)",
        " a ",
        "```\n",
        "a|b\n-|-\n",
        "\n:::quote\n",
        "[^1]",
        "[^1]: ",
    ),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_the_html_is_always_well_formed(pieces):
    html = rendering.render("".join(pieces), RenderingConfig(), {}).html
    for bare in ("data-footnotes", "data-footnote-ref", "data-footnote-backref"):
        html = html.replace(f" {bare}>", ">").replace(f" {bare} ", " ")
    assert not etree.fromstring(f"<body>{html}</body>").findall(".//div")


@pytest.mark.parametrize(
    ("url", "player"),
    [
        (
            "https://www.youtube.com/watch?t=1&v=Ab_cd-efghi",
            "youtube-nocookie.com/embed/Ab_cd-efghi",
        ),
        ("https://vimeo.com/123", "player.vimeo.com/video/123"),
        ("https://vimeo.com/123/unlisted", None),
        ("https://youtu.be.example/Ab_cd-efghi", None),
    ],
)
def test_a_player_is_a_frame_that_holds_only_a_link(url, player):
    figure = etree.fromstring(html_of(f':::embed{{url="{url}"}}:::'))
    assert figure.find(".//a").get("href") == url
    frames = [(each.get("src"), player in each.get("srcdoc")) for each in figure.iter("iframe")]
    assert frames == ([(None, True)] if player else [])
