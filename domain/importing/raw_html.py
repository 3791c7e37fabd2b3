"""The HTML within a Markdown body, as Markdown. What is not an HTML element stays text."""

import re
from html import unescape
from textwrap import dedent, indent

import comrak

from domain.importing import blocks
from domain.importing.drawings import picture_of
from domain.importing.html import is_unseen, to_markdown
from domain.importing.shelf import Leftovers, Shelf

_WRAPPERS = "div|center|section|article|aside|main|header|footer|nav|figure|figcaption|p|address"
_WHOLE = "table|ul|ol|dl|pre|blockquote|h[1-6]|form|hr|fieldset"
_OBJECTS = "iframe|video|audio|object|embed|script|style|svg|template|canvas|noscript"
_PLAIN = "span|small|big|u|font|mark|ins|abbr|acronym|time|picture|source|label|button|input|wbr|q"
_INLINE = "a|b|strong|i|em|cite|var|dfn|del|s|strike|code|tt|samp"
_BLOCKS = f"{_WRAPPERS}|{_WHOLE}|{_OBJECTS}"
_VOID = {"hr", "embed", "source", "input", "wbr"}
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_ATTRIBUTES = r"""((?:\s(?:"[^"]*+"|'[^']*+'|[^<>"'])*+)?)/?>"""
_START = re.compile(
    rf"(^[ \t]*)?<({_BLOCKS}|(?:{_INLINE}|{_PLAIN}|details|su[bp]|kbd)(?=[^<>]*(?:hidden|none)))"
    + _ATTRIBUTES,
    re.IGNORECASE | re.MULTILINE,
)
_PAIR = re.compile(
    rf"<({_INLINE}){_ATTRIBUTES}"
    r"((?:(?!\n\n|<\1[\s>]).)*?)</\1\s*>",
    re.IGNORECASE | re.DOTALL,
)
_SINGLE = re.compile(
    rf"</?(img|{_PLAIN}|{_WRAPPERS}|link|meta|details(?=\s+(?!open>))|su[bp](?=\s)){_ATTRIBUTES}",
    re.IGNORECASE,
)
_FOLD = re.compile(r"(?ims)^ {0,3}<(?:details(?: open)?|summary)>.*?(?=\n[ \t]*\n|\Z)")
_LINKED_IMAGE = re.compile(r"(<a\s[^<>]*+>)\s*+(<img\s[^<>]*+>)\s*+(</a>)")
_MARKS = {"b": "**", "strong": "**", "del": "~~", "s": "~~", "strike": "~~"}
_UNSAFE = comrak.RenderOptions()
_UNSAFE.unsafe_ = True
_TABLES = comrak.ExtensionOptions()
_TABLES.table = _TABLES.strikethrough = True


def markdown_to_html(markdown: str) -> str:
    return str(comrak.render_markdown(markdown, _TABLES, None, _UNSAFE))


def without_html(markdown: str, left: Leftovers, *, shows_blocks: bool = True) -> str:
    """Without `shows_blocks`, the old site left blocks of HTML out of its pages."""
    if "<" not in markdown:
        return markdown
    shelf = Shelf()
    text, parts, done = shelf.without_code(markdown), [], 0
    if not shows_blocks:
        text = _FOLD.sub(lambda block: shelf.keep(left.hide(shelf.restore(block[0]))), text)
    while start := _START.search(text, done):
        name, margin = start[2].lower(), start[1]
        is_hidden, is_block = has_hiding(start[3]), re.fullmatch(_BLOCKS, name)
        if not (is_block or is_hidden):
            parts.append(text[done : start.end()])
            done = start.end()
            continue
        inner_end, end = _end(text, start)
        if is_hidden and end == start.end() and name not in _VOID and start[0][-2] != "/":
            end = _paragraph_end(text, end)
        source = shelf.restore(text[start.start(2) - 1 : end])
        inner = shelf.restore(text[start.end() : inner_end])
        is_wrapper = re.fullmatch(_WRAPPERS, name)
        holds_markdown = "markdown=" in start[3] or _BLANK_LINE.search(inner)
        is_omitted = not shows_blocks and margin is not None
        if (
            is_hidden
            or name in {"script", "canvas", "template"}
            or (name == "svg" and not picture_of(source))
            or (is_omitted and not (is_wrapper and holds_markdown))
        ):
            new = left.hide(source)
        elif margin is None and end == start.end() and name != "hr":
            new = start[0]
        elif is_wrapper and (holds_markdown or margin is None):
            id = blocks.arguments(start[3]).get("id")
            new = f'<a id="{id}"></a>\n\n' if id and f"#{id}" in text else ""
            first = inner[: _paragraph_end(inner, 0)]  # such a block ends at a blank line
            if is_omitted and re.sub(r"<[^<>]*>", "", first).strip():
                inner = left.hide(first.strip()) + inner[len(first) :]
            inner = re.sub(r"(?m)^[ \t]+(?=</?[a-z])", "", inner) if "```" not in inner else inner
            new += without_html(dedent(inner), left, shows_blocks=shows_blocks).strip()
        else:
            is_mixed = holds_markdown and name == "blockquote"
            new = to_markdown(
                markdown_to_html(inner).join(("<blockquote>", "</blockquote>"))
                if is_mixed
                else source,
                left,
                text,
            ).strip()
        if margin is not None and is_block:
            new = f"\n{indent(new, margin if len(margin) > 1 and _in_list(text, start) else '')}\n"
        elif "\n" in new and not new.startswith("<!--"):
            new = f"\n\n{new}\n\n"
        parts += [text[done : start.start()], shelf.keep(new)]
        done = end
    text = _LINKED_IMAGE.sub(r"\1\2\3", "".join([*parts, text[done:]]))
    text = _SINGLE.sub(lambda tag: _single(tag, markdown), text)
    for _ in range(4):  # pairs within pairs
        text = _PAIR.sub(lambda pair: _pair(pair, shelf), text)
    return shelf.restore(text)


def has_hiding(attributes: str) -> bool:
    """Whether these attributes, as they are written, keep their element from readers."""
    given = blocks.arguments(attributes.removesuffix("/"))
    bare = {value.lower(): "" for key, value in given.items() if key.isdigit()}
    return is_unseen(bare | given)


def _paragraph_end(text: str, start: int) -> int:
    blank = _BLANK_LINE.search(text, start)
    return blank.start() if blank else len(text)


def _in_list(text: str, start: re.Match[str]) -> bool:
    above = re.findall(r"(?m)^\S.*", text[max(0, start.start() - 2000) : start.start()])
    return bool(above and re.match(r"[-+*] |\d+[.)] ", above[-1]))


def _end(text: str, start: re.Match[str]) -> tuple[int, int]:
    """Where its closing tag starts and ends. An element that has none is its first tag alone."""
    depth = 1
    for tag in re.compile(rf"<(/?){start[2]}(?:\s[^<>]*)?>", re.I).finditer(text, start.end()):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.span()
    return start.end(), start.end()


def _single(tag: re.Match[str], whole: str) -> str:
    name, given = tag[1].lower(), blocks.arguments(unescape(tag[2].removesuffix("/")))
    if name == "img":
        source = given.get("data-src") or given.get("src")
        is_shown = source and not has_hiding(tag[2])
        return (
            blocks.image(source or "", given.get("alt", ""), given.get("title", ""))
            if is_shown
            else ""
        )
    if name in {"details", "sub", "sup"}:
        return f"<{name}>"
    if name == "q":
        return "”" if tag[0].startswith("</") else "“"
    return f'<a id="{given["id"]}"></a>' if "id" in given and f"#{given['id']}" in whole else ""


def _pair(pair: re.Match[str], shelf: Shelf) -> str:
    name, inner = pair[1].lower(), pair[3]
    if name == "a":
        given = blocks.arguments(unescape(pair[2]))
        id = given.get("id") or given.get("name")
        anchor = shelf.keep(f'<a id="{id}"></a>') if id else ""
        if "href" not in given:
            return anchor + inner
        return f"{anchor}[{' '.join(inner.split())}]({blocks.destination(given['href'])})"
    if name in {"code", "tt", "samp"}:
        return shelf.keep(to_markdown(f"<code>{shelf.restore(inner)}</code>").strip())
    mark, core = _MARKS.get(name, "*"), inner.strip()
    return inner.replace(core, f"{mark}{core}{mark}", 1) if core else inner
