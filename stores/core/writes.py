"""The write buffer of a transaction, by which many changes share a few statements."""

from __future__ import annotations

from collections.abc import AsyncIterator, Hashable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import asyncpg
import orjson

from stores.core.pool import encode_json
from stores.core.sql import Statement, together

if TYPE_CHECKING:
    from stores.core.database import Connection

Columns = Mapping[str, list[Any]]
_LISTS = {list, tuple}


@dataclass(slots=True)
class _Level:
    """What waits in the transaction itself, or in one of its savepoints."""

    is_open: bool
    """A savepoint opens only when something within it is sent."""
    rows: dict[Hashable, tuple[Statement, Mapping[str, object]]] = field(default_factory=dict)
    appended: list[tuple[Statement, Columns]] = field(default_factory=list)


class Writes:
    """Writes wait until the commit, or until another statement could tell that they are missing.

    A buffered statement takes one array for each column, and runs once for all that waits.
    """

    def __init__(self, conn: Connection) -> None:
        self._conn = conn
        self._levels = [_Level(is_open=True)]
        self._row_targets: set[str] = set()
        self._appended_targets: set[str] = set()
        self.preloaded: dict[Hashable, Any] = {}
        """What was locked or read ahead for many entries at once. A store gives each value out
        once, and removes it when it changes the row."""

    def put(self, key: Hashable, statement: Statement, /, **row: object) -> None:
        """Write one row. It takes the place of whatever waits under the same key."""
        self._levels[-1].rows[key] = statement, row
        self._row_targets |= statement.targets

    def append(self, statement: Statement, /, **columns: list[Any]) -> None:
        """For what follows from the rows that are put, and so is sent after them. Put those
        first: any later statement may send it."""
        self._levels[-1].appended.append((statement, columns))
        self._appended_targets |= statement.targets

    async def before(self, statement: Statement) -> None:
        """Send what a statement that is about to run could depend on."""
        if not self._appended_targets.isdisjoint(statement.tables):
            await self.flush()
        elif statement.targets or not self._row_targets.isdisjoint(statement.tables):
            await self._send_rows(await self._open())
            self._row_targets.clear()

    async def flush(self) -> None:
        await self._send_all(await self._open())
        self._row_targets.clear()
        self._appended_targets.clear()

    @asynccontextmanager
    async def savepoint(self, *, keep: bool) -> AsyncIterator[None]:
        """An error undoes only what this block did. Without `keep`, that is always undone."""
        self._levels.append(level := _Level(is_open=False))
        try:
            yield
        except BaseException:
            with suppress(asyncpg.InterfaceError):  # a lost connection has undone it already
                await self._undo()
            raise
        if not keep:
            await self._undo()
            return
        self._levels.pop()
        self._levels[-1].rows |= level.rows
        self._levels[-1].appended += level.appended
        if level.is_open:
            await self._conn.execute("RELEASE block")

    async def _undo(self) -> None:
        if self._levels.pop().is_open:
            self.preloaded.clear()  # the locks that were taken within it end
            await self._conn.execute("ROLLBACK TO block; RELEASE block")

    async def _open(self) -> _Level:
        """Open the savepoints, each after all that came before it, and return the innermost."""
        for outer, inner in pairwise(self._levels):
            if not inner.is_open:
                await self._send_all(outer)
                await self._conn.execute("SAVEPOINT block")
                inner.is_open = True
        return self._levels[-1]

    async def _send_all(self, level: _Level) -> None:
        await self._send_rows(level)
        gathered: dict[Statement, dict[str, list[Any]]] = {}
        for statement, columns in level.appended:
            arrays = gathered.setdefault(statement, {})
            for name, values in columns.items():
                arrays.setdefault(name, []).extend(values)
        level.appended = []
        await self._send(gathered)

    async def _send_rows(self, level: _Level) -> None:
        gathered: dict[Statement, list[Mapping[str, object]]] = {}
        for statement, row in level.rows.values():
            gathered.setdefault(statement, []).append(row)
        level.rows = {}
        await self._send(
            {
                statement: {name: _array(rows, name) for name in statement.compiled[1]}
                for statement, rows in gathered.items()
            }
        )

    async def _send(self, calls: Mapping[Statement, Columns]) -> None:
        """In one round trip. Statements that go together see none of each other's rows."""
        if calls:
            values = [given[name] for each, given in calls.items() for name in each.compiled[1]]
            await self._conn.fetch(together(*calls), *values)


def _array(rows: list[Mapping[str, object]], name: str) -> list[object]:
    """A list goes as JSON, or asyncpg would take it for another dimension of the array."""
    return [
        orjson.Fragment(encode_json(value)) if (value := row[name]).__class__ in _LISTS else value
        for row in rows
    ]
