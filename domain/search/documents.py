"""A revision's words as the text of a `tsvector`.

No word holds punctuation, so a sign before a lexeme gives it another meaning.
"""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise, takewhile
from typing import NamedTuple
from zlib import crc32

from domain.content import typed_fields
from domain.content.content import Content
from domain.core.text import normalize
from domain.search.words import ByChunk, Slot, analyzer, compounds

IN_TITLE = "^"
WHOLE_TITLE = "="
SPELLED = "~"
"""A word of the title or slug, not stemmed, for editors who type its start."""
LANGUAGE = "@"
NEIGHBOURS = "%"
"""Two words that follow each other. Alone, it marks a document that has such lexemes."""

# PostgreSQL's limits on a tsvector.
_LAST_POSITION = 16_383
_MOST_POSITIONS = 255
_MOST_BYTES = 1_000_000
_LONGEST_PHRASE = 500
_POSITIONS = [str(n) for n in range(1, _LAST_POSITION + 1)]


class Texts(NamedTuple):
    title: str
    slug: str
    summary: str
    fields: list[str]
    body: str


def of_revision(
    content: Content, declared: typed_fields.Declarations, body: str, language: str, tag: str | None
) -> str:
    fields = list(typed_fields.texts(declared, content.fields))
    return vector(
        Texts(content.title, content.slug, content.summary or "", fields, body), language, tag
    )


def vector(texts: Texts, language: str, tag: str | None) -> str:
    """`language` names the stemmer, and `tag` is given if the product has several languages."""
    slots = analyzer(language).slots
    title, body = slots(texts.title), slots(texts.body)
    weighted = [(title, "A"), (slots(texts.summary), "B"), *((slots(f), "C") for f in texts.fields)]
    positions: defaultdict[str, list[str]] = defaultdict(list)
    sequence: list[Slot] = []
    for part, weight in (*weighted, (body, "")):
        places = _POSITIONS[len(sequence) : len(sequence) + len(part)]
        for place, slot in zip(
            [p + weight for p in places] if weight else places, part, strict=False
        ):
            for lexeme in slot:
                positions[lexeme].append(place)
        sequence += (*part, ())  # no phrase runs on into the next part

    named = normalize("NFC", f"{texts.title} {texts.slug}")
    signed = {
        *(IN_TITLE + lexeme for slot in title for lexeme in slot),
        *chain.from_iterable(_SPELLINGS[chunk] for chunk in named.split()),
        whole_title(title),
        *([LANGUAGE + tag] if tag else ()),
    }
    unplaced = list(_beyond_positions(sequence, positions))
    items = [
        *(f"'{lexeme}'" for lexeme in signed),
        *[f"'{lexeme}':{','.join(places)}" for lexeme, places in positions.items()],
        *(f"'{lexeme}'" for lexeme in unplaced),
    ]
    text = " ".join(items)
    return text if len(text) < _MOST_BYTES // 4 else " ".join(_fitting(items))


def _spellings(chunk: str) -> list[str]:
    words = chain.from_iterable(compounds(chunk))
    return [SPELLED + word.plain for word in words if not word.is_unspaced]


_SPELLINGS = ByChunk(_spellings)


def whole_title(slots: Iterable[Slot]) -> str:
    return WHOLE_TITLE + _digest(" ".join(slot[0] for slot in slots))


def neighbours(first: Slot, second: Slot) -> str:
    """The lexeme by which a phrase is found where its words have no positions."""
    pair = first[0] + second[0]
    return pair if pair in first else NEIGHBOURS + _digest(f"{first[0]} {second[0]}")


def _digest(text: str) -> str:
    return b64encode(crc32(text.encode()).to_bytes(4))[:5].decode()


def _beyond_positions(sequence: list[Slot], positions: dict[str, list[str]]) -> Iterable[str]:
    """Cut the positions to what PostgreSQL keeps, and give the lexemes that make up for it."""
    lost = _LAST_POSITION
    for places in [each for each in positions.values() if len(each) > _MOST_POSITIONS]:
        lost = min(lost, int(places[_MOST_POSITIONS].rstrip("ABC")) - 1)
        del places[_MOST_POSITIONS:]
    if lost >= len(sequence):
        return ()
    rest = sequence[max(0, lost - _LONGEST_PHRASE) :]
    adjacent = (neighbours(*two) for two in dict.fromkeys(pairwise(rest)) if all(two))
    lexemes = dict.fromkeys(chain([NEIGHBOURS], chain.from_iterable(rest), adjacent))
    return (lexeme for lexeme in lexemes if lexeme not in positions)


def _fitting(items: list[str]) -> Iterator[str]:
    """Stored, a lexeme loses its quotes, and its positions take no more than their text and 3."""
    sizes = accumulate(len(item.encode()) + (-2 if item[-1] == "'" else 1) for item in items)
    within = takewhile(lambda size: size <= _MOST_BYTES, sizes)
    return (item for item, _ in zip(items, within, strict=False))
