"""Checking a merge by its words alone, since any pairing of lines is a guess."""

import re
from collections import Counter
from functools import cache
from itertools import chain, pairwise

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。\uff01\uff1f])|\n")
_WORD = re.compile(r"\w+|---+")
_Counts = tuple[Counter[str], Counter[str]]
"""Of a text's words, and of the pairs of them within its sentences."""


def sentences(text: str) -> list[str]:
    return [each for each in map(str.strip, _SENTENCE_END.split(text)) if each]


class Tally:
    """What a merge owes. A passage is known by pairs of words that occur once in the base."""

    def __init__(self, base: str, ours: str, theirs: str) -> None:
        self._of_line = cache(_words_and_pairs)  # most lines are in every version
        (known, old), (my_words, mine), (their_words, other) = map(
            self._count, (base, ours, theirs)
        )
        self._held = {
            pair: (mine.get(pair, 0), other.get(pair, 0)) for pair, n in old.items() if n == 1
        }
        self._kept_pairs = self._held.keys() & mine.keys() & other.keys()
        self._kept = {word for word in my_words.keys() & their_words.keys() if known[word] == 1}
        added = my_words | their_words
        self._new = Counter({word: n for word, n in added.items() if word not in known})

    def is_kept_by(self, *outcomes: str) -> bool:
        """Whether each has what neither side deleted, and one or another has what is new."""
        return self._is_kept_by(list(map(self._count, outcomes)))

    def is_met_by(self, merged: str) -> bool:
        """Whether it also repeats nothing, and brings nothing back."""
        _, found = counts = self._count(merged)
        return self._is_kept_by([counts]) and all(
            found.get(pair, 0) <= max(0, mine + other - 1)
            for pair, (mine, other) in self._held.items()
        )

    def _is_kept_by(self, outcomes: list[_Counts]) -> bool:
        return all(
            sum(words[word] for words, _ in outcomes) >= n for word, n in self._new.items()
        ) and all(
            self._kept <= words.keys() and self._kept_pairs <= pairs.keys()
            for words, pairs in outcomes
        )

    def _count(self, text: str) -> _Counts:
        words, pairs = zip(*map(self._of_line, text.split("\n")), strict=True)
        return Counter(chain.from_iterable(words)), Counter(chain.from_iterable(pairs))


def _words_and_pairs(line: str) -> tuple[list[str], list[str]]:
    found = list(map(_WORD.findall, sentences(line)))
    pairs = (map(" ".join, pairwise(words)) for words in found)
    return list(chain.from_iterable(found)), list(chain.from_iterable(pairs))
