"""The review queue."""

from datetime import datetime
from typing import Any

import strawberry

from domain.editing import entries
from schema.connections import connection
from schema.context import Info
from schema.fields import field, relation
from schema.jobs import LazyEntry, entries_of


async def submissions_of(root: list[entries.Entry], info: Info) -> list[entries.Submission | None]:
    product = info.context.product
    found = await product.batched(product.submissions.of_entries).load(entry.id for entry in root)
    return [found.get(entry.id) for entry in root]


@strawberry.type(description="A revision that waits for a review.")
class Submission:
    entry: LazyEntry = relation(entries_of, "Its entry.")
    revision: int = field("Its number.", "number")
    submitted_by: str = field("The id of whoever asked.")
    note: str | None = field("Words for the reviewer.")
    submitted_at: datetime = field("When they asked.")


SubmissionConnection: Any = connection(Submission)
