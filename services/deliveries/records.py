"""The record feed: keeping search current with pages that a product stores elsewhere."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from domain.core.actors import Actor, Role
from domain.core.errors import Invalid, Refusal, TooLarge
from domain.core.json_values import without_none
from domain.core.validation import parse_input
from domain.deliveries import index_documents
from domain.deliveries.queue import Priority
from domain.deliveries.records import TYPE, Record, Tally
from services.content.product import Product, UnitOfWork
from services.deliveries.indexes import index, owner_of
from services.deliveries.reindexing import require_index
from stores.deliveries.sequencer import SequencerStore, key_of

MAX_RECORDS = 1000
Given = Sequence[Mapping[str, Any]]


async def sync(product: Product, actor: Actor, type: str, given: Given) -> Tally:
    """Store all of the records, or if one is faulty none."""
    _check(product, actor, type, given)
    records = [_read(product, values, place) for place, values in enumerate(given)]
    async with product.transaction(actor) as unit:
        await _lock(unit, type)
        turn = await product.store(SequencerStore).next_turn(unit.conn)
        return Tally(len(given), *await _write(unit, type, records, turn, Priority.LIVE), [])


async def remove(product: Product, actor: Actor, type: str, ids: list[str]) -> Tally:
    return await sync(product, actor, type, [{"id": id, "listed": False} for id in ids])


async def start_sweep(product: Product, actor: Actor, type: str) -> str:
    _check(product, actor, type, ())
    return f"{type}:{await product.write(product.store(SequencerStore).next_turn)}"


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
        sequencer, conn = product.store(SequencerStore), unit.conn
        await _lock(unit, type)
        started = re.fullmatch(rf"{type}:([0-9]{{1,18}})", sweep_id)
        if not started or (turn := int(started[1])) > await sequencer.next_turn(conn):
            raise Invalid("sweep", "Give what startRecordSweep returned for this type.")
        stamps = await sequencer.get(conn, [key_of(type, values["id"]) for values in given])
        # What was written since the sweep began is newer than the sweep's copy.
        newer = {key for key, stamp in stamps.items() if stamp.touched > turn}
        await sequencer.touch(conn, list(stamps.keys() - newer), turn)
        records = [record for record in records if key_of(type, record.id) not in newer]
        sent, removed = await _write(unit, type, records, turn, Priority.BACKLOG)
        after = ""
        while last and (ids := await sequencer.untouched(conn, type, turn, after, MAX_RECORDS)):
            gone = [Record(id=id, listed=False) for id in ids]
            removed += (await _write(unit, type, gone, turn, Priority.BACKLOG))[1]
            await unit.flush()
            after = ids[-1]
    return Tally(len(given), sent, removed, problems)


def _check(product: Product, actor: Actor, type: str, given: Given) -> None:
    actor.require_unscoped(Role.EDITOR)
    require_index(product)
    if not re.fullmatch(TYPE, type):
        raise Invalid("type", "Use 2 to 40 lower-case letters, digits and _, from a letter on.")
    if type in product.config.types:
        raise Invalid("type", "That is a type of entries. Records need one of their own.")
    if len(given) > MAX_RECORDS:
        raise TooLarge("records in one call", MAX_RECORDS, field="records")


def _read(product: Product, values: Mapping[str, Any], place: int) -> Record:
    field = f"records[{place}]"
    record = parse_input(Record, without_none(values), field)
    if record.listed and not index_documents.uri(product.config.base_url + record.path):
        raise TooLarge(
            "the length of a record's URL", index_documents.MAX_URL, field=f"{field}.path"
        )
    return record


async def _lock(unit: UnitOfWork, type: str) -> None:
    await unit.lock(f"records {type}")


async def _write(
    unit: UnitOfWork, type: str, records: list[Record], turn: int, priority: Priority
) -> tuple[int, int]:
    """Return how many documents, and how many tombstones, were queued."""
    product = unit.product
    given = (each.document(product.config, owner_of(product), type, unit.now) for each in records)
    changed = await index(unit, given, priority, is_news=lambda document: not document["deleted"])
    await product.store(SequencerStore).touch(
        unit.conn, [key_of(type, each.id) for each in records], turn
    )
    live = sum(not each.document["deleted"] for each in changed)
    return live, len(changed) - live
