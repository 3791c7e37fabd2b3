"""What narrows and orders a list, and the counts of one."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.content.states import Mark
from schema.content.terms import Term
from schema.core.fields import field, given

strawberry.enum(Mark, name="EntryMark", description="An UNSAVED entry has someone's draft.")


@strawberry.input(description="A test on a declared field. A list passes if any of its items does.")
class FieldFilter:
    name: str = strawberry.field(
        description="The field's name as declared. A dot leads into an object or a shape."
    )
    equals: JSON | None = given("The exact value.")
    one_of: list[JSON] | None = given("Any of these values.")
    min: JSON | None = given("The least number, date or time.")
    max: JSON | None = given("The greatest number, date or time.")
    exists: bool | None = given("Whether it has a value.")


@strawberry.input(description="Tests, all of which must pass.")
class Filter:
    and_: list["Filter"] | None = given("All of these pass.", name="and")
    or_: list["Filter"] | None = given("One of these passes.", name="or")
    not_: "Filter | None" = given("This does not pass.", name="not")
    type: str | None = given("One of the product's types.")
    term: str | None = given("A term's slug. Its descendants are included.")
    vocabulary: str | None = given("The vocabulary of `term`, or else any term of this one.")
    author: str | None = given("An author's id or name.")
    published_since: datetime | None = given("First published then or later.")
    published_before: datetime | None = given("First published before then.")
    field: FieldFilter | None = given("A test on a declared field.")


@strawberry.input(description="One key of an order. What lacks a value comes last either way.")
class Order:
    by: str = strawberry.field(
        description="`publishedAt`, `updatedAt`, `title` or a declared field."
    )
    descending: bool = given("Whether the greatest comes first.", False)


@strawberry.type(description="How many publications are under a term.")
class TermCount:
    term: Term = field("The term.")
    count: int = field("Those under its descendants count too.", "total")


@strawberry.type(description="How many publications date from a month.")
class MonthCount:
    month: str = field("Such as `2027-03`, in the product's time zone.")
    count: int = field("How many.", "total")
