"""Checking a merge by its words alone, since any pairing of lines is a guess."""

import re
from collections import Counter
from itertools import pairwise

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。\uff01\uff1f])|\n")
_WORD = re.compile(r"\w+|---+")


def sentences(text: str) -> list[str]:
    return [each for each in map(str.strip, _SENTENCE_END.split(text)) if each]


class Tally:
    """What a merge owes. A passage is known by pairs of words that occur once in the base."""

    def __init__(self, base: str, ours: str, theirs: str) -> None:
        old, mine, other = map(_pairs, (base, ours, theirs))
        self._held = {pair: (mine[pair], other[pair]) for pair, n in old.items() if n == 1}
        known, *sides = map(_words, (base, ours, theirs))
        self._kept = {word for word in sides[0] & sides[1] if known[word] == 1}
        added = sides[0] | sides[1]
        self._new = Counter({word: n for word, n in added.items() if word not in known})

    def is_kept_by(self, *outcomes: str) -> bool:
        """Whether each has what neither side deleted, and one or another has what is new."""
        kept = {pair for pair, counts in self._held.items() if all(counts)}
        words = [_words(each) for each in outcomes]
        return (
            self._new <= sum(words, Counter[str]())
            and all(self._kept <= each.keys() for each in words)
            and all(kept <= _pairs(each).keys() for each in outcomes)
        )

    def is_met_by(self, merged: str) -> bool:
        """Whether it also repeats nothing, and brings nothing back."""
        found = _pairs(merged)
        return self.is_kept_by(merged) and all(
            found[pair] <= max(0, sum(counts) - 1) for pair, counts in self._held.items()
        )


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pair for each in sentences(text) for pair in pairwise(_WORD.findall(each)))
