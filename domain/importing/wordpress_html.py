"""The HTML that WordPress would show for what it stores."""

import json
import re
from html import escape, unescape

_CODE = re.compile(r"\[(code|sourcecode)\b[^\[\]]*\]((?:(?!\[\1\b).)*?)\[/\1\]", re.DOTALL)
_WRAPPER = re.compile(r"\[(/?)(?:wp_)?(?:caption|embed)\b([^\[\]]*)\]")
_CAPTION = re.compile(r'\bcaption="([^"]*)"')
_MARKUP = re.compile(
    r"(<(?:pre|script|style)\b.*?(?:</(?:pre|script|style)>|\Z)|<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>)",
    re.DOTALL | re.IGNORECASE,
)
_BLOCK = re.compile(
    r"</?(?:p|div|br|hr|h[1-6]|[uod]l|li|d[dt]|table|t(?:head|body|foot|[rhd])|caption|col|colgroup"
    r"|blockquote|pre|address|figure|figcaption|section|form)\b",
    re.IGNORECASE,
)


def as_shown(stored: str) -> str:
    """Expand the shortcodes that only wrap text. All others stay, as text."""
    html = _CODE.sub(lambda code: f"<pre><code>{escape(unescape(code[2]))}</code></pre>", stored)
    html = _WRAPPER.sub(_unwrap, html)
    return html if "<!-- wp:" in html else _with_paragraphs(html)


def footnotes(stored: str, meta: str) -> str:
    """The block editor keeps the text of footnotes apart from the body, as JSON."""
    if not (meta and "<!-- wp:footnotes" in stored):
        return ""
    items = "".join(f"<li>{note['content']}</li>" for note in json.loads(meta))
    return f"<ol>{items}</ol>"


def _unwrap(shortcode: re.Match[str]) -> str:
    if shortcode[1]:
        return "</div>"
    return f"<div>{''.join(_CAPTION.findall(shortcode[2]))} "


def _with_paragraphs(html: str) -> str:
    """In the classic editor, a blank line ends a paragraph and any other line end is a break."""
    parts = ["<p>", *_MARKUP.split(html), "</p>"]
    for n in range(1, len(parts), 2):
        text = parts[n]
        if "\n" in text:
            text = text.lstrip() if _BLOCK.match(parts[n - 1]) else text
            text = text.rstrip() if _BLOCK.match(parts[n + 1]) else text
            parts[n] = re.sub(r"\n\s*\n", "<p>", text).replace("\n", "<br>")
    return "".join(parts[:-1])
