"""Cutting the texts of a merge into lines that can be paired."""

import re
from collections.abc import Iterator
from itertools import chain, permutations
from typing import NamedTuple

from rapidfuzz.distance import Indel

_LINE = re.compile(r"(\n+)([^\n]+)")
_WORD = re.compile(r"\S+")
_EDGE, _REACH = 2, 6
"""So many words match exactly at one edge of a seam, and roughly at the other."""
_MAX_LINES = 200
"""With more changed lines than this in a text, no seam is looked for."""

_Words = tuple[str, ...]


class Line(NamedTuple):
    text: str
    gap: str
    """The line ends that come before it, or the spaces of a seam."""


class _Space(NamedTuple):
    """Spaces within a line, with the words on each side, nearest first."""

    start: int
    end: int
    before: _Words
    after: _Words

    @property
    def edges(self) -> tuple[_Words, _Words]:
        return self.before[:_EDGE], self.after[:_EDGE]


def lines_of(*texts: str) -> list[list[Line]]:
    """Each text's lines that are not empty. The first starts a paragraph, wherever it may go.

    Where one text has split a line or joined two, all are cut, so that only a gap differs.
    """
    whole = [
        [Line(line, gap) for gap, line in _LINE.findall("\n\n" + text.lstrip("\n"))]
        for text in texts
    ]
    own = [{line.text for line in lines} for lines in whole]
    common = set.intersection(*own)
    if any(len(each - common) > _MAX_LINES for each in own):
        return whole
    changed = [{text: _spaces_in(text) for text in each - common} for each in own]
    seams = [seam.edges for pair in permutations(changed, 2) for seam in _seams(*pair)]
    edges = {before for before, _ in seams}, {after for _, after in seams}
    return [
        [part for line in lines for part in _parts(line, spaces.get(line.text, []), *edges)]
        for lines, spaces in zip(whole, changed, strict=True)
    ]


def _spaces_in(line: str) -> list[_Space]:
    found = list(_WORD.finditer(line))
    words = tuple(each[0] for each in found)
    return [
        _Space(
            found[n - 1].end(),
            found[n].start(),
            words[max(0, n - _REACH) : n][::-1],
            words[n : n + _REACH],
        )
        for n in range(_EDGE, len(words) - _EDGE + 1)
    ]


def _seams(one: dict[str, list[_Space]], other: dict[str, list[_Space]]) -> Iterator[_Space]:
    """The spaces in one text's lines at which the other ends a line and starts another."""
    lines = [tuple(line.split()) for line in other]
    ends, starts = ({words[::step][:_REACH] for words in lines} for step in (-1, 1))
    last, first = ({words[:_EDGE] for words in each} for each in (ends, starts))
    judged = {space.edges for space in chain(*other.values())}
    for space in chain(*one.values()):
        before, after = space.edges
        if space.edges in judged or (before not in last and after not in first):
            continue
        judged.add(space.edges)
        if (before in last or _is_like(space.before, ends)) and (
            after in first or _is_like(space.after, starts)
        ):
            yield space


def _is_like(words: _Words, others: set[_Words]) -> bool:
    """Whether one of the others differs by a single word, as far as both go."""
    pairs = ((words[: len(each)], each[: len(words)]) for each in others)
    return any(len(a) > _EDGE and Indel.distance(a, b) <= 2 for a, b in pairs)


def _parts(
    line: Line, spaces: list[_Space], ends: set[_Words], starts: set[_Words]
) -> Iterator[Line]:
    """One edge of a seam is enough, since the words at the other may have been changed."""
    done, gap = 0, line.gap
    for space in spaces:
        before, after = space.edges
        if before in ends or after in starts:
            yield Line(line.text[done : space.start], gap)
            done, gap = space.end, line.text[space.start : space.end]
    yield Line(line.text[done:], gap)
