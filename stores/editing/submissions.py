"""The revisions that wait for a review."""

from sqlalchemy import ColumnElement, Integer, Text, delete, exists, select

from domain.content.states import State
from domain.core.audit import Action
from domain.editing.submissions import Submission
from stores.content.reach import within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, attributes, equals, param, upsert_one
from stores.core.tables import Key, Tables, Time, optional, primary, required


def is_waiting(tables: Tables) -> ColumnElement[bool]:
    """Whether neither a submission's revision nor a later one has been published since."""
    table, audit = tables["submissions"], tables["audit"]
    return ~exists().where(
        audit.c.entry_id == table.c.entry_id,
        audit.c.action == Action.ENTRY_PUBLISHED.value,
        audit.c.revision >= table.c.number,
        audit.c.at >= table.c.submitted_at,
    )


class SubmissionStore:
    def __init__(self, tables: Tables) -> None:
        table = tables.declare(
            "submissions",
            primary("entry_id", Key, tables.belongs_to("entries")),
            required("number", Integer),
            required("submitted_by", Key),
            optional("note", Text),
            required("submitted_at", Time),
        )
        order = table.c.submitted_at, table.c.entry_id
        tables.index("submissions_order", *order)

        entries = tables["entries"]
        waiting = (
            select(table)
            .join(entries)
            .where(entries.c.state != State.DELETED.value, is_waiting(tables))
        )
        queue = waiting.where(within_reach(entries))
        self._put = Statement(upsert_one(table))
        self._remove_answered = Statement(
            delete(table).where(equals(table.c.entry_id), table.c.number <= param(table.c.number))
        )
        self._of_entries = Statement(waiting.where(among(table.c.entry_id, "ids")))
        self.queue = Paged("submissions", queue, *order, read=lambda row: Submission(*row))

    async def put(self, conn: Connection, submission: Submission) -> None:
        await self._put.all(conn, **attributes(submission))

    async def remove_answered(self, conn: Connection, entry_id: str, number: int) -> None:
        """A verdict on a revision also answers a request about an earlier one."""
        await self._remove_answered.all(conn, entry_id=entry_id, number=number)

    async def of_entries(self, conn: Connection, ids: list[str]) -> dict[str, Submission]:
        return {row[0]: Submission(*row) for row in await self._of_entries.all(conn, ids=ids)}
