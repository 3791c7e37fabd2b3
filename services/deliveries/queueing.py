"""Putting parcels on the queue, in the transaction of the change that they tell of."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from domain.config import Config
from domain.deliveries.documents import Document
from domain.deliveries.events import index_envelope
from domain.deliveries.queue import EVENTS, INDEXNOW, OPENSEARCH, SEARCH, Parcel
from services.product import Unit
from stores.sequencer import Stamp, key_of

TOPIC = "deliveries"


def enqueue(unit: Unit, destination: str, parcels: Sequence[Parcel], delay: float = 0) -> None:
    if parcels:
        due_at = unit.now + timedelta(seconds=delay)
        unit.product.deliveries.add(unit.appends, destination, parcels, unit.now, due_at)
        unit.wakes.add(TOPIC)


def keeps_index(config: Config) -> bool:
    """Whether any destination depends on the sequencer."""
    as_events = config.events and config.events.index_documents
    return bool(config.search or config.opensearch or config.indexnow or as_events)


async def index(
    unit: Unit, documents: Iterable[Document], *, again: bool = False
) -> list[tuple[Document, Stamp]]:
    """Stamp the documents, and queue and return those that changed. The caller holds their lock."""
    config = unit.product.config
    by_key = {key_of(each["type"], each["id"]): each for each in documents}
    stamps = await unit.product.sequencer.stamp(unit.conn, by_key, again=again)
    for stamp in stamps:
        document = by_key[stamp.key]
        gone = document["deleted"]
        event = "index_document.deleted" if gone else "index_document.upserted"
        payload, text = ({"tombstone": document}, None) if gone else ({}, document)
        entry_id = document["id"] if document["type"] in config.types else None
        for name, wanted in ((SEARCH, config.search), (OPENSEARCH, config.opensearch)):
            if wanted:
                enqueue(unit, name, [Parcel(stamp.key, event, payload, text, entry_id)])
        if config.events and config.events.index_documents:
            payload = payload | {"envelope": index_envelope(document, unit.now)}
            enqueue(unit, EVENTS, [Parcel(stamp.key, event, payload, text, entry_id)])
    return [(by_key[stamp.key], stamp) for stamp in stamps]


def ping(unit: Unit, stamps: Iterable[Stamp]) -> None:
    """Tell IndexNow of each changed page that is indexable, or was until now."""
    config = unit.product.config
    if config.indexnow and config.base_url.startswith("https://"):
        # All that changes within one period of the clock falls due at its end, as one request.
        period = config.indexnow.delay_seconds
        delay = period and -unit.now.timestamp() % period
        for stamp in stamps:
            urls = dict.fromkeys((stamp.previous_url, stamp.url))
            if ours := [url for url in urls if url and url.startswith(f"{config.base_url}/")]:
                parcel = Parcel(stamp.key, "url.changed", {"urls": ours})
                enqueue(unit, INDEXNOW, [parcel], delay)
