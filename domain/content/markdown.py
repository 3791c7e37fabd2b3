"""Markdown to safe HTML and plain text.

The parser escapes all raw HTML, so every `<` in its output starts a tag that it or `KeptTags`
wrote. That is what makes the patterns below exact.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from html import unescape

from domain.content.code import Highlighter
from domain.content.commonmark import convert, refuse_vast_html
from domain.content.html_comments import without_comments
from domain.content.kept_tags import KeptTags
from domain.content.maths import Typesetter, as_written
from domain.core.markup import is_safe_url, text_element
from domain.core.slugs import slugify
from domain.core.text import collapse, count_words

VERSION = 7
"""Raise it when the output changes: `serve` then renders every publication again."""


_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_OWN_ID = re.compile(r"[\w.:-]{1,200}\}")
_LINK_TAG = re.compile(r'<a\b(?: href="([^"]*)")?([^>]*)>|</a>')
_IMAGE = re.compile(r'<img(?: src="([^"]*)")? alt="([^"]*)"[^>]*>')
_BREAK = re.compile("<br />|</summary>|</details>")
_NOT_TEXT = re.compile(r'<a href="#fn[^"]*" (?:id|class)=[^>]*>.*?</a>|<[^>]*>')


@dataclass(frozen=True, slots=True)
class Rendered:
    html: str
    text: str
    word_count: int


class Prose:
    """Renders the Markdown of one body, whose headings share a set of ids."""

    def __init__(self, *, nofollow: bool = False, taken_ids: Iterable[str] = ()) -> None:
        self._rel = "nofollow ugc noopener" if nofollow else "noopener"
        self._ids = Counter({"main", *taken_ids})
        self._code, self._maths = Highlighter(), Typesetter()

    def finish(self, html: str, heading_shift: int) -> str:
        """Apply the link rule, and move headings down, as the page owns `<h1>`."""
        html = _IMAGE.sub(lambda image: image[0] if _is_safe(image[1]) else image[2], html)
        html = self._maths.typeset(self._code.highlight(self._links(html)))
        return _HEADING.sub(lambda heading: self._heading(heading, heading_shift), html)

    def _links(self, html: str) -> str:
        """A label may hold an autolink or a footnote's mark, so each tag is judged by itself."""
        kept: list[bool] = []

        def rewrite(tag: re.Match[str]) -> str:
            url, attributes = tag.groups()
            if attributes is None:
                return tag[0] if kept.pop() else ""
            kept.append(_is_safe(url))
            return f'<a href="{url}"{attributes} rel="{self._rel}">' if kept[-1] else ""

        return _LINK_TAG.sub(rewrite, html)

    def _heading(self, heading: re.Match[str], shift: int) -> str:
        level = min(max(int(heading[1]) + shift, 2), 6)
        text, opener, rest = heading[2].rpartition("{#")
        if opener and _OWN_ID.fullmatch(rest):
            text, slug = text.rstrip(), rest[:-1]
        else:
            text, slug = heading[2], slugify(plain(heading[2])) or "section"
        self._ids[slug] += 1
        # No slug holds an underscore, so a numbered id cannot be another heading's own.
        suffix = f"_{self._ids[slug]}" if self._ids[slug] > 1 else ""
        return f'<h{level} id="{slug}{suffix}">{text}</h{level}>'


def _is_safe(url: str | None) -> bool:
    """`KeptTags` takes an unsafe address away."""
    return url is not None and is_safe_url(url)


def render(
    body: str,
    *,
    heading_shift: int = 1,
    nofollow: bool = False,
    resolve: Callable[[str], str] = str,
) -> Rendered:
    """`resolve` may rewrite the images and links before the link rule judges them."""
    tags = KeptTags()
    converted = tags.restore(convert(tags.mark(without_comments(body))))
    html = Prose(nofollow=nofollow).finish(resolve(converted), heading_shift)
    text = plain(html)
    return Rendered(load_lazily(html), text, count_words(text))


def unformatted(body: str) -> Rendered:
    """The body's paragraphs as they were typed. It has no limits, and so refuses nothing."""
    paragraphs = list(filter(None, map(collapse, without_comments(body).split("\n\n"))))
    text = "\n".join(paragraphs)
    html = "".join(text_element("p", each) + "\n" for each in paragraphs)
    return Rendered(html, text, count_words(text))


def convert_together(parts: list[str]) -> tuple[list[str], str]:
    """Convert parts that share link definitions and footnotes. Returns them and the footnotes.

    Each result has yet to pass through `Prose.finish`.
    """
    tags = KeptTags()
    converted, footnotes = _convert_parts([tags.mark(without_comments(part)) for part in parts])
    return list(map(tags.restore, converted)), tags.restore(footnotes)


def _convert_parts(parts: list[str]) -> tuple[list[str], str]:
    mark = sha256("".join(parts).encode()).hexdigest()
    whole = convert("".join(f"{part}\n\n{mark}\n\n" for part in parts))
    *converted, footnotes = whole.split(f"<p>{mark}</p>\n")
    if len(converted) == len(parts):
        return converted, footnotes
    # A part left something open, such as `<pre>`, that swallowed the mark after it.
    converted, size = [], 0
    for part in parts:
        converted.append(convert(part))
        refuse_vast_html(size := size + len(converted[-1]))
    return converted, ""


def convert_line(line: str) -> str:
    """Without a paragraph around it. A word goes before it, so that it can start no block."""
    return convert(f"a {line}").removeprefix("<p>a").removesuffix("</p>\n").lstrip()


def plain(html: str) -> str:
    return collapse(unescape(_NOT_TEXT.sub("", _BREAK.sub(" ", as_written(html)))))


def load_lazily(html: str) -> str:
    """Let every image but the first wait until it is scrolled to."""
    before, first, rest = html.partition("<img ")
    return before + first + rest.replace("<img ", '<img loading="lazy" ')
