"""Liquid as Jekyll has it. A template reads only what the given functions hand it."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from dateutil.parser import parse as parse_date
from liquid import Environment, RenderContext
from liquid.exceptions import LiquidError
from liquid.filter import with_context

from domain.core.slugs import slugify
from domain.importing import blocks
from domain.importing.raw_html import markdown_to_html
from domain.importing.shelf import Leftovers, Shelf, settled

MAX_INCLUDES = 2000
MAX_DEPTH = 10
MAX_OUTPUT = 4_000_000
TEMPLATE = re.compile(r"\{[{%]|\{#\s")
_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}", re.DOTALL)
_COMMENT = re.compile(
    r"\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)|\{#\s.*?#\}", re.DOTALL
)
_HIDDEN = re.compile(rf"(?s)\{{%-?\s*(\w*{blocks.HIDING}\w*).*?\{{%-?\s*end\1\s*-?%\}}")
_HIGHLIGHT = re.compile(
    r"([ \t]*)\{%-?\s*highlight\s+([^\s%]+)[^%]*%\}(.*?)\{%-?\s*endhighlight\s*-?%\}", re.DOTALL
)
_TAG = re.compile(r"\{%-?\s*(\w+)(.*?)-?%\}", re.DOTALL)
_OUTPUT = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_ANY = re.compile(
    r"\{%-?\s*(if|unless|case|for|capture)\b.*\{%-?\s*end\1\s*-?%\}|\{%.*?%\}|\{\{.*?\}\}", re.S
)
_PARAMETER = re.compile(r"""([\w-]+)\s*=\s*("(?:\\.|[^"\\])*"|'[^']*'|\S+)""")
_STANDARD = re.compile(
    "(?:end)?(?:if|unless|case|for|capture|tablerow)|elsif|else|when|assign|break|continue|cycle"
    "|increment|decrement"
)
_VIDEOS = {"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/"}


class _Bounded(Environment):
    loop_iteration_limit = 200_000
    output_stream_limit = MAX_OUTPUT
    local_namespace_limit = 20_000_000


class Liquid:
    def __init__(
        self, include: Callable[[str, bool], str | None], address_of: Callable[[str], str | None]
    ) -> None:
        """`include` reads a file of `_includes` or, if told so, one beside the page."""
        self._read, self._address_of = include, address_of
        self._left, self._shelf, self._depth, self._includes = Leftovers(), Shelf(), 0, 0
        self._environment = _Bounded()
        self._environment.filters |= {
            "relative_url": _rooted,
            "absolute_url": _rooted,
            "url": str,
            "markdownify": lambda text: markdown_to_html(str(text)),
            "slugify": lambda text, *_: slugify(str(text), 200),
            "slug": lambda text: slugify(str(text), 200),
            "jsonify": lambda value: json.dumps(value, default=str),
            "xml_escape": self._environment.filters["escape"],
            "date_to_string": lambda day, *_: f"{parse_date(str(day)):%d %b %Y}",
            "date_to_long_string": lambda day, *_: f"{parse_date(str(day)):%d %B %Y}",
            "date_to_xmlschema": lambda day: parse_date(str(day)).isoformat(),
            "number_of_words": lambda text: len(str(text).split()),
            "normalize_whitespace": lambda text: " ".join(str(text).split()),
            "smartify": str,
            "cgi_escape": self._environment.filters["url_encode"],
            "uri_escape": lambda url: blocks.destination(str(url)),
            "push": lambda items, item: [*items, item],
            "array_to_sentence_string": _sentence,
            "group_by": _grouped,
            "address": lambda name: address_of(str(name)) or _rooted(name),
            "included": with_context(lambda *given, **named: self._included(*given, **named)),
        }

    def render(self, text: str, values: Mapping[str, Any], left: Leftovers) -> str:
        if not TEMPLATE.search(text):
            return text
        self._left, self._shelf, self._depth, self._includes = left, Shelf(), 0, 0
        return settled(self._shelf.restore(self._render(text, values)))

    def _render(self, text: str, values: Mapping[str, Any]) -> str:
        keep = self._shelf.keep
        text = _COMMENT.sub("", _RAW.sub(lambda raw: keep(raw[1]), text))
        text = _HIDDEN.sub(lambda hidden: self._hide(hidden[0]), text)
        text = _HIGHLIGHT.sub(
            lambda code: f"\n{code[1]}{blocks.fenced(code[3], code[2], code[1])}\n", text
        )
        if (whole := self._attempt(_TAG.sub(self._standard, text), values)) is not None:
            return whole

        # Each part that works by itself is rendered. A condition is never taken apart.
        def part(found: re.Match[str]) -> str:
            alone = self._attempt(_TAG.sub(self._standard, found[0]), values)
            return self._hide(found[0]) if alone is None else alone

        return _ANY.sub(part, text)

    def _attempt(self, text: str, values: Mapping[str, Any]) -> str | None:
        try:
            return self._environment.from_string(text).render(values)
        except (LiquidError, ValueError, TypeError, AttributeError, OverflowError):
            return None

    def _hide(self, source: str) -> str:
        return self._shelf.keep(self._left.hide_tag(self._shelf.restore(source)))

    def _standard(self, tag: re.Match[str]) -> str:
        """Write one of Jekyll's tags in standard Liquid."""
        name, rest = tag[1], tag[2].strip()
        if _STANDARD.fullmatch(name):
            return tag[0]
        target = _OUTPUT.match(rest) or re.match(r"\S*", rest)
        first = target[0].strip("\"'") if target else ""
        value = first.strip("{}") if first.startswith("{{") else f'"{first}"'
        if name in {"post_url", "link"}:
            return f"{{{{ {value} | address }}}}"
        if name in {"include", "include_relative"}:
            given = "".join(
                f", {key}: {self._literal(each)}" for key, each in _PARAMETER.findall(rest)
            )
            source = self._shelf.keep(tag[0])
            return f'{{{{ {value} | included: "{name}", "{source}"{given} }}}}'
        if name == "gist":
            return f"<https://gist.github.com/{first}>"
        if name in _VIDEOS:
            return self._shelf.keep(blocks.embed(first if "/" in first else _VIDEOS[name] + first))
        return self._hide(tag[0])

    def _literal(self, value: str) -> str:
        """Liquid's strings have no escapes, and end at the first braces."""
        if value[0] in "\"'" and re.search(r"\\|\}\}", value):
            return '"' + self._shelf.keep(value[1:-1].replace('\\"', '"')) + '"'
        return value

    def _included(
        self, name: object, tag: str, source: str, /, *, context: RenderContext, **given: object
    ) -> str:
        self._includes += 1
        has_room = self._depth < MAX_DEPTH and self._includes <= MAX_INCLUDES
        text = self._read(str(name), tag == "include_relative") if has_room else None
        if text is None:
            return self._hide(source)
        self._depth += 1
        try:
            return self._render(text, {**context.scope, "include": given})
        finally:
            self._depth -= 1


def _sentence(items: Iterable[object], word: str = "and") -> str:
    *others, last = [*map(str, items)] or [""]
    return f"{', '.join(others)}{',' * (len(others) > 1)} {word} {last}" if others else last


def _grouped(items: Iterable[Mapping[str, Any]], key: str) -> list[dict[str, Any]]:
    groups: dict[str, list[object]] = {}
    for item in items:
        groups.setdefault(str(item.get(key, "")), []).append(item)
    return [{"name": name, "items": each, "size": len(each)} for name, each in groups.items()]


def _rooted(url: object) -> str:
    return str(url) if "//" in str(url) else "/" + str(url).lstrip("/")
