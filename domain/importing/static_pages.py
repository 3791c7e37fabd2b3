"""A whole HTML document, which a generator only copies, as a page with front matter."""

import json
import re

from domain.importing.html import to_text

_TITLE = re.compile(r"(?is)<title\b[^<>]*>(.*?)</title\s*>")
_BODY = re.compile(r"(?i)<body\b[^<>]*>")
_NOT_PROSE = re.compile(r"(?is)<(script|style)\b.*?</\1\s*>|<!--.*?-->|<[^<>]*>")
_NOINDEX = re.compile(r"(?i)<meta\b[^<>]*\bnoindex\b")


def as_page(html: str, address: str) -> str | None:
    """None without a title or text, as for a script's demo or a proof of ownership."""
    title, body = _TITLE.search(html), _BODY.search(html)
    if not (title and body and _NOT_PROSE.sub("", html[body.end() :]).strip()):
        return None
    matter = {
        "title": " ".join(to_text(title[1]).split()),
        "permalink": address,
        "noindex": bool(_NOINDEX.search(html, 0, body.start())),
        "render_with_liquid": False,
    }
    lines = "\n" * (html.count("\n", 0, body.end()) - 3)  # so that warnings name the file's own
    return f"---\n{json.dumps(matter, ensure_ascii=False)}\n---\n{lines}{html[body.end() :]}"
