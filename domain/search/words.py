"""Splitting, folding and stemming: the one way, for documents, queries and highlights.

A chunk is the text between spaces. It holds compounds, such as `COVID-19`, and those hold words.
In a script without spaces each character is a word, and is also indexed with the next.
"""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import regex

from domain.core.text import normalize
from domain.search import languages

MAX_WORD = 60
"""Longer words are told apart by their first letters."""
BARE = "-"
"""Starts the stem of a word whose first letters were taken for particles."""
_CACHED_LENGTH = 40
_CACHED_CHUNKS = 50_000

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_CHARACTER = rf"[{_UNSPACED}--\p{{P}}--\p{{M}}--\p{{Nd}}][\p{{M}}\uff9e\uff9f]*+"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_WORD = (
    rf"(?P<word>{_CHARACTER}|[CFcf](?:\+\+|#)(?!\p{{L}})"
    rf"|{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200d\u2060]*+|\p{{N}}++)"
)
APOSTROPHES = "'’׳״"
_COMPOUND = regex.compile(rf"{_WORD}(?:[\-‐‑._·\u200c{APOSTROPHES}]?{_WORD})*+", regex.V1)
_IS_UNSPACED = regex.compile(_CHARACTER, regex.V1).match
_NOT_SPELLING = regex.compile(r"[^\p{L}\p{M}\p{N}+#]")
_SELDOM_TYPED = regex.compile(
    r"[^\p{L}\p{M}\p{N}+#]|[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    r"\u06d6-\u06ed\u0730-\u074a\u093c\u09bc\ufe00-\ufe0fʻʼʾʿ]"
)
_PLAIN_LETTERS = str.maketrans("łøđðħŧıəŋĸةىیکٱґँ", "loddhtienkهييكاгं") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_EDGES = ".,;:!?()\"'“”‘’"

T = TypeVar("T")
Slot = tuple[str, ...]
"""The lexemes that stand at one position of a text. The first is the word's own."""


class Word(NamedTuple):
    start: int
    end: int
    text: str
    plain: str
    is_unspaced: bool


def fold(word: str) -> str:
    """The word in small letters, without the accents, marks and letters that people leave out."""
    if word.isascii():
        return word.lower()
    plain = _SELDOM_TYPED.sub("", normalize("NFKD", word)).casefold()
    if plain.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in plain)
    return normalize("NFC", plain).translate(_PLAIN_LETTERS)


_cached_fold = lru_cache(20_000)(fold)


def compounds(chunk: str) -> Iterator[list[Word]]:
    for found in _COMPOUND.finditer(chunk):
        words = []
        for start, end in found.spans("word"):
            text = chunk[start : min(end, start + MAX_WORD)]
            if plain := _cached_fold(text)[:MAX_WORD]:
                words.append(Word(start, end, text, plain, bool(_IS_UNSPACED(text))))
        if words:
            yield words


def joined(chunk: str, compound: list[Word]) -> str | None:
    """The compound as one word, as `e-mail` is also written. `we'll` is not `well`."""
    if not 1 < len(compound) < 6 or any(w.is_unspaced or w.plain.isdigit() for w in compound):
        return None
    first, last = compound[0], compound[-1]
    is_elided = any(chunk[word.end] in APOSTROPHES for word in compound[:-1])
    if is_elided and first.plain.isascii() and first.plain != "o" and last.plain != "t":
        return None
    return "".join(word.text for word in compound)[:MAX_WORD]


def pairs(compound: list[Word]) -> list[str | None]:
    """For each character of a script without spaces, it and the next."""
    both = (
        one.plain + other.plain if one.is_unspaced and other.is_unspaced else None
        for one, other in pairwise(compound)
    )
    return [*both, None]


class ByChunk(dict[str, T]):
    """The cached results of a function of one chunk. A look-up costs half that of `lru_cache`."""

    def __init__(self, make: Callable[[str], T]) -> None:
        self._make = make

    def __missing__(self, chunk: str) -> T:
        made = self._make(chunk)
        if len(chunk) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = made
        return made


class Analyzer:
    """The words of one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.common = frozenset(map(fold, languages.common_words(language)))
        self.particles = self.common.union(languages.elided_words(language))
        self.of_chunk = ByChunk(self._slots).__getitem__

    def stems(self, word: str) -> Slot:
        """Stemmers need accents, and people leave them out, so a word can have several stems."""
        small = word.replace("I", "ı") if self.language == "turkish" else word
        small = small.replace("İ", "i").lower()
        if word.isascii() and small.isascii():
            return (languages.stem(small, self.language),)
        small = _NOT_SPELLING.sub("", small)
        spellings = dict.fromkeys((fold(word), small, fold(small.translate(_SPELLED_OUT))))
        stems = (fold(languages.stem(each, self.language))[:MAX_WORD] for each in spellings)
        return tuple(dict.fromkeys(filter(None, stems)))

    def bare_stems(self, plain: str) -> list[str]:
        return [stem for bare in languages.without_prefixes(plain) for stem in self.stems(bare)]

    def slots(self, text: str) -> list[Slot]:
        """What is indexed of a text, position by position."""
        return list(chain.from_iterable(map(self.of_chunk, normalize("NFC", text).split())))

    def _slots(self, chunk: str) -> tuple[Slot, ...]:
        if (word := chunk.strip(_EDGES)).isascii() and word.isalpha():  # most chunks
            return (self.stems(word[:MAX_WORD]),)
        return tuple(slot for each in compounds(chunk) for slot in self.of_compound(chunk, each))

    def of_compound(self, chunk: str, compound: list[Word]) -> list[Slot]:
        slots: list[Slot] = []
        for word, pair in zip(compound, pairs(compound), strict=True):
            if word.is_unspaced:
                slots.append((word.plain, pair) if pair else (word.plain,))
            else:
                bare = (BARE + stem for stem in self.bare_stems(word.plain))
                slots.append((*self.stems(word.text), *bare))
        if whole := joined(chunk, compound):
            slots[0] = tuple(dict.fromkeys((*slots[0], *self.stems(whole))))
        return slots


analyzer = cache(Analyzer)
