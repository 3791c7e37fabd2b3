"""Three-way merges of a text: by line, and then by word."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from domain.editing.clashes import Clash, Referee, Side
from domain.editing.diff import DiffMode, OpKind, diff_text
from domain.editing.lines import Line, lines_of
from domain.editing.merge_checks import Tally, sentences
from domain.editing.moves import Identity, arranged, has_moved, sharing_new_lines, traced

_WITHIN_A_WORD = re.compile("[!-~]*")
"""Edits with only this between them are to one number, date or URL, and do not combine."""
_CHANCE_WORDS = 2
_LINE_END = re.compile(r"\r?\n")


class _Splice(NamedTuple):
    """One side's replacement of a stretch of the base."""

    start: int
    end: int
    text: str
    ours: bool


class _Dispute(NamedTuple):
    """A stretch that each side changed in its own way."""

    base: str
    ours: str
    theirs: str


def merge_text(base: str, ours: str, theirs: str, referee: Referee, field: str = "body") -> str:
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    sides = base, ours, theirs
    ends = {end for side in sides for end in _LINE_END.findall(side)}
    end = "\r\n" if ends == {"\r\n"} else "\n"
    base, ours, theirs = (side.replace(end, "\n") for side in sides)
    return _TextMerger(base, ours, theirs, referee, field).merged().replace("\n", end)


def undo_text(changed: str, before: str, later: str, clashes: list[Clash]) -> str:
    """Take a change out of a later text. Unlike in a merge, what only borders on it is no clash."""
    changed, before, later = (side.replace("\r\n", "\n") for side in (changed, before, later))

    def undone(lines: _Dispute) -> str:
        words = list(_stretches(*lines, DiffMode.WORD))
        if all(isinstance(each, str) for each in words):
            return _with(words, Side.OURS)
        clashes.append(Clash("body", *lines))
        return lines.ours

    stretches = _stretches(changed, before, later, DiffMode.LINE, borders_clash=False)
    return "".join(each if isinstance(each, str) else undone(each) for each in stretches)


class _TextMerger:
    def __init__(self, base: str, ours: str, theirs: str, referee: Referee, field: str) -> None:
        self._sides = base, ours, theirs
        self._referee, self._field = referee, field
        self._undeleted = set(sentences(base)).intersection(sentences(ours), sentences(theirs))

    def merged(self) -> str:
        base, ours, theirs = lines_of(*self._sides)
        mine, other = traced(base, ours), traced(base, theirs)
        # Moves are a guess, so a plain merge goes first. It would repeat a line that both moved,
        # and takes a split or a join for a deletion and new text.
        moves = has_moved(mine), has_moved(other)
        has_seams = any("\n" not in line.gap for line in (*base, *ours, *theirs))
        clean = None if all(moves) or has_seams else _without_clashes(*self._sides)
        tally = Tally(*self._sides)
        if clean is not None and tally.is_met_by(clean):
            return clean
        ways: list[Callable[[_TextMerger], str]] = [
            lambda merger: merger._in_place(base, mine, other),
            lambda merger: merger._across_moves(base, mine, sharing_new_lines(other, mine)),
        ]
        for way in ways[any(moves) :]:
            if self._is_sound(way, tally):
                return way(self)
        return self._undecided()

    def _is_sound(self, way: Callable[["_TextMerger"], str], tally: Tally) -> bool:
        """Try a way of merging, with each side winning every clash."""
        ours = way(_TextMerger(*self._sides, trial := Referee(), self._field))
        if not trial.clashes:
            return tally.is_met_by(ours)
        referee = Referee([Side.THEIRS] * len(trial.clashes))
        return tally.is_kept_by(ours, way(_TextMerger(*self._sides, referee, self._field)))

    def _undecided(self) -> str:
        """One clash, from the first line in which the texts differ to the last."""
        lines = [side.splitlines(keepends=True) for side in self._sides]
        start = min(Prefix.similarity(lines[0], each) for each in lines)
        end = min(Postfix.similarity(lines[0][start:], each[start:]) for each in lines)
        base, ours, theirs = ("".join(each[start : len(each) - end]) for each in lines)
        both = theirs.rstrip("\n") + "\n\n" + ours.lstrip("\n")
        kept = self._referee.text(Clash(self._field, base, ours, theirs, both))
        return "".join([*lines[0][:start], kept, *lines[0][len(lines[0]) - end :]])

    def _in_place(
        self, base: list[Line], mine: dict[Identity, Line], other: dict[Identity, Line]
    ) -> str:
        # A diff may pair the wrong lines, and a choice would then drop another line's words.
        shared = {n for n in mine if isinstance(n, int) and n in other}
        unchanged: dict[Identity, Line] = dict(enumerate(base))
        pieces = (
            _cut(text, lines, shared)
            for text, lines in zip(self._sides, (unchanged, mine, other), strict=True)
        )
        return "".join(
            each if isinstance(each, str) else self._by_word(each)
            for piece in _with_line_ends(zip(*pieces, strict=True))
            for each in _stretches(*piece, DiffMode.LINE)
        )

    def _by_word(self, lines: _Dispute) -> str:
        """A choice decides only the words that collide, but whole lines tell a person more."""
        words = list(_stretches(*lines, DiffMode.WORD))
        if all(isinstance(each, str) for each in words):
            return _with(words, Side.OURS)
        versions = (self._with_arrivals(_with(words, side), lines) for side in Side)
        return self._referee.text(Clash(self._field, lines.base, *versions))

    def _with_arrivals(self, kept: str, lines: _Dispute) -> str:
        """A sentence that the losing side moved here has left its old place, so it must stay."""
        here = {*sentences(kept), *sentences(lines.base)}
        for sentence in sentences(f"{lines.ours}\n{lines.theirs}"):
            if sentence in self._undeleted and sentence not in here and sentence not in kept:
                text = kept.rstrip("\n")
                kept = _joined(text, sentence) + (kept[len(text) :] or "\n" * ("\n" in lines.base))
        return kept

    def _across_moves(
        self, base: list[Line], mine: dict[Identity, Line], other: dict[Identity, Line]
    ) -> str:
        """Merge each line with its own versions, wherever they now are."""
        merged = other | mine
        for n, old in enumerate(base):
            ours, theirs = (side.get(n, Line("", old.gap)) for side in (mine, other))
            text = _changed(old.text, ours.text, theirs.text)
            if old.text not in (ours.text, theirs.text) and ours.text != theirs.text:
                text = self._by_word(_Dispute(old.text, ours.text, theirs.text))
            merged[n] = Line(text, _changed(old.gap, ours.gap, theirs.gap))

        def spelt(order: list[Identity]) -> str:
            lines = [merged[n] for n in order if merged[n].text]
            return "".join(gap * bool(n) + text for n, (text, gap) in enumerate(lines))

        shared = [[n for n in side if n in mine and n in other] for side in (mine, other)]
        is_ours = has_moved(shared[0])
        if is_ours and has_moved(shared[1]) and shared[0] != shared[1]:
            kept = [[n for n in order if isinstance(n, int)] for order in shared]
            orders = ("\n".join(base[n].text for n in order) for order in (sorted(kept[0]), *kept))
            is_ours = self._referee.choose(Clash(self._field, *orders)) is Side.OURS
            order = arranged(mine, other) if is_ours else arranged(other, mine)
        else:
            order = self._placed(*((mine, other) if is_ours else (other, mine)))
        start = _changed(*(side[: len(side) - len(side.lstrip("\n"))] for side in self._sides))
        end = _changed(*(side[len(side.rstrip("\n")) :] for side in self._sides))
        return start + spelt(order) + end

    def _placed(self, moved: dict[Identity, Line], other: dict[Identity, Line]) -> list[Identity]:
        """Where a move has parted the neighbours of a new line, a person says which it is for."""
        after = arranged(moved, other)
        before = arranged(list(reversed(moved)), list(reversed(other)))[::-1]
        lines = other | moved
        kept = {n for n in lines if not isinstance(n, int) or (n in moved and n in other)}
        texts = ["\n".join(lines[n].text for n in order if n in kept) for order in (after, before)]
        if texts[0] == texts[1]:
            return after
        clash = Clash(self._field, self._sides[0], *texts)
        return after if self._referee.choose(clash) is Side.OURS else before


def _without_clashes(base: str, ours: str, theirs: str) -> str | None:
    parts: list[str | _Dispute] = []
    for each in _stretches(base, ours, theirs, DiffMode.LINE):
        if isinstance(each, str):
            parts.append(each)
        else:
            parts += _stretches(*each, DiffMode.WORD)
    return _with(parts, Side.OURS) if all(isinstance(each, str) for each in parts) else None


def _cut(text: str, lines: dict[Identity, Line], shared: set[int]) -> Iterator[str]:
    """The shared lines, and what lies between them."""
    done = position = 0
    for n, line in lines.items():
        start = text.index(line.text, position)
        position = start + len(line.text)
        if n in shared:
            yield from (text[done:start], text[start:position])
            done = position
    yield text[done:]


def _with_line_ends(pieces: Iterable[tuple[str, ...]]) -> Iterator[_Dispute]:
    """Give a piece the line end that follows it on every side."""
    last = _Dispute("", "", "")
    for piece in pieces:
        end = "\n" * all(each.startswith("\n") for each in piece)
        yield _Dispute(*(each + end for each in last))
        last = _Dispute(*(each.removeprefix(end) for each in piece))
    yield last


def _changed(base: str, ours: str, theirs: str) -> str:
    return theirs if ours == base else ours


def _with(stretches: list[str | _Dispute], side: Side) -> str:
    def chosen(each: _Dispute, following: str | _Dispute) -> str:
        if side is not Side.BOTH:
            return each.ours if side is Side.OURS else each.theirs
        # Passages that are more than a phrase each need the full stop that they share.
        is_sentence = each.ours[:1].isupper() and each.ours.count(" ") > 1
        is_long = is_sentence or any("\n" in text or len(sentences(text)) > 1 for text in each)
        stop = following[:1] if isinstance(following, str) and is_long else ""
        needs_it = stop in {".", "!", "?"} and each.ours and each.theirs[-1:].isalnum()
        return _joined(each.theirs + (stop if needs_it else ""), each.ours)

    return "".join(
        each if isinstance(each, str) else chosen(each, following)
        for each, following in pairwise([*stretches, ""])
    )


def _joined(first: str, second: str) -> str:
    would_fuse = first[-1:].strip() and second[:1].strip(" \n,.;:!?")
    return f"{first} {second}" if would_fuse else first + second


def _stretches(
    base: str, ours: str, theirs: str, mode: DiffMode, *, borders_clash: bool = True
) -> Iterator[str | _Dispute]:
    """The merged text in order, with a dispute wherever the sides disagree."""
    if base in (ours, theirs) or ours == theirs:
        yield _changed(base, ours, theirs)
        return
    splices = sorted([*_splices(base, ours, mode, True), *_splices(base, theirs, mode, False)])
    done = 0
    for start, end, group in _touching(base, splices, borders_clash):
        old = base[start:end]
        mine, other = (
            _apply(base, start, end, [s for s in group if s.ours is side]) for side in (True, False)
        )
        yield base[done:start]
        done = end
        is_agreed = old in (mine, other) or mine == other
        yield _changed(old, mine, other) if is_agreed else _Dispute(old, mine, other)
    yield base[done:]


def _splices(base: str, changed: str, mode: DiffMode, ours: bool) -> list[_Splice]:
    splices: list[_Splice] = []
    position = 0
    for op, text in diff_text(base, changed, mode).ops:
        start = position
        position += 0 if op is OpKind.INSERT else len(text)
        if op is OpKind.EQUAL:
            continue
        new = text if op is OpKind.INSERT else ""
        # A rewritten phrase is one change, though the spaces within it stayed.
        if splices and not (gap := base[splices[-1].end : start]).strip(" "):
            last = splices.pop()
            start, new = last.start, last.text + gap + new
        splices.append(_Splice(start, position, new, ours))
    return _as_passages(base, splices) if mode is DiffMode.WORD else splices


def _as_passages(base: str, splices: list[_Splice]) -> list[_Splice]:
    """A rewritten passage is one change, though by chance it has a word or two of the old one."""
    passages: list[_Splice] = []
    for splice in splices:
        passages.append(splice)
        while len(passages) > 1:
            first, second = pair = passages[-2:]
            gap = base[first.end : second.start]
            size = max(max(base.count(" ", s.start, s.end), s.text.count(" ")) for s in pair)
            if "\n" in gap or len(gap.split()) > _CHANCE_WORDS or size < 2 * len(gap.split()):
                break
            passages[-2:] = [first._replace(end=second.end, text=first.text + gap + second.text)]
    return passages


def _touching(
    base: str, splices: list[_Splice], borders_clash: bool
) -> Iterator[tuple[int, int, list[_Splice]]]:
    """Group sorted splices that overlap or meet, with the stretch that each group covers."""
    group: list[_Splice] = []
    end = 0
    for splice in splices:
        if borders_clash:
            is_apart = splice.start > end and not _WITHIN_A_WORD.fullmatch(base, end, splice.start)
        else:  # but two insertions at one place may be the same text
            is_apart = splice.start >= end and not (group and group[-1][:2] == splice[:2])
        if group and is_apart:
            yield group[0].start, end, group
            group = []
        group.append(splice)
        end = max(end, splice.end)
    if group:
        yield group[0].start, end, group


def _apply(base: str, start: int, end: int, splices: list[_Splice]) -> str:
    parts = []
    for splice in splices:
        parts += [base[start : splice.start], splice.text]
        start = splice.end
    return "".join([*parts, base[start:end]])
