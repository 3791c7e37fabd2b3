"""The editor, as someone uses it who knows no Markdown."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.console.browser import drafted, editing
from tests.support.client import eventually
from tests.support.files import picture

pytestmark = pytest.mark.asyncio(loop_scope="package")

HAND_OVER = """(body, [type, texts, bytes]) => {
  const data = new DataTransfer();
  for (const [kind, text] of Object.entries(texts)) data.setData(kind, text);
  if (bytes) data.items.add(new File([new Uint8Array(bytes)], `${type}.jpg`));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  body.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""


def word_item(level, bullet, text):
    return (
        f"<p class=MsoListParagraph style='mso-list:l0 level{level} lfo1'><![if !supportLists]>"
        f"<span><span style='mso-list:Ignore'>{bullet}<span>&nbsp; </span></span></span>"
        f"<![endif]>{text}<o:p></o:p></p>\r\n"
    )


WORD = (
    "<html><head><style>p {margin:0}</style></head><body><h1>Plan</h1>"
    + word_item(1, "1.", "Dredge")
    + word_item(2, "o", "<b>North</b> quay")
    + word_item(1, "2.", "Build")
    + "<p class=MsoNormal>Done.</p></body></html>"
)
DOCS = (
    '<b style="font-weight:normal;" id="docs-internal-guid-1"><h2><span style="font-weight:700">'
    'Tides</span></h2><p><span style="font-weight:400">See </span><a href="https://a.example/x_(y)">'
    '<span style="font-style:italic">this</span></a></p><br><ul><li><p><span>One</span></p></li>'
    "<ul><li><p><span>Two</span></p></li></ul></ul></b>"
)
PAGE = (
    "<p>1. No *list* &lt;!-- or :::block for $5 &amp; $6 <a href='javascript:x'>here</a></p>"
    "<script>x</script><table><tr><th>A</th><th>B</th></tr><tr><td>x|y</td><td><p>1</p><p>2</p>"
    "</td></tr></table><img src='file:///c.png'>"
)
REVIEWED = (
    "<p class=MsoTitle>Quay</p><p class=MsoNormal><o:p>&nbsp;</o:p></p>"
    "<p><b style='mso-bidi-font-weight:normal'>Sh</b><b>ut</b> "
    "<span style='mso-bidi-font-weight:bold'>now</span><span class=msoDel><del>ish</del></span>"
    "<span class=MsoCommentReference><a class=msocomanchor href='#_msocom_1'>[A1]</a></span></p>"
    + word_item(1, "3", "Third")
    + "<table><tr><td rowspan=2>A</td><td>B</td></tr><tr><td>C</td></tr></table>"
    "<div style='mso-element:comment-list'><p>Can we print this?</p></div>"
)
PASTED = {
    REVIEWED: "# Quay\n\n**Shut** now\n\n3. Third\n\n| A | B |\n| --- | --- |\n|  | C |",
    WORD: "# Plan\n\n1. Dredge\n   - **North** quay\n2. Build\n\nDone.",
    DOCS: "## Tides\n\nSee [*this*](https://a.example/x_%28y%29)\n\n- One\n  - Two",
    PAGE: "1\\. No \\*list\\* \\<!-- or \\:::block for \\$5 & \\$6 here\n\n"
    "| A | B |\n| --- | --- |\n| x\\|y | 1<br>2 |",
    "<div><span># Typed *Markdown*</span></div>": "# Typed *Markdown*",
}


async def test_formats_links_blocks_and_paste(visits):
    gateway, _, tab = await editing(visits, body="")
    await gateway.editor.create("Ferry times")
    keys = tab.page.keyboard
    await tab.press("Heading")
    await keys.type("News\n\nA ")
    for shortcut, words in (("b", "big "), ("b", "day"), ("Shift+8", "")):
        await keys.press(f"Control+{shortcut}")
        await keys.type(words)
    await expect(tab.button("Bulleted list")).to_have_attribute("aria-pressed", "true")
    await keys.type("\nSee ")
    await keys.press("Control+k")
    await tab.field("Or find an entry").fill("ferr")
    await tab.dialog.get_by_role("button", name="Ferry times").click()
    await tab.answer("Add")
    await expect(tab.body).to_be_focused()
    await tab.press("Insert a block")
    await tab.dialog.get_by_role("button", name="Callout").click()
    await tab.answer("Insert", Tone="Tip", Title='Say "hi"')
    await expect(tab.body).to_be_focused()
    await keys.type("Early.")
    await tab.holds(
        "# News\n\n- A **big** day\n- See [Ferry times](/posts/ferry-times)\n\n"
        ':::callout{tone="tip" title="Say \\"hi\\""}\nEarly.\n:::\n\n'
    )
    await expect(tab.body).to_contain_text("• A big day• See Ferry times")
    await expect(tab.body).to_contain_text('Callout · tip · Say "hi"Early.End')
    await expect(tab.preview).to_contain_text('Say "hi"')

    await tab.select(14)
    await tab.press("Bold")
    await tab.select(2, 6)
    await tab.body.evaluate(HAND_OVER, ["paste", {"text/plain": "https://a.example/"}])
    assert (await tab.text()).startswith("# [News](https://a.example/)\n\n- A big day")

    for markup, markdown in PASTED.items():
        await tab.body.press("Control+a")
        texts = {"text/html": markup, "text/plain": "# Typed *Markdown*"}
        await tab.body.evaluate(HAND_OVER, ["paste", texts])
        await tab.holds(markdown)
    await tab.sees("1 picture could not be pasted")


async def test_enter_and_backspace_act_as_in_a_word_processor(visits):
    _, _, tab = await editing(visits, body="![A gull](/console/icon.svg)")
    keys = tab.page.keyboard
    await tab.body.press("Control+End")
    await keys.press("Backspace")
    await keys.type("One\nTwo")
    await keys.press("Shift+Enter")
    await keys.type("Three\n\n- a\n\nFour\n:::timeline\n1: x\n2: y")
    await tab.holds("One\n\nTwo  \nThree\n\n- a\n\nFour\n\n:::timeline\n1: x\n2: y")
    await expect(tab.preview.locator("br")).to_have_count(1)

    for text, place, key, result in (
        ("**Lead **", 7, "Enter", "**Lead**\n\nx"),
        ("***one two*** on", 7, "Enter", "***one***\n\nx***two*** on"),
        ("- **a** b", 5, "Enter", "- **a**\n- x b"),
        ("See [the map](/m)", 9, "Enter", "See [the map](/m)\n\nx"),
        ("- a\n- ", 6, "Backspace", "- a\n\nx"),
        ("- a\n- b\n- c", 6, "Control+Shift+8", "- a\n\nxb\n- c"),
    ):
        await tab.write(text)
        await tab.select(place)
        await keys.press(key)
        await keys.type("x")
        await tab.holds(result)


async def test_what_no_one_touched_keeps_its_bytes(visits):
    body = "*  One\r\n*  Two  \n\n__Three__\t\u00a0\r\n"
    gateway, entry, tab = await editing(visits, body=body)
    await tab.sees("Revision 1")
    await tab.select(6)
    await tab.page.keyboard.type("!")
    await drafted(gateway, entry, body.replace("One", "One!"))


async def test_pictures_come_by_file_paste_and_drop(visits):
    gateway, entry, tab = await editing(visits, body="One.\n\nTwo.")
    await tab.select(4)
    typed = asyncio.Event()

    async def hold(route):
        await typed.wait()
        await route.fallback()

    await tab.page.route("**/_media", hold)
    gull = {"name": "gull.jpg", "mimeType": "image/jpeg", "buffer": picture()}
    files = [{**gull, "name": "empty.pdf", "mimeType": "application/pdf", "buffer": b""}, gull]
    await tab.field("Add pictures").set_input_files([*files, {**gull, "name": "tern.jpg"}])
    await expect(tab.body.get_by_label("Uploading gull.jpg")).to_be_visible()
    await tab.press("Publish")
    await tab.sees("A file is still uploading")
    await tab.body.focus()
    await tab.page.keyboard.type("Mean")
    typed.set()
    await tab.field("Alt text for tern.jpg").wait_for()
    await tab.page.keyboard.type("while.")
    await tab.field("Alt text for gull.jpg").fill("A [grey] gull")
    await tab.page.keyboard.press("Enter")
    await expect(tab.preview.get_by_alt_text("A [grey] gull")).to_be_attached()
    await expect(tab.page.get_by_role("alert")).to_contain_text("empty.pdf was not added")
    await expect(tab.page.get_by_role("alert")).not_to_contain_text("HTTP")
    visits.excuse("status of 422")
    assert re.sub(r"med_\w+", "", await tab.text()).split("\n\n") == [
        "One.",
        r"![A \[grey\] gull](media:)",
        "![](media:)",
        "Meanwhile.",
        "Two.",
    ]

    await tab.body.get_by_text("No alt text").click()
    await tab.answer("Describe", **{"Alt text": "A tern"})
    await expect(tab.preview.get_by_alt_text("A tern")).to_be_attached()

    async def library_has_both():
        files = (await gateway.editor("{ mediaLibrary { nodes { alt } } }"))["nodes"]
        return {each["alt"] for each in files} == {"A [grey] gull", "A tern"}

    await eventually(library_has_both)
    for way in ("paste", "drop"):
        await tab.body.evaluate(HAND_OVER, [way, {}, list(picture())])
        await tab.field(f"Alt text for {way}.jpg").wait_for()
    await expect(tab.preview.locator("img")).to_have_count(4)
    await drafted(gateway, entry, await tab.text())
