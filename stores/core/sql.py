"""Statements: written in SQLAlchemy Core, compiled once, run on asyncpg."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from asyncpg import Record
from sqlalchemy import (
    ARRAY,
    CTE,
    JSON,
    BindParameter,
    ClauseElement,
    Column,
    ColumnClause,
    ColumnElement,
    Integer,
    Select,
    Table,
    TableClause,
    Text,
    UpdateBase,
    any_,
    bindparam,
    case,
    cast,
    column,
    func,
    or_,
    select,
)
from sqlalchemy.dialects.postgresql import Insert, insert
from sqlalchemy.dialects.postgresql.asyncpg import PGCompiler_asyncpg, PGDialect_asyncpg
from sqlalchemy.sql import visitors
from sqlalchemy.types import TypeEngine

if TYPE_CHECKING:
    from stores.core.database import Connection

_DIALECT = PGDialect_asyncpg(paramstyle="named")  # type: ignore[no-untyped-call]
_MARK = "\0"
"""Stands on both sides of a parameter's name until it gets its number. No SQL can hold it."""


class _Compiler(PGCompiler_asyncpg):
    """Writes constants into the SQL, where the planner can match them to partial indexes."""

    hides_arrays = False

    def visit_bindparam(self, bindparam: BindParameter[Any], **options: Any) -> str:  # type: ignore[override]
        options["literal_binds"] = not bindparam.required
        sql = str(super().visit_bindparam(bindparam, **options))  # type: ignore[no-untyped-call]
        if not bindparam.required:
            return sql
        _, colons, type = sql.partition("::")
        sql = f"{_MARK}{bindparam.key}{_MARK}{colons}{type}"
        return f"CAST((SELECT {sql}) AS {type})" if self.hides_arrays and "[]" in type else sql


class _PartCompiler(_Compiler):
    """Seeing how short the arrays of a write are, PostgreSQL would plan each call anew, which
    takes longer than running it. A subquery hides their lengths."""

    hides_arrays = True


def _numbered(template: str, offset: int = 0) -> tuple[str, list[str]]:
    """Return the SQL with its parameters numbered from after the offset, and their names."""
    pieces = template.split(_MARK)
    numbers = {name: n for n, name in enumerate(dict.fromkeys(pieces[1::2]), start=offset + 1)}
    pieces[1::2] = (f"${numbers[name]}" for name in pieces[1::2])
    return "".join(pieces), list(numbers)


class Statement:
    """One SQL statement. Its parameters are passed by name, and extra ones are ignored."""

    def __init__(self, clause: ClauseElement) -> None:
        self._clause = clause
        self._fenced: tuple[str, list[str]] | None = None

    @cached_property
    def template(self) -> str:
        return _Compiler(_DIALECT, self._clause).string

    @cached_property
    def part_template(self) -> str:
        return _PartCompiler(_DIALECT, self._clause).string

    @cached_property
    def compiled(self) -> tuple[str, list[str]]:
        return _numbered(self.template)

    @cached_property
    def targets(self) -> frozenset[str]:
        """The tables that it writes to."""
        parts = visitors.iterate(self._clause)
        return frozenset(each.table.name for each in parts if isinstance(each, UpdateBase))  # type: ignore[union-attr]

    @cached_property
    def tables(self) -> frozenset[str]:
        """The tables that it reads or writes to."""
        parts = visitors.iterate(self._clause)
        sources = (each.table if isinstance(each, ColumnClause) else each for each in parts)
        return self.targets.union(each.name for each in sources if isinstance(each, TableClause))

    async def _bind(self, conn: Connection, params: dict[str, object]) -> tuple[str, list[object]]:
        if buffer := conn.writes:
            await buffer.before(self)
        elif self.targets:
            raise TypeError("A write needs a transaction.")
        if (fence := conn.fence) and fence.barred:
            await fence.admit(conn, self.tables)
        if fence and isinstance(self._clause, Select):
            self._fenced = self._fenced or Statement(self._clause.where(fence.condition)).compiled
            (sql, names), params["stamp"] = self._fenced, fence.stamp
        else:
            sql, names = self.compiled
        return sql, [params[name] for name in names]

    async def all(self, conn: Connection, /, **params: object) -> list[Record]:
        sql, values = await self._bind(conn, params)
        return await conn.fetch(sql, *values)

    async def replanned(self, conn: Connection, /, **params: object) -> list[Record]:
        """Like `all`, but planned for these very values each time."""
        sql, values = await self._bind(conn, params)
        return await (await conn.prepare(sql, name="")).fetch(*values)

    async def first(self, conn: Connection, /, **params: object) -> Record | None:
        rows = await self.all(conn, **params)
        return rows[0] if rows else None

    async def value(self, conn: Connection, /, **params: object) -> Any:
        rows = await self.all(conn, **params)
        return rows[0][0] if rows else None

    async def column(self, conn: Connection, /, **params: object) -> list[Any]:
        return [row[0] for row in await self.all(conn, **params)]


class SetStatement(Statement):
    """For many keys at once. It is planned once, whatever the length of its arrays."""

    @cached_property
    def template(self) -> str:
        return self.part_template


@lru_cache(200)
def together(*writes: Statement) -> str:
    """One statement that has each of these as a common table expression."""
    parts, offset = [], 0
    for n, write in enumerate(writes):
        sql, names = _numbered(write.part_template, offset)
        parts.append(f"part_{n} AS ({sql})")
        offset += len(names)
    return f"WITH {', '.join(parts)} SELECT"


def param(column: ColumnElement[Any], name: str | None = None) -> BindParameter[Any]:
    """A parameter of the column's type, and by default of its name."""
    return bindparam(name or column.name, type_=_type_of(column))


def array_param(column: ColumnElement[Any], name: str | None = None) -> BindParameter[Any]:
    return bindparam(name or column.name, type_=ARRAY(_type_of(column)))


def _type_of(column: ColumnElement[Any]) -> TypeEngine[Any]:
    """Without its collation, which is the column's to give."""
    return Text() if isinstance(column.type, Text) else column.type


def equals(column: ColumnElement[Any], name: str | None = None) -> ColumnElement[bool]:
    return column == param(column, name)


def equals_if_given(column: ColumnElement[Any], name: str | None = None) -> ColumnElement[bool]:
    """A filter that null switches off. No index can serve it, so pair it with one that can."""
    return or_(param(column, name).is_(None), equals(column, name))


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    return column == any_(array_param(column, name))


def longest_due(
    id: ColumnElement[Any], due_at: ColumnElement[Any], *waiting: ColumnElement[bool]
) -> CTE:
    """Lock up to `limit` rows that are due by `now`, passing over those that others are taking."""
    due = select(id).where(*waiting, due_at <= param(due_at, "now")).order_by(due_at)
    due = due.limit(bindparam("limit", type_=Integer)).with_for_update(skip_locked=True)
    return due.cte().prefix_with("MATERIALIZED")


def count(query: Select[*tuple[Any, ...]]) -> Statement:
    return Statement(select(func.count()).select_from(query.subquery()))


def insert_one(table: Table) -> Insert:
    """Insert a row from parameters that are named as its columns, bar generated ones."""
    return insert(table).values({c.name: param(c) for c in table.c if not c.identity}).inline()


def upsert_one(table: Table, **computed: ColumnElement[Any]) -> Insert:
    """Insert a row, or replace the one with its primary key."""
    return or_replace(insert_one(table).values(computed))


def insert_many(table: Table, **computed: ColumnElement[Any]) -> Insert:
    """Insert rows from an array for each column. An array column's values come as JSON."""
    given = [each for each in table.c if each.name not in computed]
    sent = (column(c.name, JSON) if isinstance(c.type, ARRAY) else c for c in given)
    rows = unnest(*sent).subquery()
    values = (
        _as_array(rows.c[c.name], c) if isinstance(c.type, ARRAY) else rows.c[c.name] for c in given
    )
    names = [*(each.name for each in given), *computed]
    return insert(table).from_select(names, select(*values, *computed.values()))


def _as_array(json: ColumnElement[Any], like: Column[Any]) -> ColumnElement[Any]:
    items = select(func.json_array_elements_text(json)).correlate_except(None).scalar_subquery()
    return case((json.is_not(None), cast(func.array(items), like.type)))


def or_replace(new: Insert, keeping: Collection[str] = ()) -> Insert:
    """Where a row has the same primary key, replace its values but for these."""
    key = new.table.primary_key
    names = (c.name for c in new.table.c if not c.primary_key and c.name not in keeping)
    changes = {name: new.excluded[name] for name in names}
    return new.on_conflict_do_update(index_elements=key, set_=changes)


def unnest(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """Rows from one array parameter for each column: see `transpose`."""
    return select(*(func.unnest(array_param(column)).label(column.name) for column in columns))


def transpose(rows: Iterable[object], *names: str) -> dict[str, list[object]]:
    return {name: [getattr(row, name) for row in rows] for name in names}


def attributes(record: Any) -> dict[str, Any]:
    """A dataclass as parameters. Unlike `asdict`, this copies nothing."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}
