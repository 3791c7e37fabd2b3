"""The record feed: keeping search current with pages that a product stores elsewhere."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from domain.actors import Actor, Role
from domain.deliveries import documents
from domain.deliveries.records import TYPE, Record, Tally
from domain.errors import Invalid, Refusal, TooLarge
from domain.validation import parse_input
from services.deliveries.queueing import index, ping
from services.deliveries.reindexing import require_index
from services.product import Product, Unit
from stores.deliveries.sequencer import key_of

MAX_RECORDS = 1000
Given = Sequence[Mapping[str, Any]]


async def sync(product: Product, actor: Actor, type: str, given: Given) -> Tally:
    """Store all of the records, or if one is faulty none."""
    _check(product, actor, type, given)
    records = [_read(product, values, place) for place, values in enumerate(given)]
    async with product.transaction(actor) as unit:
        await _lock(unit, type)
        turn = await product.sequencer.next_turn(unit.conn)
        return Tally(len(given), *await _write(unit, type, records, turn), [])


async def remove(product: Product, actor: Actor, type: str, ids: list[str]) -> Tally:
    return await sync(product, actor, type, [{"id": id, "listed": False} for id in ids])


async def start_sweep(product: Product, actor: Actor, type: str) -> str:
    _check(product, actor, type, ())
    return f"{type}:{await product.read(product.sequencer.next_turn)}"


async def sweep(
    product: Product, actor: Actor, type: str, sweep_id: str, given: Given, last: bool
) -> Tally:
    """Store a page of a sweep. A faulty record is skipped, and search keeps what it has of it."""
    _check(product, actor, type, given)
    records, problems = [], []
    for place, values in enumerate(given):
        try:
            records.append(_read(product, values, place))
        except Refusal as refusal:
            problems.append({"id": values["id"], "message": str(refusal)})
    async with product.transaction(actor) as unit:
        sequencer, conn = product.sequencer, unit.conn
        await _lock(unit, type)
        started = re.fullmatch(rf"{type}:([0-9]{{1,18}})", sweep_id)
        if not started or (turn := int(started[1])) > await sequencer.next_turn(conn):
            raise Invalid("sweep", "Give what startRecordSweep returned for this type.")
        stamps = await sequencer.get(conn, [key_of(type, values["id"]) for values in given])
        # What was written since the sweep began is newer than the sweep's copy.
        newer = {key for key, stamp in stamps.items() if stamp.touched > turn}
        await sequencer.touch(conn, list(stamps.keys() - newer), turn)
        records = [record for record in records if key_of(type, record.id) not in newer]
        sent, removed = await _write(unit, type, records, turn)
        after = ""
        while last and (ids := await sequencer.untouched(conn, type, turn, after, MAX_RECORDS)):
            gone = [Record(id=id, listed=False) for id in ids]
            removed += (await _write(unit, type, gone, turn))[1]
            await unit.appends.flush(conn)
            after = ids[-1]
    return Tally(len(given), sent, removed, problems)


def _check(product: Product, actor: Actor, type: str, given: Given) -> None:
    actor.require(Role.EDITOR)
    require_index(product)
    if not re.fullmatch(TYPE, type):
        raise Invalid("type", "Use 2 to 40 lower-case letters, digits and _, from a letter on.")
    if type in product.config.types:
        raise Invalid("type", "That is a type of entries. Records need one of their own.")
    if len(given) > MAX_RECORDS:
        raise TooLarge("records in one call", MAX_RECORDS, field="records")


def _read(product: Product, values: Mapping[str, Any], place: int) -> Record:
    field = f"records[{place}]"
    record = parse_input(Record, {k: v for k, v in values.items() if v is not None}, field)
    if record.listed and not documents.uri(product.config.base_url + record.path):
        raise TooLarge("the length of a record's URL", documents.MAX_URL, field=f"{field}.path")
    return record


async def _lock(unit: Unit, type: str) -> None:
    await unit.product.state.lock(unit.conn, f"records {type}")


async def _write(unit: Unit, type: str, records: list[Record], turn: int) -> tuple[int, int]:
    """Return how many documents, and how many tombstones, were queued."""
    product = unit.product
    changed = await index(unit, (each.document(product.config, type, unit.now) for each in records))
    await product.sequencer.touch(unit.conn, [key_of(type, each.id) for each in records], turn)
    live = [stamp for document, stamp in changed if not document["deleted"]]
    ping(unit, live)
    return len(live), len(changed) - len(live)
