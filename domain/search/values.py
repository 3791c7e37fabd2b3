"""The exact values by which a revision is found and sorted, as the index holds them.

A tag is a hash, and serves equality. A measure is a name with a text whose byte order is the
order of the values, and serves ranges, sorting and look-ups.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from hashlib import blake2b
from typing import Any
from zlib import crc32

from domain.content import bylines, typed_fields
from domain.content.content import Content
from domain.content.typed_fields import Declarations, FieldSpec, Kind, Value, every_field

VERSION = 5
"""Raise it when anything that is indexed changes: `serve` then indexes every entry again."""
TITLE, REFERS_TO = ".title", ".refers"
"""Names of measures that no field can have."""
LEAST, MOST = "", "~"
"""Below and above the measure of every number."""
SORTED_LENGTH = 100
_UNSORTED = {Kind.REFERENCE, Kind.MEDIA, Kind.MARKDOWN, Kind.OBJECT, Kind.SHAPE}
_COMPLEMENT = str.maketrans("0123456789", "9876543210")


def author_tag(author: str) -> str:
    return _tag("author", author.casefold())


def byline_tag(person_id: str) -> str:
    """Readers find an entry by whom it credits, and not by who else has worked on it."""
    return _tag("byline", person_id.casefold())


def section_tag(person_id: str) -> str:
    """Finds the pages that a change of profile outdates."""
    return _tag("section", person_id)


def imported_name_tag(name: str) -> str:
    return _tag("imported name", name.casefold())


def author_page_tag(slug: str) -> str:
    return _tag("author page", slug)


def field_tag(name: str, item: Any) -> str:
    return _tag(f"field {name}", str(item))


def presence_tag(name: str) -> str:
    return _tag("has", name)


def _tag(kind: str, value: str) -> str:
    return blake2b(f"{kind}={value}".encode(), digest_size=12).hexdigest()


def tags(content: Content, declared: Declarations, writers: Iterable[str]) -> set[str]:
    authorship = content.authorship
    imported = bylines.imported_names(authorship.original_author)
    found = {term.id for term in content.terms}
    found.update(map(byline_tag, authorship.authors), map(imported_name_tag, imported))
    if ":::" in content.body:  # cheaper than parsing, and a tag too many does no harm
        found.update(map(section_tag, re.findall(r"usr_[0-9A-Za-z]+", content.body)))
    found.update(map(author_tag, (*authorship.authors, *imported, *writers)))
    for name, _, spec, item in typed_fields.items(declared, content.fields):
        if item != "":
            found.add(presence_tag(name))
        if not (spec.is_ordered or spec.is_nested):
            found.add(field_tag(name, item))
    return found


def term_bits(term_ids: Iterable[str]) -> int:
    """One of 63 bits for each term. Two sets whose bits do not meet share no term."""
    return sum({1 << crc32(id.encode()) % 63 for id in term_ids})


def measures(content: Content, declared: Declarations) -> set[tuple[str, str]]:
    return {(TITLE, _alphabetical(content.title)), *_field_measures(content, declared)}


def _field_measures(content: Content, declared: Declarations) -> Iterator[tuple[str, str]]:
    sortable = sortable_fields(declared)
    for at in typed_fields.items(declared, content.fields):
        if at.spec.is_ordered or (at.name in sortable and at.value != ""):
            yield at.name, measure(at.spec, at.value)
        if at.spec.item is Kind.REFERENCE:
            yield REFERS_TO, at.value
        if at.spec.unique:
            yield unique_measure(at)


def sortable_fields(declared: Declarations) -> set[str]:
    """Those that have at most one value in an entry."""
    specs = dict(every_field(declared))
    lists = tuple(f"{name}." for name, spec in specs.items() if spec.of)
    return {
        name
        for name, spec in specs.items()
        if not (spec.of or spec.item in _UNSORTED or name.startswith(lists))
    }


def measure(spec: FieldSpec, item: Any) -> str:
    if spec.choices:
        return numerical(Decimal(spec.choices.index(item)))
    return numerical(spec.measure(item)) if spec.is_ordered else _alphabetical(str(item))


def unique_measure(at: Value) -> tuple[str, str]:
    exact = measure(at.spec, at.value) if at.spec.is_ordered else field_tag(at.name, at.value)
    return f"={at.name}", exact


def numerical(number: Decimal) -> str:
    """Its sign, its exponent and then its digits. Below zero, the last two count downwards."""
    if not number:
        return "1"
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    size = f"{number.adjusted() + 500:03}{digits}"
    return f"2{size}" if number > 0 else f"0{size.translate(_COMPLEMENT)}~"


def _alphabetical(text: str) -> str:
    """Letter case and accents do not count."""
    decomposed = unicodedata.normalize("NFKD", text.strip()[:SORTED_LENGTH]).casefold()
    return "".join(c for c in decomposed if not "\u0300" <= c <= "\u036f")[:SORTED_LENGTH]
