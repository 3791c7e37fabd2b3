"""Writing, resolving and reading comments. Whoever may edit an entry takes part."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import AwareDatetime

from domain.accounts.people import Person
from domain.content.entries import Entry
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import Forbidden, Invalid
from domain.core.ids import new_id
from domain.core.paging import Order, Page, Window
from domain.editing import passages
from domain.editing.comments import Comment, CommentKind, checked_body, mentioned, no_such_comment
from domain.editing.notifications import NotificationKind
from domain.editing.passages import Passage
from services.content.access import lock_entry
from services.content.product import Product, UnitOfWork
from services.core.batching import grouped
from services.editing import lookups, notifying, team
from stores.content.revisions import RevisionStore
from stores.editing.comments import CommentStore

_OLDEST_FIRST = Order[Comment]("comments", created_at=AwareDatetime, id=str)
_START = datetime(1970, 1, 1, tzinfo=UTC), ""


async def add(
    product: Product,
    actor: Actor,
    entry_id: str,
    body: str,
    reply_to: str | None,
    anchor: Mapping[str, Any] | None,
) -> Comment:
    """A reply opens a resolved thread again."""
    actor.require(Role.AUTHOR)
    body, store = checked_body(body), product.store(CommentStore)
    if anchor and reply_to is not None:
        raise Invalid("anchor", "Only the first comment of a thread has one.")
    async with product.transaction(actor) as unit:
        entry = await lock_entry(unit, entry_id)
        (colleagues,) = await team.colleagues(unit.conn, product, [entry])
        comment = new_comment(unit, entry, CommentKind.COMMENT, body, colleagues)
        voices: list[str] = []
        if anchor:
            if anchor.get("revision") is not None:
                comment.revision = anchor["revision"]
            quoted = await unit.store(RevisionStore).get(unit.conn, entry_id, comment.revision)
            passage = passages.locate(quoted.content.body, anchor["quote"], anchor.get("near"))
            comment.quote_start, comment.quote = passage
        if reply_to is not None:
            earlier = await store.get(unit.conn, reply_to)
            if earlier is None or earlier.entry_id != entry_id:
                raise no_such_comment(reply_to)
            comment.thread_id, voices = earlier.thread_id, await store.voices(unit.conn, earlier)
            await store.resolve(unit.conn, earlier, None)
        await store.put(unit.conn, comment)
        unit.audit(Action.COMMENT_ADDED, entry_id, comment=comment.id)
        tell = partial(notifying.tell, unit, entry_id=entry_id, comment_id=comment.id)
        named = [each for each in colleagues if each.id in comment.mentions]
        tell(named, NotificationKind.MENTIONED)
        others = [each for each in colleagues if each.id in voices and each not in named]
        tell(others, NotificationKind.REPLIED)
    return comment


def new_comment(
    unit: UnitOfWork, entry: Entry, kind: CommentKind, body: str, colleagues: list[Person]
) -> Comment:
    """One that starts a thread, and has yet to be stored."""
    id, actor, mentions = new_id("cmt", unit.now), unit.actor, mentioned(body, colleagues)
    return Comment(
        id, entry.id, id, kind, actor.id, actor.name, body, entry.head, unit.now, mentions
    )


async def resolve(product: Product, actor: Actor, comment_id: str, *, resolved: bool) -> Comment:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        _, comment = await _lock(unit, comment_id)
        if comment.resolved != resolved:
            comment = replace(comment, resolved_at=unit.now if resolved else None)
            await unit.store(CommentStore).resolve(unit.conn, comment, comment.resolved_at)
            action = Action.COMMENT_RESOLVED if resolved else Action.COMMENT_REOPENED
            unit.audit(action, comment.entry_id, comment=comment.thread_id)
    return comment


async def edit(product: Product, actor: Actor, comment_id: str, body: str) -> Comment:
    """Only those whom it did not mention before are told."""
    actor.require(Role.AUTHOR)
    body = checked_body(body)
    async with product.transaction(actor) as unit:
        entry, before = await _lock(unit, comment_id)
        _require_plain(before)
        if before.author != actor.id:
            raise Forbidden("auth.forbidden", "Only its writer can edit a comment.")
        if body == before.body:
            return before
        (colleagues,) = await team.colleagues(unit.conn, product, [entry])
        after = replace(before, body=body, mentions=mentioned(body, colleagues), edited_at=unit.now)
        await unit.store(CommentStore).put(unit.conn, after)
        unit.audit(Action.COMMENT_EDITED, entry.id, comment=comment_id)
        named = [each for each in colleagues if each.id in {*after.mentions} - {*before.mentions}]
        notifying.tell(
            unit, named, NotificationKind.MENTIONED, entry_id=entry.id, comment_id=comment_id
        )
    return after


async def delete(product: Product, actor: Actor, comment_id: str) -> str:
    actor.require(Role.AUTHOR)
    async with product.transaction(actor) as unit:
        _, comment = await _lock(unit, comment_id)
        _require_plain(comment)
        if comment.author != actor.id and not actor.has(Role.ADMIN):
            raise Forbidden("auth.forbidden", "Only its writer or an admin can delete a comment.")
        await unit.store(CommentStore).remove(unit.conn, comment_id)
        unit.audit(Action.COMMENT_DELETED, comment.entry_id, comment=comment_id)
    return comment_id


def _require_plain(comment: Comment) -> None:
    if comment.kind is not CommentKind.COMMENT:
        raise Forbidden("auth.forbidden", "A review note is part of the entry's history.")


async def _lock(unit: UnitOfWork, comment_id: str) -> tuple[Entry, Comment]:
    """A comment changes only under its entry's lock."""
    if seen := await unit.store(CommentStore).get(unit.conn, comment_id):
        entry = await lock_entry(unit, seen.entry_id)
        if comment := await unit.store(CommentStore).get(unit.conn, comment_id):
            return entry, comment
    raise no_such_comment(comment_id)


async def pages(
    product: Product, ids: list[str], resolved: bool | None, window: Window
) -> list[Page[Comment]]:
    store, (time, last) = product.store(CommentStore), _OLDEST_FIRST.start(window) or _START
    page = {"created_at": time, "id": last, "resolved": resolved, "limit": window.first + 1}
    found = await product.read(store.pages, list(set(ids)), **page)
    return [
        _OLDEST_FIRST.page(window, its, partial(product.read, store.count, id, resolved))
        for id, its in zip(ids, grouped(ids, ((c.entry_id, c) for c in found)), strict=True)
    ]


async def passages_now(product: Product, comments: list[Comment]) -> list[Passage | None]:
    """Where the head has what each quotes. Two revisions are compared once for all comments."""
    quoting: defaultdict[tuple[str, int], dict[str, Passage]] = defaultdict(dict)
    for each in comments:
        if each.quote:
            quoting[each.entry_id, each.revision][each.id] = Passage(
                each.quote_start or 0, each.quote
            )
    entries = await lookups.entries_by_id(product, (entry_id for entry_id, _ in quoting))
    found: dict[str, Passage | None] = {}
    for (entry_id, number), its in quoting.items():
        head = entries[entry_id].head if entry_id in entries else 0
        old, new = await lookups.numbered_revisions(product, [(entry_id, number), (entry_id, head)])
        if old and new:
            bodies = old.content.body, new.content.body
            followed = await asyncio.to_thread(passages.follow, list(its.values()), *bodies)
            found.update(zip(its, followed, strict=True))
    return [found.get(each.id) for each in comments]
