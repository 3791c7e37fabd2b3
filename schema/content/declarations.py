"""What an editor UI needs to know of the product's types."""

from typing import Any, NamedTuple

import strawberry
from pydantic.alias_generators import to_camel
from strawberry.scalars import JSON

from domain.content.config import TypeConfig
from domain.content.typed_fields import Declarations, FieldSpec, Kind
from schema.core.fields import computed, field

strawberry.enum(Kind, name="FieldKind", description="The type of a declared field.")


class NamedField(NamedTuple):
    name: str
    spec: FieldSpec


class NamedShape(NamedTuple):
    name: str
    fields: list[NamedField]


class NamedType(NamedTuple):
    name: str
    is_default: bool
    config: TypeConfig


def _named(declared: Declarations) -> list[NamedField]:
    return [NamedField(name, spec) for name, spec in declared.items()]


def _shapes(root: NamedField) -> list[NamedShape]:
    return [NamedShape(name, _named(members)) for name, members in root.spec.shapes.items()]


def _as_json(declared: Declarations) -> list[dict[str, Any]]:
    return [
        {to_camel(key): value for key, value in vars(spec).items()}
        | {
            "name": name,
            "type": spec.type.name,
            "of": spec.of and spec.of.name,
            "fields": _as_json(spec.fields),
            "shapes": [{"name": key, "fields": _as_json(its)} for key, its in spec.shapes.items()],
        }
        for name, spec in declared.items()
    ]


@strawberry.type(description="A field that a type declares.")
class FieldDeclaration:
    name: str = field("Its key in `fields`.")
    type: Kind = field("Its type. A decimal is written as text, a date as YYYY-MM-DD.", "spec.type")
    of: Kind | None = field("What a list holds.", "spec.of")
    choices: list[str] = field("What a choice may be.", "spec.choices")
    to: str | None = field("The type of the entries that a reference may name.", "spec.to")
    fields: list["FieldDeclaration"] = computed(
        lambda root: _named(root.spec.fields), "The fields of an object."
    )
    shapes: list["ShapeDeclaration"] = computed(_shapes, "What a shape may be.")
    required: bool = field("Whether it needs a value before publishing.", "spec.required")
    default: JSON | None = field("What a new entry or object gets without one.", "spec.default")
    unique: bool = field("Whether no two entries of the type may share a value.", "spec.unique")
    min: JSON | None = field("The least value.", "spec.min")
    max: JSON | None = field("The greatest value.", "spec.max")
    min_length: int | None = field("The fewest characters.", "spec.min_length")
    max_length: int | None = field("The most characters.", "spec.max_length")
    min_items: int | None = field("The fewest items of a list.", "spec.min_items")
    max_items: int | None = field("The most items of a list.", "spec.max_items")
    label: str | None = field("What to call it in a form.", "spec.label")
    help: str | None = field("What to say beside it.", "spec.help")


@strawberry.type(description="One of the named shapes that a field may hold.")
class ShapeDeclaration:
    name: str = field("What a value of this shape has as its `_shape`.")
    fields: list[FieldDeclaration] = field("In the order declared.")


@strawberry.type(description="One of the product's types of entry.")
class EntryType:
    name: str = field("Such as `post`.")
    is_default: bool = field("Whether it is the type when none is given.")
    path: str = computed(
        lambda root: root.config.path or "",
        "Its entries' path, with `{slug}`. Empty if they have no page.",
    )
    singleton: bool = field("Whether it has at most one entry.", "config.singleton")
    in_feeds: bool = field(
        "Whether the site's front page and main feeds have it.", "config.in_feeds"
    )
    require_approval: bool = field(
        "Whether only approved revisions go live.", "config.require_approval"
    )
    fields: list[FieldDeclaration] = computed(
        lambda root: _named(root.config.fields), "In the order declared."
    )
    form: JSON = computed(
        lambda root: _as_json(root.config.fields),
        "All of `fields`, to any depth, which no selection could ask for.",
    )
