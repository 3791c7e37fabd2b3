"""What a change puts on the queue for webhooks, and what a purge takes off it."""

from itertools import groupby
from typing import Any

from domain.content.entries import Entry
from domain.content.terms import TermChange
from domain.core.actors import Secrecy
from domain.core.ids import new_id
from domain.core.times import iso
from domain.deliveries.events import changed_keys, event_type
from domain.deliveries.queue import NewDelivery
from domain.deliveries.webhooks import (
    ENTRY_EVENTS,
    EVERY_TYPE,
    LISTED_UNDER,
    MEDIA_CHANGED,
    PROFILE_CHANGED,
    REFERENCE_CHANGED,
    REVIEW_EVENTS,
)
from domain.publishing.changes import Cause, PublicationChange, RedirectChange
from domain.reading.cache_keys import ANY, FILES, REDIRECTS, TERMS
from services.content.product import UnitOfWork
from services.core import tracing
from services.deliveries.queueing import TOPIC
from services.editing.reviewing import ReviewStep
from services.search import links
from stores.content.translations import TranslationStore
from stores.deliveries.queue import DeliveryStore
from stores.deliveries.sequencer import SequencerStore, key_of

MAX_NAMED = 500


async def scrub(unit: UnitOfWork, entry: Entry) -> None:
    """Erase an entry's words from the queue, those that this unit has queued included."""
    await unit.flush()
    await unit.store(DeliveryStore).scrub(unit.conn, entry.id)
    await unit.store(SequencerStore).scrub(unit.conn, key_of(entry.type, entry.id))


async def queue_webhooks(unit: UnitOfWork, change: PublicationChange) -> None:
    """Only a listed page gives away its title, address and terms."""
    entry, old, new = change.after, change.old, change.new
    if (what := event_type(change)) and entry.published_at:
        name = ENTRY_EVENTS[what]
    elif change.cause is Cause.MEDIA and change.is_visible:
        name = MEDIA_CHANGED
    else:
        return
    url = unit.product.config.url
    text: dict[str, Any] = {}
    if new and new.listable:
        text = {"title": new.title, "slug": new.slug, "url": url(new.path), "terms": new.term_ids}
    if old and old.listable and old.path and url(old.path) != text.get("url"):
        text["previous_url"] = url(old.path)
    data: dict[str, Any] = {
        "id": entry.id,
        "type": entry.type,
        "revision": entry.live or change.before.live,
        "visibility": entry.visibility,
        "keys": changed_keys(change),
    }
    if language := unit.product.config.among_several(entry.language):
        data["language"] = language
        siblings = await unit.store(TranslationStore).siblings(unit.conn, [entry.translation_key])
        data["keys"] += (
            e.id for its in siblings.values() for e in its if e.live and e.id != entry.id
        )
    listed = sorted({id for each in (old, new) if each and each.listable for id in each.term_ids})
    _queue(unit, name, data, text, entry.type, entry.id, {LISTED_UNDER: listed})
    await _tell_referrers(unit, change)


async def _tell_referrers(unit: UnitOfWork, change: PublicationChange) -> None:
    """One event names many pages, as thousands may refer to one author."""
    pages = sorted(await links.pages_showing(unit, change), key=lambda page: (page.type, page.id))
    for type, group in groupby(pages, lambda page: page.type):
        ids = [page.id for page in group]
        for start in range(0, len(ids), MAX_NAMED):
            some = ids[start : start + MAX_NAMED]
            data = {"id": change.after.id, "type": type, "entries": some, "keys": [ANY, *some]}
            _queue(unit, REFERENCE_CHANGED, data, {}, type, change.after.id)


async def announce_term(unit: UnitOfWork, change: TermChange) -> None:
    """A term that no reader sees is no news, and only a listed one gives away its name."""
    term, into = change.term, change.into
    if not (pages := await links.pages_under(unit, term)):
        return
    data = {"id": term.id, "vocabulary": term.vocabulary, "keys": [ANY, TERMS, REDIRECTS, term.id]}
    if any(page.secrecy == Secrecy.LISTED for page in pages):
        data |= {"slug": term.slug, "name": term.name}
    _queue(unit, change.action, data | ({"into": into.id} if into else {}))


async def announce_redirect(unit: UnitOfWork, change: RedirectChange) -> None:
    data = {"path": change.path, "url": unit.product.config.url(change.path)}
    _queue(unit, change.action, {"id": "redirects", **data, "keys": [ANY, REDIRECTS]})


async def announce_profile(unit: UnitOfWork, person_id: str) -> None:
    """Every list has the key of terms, and may have their byline."""
    ids = sorted(page.id for page in await links.pages_by(unit, person_id))
    for start in range(0, len(ids), MAX_NAMED):
        some = ids[start : start + MAX_NAMED]
        data = {"id": person_id, "entries": some, "keys": [ANY, TERMS, FILES, *some]}
        _queue(unit, PROFILE_CHANGED, data)


async def announce_review(unit: UnitOfWork, step: ReviewStep) -> None:
    """It is about unpublished work, so it has ids and no words."""
    entry = step.entry
    data = {"id": entry.id, "type": entry.type, "revision": step.revision, "by": unit.actor.id}
    _queue(unit, REVIEW_EVENTS[step.kind], data, {}, entry.type, entry.id)


def _queue(
    unit: UnitOfWork,
    name: str,
    data: dict[str, Any],
    text: dict[str, Any] | None = None,
    type: str = EVERY_TYPE,
    entry_id: str | None = None,
    for_relay: dict[str, Any] | None = None,
) -> None:
    payload = {"id": new_id("evt", unit.now), "timestamp": iso(unit.now), "data": data}
    delivery = NewDelivery(
        data["id"], name, payload | (for_relay or {}), text, entry_id, tracing.stored()
    )
    unit.store(DeliveryStore).add_for_webhooks(unit.writes, delivery, type, unit.now)
    unit.wakes.add(TOPIC)
