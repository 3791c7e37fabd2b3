"""The templates of a Hugo site's own shortcodes, as far as they only fill in what they are given.

That is `.Get` and `.Inner`, with `if`, `with` and `else`. Anything more is not run.
"""

import re
from collections.abc import Iterator
from html import escape

_COMMENT = re.compile(r"\{\{-?\s*/\*.*?\*/\s*-?\}\}", re.DOTALL)
_ACTION = re.compile(r"\s*\{\{-\s(.*?)(?:-\}\}\s*|\}\})|\{\{(.*?)(?:\s-\}\}\s*|\}\})", re.DOTALL)
_GET = re.compile(r'\$?\.Get\s+(?:(\d+)|"([\w-]+)")')
_DEFAULT = re.compile(r'default\s+"([^"\\]*)"')
_UNESCAPED = {"safeHTML", "markdownify", ".Page.RenderString", "$.Page.RenderString"}
_NO_CHANGE = {"safeURL", "safeCSS", "relURL", "absURL", "chomp"}


class _Unknown(Exception):
    pass


def fill(template: str, given: dict[str, str], inner: str) -> str | None:
    """The HTML that it writes, or None if it does more than is understood."""
    try:
        return "".join(_written(_COMMENT.sub("", template), given, inner))
    except (_Unknown, IndexError):  # the latter for an `end` that ends nothing
        return None


def drops_inner(template: str) -> bool:
    """Hugo makes a paired shortcode name `.Inner`, so one that hides it names it to no effect."""
    code = _COMMENT.sub("", template)
    for name in re.findall(r"(\$\w+)\s*:=\s*\.Inner\s*-?\}\}", code):
        if len(re.findall(rf"{re.escape(name)}\b", code)) == 1:
            code = re.sub(rf"{re.escape(name)}\s*:=\s*\.Inner", "", code)
    # A partial or a template is handed the whole shortcode, and may show it.
    return not re.search(r"(?<!if )\.Inner|\b(?:partial\w*|template)\b", code)


def _written(template: str, given: dict[str, str], inner: str) -> Iterator[str]:
    done, holds, dots = 0, [True], [""]
    for action in _ACTION.finditer(template):
        yield template[done : action.start()] if all(holds) else ""
        done, code = action.end(), (action[1] or action[2] or "").strip()
        word, _, rest = code.partition(" ")
        if word in {"if", "with"}:
            value = _value(rest, given, inner, dots[-1])
            holds.append(bool(value))
            dots.append(value if word == "with" else dots[-1])
        elif code == "else":
            holds[-1] = not holds[-1]
        elif code == "end":
            del holds[-1], dots[-1]
        elif all(holds):
            yield _value(code, given, inner, dots[-1])
    yield template[done:]


def _value(code: str, given: dict[str, str], inner: str, dot: str) -> str:
    first, *pipes = (part.strip(" ()") for part in code.split("|"))
    if first in {".Inner", "$.Inner", ".InnerDeindent"}:
        value = inner
    elif first == "." and dot:
        value = dot
    elif get := _GET.fullmatch(first):
        value = given.get(get[1] or get[2].lower(), "")
        value = value if _UNESCAPED & {*pipes} else escape(value)
    else:
        raise _Unknown
    for pipe in pipes:
        if default := _DEFAULT.fullmatch(pipe):
            value = value or escape(default[1])
        elif pipe not in _UNESCAPED | _NO_CHANGE:
            raise _Unknown
    return value
