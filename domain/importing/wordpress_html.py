"""The HTML that WordPress would show for what it stores."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape, unescape

from domain.core.markup import element, start_tag
from domain.importing.blocks import arguments
from domain.importing.html import to_text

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
_SHORTCODE = re.compile(
    r"(?<!\[)\[(/?)([a-z][\w-]*)((?:[ =][^\[\]<>]*)?)\](?!\])|\[(\[[a-z][^\[\]]*\])\]"
)
_SYNCED = re.compile(r'<!-- wp:block \{"ref":(\d+)[^>]*/-->')
_DYNAMIC = re.compile(r"<!-- wp:(?!footnotes|block |more|nextpage|spacer)[\w/-]+ [^>]*?/-->")
_DELIMITER = re.compile(r"<!-- (/?)wp:[\w/-]+ ([^>]*?)(/?)-->")
_INVISIBLE = re.compile(r'"blockVisibility":\s*false')
_RESTRICTED = re.compile("member|restrict|private|hid(?:e|den)|protect|access|premium|logged")
_PLAYED = {"audio", "video", "youtube", "vimeo", "dailymotion", "soundcloud", "tweet", "gist"}


@dataclass(slots=True)
class Attachment:
    url: str
    parent: str
    alt: str
    caption: str


@dataclass(slots=True)
class Library:
    """The items that posts refer to, by their ids."""

    attachments: dict[str, Attachment] = field(default_factory=dict)
    patterns: dict[str, str] = field(default_factory=dict)


def as_shown(stored: str, library: Library | None = None, post_id: str = "") -> str:
    """What is left of a plugin's shortcode, or of a block that needs a server, is `hidden`."""
    library = library or Library()

    def pattern(used: re.Match[str]) -> str:
        return _without_invisible(library.patterns.get(used[1], "")) or _hidden(used[0])

    html = _SYNCED.sub(pattern, _without_invisible(stored))
    html = _CODE.sub(lambda code: f"<pre><code>{escape(unescape(code[2]))}</code></pre>", html)
    html = _WRAPPER.sub(_unwrap, _DYNAMIC.sub(lambda block: _hidden(block[0]), html))
    if "[" in html:
        parts = re.split(
            r"(?is)(<pre\b.*?</pre>|<code\b.*?</code>|<!--.*?-->|<[^<>]*\[[^<>]*>)", html
        )
        closed = set(re.findall(r"\[/([\w-]+)\]", html))
        parts[::2] = (
            _SHORTCODE.sub(lambda code: _expand(code, closed, library, post_id), part)
            for part in parts[::2]
        )
        html = "".join(parts)
    return html if "<!-- wp:" in stored else _with_paragraphs(html)


def _without_invisible(html: str) -> str:
    """The block editor can hide a block, with all that it holds, and keep it in the post."""
    if not _INVISIBLE.search(html):
        return html
    parts, done, depth = [], 0, 0
    for each in _DELIMITER.finditer(html):
        if not depth:
            if not _INVISIBLE.search(each[2]):
                continue
            parts.append(html[done : each.start()])
            done = each.start()
        depth += -1 if each[1] else not each[3]
        if not depth:
            parts.append(_hidden(to_text(html[done : each.end()]) or "a hidden block"))
            done = each.end()
    return "".join([*parts, _hidden(html[done:]) if depth else html[done:]])


def _hidden(source: str) -> str:
    return f"<span hidden>{escape(source.removeprefix('<!--').removesuffix('-->'))}</span>"


def _expand(code: re.Match[str], closed: set[str], library: Library, post_id: str) -> str:
    if code[4]:
        return code[4]
    name, given = code[2], arguments(unescape(code[3].lstrip("=")))
    if name in closed and _RESTRICTED.search(name):
        return "</section>" if code[1] else f"<section hidden>{code[0]}"
    if code[1]:
        return ""
    if name in {"gallery", "playlist"}:
        ids = re.findall(r"\d+", given.get("ids") or given.get("include", ""))
        shown = _gallery(name, ids, given.get("id", post_id), library.attachments)
        return shown or _hidden(code[0])
    url = next((each for each in given.values() if each.startswith(("http", "/"))), "")
    if name in _PLAYED and url:
        return f"<div>{start_tag('video', src=url)}</video></div>"
    # Words in brackets, such as [sic], are text.
    is_shortcode = name in closed or "=" in code[3] or "_" in name
    return _hidden(code[0]) if is_shortcode else code[0]


def _gallery(name: str, ids: list[str], parent: str, known: Mapping[str, Attachment]) -> str:
    ids = ids or [id for id, each in known.items() if each.parent == parent]
    shown = []
    for id in ids:
        if not (each := known.get(id)):
            shown.append(_hidden(f"[{name}] lacks the attachment {id}"))
        elif re.search(r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg)$", each.url):
            shown += [
                element("p", start_tag("img", src=each.url, alt=each.alt)),
                element("p", each.caption),
            ]
        elif name == "playlist":
            shown.append(element("p", element("a", escape(each.url), href=each.url)))
    return "".join(shown)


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
