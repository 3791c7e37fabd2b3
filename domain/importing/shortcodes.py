"""Hugo's shortcodes, and Zola's."""

import re
from collections.abc import Callable
from typing import Any

from domain.content.commonmark import MARGIN
from domain.importing import blocks, go_templates
from domain.importing.html import to_markdown
from domain.importing.shelf import Leftovers, Shelf, settled

_ESCAPED = re.compile(r"(\{\{[<%]?|\{%)/\*(.*?)\*/([>%]?\}\}|%\})", re.DOTALL)
_TAG = re.compile(
    r"""\{\{[<%]\s*(/?)\s*([\w./-]+)((?:"(?:\\.|[^"\\])*+"|`[^`]*+`|.)*?)(/?)\s*[>%]\}\}""", re.S
)
_ZOLA = re.compile(r"\{([{%])\s*(\w+)\((.*?)\)\s*[}%]\}|\{%\s*end\s*%\}", re.DOTALL)
_ZOLA_HIDDEN = re.compile(rf"(?s)\{{%\s*\w*{blocks.HIDING}\w*\(.*?\{{%\s*end\s*%\}}")
_WORDS = "title", "caption", "text", "summary", "description", "label"
"""Arguments that a shortcode probably showed."""
_INNER = "\ufdd7"
_VIDEOS = {"youtube": "https://www.youtube.com/watch?v={}", "vimeo": "https://vimeo.com/{}"}


def expand_hugo(
    text: str,
    left: Leftovers,
    address_of: Callable[[str], str | None],
    values: dict[str, Any],
    template_of: Callable[[str], str | None] = lambda _: None,
) -> str:
    """`address_of` finds the page that a `ref` names. `values` are those that `param` reads.

    `template_of` reads the template of one of the site's own shortcodes.
    """
    if "{{" not in text:
        return text
    shelf = Shelf()

    def expand(text: str) -> str:
        parts, done = [], 0
        while tag := _TAG.search(text, done):
            closer = None if tag[1] or tag[4] else _closer(text, tag)
            inner = text[tag.end() : closer.start()] if closer else ""
            parts += [text[done : tag.start()], written(tag, inner, closer is not None)]
            done = (closer or tag).end()
        return "".join([*parts, text[done:]])

    def written(tag: re.Match[str], inner: str, is_paired: bool) -> str:
        name, given = tag[2].lower(), blocks.arguments(tag[3])
        first = given.get("0", "")
        if name in {"ref", "relref"}:
            page, sign, fragment = given.get("path", first).partition("#")
            address = address_of(page) if page else ""
            return (f"/{page.lstrip('/')}" if address is None else address) + sign + fragment
        if name == "highlight":
            return f"\n{blocks.fenced(inner, first)}\n"
        if name == "param" and first.lower() in values:
            return str(values[first.lower()])
        if is_paired and re.search(blocks.HIDING, name):
            return left.hide_tag(tag[0] + inner)
        template = template_of(tag[2])
        if inner.strip() and template is not None and go_templates.drops_inner(template):
            return left.hide_tag(tag[0] + inner)
        inner = expand(inner)
        if (known := _common(name, given, inner, is_paired)) is not None:
            return known
        if template and (own := _own(template, tag, inner, left)) is not None:
            return own
        words = [given[key] for key in _WORDS if given.get(key)]
        words += [given.get("name", first)] if name == "tab" else []
        if "href" in given and inner.strip() and "\n" not in inner.strip():
            inner = f"[{inner.strip()}]({blocks.destination(given['href'])})"
        return left.hide_tag(tag[0]) + "\n\n".join(filter(None, (*words, inner)))

    text = _ESCAPED.sub(lambda tag: shelf.keep("".join(tag.groups())), text)
    return shelf.restore(settled(expand(text)))


def _own(template: str, tag: re.Match[str], inner: str, left: Leftovers) -> str | None:
    """What the site's own template makes of it, as Markdown."""
    is_markdown = tag[0].startswith("{{%") or re.search("markdownify|RenderString", template)
    is_aside = inner.strip() and (is_markdown or "<" not in inner)
    html = go_templates.fill(template, blocks.arguments(tag[3]), _INNER if is_aside else inner)
    if html is None:
        return None
    hidden = Leftovers()
    markdown = to_markdown(html, hidden).strip()
    if hidden or "<script" in html or not markdown or (is_aside and _INNER not in markdown):
        return left.hide_tag(tag[0] + inner)
    lines = inner.strip().split("\n")

    def in_margin(line: re.Match[str]) -> str:
        margin = re.sub("[^>]", " ", line[1])
        return line[0].replace(_INNER, f"\n{margin}".join(lines))

    markdown = re.sub(rf"(?m)^{MARGIN}.*{_INNER}.*", in_margin, markdown)
    return (
        f"\n{markdown}\n"
        if re.search(r"<(?:div|p|h\d|[uo]l|table|block|fig|pre)", html)
        else markdown
    )


def expand_zola(text: str, left: Leftovers) -> str:
    def written(tag: re.Match[str]) -> str:
        if not tag[2]:
            return ""
        given = blocks.arguments(re.sub(r",\s*(?=\w+\s*=)", " ", tag[3]))
        return _common(tag[2], given, "", False) or left.hide_tag(tag[0])

    shelf = Shelf()
    text = _ESCAPED.sub(lambda tag: shelf.keep("".join(tag.groups())), text)
    return shelf.restore(
        settled(_ZOLA.sub(written, _ZOLA_HIDDEN.sub(lambda tag: left.hide_tag(tag[0]), text)))
    )


def _closer(text: str, opener: re.Match[str]) -> re.Match[str] | None:
    depth, name = 1, re.escape(opener[2])
    alike = re.compile(rf"\{{\{{[<%]\s*(/?)\s*{name}(?![\w./-]).*?[>%]\}}\}}", re.DOTALL)
    for tag in alike.finditer(text, opener.end()):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag
    return None


def _common(name: str, given: dict[str, str], inner: str, is_paired: bool) -> str | None:
    first, second = given.get("0", ""), given.get("1", "")
    if name in {"figure", "img", "image"} and (source := given.get("src") or first):
        image = blocks.image(source, given.get("alt") or given.get("caption", ""))
        if "link" in given:
            image = f"[{image}]({blocks.destination(given['link'])})"
        words = " ".join(given[key] for key in ("title", "caption", "attr") if key in given)
        return "\n\n".join(filter(None, (image, words, inner))) + "\n"
    if (name := name.removesuffix("_simple")) in _VIDEOS:
        return f"\n{blocks.embed(_VIDEOS[name].format(given.get('id', first)))}\n"
    if name == "gist" and second:
        return f"<https://gist.github.com/{first}/{second}>"
    if name in {"x", "tweet", "twitter"}:
        return f"<https://x.com/{given.get('user', 'i')}/status/{given.get('id', second or first)}>"
    if name == "instagram":
        return f"<https://www.instagram.com/p/{given.get('id', first)}/>"
    if name == "details" and is_paired:
        summary = given.get("summary") or given.get("title") or first or "Details"
        # The attribute tells it from the page's own HTML, which Hugo may have left out.
        return (
            f"<details markdown=1><summary>{summary}</summary>\n\n{inner.strip()}\n\n</details>\n"
        )
    if name in blocks.TONES and (is_paired or "text" in given):
        inner = inner or given.get("text", "")
        kind = given.get("type") or given.get("color") or first or name
        return f"\n{blocks.callout(kind, given.get('title', second))}\n{inner.strip()}\n:::\n"
    return None
