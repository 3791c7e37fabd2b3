"""Following lines and items that one side of a merge has moved."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from rapidfuzz.distance import Indel

from domain.editing.diff import DiffMode, OpKind, diff_text
from domain.editing.lines import Line
from domain.editing.list_items import is_reordered

_WORD = re.compile(r"\w+")
_LEAST_LIKENESS = 0.5
_MAX_PAIRS = 40_000
"""With more pairs of changed lines than this, only unchanged lines are followed."""

Identity = int | tuple[bytes | str, int]
"""A place in the base. What is new is known by its value, so both sides may add it."""


def traced(base: list[Line], side: list[Line]) -> dict[Identity, Line]:
    """A side's lines in its own order, each under the place that it had in the base."""
    old, new = ([line.text for line in each] for each in (base, side))
    places = _unmoved(old, new)
    left: dict[str, list[int]] = {}
    for place in sorted(set(range(len(old))).difference(places.values()), reverse=True):
        left.setdefault(old[place], []).append(place)
    for n, text in enumerate(new):
        if n not in places and left.get(text):
            places[n] = left[text].pop()
    gone = {place: _WORD.findall(text) for text, each in left.items() for place in each}
    come = {n: _WORD.findall(text) for n, text in enumerate(new) if n not in places}
    for _, n, place in sorted(_alike(gone, come)):
        if n not in places and place in gone:
            del gone[place]
            places[n] = place

    found: dict[Identity, Line] = {}
    for is_old, numbers in groupby(range(len(side)), places.__contains__):
        run = list(numbers)
        # Both sides may add a fence or a rule, so a new line is known by its place and its company.
        passage = "\n".join([str(places.get(run[0] - 1)), *(new[n] for n in run)])
        found |= {places[n] if is_old else (passage, n - run[0]): side[n] for n in run}
    return found


def _unmoved(old: list[str], new: list[str]) -> dict[int, int]:
    places: dict[int, int] = {}
    place = n = 0
    before, after = ("".join(f"{line}\n" for line in side) for side in (old, new))
    for op, text in diff_text(before, after, DiffMode.LINE).ops:
        size = text.count("\n")
        if op is OpKind.EQUAL:
            places |= {n + step: place + step for step in range(size)}
        place += 0 if op is OpKind.INSERT else size
        n += 0 if op is OpKind.DELETE else size
    return places


def _alike(
    gone: dict[int, list[str]], come: dict[int, list[str]]
) -> Iterator[tuple[float, int, int]]:
    """Pairs in which half of the shorter line's words are shared, each after its distance."""
    if len(gone) * len(come) > _MAX_PAIRS:
        return
    for place, old in gone.items():
        for n, new in come.items():
            shared = Indel.similarity(old, new) / 2
            if shared and shared >= _LEAST_LIKENESS * min(len(old), len(new)):
                yield -shared / (len(old) + len(new)), n, place


def sharing_new_lines(
    side: dict[Identity, Line], other: dict[Identity, Line]
) -> dict[Identity, Line]:
    """The side, with each sentence that the other has added too under the other's name for it."""
    added = {
        line.text: n
        for n, line in other.items()
        if not isinstance(n, int) and n not in side and " " in line.text.strip()
    }
    return {n if isinstance(n, int) else added.pop(line.text, n): line for n, line in side.items()}


def has_moved(side: Collection[Identity]) -> bool:
    return is_reordered([n for n in side if isinstance(n, int)])


def arranged(leading: Collection[Identity], following: Collection[Identity]) -> list[Identity]:
    """One side gives the order. What only the other has follows its neighbour there."""
    after: dict[Identity | None, list[Identity]] = {}
    neighbour = None
    for item in following:
        if item in leading:
            neighbour = item
        else:
            after.setdefault(neighbour, []).append(item)
    return [*after.get(None, ()), *(n for item in leading for n in (item, *after.get(item, ())))]
