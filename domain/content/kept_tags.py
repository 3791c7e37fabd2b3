"""The few HTML tags that Markdown has no form for. All other HTML stays text.

Each goes through the parser as a mark. `nh3` then nests them as a browser would.
"""

import re
from collections import Counter
from html import escape

import nh3

MAX_DEPTH = 500
"""Where more elements are open the tags stay text, as the time to nest them grows with depth."""
_MARK = "\ufdd2"
_KEPT = re.compile(
    r"\\[\\<]|(<br\s*+/?>|</?(?:sub|sup|kbd|summary|details)>|<details\s++open(?:=\"\w*+\")?>"
    r"|<a\s++(?:id|name)=([\"']?)[\w.:-]{1,200}+\2\s*+(?:/>|>\s*+</a>))",
    re.IGNORECASE,
)
_ANCHOR = re.compile(r"(?is)<a\s+\w+=[\"']?([\w.:-]+).*")
_MARKED = re.compile(rf"&lt;{_MARK}(\d+)&gt;")
_LITERAL_OR_MARK = re.compile(rf"<(?:code|span)[^>]*>[^<]*|<[^>]*>|{_MARKED.pattern}")
_PAIRED = re.compile(r"<(/?)(?!br|hr|img|input)(\w+)")
_VOID = re.compile(r"(<(?:br|hr|img|input)\b[^>]*)>")
_EMPTY_PARAGRAPH = re.compile(r"<p>\s*+</p>")
_OF_MARKDOWN = "p h1 h2 h3 h4 h5 h6 hr blockquote ul ol li pre code em strong del a img input span"
_OF_EXTENSIONS = "table thead tbody tr th td section"
_CLEANER = nh3.Cleaner(
    tags={*f"{_OF_MARKDOWN} {_OF_EXTENSIONS} br sub sup kbd details summary".split()},
    attributes={
        "*": {"id", "class", "title", "align", "aria-label"},
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        "input": {"type", "checked", "disabled"},
        "details": {"open"},
    },
    generic_attribute_prefixes={"data-footnote"},
    url_schemes={"http", "https", "mailto", "tel", "media"},
    link_rel=None,
)


class KeptTags:
    def __init__(self) -> None:
        self._found: dict[str, str] = {}

    def mark(self, markdown: str) -> str:
        def marked(match: re.Match[str]) -> str:
            if not match[1]:
                return match[0]
            self._found[number := str(len(self._found))] = match[1]
            return f"<{_MARK}{number}>"

        return _KEPT.sub(marked, markdown.replace(_MARK, "")) if "<" in markdown else markdown

    def restore(self, html: str) -> str:
        """The result is spelled as the parser spells HTML."""
        if not self._found or _MARK not in html:
            return html
        restored = _LITERAL_OR_MARK.sub(self._restored, html)
        if _is_too_deep(restored):
            return _MARKED.sub(self._as_text, html)
        cleaned = _CLEANER.clean(restored).replace("&nbsp;", "\xa0")
        return _EMPTY_PARAGRAPH.sub("", _VOID.sub(r"\1 />", cleaned))

    def _restored(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return _MARKED.sub(self._as_text, match[0])
        return _ANCHOR.sub(r'<span id="\1"></span>', self._found.get(match[1], ""))

    def _as_text(self, match: re.Match[str]) -> str:
        """An entity can spell a mark, with any number."""
        return escape(self._found.get(match[1], ""))


def _is_too_deep(html: str) -> bool:
    unclosed, depth = Counter[str](), 0
    for closing, name in _PAIRED.findall(html.lower()):
        step = -bool(unclosed[name]) if closing else 1
        unclosed[name] += step
        if (depth := depth + step) > MAX_DEPTH:
            return True
    return False
