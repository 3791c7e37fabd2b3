"""Giving an entry its comment thread."""

from domain.actors import Actor, Role
from domain.audit import Action
from domain.editing.discussions import MAX_THREAD_ID, Thread
from domain.editing.entries import Entry
from domain.errors import Invalid, Unavailable
from services import tracing
from services.editing.access import lock_entry, require_editable
from services.network.outbound import Unreachable
from services.network.peers import Peer
from services.product import Product, Unit

COMMENTS = Peer("discussion", "discussion", "openvibe.community", "community.comment.write", 5)


async def set_thread(product: Product, actor: Actor, entry_id: str, thread_id: str | None) -> Entry:
    actor.require(Role.EDITOR)
    if thread_id is not None and not _is_thread_id(thread_id):
        raise Invalid("threadId", f"Give 1 to {MAX_THREAD_ID} printable characters.")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        await _store(unit, entry_id, thread_id)
    return entry


async def thread_for(product: Product, actor: Actor, entry_id: str) -> Thread:
    """Return the stored thread, or ask for one, outside any transaction, and store it."""
    actor.require(Role.EDITOR)
    async with product.db.connection() as conn:
        entry = await product.entries.lock(conn, entry_id)
        require_editable(Unit(product, conn, actor, product.now()), entry)
        if known := (await product.discussions.get(conn, [entry_id])).get(entry_id):
            return Thread(known, cached=True)
        shown = (await product.publications.loader(frozenset())(conn, [entry_id])).get(entry_id)
    # The other service may show the label to anyone.
    label = shown.title[:200] if shown and shown.listable else ""
    thread = await _resolve(product, actor, entry, label)
    async with product.transaction(actor) as unit:
        await lock_entry(unit, entry_id)
        if known := (await product.discussions.get(unit.conn, [entry_id])).get(entry_id):
            return Thread(known, cached=True)
        await _store(unit, entry_id, thread.id)
    return thread


async def _store(unit: Unit, entry_id: str, thread_id: str | None) -> None:
    await unit.product.discussions.put(unit.conn, entry_id, thread_id)
    unit.audit(Action.DISCUSSION_SET, entry_id, thread=thread_id)


def _is_thread_id(text: str) -> bool:
    return 0 < len(text) <= MAX_THREAD_ID and text.isprintable()


async def _resolve(product: Product, actor: Actor, entry: Entry, label: str) -> Thread:
    ref = {"service": product.config.network.client_id, "type": entry.type, "id": entry.id}
    headers = {"X-OV-Subject": actor.id} if actor.is_person else {}
    if trace := tracing.current.get():
        headers |= trace.headers | {"X-OpenVibe-Request-Id": trace.request_id}
    body = {"ref": ref | {"label": label} if label else ref}
    try:
        answer = await COMMENTS.call(
            product, "POST", "/api/v1/comments/threads/resolve", json=body, headers=headers
        )
    except Unreachable as error:
        raise Unavailable("discussion.unavailable", f"No thread came ({error}).") from None
    if not answer.ok:
        raise Unavailable(
            answer.code or "discussion.unavailable",
            f"The comment service answered {answer.summary}.",
            status=answer.status if 400 <= answer.status < 500 else 503,
        )
    thread = answer.json.get("thread")
    id = thread.get("id") if isinstance(thread, dict) else None
    if type(id) not in {str, int} or not _is_thread_id(str(id)):
        raise Unavailable("discussion.bad_response", "The answer names no thread.", status=502)
    return Thread(str(id), created=answer.status == 201 or answer.json.get("created") is True)
