"""The Markdown parser, with its extensions and its limits. It escapes all raw HTML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import comrak

from domain.core.errors import TooLarge

MAX_TABLE_CELLS = 1_000_000
MAX_HTML = 10_000_000
MAX_AT_SIGNS = 2000
"""On one line. The parser's time to link mail addresses grows with the square of their number."""
_CLOSING_BRACKETS = re.compile(r"(?:\)(?:[?!.,:*_~'\";\]]|&\w+;)*+){100}")
"""The parser reads a bare URL again for each `)` at its end, so with these it links none."""
MARGIN = r"((?:[ \t>]|[-+*] |\d{1,9}[.)] )*+)"
"""What may stand before a block on its line: indentation, and the marks of quotes and lists."""
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$^]|:(?=:)|(?<=:):|^[-+=]|(?<=\d)[.)](?=\s)", re.MULTILINE)
_MATH = re.compile(r'<span data-math-style="(inline|display)">([^<]*)</span>')


def _extensions(*, autolink: bool) -> Any:
    options = comrak.ExtensionOptions()
    options.table = options.strikethrough = options.tasklist = options.footnotes = True
    options.cjk_friendly_emphasis = options.math_dollars = True
    options.autolink = autolink
    return options


_EXTENSIONS = {autolink: _extensions(autolink=autolink) for autolink in (True, False)}
_OPTIONS = comrak.RenderOptions()
_OPTIONS.escape = True


def refuse_vast_html(size: int) -> None:
    if size > MAX_HTML:
        raise TooLarge("the characters of a body's HTML", MAX_HTML, field="content.body")


def within_limit(parts: Iterable[str]) -> Iterator[str]:
    size = 0
    for part in parts:
        refuse_vast_html(size := size + len(part))
        yield part


def convert(body: str) -> str:
    _refuse_vast_tables(body)
    if body.count("@") > MAX_AT_SIGNS and any(
        line.count("@") > MAX_AT_SIGNS for line in body.split("\n")
    ):
        raise TooLarge("@ signs on one line", MAX_AT_SIGNS, field="content.body")
    autolink = body.count(")") < 100 or not _CLOSING_BRACKETS.search(body)
    html: str = comrak.render_markdown(body, _EXTENSIONS[autolink], None, _OPTIONS)
    refuse_vast_html(len(html))
    return _MATH.sub(_with_dollars, html) if "$" in body else html


def _with_dollars(formula: re.Match[str]) -> str:
    """What is not set as MathML later, such as text that was no formula, so loses nothing."""
    style, text = formula.groups()
    dollars = "$$" if style == "display" else "$"
    return f'<span class="math math-{style}">{dollars}{text}{dollars}</span>'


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


def as_text(text: str) -> str:
    """Write plain text so that Markdown and blocks leave it as it is."""
    return _MARKUP.sub(r"\\\g<0>", text)
