"""Every table as JSON, out and in, unless it is listed here or its store leaves it out."""

from collections.abc import AsyncIterator, Iterator

from sqlalchemy import Table

from stores.core.database import Connection
from stores.core.sequences import sequence_names
from stores.core.tables import Tables
from stores.migrations.versions import v3_intents, v10_rights, v11_team

LEFT_OUT = {
    "previews": "secret: each row is the key of a link",
    "sessions": "secret",
    "account_links": "secret",
    "attempts": "transient: counts of recent sign-ins",
    "presence": "transient: who has an entry open",
    "notifications": "transient: inboxes",
    "receipts": "transient: answers to recent requests, which can hold secrets",
    "inbox": "queue",
    "deliveries": "queue",
    "destinations": "transient: the health of the queue's destinations",
    "documents": "index, rebuilt on import",
    "measures": "index, rebuilt on import",
    "counts": "kept by triggers",
    "changes": "kept by triggers",
    "settings": "each database has its own history of them",
    "product": "each database has its own identity",
}
SECRET_COLUMNS = {
    "tokens": {"hash": "NULL"},
    "people": {"password": "NULL"},
    "files": {"secret": "gen_random_uuid()::text"},
    "originals": {"bucket_key": "NULL"},  # no secret, but an export has the bytes themselves
    "webhooks": {"secret": "'whsec_' || encode(sha256(uuid_send(gen_random_uuid())), 'base64')"},
}
"""Columns that are left out, each with the SQL that fills it on import."""
_RESET = {"webhooks": {"enabled": "false"}}
"""No receiver knows the new secrets."""
_REPLACED = {"cursors", "tallies", "horizons"}
"""Even a product that has only been started has rows in these."""


class SnapshotStore:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def exported(self) -> dict[str, list[str]]:
        """The columns of each table, with every table after those that it refers to."""
        return {
            name: [
                column.name
                for column in table.c
                if not column.computed and column.name not in SECRET_COLUMNS.get(name, ())
            ]
            for name, table in self._each()
        }

    async def rows(self, conn: Connection, name: str) -> AsyncIterator[str]:
        table = self._tables[name]
        columns, key = _list(self.exported()[name]), _list(table.primary_key.columns.keys())
        query = f"""
            SELECT row_to_json(picked)::text
            FROM (SELECT {columns} FROM {table.name} {key and f"ORDER BY {key}"}) AS picked
        """
        async for row in conn.cursor(query, prefetch=8 if name == "chunks" else 100):
            yield row[0]

    async def sequences(self, conn: Connection) -> dict[str, int | None]:
        query = "SELECT pg_sequence_last_value($1::text::regclass)"
        names = await self._sequence_names(conn)
        return {key: await conn.fetchval(query, name) for key, name in names.items()}

    async def occupied(self, conn: Connection) -> list[str]:
        """Keep all writers out until the transaction ends, and name the tables that have rows."""
        tables = dict(self._each())
        await conn.execute(f"LOCK {_list([t.name for t in tables.values()])} IN EXCLUSIVE MODE")
        for name in _REPLACED:
            await conn.execute(f"DELETE FROM {tables[name].name}")
        return [
            name
            for name, table in tables.items()
            if await conn.fetchval(f"SELECT EXISTS (SELECT FROM {table.name})")
        ]

    async def insert(
        self, conn: Connection, name: str, columns: list[str], lines: list[bytes]
    ) -> None:
        """Insert the `row` of each line. The caller has checked the names."""
        table = self._tables[name].name
        values = {column: f'given."{column}"' for column in columns}
        values |= SECRET_COLUMNS.get(name, {}) | _RESET.get(name, {})
        query = f"""
            INSERT INTO {table} ({_list(list(values))}) OVERRIDING SYSTEM VALUE
            SELECT {", ".join(values.values())}
            FROM json_array_elements($1::text::json) AS line,
                json_populate_record(NULL::{table}, line -> 'row') AS given
        """
        await conn.execute(query, (b"[%b]" % b",".join(lines)).decode())

    async def set_sequences(self, conn: Connection, values: dict[str, int | None]) -> None:
        for key, name in (await self._sequence_names(conn)).items():
            await conn.execute("SELECT setval($1::text::regclass, $2)", name, values.get(key))

    async def upgrade(self, conn: Connection, version: int) -> None:
        """Fill in what an export of that version lacks, as the migrations since then do."""
        for since, migration in ((2, v3_intents), (3, v10_rights), (3, v11_team)):
            for statement in migration.backfill(self._tables.prefix) if version < since else ():
                await conn.execute(statement)

    def _each(self) -> Iterator[tuple[str, Table]]:
        for table in self._tables.metadata.sorted_tables:
            if (name := self._short(table.name)) not in LEFT_OUT and table.info.get(
                "exported", True
            ):
                yield name, table

    def _short(self, name: str) -> str:
        return name.removeprefix(self._tables.name(""))

    async def _sequence_names(self, conn: Connection) -> dict[str, str]:
        names = await sequence_names(conn, self._tables, dict(self._each()).values())
        return {self._short(key): name for key, name in names.items()}


def _list(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
