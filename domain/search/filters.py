"""Checking a caller's filter and order, and turning them into tests on the index."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from domain.content import bylines
from domain.content.config import Config
from domain.content.typed_fields import FieldSpec, Kind, every_field
from domain.core.errors import Invalid, TooLarge
from domain.core.json_values import without_none
from domain.search import values

MAX_TESTS = 50
MAX_DEPTH = 8
MAX_CHOICES = 100
MAX_ORDER = 3
BRANCHES = {"and", "or", "not"}
_COLUMNS = {"publishedAt": "published_at", "updatedAt": "updated_at"}
Given = Mapping[str, Any]


class Test(NamedTuple):
    """One of `BRANCHES` with the tests below it, or a leaf with its values.

    The leaves are `tags` and `terms` (any of these), `range` (a measure's name, its least and its
    most), `among` (its name and values), `type`, `since` and `before`. Two more need a look-up:
    `slug` (a slug and a vocabulary) and `refers` (a field's name and ids).
    """

    kind: str
    parts: tuple[Any, ...]

    def leaves(self) -> Iterator["Test"]:
        if self.kind in BRANCHES:
            for part in self.parts:
                yield from part.leaves()
        else:
            yield self


class SortKey(NamedTuple):
    name: str
    descending: bool
    is_column: bool = False
    """Otherwise it names a measure."""


class Declared:
    """The fields of every type by their dotted names."""

    def __init__(self, config: Config) -> None:
        self._specs = {name: dict(every_field(type.fields)) for name, type in config.types.items()}
        self._sortable = {
            name: values.sortable_fields(type.fields) for name, type in config.types.items()
        }

    def spec(self, name: str, type: str | None, place: str) -> FieldSpec:
        """Among several types, a choice has the choices of them all."""
        specs = [self._specs[each][name] for each in self._holders(name, type)]
        if len({spec.item for spec in specs}) != 1:
            problem = "differs between types, so give `type`" if specs else "is not declared"
            raise Invalid(place, f"The field {name} {problem}.")
        choices = tuple(dict.fromkeys(choice for spec in specs for choice in spec.choices))
        return specs[0].model_copy(update={"choices": choices}) if choices else specs[0]

    def order(self, given: Sequence[Given], type: str | None) -> tuple[SortKey, ...]:
        if len(given) > MAX_ORDER:
            raise TooLarge("the keys of an order", MAX_ORDER, field="orderBy")
        return tuple(self._key(each, type, f"orderBy[{n}].by") for n, each in enumerate(given))

    def _key(self, given: Given, type: str | None, place: str) -> SortKey:
        name, descending = given["by"], given.get("descending", False)
        if name in _COLUMNS:
            return SortKey(_COLUMNS[name], descending, is_column=True)
        if name == "title":
            return SortKey(values.TITLE, descending)
        self.spec(name := name.removeprefix("fields."), type, place)
        if not all(name in self._sortable[each] for each in self._holders(name, type)):
            raise Invalid(place, f"The field {name} is not one plain value, and so has no order.")
        return SortKey(name, descending)

    def _holders(self, name: str, type: str | None) -> list[str]:
        return [each for each, its in self._specs.items() if name in its and type in {None, each}]


def asks_for_author(given: object, depth: int = 0) -> bool:
    if not isinstance(given, Mapping | list) or depth > 2 * MAX_DEPTH:
        return False
    if isinstance(given, Mapping) and given.get("author") is not None:
        return True
    parts = given.values() if isinstance(given, Mapping) else given
    return any(asks_for_author(part, depth + 1) for part in parts)


class FilterReader:
    """Reads the filters of one list, and counts their tests together."""

    def __init__(
        self, config: Config, declared: Declared, profiles: bylines.Profiles, *, for_readers: bool
    ) -> None:
        self._profiles = profiles
        self._config, self._declared, self._for_readers = config, declared, for_readers
        self._count = 0

    def read(self, given: Given, type: str | None, place: str, depth: int = 1) -> Test:
        """`type` is the one that the filters around this one allow."""
        self._count += 1
        if self._count > MAX_TESTS:
            raise TooLarge("the parts of a filter", MAX_TESTS, field="filter")
        if depth > MAX_DEPTH:
            raise TooLarge("the depth of a filter", MAX_DEPTH, field=place)
        given = without_none(given)
        type = only_type(given) or type
        tests = list(self._own_tests(given, type, place))
        for kind in sorted(BRANCHES):
            if (below := given.get(f"{kind}_")) is not None:
                parts = {"": below} if kind == "not" else {f"[{n}]": p for n, p in enumerate(below)}
                read = (
                    self.read(p, type, f"{place}.{kind}{n}", depth + 1) for n, p in parts.items()
                )
                tests.append(Test(kind, tuple(read)))
        return tests[0] if len(tests) == 1 else Test("and", tuple(tests))

    def _own_tests(self, given: Given, type: str | None, place: str) -> Iterator[Test]:
        if "type" in given:
            yield Test("type", (self._config.known_type(given["type"], f"{place}.type"),))
        if "term" in given or "vocabulary" in given:
            self._config.require_vocabulary(
                given.get("vocabulary"), f"{place}.vocabulary".lstrip(".")
            )
            yield Test("slug", (given.get("term"), given.get("vocabulary")))
        if "author" in given:
            yield Test("tags", self._author_tags(given["author"].casefold()))
        for bound in ("since", "before"):
            if time := given.get(f"published_{bound}"):
                yield Test(bound, (time,))
        if "field" in given:
            yield self.field(given["field"], type, f"{place}.field")

    def _author_tags(self, asked: str) -> tuple[str, ...]:
        """Readers cannot find the work of someone whom bylines show only as the team."""
        people = bylines.public_names(self._config.rendering, self._profiles).items()
        ids = [id for id, name in people if asked in {id.casefold(), name.casefold()}]
        if self._for_readers:
            return values.imported_name_tag(asked), *map(values.byline_tag, ids)
        return tuple(map(values.author_tag, (asked, *ids)))

    def field(self, given: Given, type: str | None, place: str) -> Test:
        given = without_none(given)
        spec = self._declared.spec(name := given.pop("name"), type, place)
        if len(given.get("one_of", ())) > MAX_CHOICES:
            raise TooLarge("the values of oneOf", MAX_CHOICES, field=place)
        if not given or (spec.is_nested and given.keys() != {"exists"}):
            raise Invalid(
                place, "Give `exists`, or for a plain value `equals`, `oneOf` or a range."
            )
        tests = []
        if (exists := given.pop("exists", None)) is not None:
            if spec.item is Kind.REFERENCE and self._for_readers:
                raise Invalid(place, "`exists` would give hidden references away. Use `oneOf`.")
            present = Test("tags", (values.presence_tag(name),))
            tests.append(present if exists else Test("not", (present,)))
        lists = [[given.pop("equals")]] if "equals" in given else []
        lists += [given.pop("one_of")] if "one_of" in given else []
        if not all(spec.fits_item(item) for items in (*lists, given.values()) for item in items):
            refusal = Invalid(place, f"Filter {name} by {spec.expectation}.")
            if place == "where":  # as programs written for this argument expect
                refusal.code, refusal.details = "field.invalid", {"field": f"content.fields.{name}"}
            raise refusal
        tests += (_any_of(name, spec, items) for items in lists)
        if given and not spec.is_ordered:
            raise Invalid(place, "Only a number, date or time has `min` and `max`.")
        if ends := {key: values.measure(spec, item) for key, item in given.items()}:
            tests.append(
                Test("range", (name, ends.get("min", values.LEAST), ends.get("max", values.MOST)))
            )
        return Test("and", tuple(tests))


def only_type(given: Given) -> str | None:
    """The type to which a filter keeps whatever else it says."""
    return given.get("type") or next(filter(None, map(only_type, given.get("and_") or ())), None)


def _any_of(name: str, spec: FieldSpec, items: list[Any]) -> Test:
    if spec.item is Kind.REFERENCE:
        return Test("refers", (name, *items))
    if spec.is_ordered:
        return Test("among", (name, [values.measure(spec, item) for item in items]))
    return Test("tags", tuple(values.field_tag(name, item) for item in items))
