"""Masthead's own export: JSON Lines with a header, a line for each row, and a last line."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import IO, Literal

import asyncpg
import orjson
from pydantic import BaseModel, ValidationError

from domain.core.actors import Actor, Role
from domain.core.errors import SetupError
from domain.core.times import iso
from services.content import languages
from services.content.product import Product
from services.media import originals
from services.publishing import settings
from stores.content.entries import EntryStore
from stores.core.database import Connection, allow_idling
from stores.core.state import StateStore
from stores.importing.snapshots import SnapshotStore
from stores.media.originals import CHUNK, OriginalStore

VERSION = 3
BATCH_BYTES = 2 * 2**20


class _Header(BaseModel):
    format: Literal["masthead"] = "masthead"
    version: int
    exported_at: str
    tables: dict[str, list[str]]
    sequences: dict[str, int | None]


class _Rehearsed(Exception):
    """Rolls a dry run back."""


async def export(product: Product, actor: Actor, file: IO[bytes]) -> Counter[str]:
    """Write the product as it is at one moment, and return the number of rows in each table."""
    actor.require(Role.ADMIN)
    store, counts = product.store(SnapshotStore), Counter[str]()
    async with (
        product.db.connection() as conn,
        conn.transaction(isolation="repeatable_read", readonly=True),
    ):
        await allow_idling(conn)
        # Read after the snapshot is taken, a sequence is beyond every value in it.
        await product.store(StateStore).get(conn)
        header = _Header(
            version=VERSION,
            exported_at=iso(product.now()),
            tables=store.exported(),
            sequences=await store.sequences(conn),
        )
        file.write(header.model_dump_json().encode() + b"\n")
        for table in header.tables:
            async for row in _rows(conn, product, table):
                on_one_line = row.replace("\n", " ").replace("\r", " ")
                file.write(f'{{"table":"{table}","row":{on_one_line}}}\n'.encode())
                counts[table] += 1
    file.write(orjson.dumps({"end": counts}) + b"\n")
    return counts


async def _rows(conn: Connection, product: Product, table: str) -> AsyncIterator[str]:
    """What a bucket holds is written as chunks too, so that an export is whole by itself."""
    async for row in product.store(SnapshotStore).rows(conn, table):
        yield row
    if table == "chunks":
        for original in await product.store(OriginalStore).placed(conn, in_bucket=True):
            for number, start in enumerate(range(0, original.bytes, CHUNK)):
                stop = min(start + CHUNK, original.bytes)
                data = await originals.bucket(product).get(original.bucket_key or "", start, stop)
                if len(data) != stop - start:
                    raise SetupError("The bucket has lost a file. `masthead check` says which.")
                chunk = {"digest": original.id, "number": number, "data": f"\\x{data.hex()}"}
                yield orjson.dumps(chunk).decode()


async def restore(
    product: Product, actor: Actor, file: Iterable[bytes], *, dry_run: bool
) -> Counter[str]:
    """Load an export into an empty product: all of it, or nothing."""
    actor.require(Role.ADMIN)
    store, counts, lines = product.store(SnapshotStore), Counter[str](), iter(file)
    header = _read_header(next(lines), store.exported())
    try:
        async with product.db.transaction() as conn:
            if occupied := await store.occupied(conn):
                raise SetupError(
                    f"An export goes only into an empty product, and this one has {occupied[0]}. "
                    "Choose a new prefix or database, and make tokens afterwards."
                )
            for table, batch in _batches(lines, header, counts):
                await _insert(product, conn, table, header.tables[table], batch)
            await store.upgrade(conn, header.version)
            if unknown := await product.store(EntryStore).types(conn) - product.config.types.keys():
                type = min(unknown)
                raise SetupError(f"The export has entries of the type {type}. Add [types.{type}].")
            await languages.need_relabelling(conn, product)
            if dry_run:
                raise _Rehearsed
            await store.set_sequences(conn, header.sequences)
            await product.store(StateStore).set_fingerprint(conn, "")
    except _Rehearsed:
        return counts
    await settings.apply(product)
    return counts


def _read_header(line: bytes, known: dict[str, list[str]]) -> _Header:
    try:
        header = _Header.model_validate_json(line.decode("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise SetupError("Line 1 is not the header of a Masthead export.") from None
    unknown = (
        set(columns).difference(known.get(name, ())) for name, columns in header.tables.items()
    )
    if header.version > VERSION or any(unknown):
        raise SetupError("A newer Masthead wrote this export. Upgrade this one too.")
    return header


def _batches(
    lines: Iterator[bytes], header: _Header, counts: Counter[str]
) -> Iterator[tuple[str, list[bytes]]]:
    """Group the rows by table, count them, and check the count against the last line."""
    table, size = "", 0
    batch: list[bytes] = []
    for number, line in enumerate(lines, start=2):
        if not line.strip():
            continue
        try:
            values = orjson.loads(line)
            is_last = "end" in values
            if not is_last and values["row"].keys() != set(header.tables[values["table"]]):
                raise KeyError
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SetupError(f"Line {number} of the export is damaged.") from None
        if batch and (is_last or values["table"] != table or size > BATCH_BYTES):
            yield table, batch
            batch, size = [], 0
        if is_last:
            if values["end"] == counts and not any(map(bytes.strip, lines)):
                return
            break
        table, size = values["table"], size + len(line)
        batch.append(line)
        counts[table] += 1
    raise SetupError("The export is cut short, or has lost or gained rows.")


async def _insert(
    product: Product, conn: Connection, table: str, columns: list[str], batch: list[bytes]
) -> None:
    try:
        await product.store(SnapshotStore).insert(conn, table, columns, batch)
    except (asyncpg.DataError, asyncpg.IntegrityConstraintViolationError) as error:
        raise SetupError(f"A row of {table} in the export is damaged: {error}") from None
