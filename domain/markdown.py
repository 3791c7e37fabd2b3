"""Markdown to safe HTML and plain text.

The parser escapes all raw HTML, so every `<` in its output starts a tag that it wrote itself.
That is what makes the patterns below exact.
"""

import re
from collections import Counter
from dataclasses import dataclass
from html import unescape

import comrak

from domain.errors import TooLarge
from domain.slugs import slugify
from domain.text import collapse, count_words

VERSION = 1
"""Raise it when the output changes: `serve` then renders every publication again."""

MAX_TABLE_CELLS = 1_000_000

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.tasklist = True
_EXTENSIONS.autolink = _EXTENSIONS.footnotes = True
_OPTIONS = comrak.RenderOptions()
_OPTIONS.escape = True

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_LINK = re.compile(r'<a href="([^"]*)"([^>]*)>(.*?)</a>', re.DOTALL)
_IMAGE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')
_SAFE_URL = re.compile(r"https?://|mailto:|(?!//|/%5C|%5C|[^/?#]*:).", re.IGNORECASE)
_NOT_TEXT = re.compile(r'<a href="#fn[^>]*data-footnote[^>]*>.*?</a>|<[^>]*>')


@dataclass(frozen=True, slots=True)
class Rendered:
    html: str
    text: str
    word_count: int


def render(body: str) -> Rendered:
    _refuse_vast_tables(body)
    html = comrak.render_markdown(body, _EXTENSIONS, None, _OPTIONS)
    html = _IMAGE.sub(lambda image: image[0] if _SAFE_URL.match(image[1]) else image[2], html)
    html = _number_headings(_LINK.sub(_link, html))
    text = _plain(html)
    return Rendered(html, text, count_words(text))


def _refuse_vast_tables(body: str) -> None:
    """Short rows are padded to the header's width, so a small body can make a vast table."""
    if "|" not in body:
        return
    cells = width = 0
    for line in re.split(r"\r\n?|\n", body):
        if not line.strip(" \t"):
            width = 0
        elif not line.strip("-:|> \t\v\f"):
            width = max(width, line.count("|"))
        cells += width
    if cells > MAX_TABLE_CELLS:
        raise TooLarge("table cells", MAX_TABLE_CELLS, field="content.body")


def _link(link: re.Match[str]) -> str:
    url, attributes, label = link.groups()
    if not _SAFE_URL.match(url):
        return label
    return f'<a href="{url}"{attributes} rel="noopener">{label}</a>'


def _number_headings(html: str) -> str:
    """Move headings one level down, as the page owns `<h1>`, and give each its own id."""
    seen: Counter[str] = Counter()

    def rewrite(heading: re.Match[str]) -> str:
        level = min(int(heading[1]) + 1, 6)
        slug = slugify(_plain(heading[2])) or "section"
        seen[slug] += 1
        # No slug holds an underscore, so a numbered id cannot be another heading's own.
        suffix = f"_{seen[slug]}" if seen[slug] > 1 else ""
        return f'<h{level} id="{slug}{suffix}">{heading[2]}</h{level}>'

    return _HEADING.sub(rewrite, html)


def _plain(html: str) -> str:
    return collapse(unescape(_NOT_TEXT.sub("", html)))


def is_safe_url(url: str) -> bool:
    return bool(_SAFE_URL.match(url))
