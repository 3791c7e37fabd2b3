"""The passage that a comment is about, and where later revisions have it."""

import re
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from domain.core.errors import Invalid, TooLarge
from domain.editing.diff import DiffMode, Op, OpKind, diff_text

MAX_QUOTE = 5000
_CONTEXT = 200
_MAX_CANDIDATES = 1000


class Passage(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def locate(body: str, quote: str, near: int | None) -> Passage:
    """Find a quote. Where it occurs more than once, `near` says which is meant."""
    if len(quote) > MAX_QUOTE:
        raise TooLarge("the length of anchor.quote", MAX_QUOTE, field="anchor.quote")
    near = max(near or 0, 0)
    starts = {body.rfind(quote, 0, near + len(quote)), body.find(quote, near)} - {-1}
    if not (quote.strip() and starts):
        raise Invalid("anchor.quote", "That revision's body has no such passage.")
    return Passage(min(starts, key=lambda start: abs(start - near)), quote)


def follow(passages: list[Passage], old: str, new: str) -> list[Passage | None]:
    """Where each is in the new text: in place, moved or reworded. None if it was cut."""
    if old == new:
        return list(passages)
    ops = diff_text(old, new, DiffMode.WORD).ops
    return [_follow(passage, ops, old, new) for passage in passages]


def _follow(passage: Passage, ops: list[Op], old: str, new: str) -> Passage | None:
    kept = _kept_parts(passage, ops)
    spanned = Passage(kept[0].start, new[kept[0].start : kept[-1].end]) if kept else None
    if spanned and spanned.text == passage.text:
        return spanned
    if moved := _moved(passage, old, new):
        return moved
    # Spaces and a small word or two are shared by any two texts.
    letters = sum(_letters(part.text) for part in kept)
    return spanned if letters and 3 * letters >= _letters(passage.text) else None


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _kept_parts(passage: Passage, ops: list[Op]) -> list[Passage]:
    """Its parts that did not change, at their new places."""
    parts, was, now = [], 0, 0
    for kind, text in ops:
        start, end = max(passage.start - was, 0), min(passage.end - was, len(text))
        if kind is OpKind.EQUAL and start < end and text[start:end].strip():
            parts.append(Passage(now + start, text[start:end]))
        was += 0 if kind is OpKind.INSERT else len(text)
        now += 0 if kind is OpKind.DELETE else len(text)
    return parts


def _moved(passage: Passage, old: str, new: str) -> Passage | None:
    """The same words elsewhere, unless they are fewer now, and so may be another occurrence."""
    if new.count(passage.text) < old.count(passage.text):
        return None
    before, after = old[: passage.start][-_CONTEXT:], old[passage.end :][:_CONTEXT]

    def likeness(match: re.Match[str]) -> int:
        start, end = match.span()
        leads = Postfix.similarity(before, new[max(start - _CONTEXT, 0) : start])
        return leads + Prefix.similarity(after, new[end : end + _CONTEXT])

    matches = islice(re.finditer(re.escape(passage.text), new), _MAX_CANDIDATES)
    return Passage(max(matches, key=likeness).start(), passage.text)
