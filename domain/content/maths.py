"""Formulas as MathML, which browsers set without a script."""

import re
from html import escape, unescape
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element

MAX_FORMULA = 3000
MAX_BODY = 50_000
"""Formulas beyond these many characters are shown as they were written."""
_FORMULA = re.compile(r'<span class="math math-(inline|display)">(\$\$?([^<]*?)\$\$?)</span>')
_SET = re.compile(r'<math alttext="([^"]*)".*?</math>', re.DOTALL)
_UNSUITED = re.compile(r"(?<!\\)%|\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|Declare)")
"""The converter drops what follows a per cent sign, and macros can expand without bound."""
_WORDS = re.compile(r"[^\W\d_]{3}\W*\s\W*[^\W\d_]{2}|[^\W\d_]{2}\s+[^\W\d_]{3}")
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]+;")
_ELEMENTS = (
    "mi mn mo mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose"
    " msub msup msubsup munder mover munderover mtable mtr mtd"
)
_ATTRIBUTES = (
    "mathvariant displaystyle scriptlevel stretchy fence form accent movablelimits largeop lspace"
    " rspace minsize maxsize linethickness width linebreak notation columnalign columnspacing"
    " rowspacing columnlines rowlines mathcolor"
)
_CLEANER = nh3.Cleaner(
    tags={"math", *_ELEMENTS.split()}, attributes={"*": set(_ATTRIBUTES.split())}
)


class Typesetter:
    """For the formulas of one body."""

    def __init__(self) -> None:
        self._left = MAX_BODY

    def typeset(self, html: str) -> str:
        return _FORMULA.sub(self._formula, html) if "$" in html else html

    def _formula(self, found: re.Match[str]) -> str:
        style, written, source = found[1], found[2], unescape(found[3])
        if len(source) > min(MAX_FORMULA, self._left) or _UNSUITED.search(source):
            return found[0]
        if style == "inline" and _is_prose(found, source):
            return found[0]
        self._left -= max(len(source), 10)  # a short one takes time too
        display = "block" if style == "display" else "inline"
        if not (inner := _mathml(source, display)):
            return found[0]
        return f'<math alttext="{escape(unescape(written))}" display="{display}">{inner}</math>'


def as_written(html: str) -> str:
    """Put each formula's source in its place, for plain text."""
    return _SET.sub(r"\1", html) if "<math" in html else html


def _is_prose(found: re.Match[str], source: str) -> bool:
    """Such as `5$ or 10$` and `$PATH:$HOME`, whose dollar signs must stay."""
    start, end = found.span()
    before, after = found.string[start - 1 : start], found.string[end : end + 1]
    is_joined = before.isdigit() or (after.isascii() and after.isalpha() and len(source) > 1)
    return "\\" not in source and bool(is_joined or _WORDS.search(source))


def _mathml(source: str, display: str) -> str | None:
    try:
        math = convert_to_element(source, display=display)
    except Exception:  # its errors have no common class
        return None
    for each in math.iter():
        if re.match(r"\\[A-Za-z]", each.text or ""):  # a command that it does not know
            return None
        each.text = each.text and _ENTITY.sub(lambda entity: unescape(entity[0]), each.text)
    cleaned = _CLEANER.clean(tostring(math, encoding="unicode")).replace("&nbsp;", "\xa0")
    return cleaned.partition(">")[2].removesuffix("</math>")
