"""One edit of all live entries that match a filter, as a release that can be rolled back.

A dry run does the same work and undoes it, so it cannot differ from the real one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from domain.content.content import Content
from domain.content.entries import Entry
from domain.content.terms import proposal_in, terms_in
from domain.core.actors import Actor, Role
from domain.core.audit import Action
from domain.core.errors import NotFound, Refusal, Stale, TooLarge
from domain.core.json_values import without_none
from domain.core.validation import parse_input
from domain.editing.bulk import BulkChange, BulkEdit, Item
from domain.editing.releases import MAX_MEMBERS, Member, Release
from services.content import taxonomy
from services.content.product import Product, UnitOfWork
from services.editing import live_edits, releases, writing
from services.publishing.batches import in_batches
from services.publishing.catching_up import Progress
from services.search import finding
from stores.content.entries import EntryStore
from stores.content.reach import reach_of
from stores.content.revisions import RevisionStore
from stores.content.terms import TermStore
from stores.core.audit import AuditStore
from stores.editing.intents import IntentStore
from stores.search.finder import Criteria, FinderStore

MAX_CHARACTERS = 50_000_000


async def bulk_edit(
    product: Product,
    actor: Actor,
    filter: Mapping[str, Any],
    text: str | None,
    ids: Sequence[str] | None,
    given: Mapping[str, Any],
    name: str,
    confirm: str | None,
) -> BulkEdit:
    actor.require(Role.EDITOR)
    change = parse_input(BulkChange, without_none(given), "change")
    wanted = await finding.criteria(product, None, filter=filter, text=text, reach=reach_of(actor))
    wanted.ids = None if ids is None else list(ids)
    async with (
        product.transaction(actor) as outer,
        outer.savepoint(actor, keep=confirm is not None) as unit,
    ):
        await unit.lock(releases.LOCK)
        release = await releases.start(unit, name)
        entries = await _lock_matches(unit, wanted)
        editor = await _Editor.of(unit, change, release)
        seen = await unit.store(AuditStore).latest(unit.conn, [entry.id for entry in entries])
        async for entry in in_batches(unit, entries, lambda entry: (entry, entry.live)):
            await editor.edit(entry, seen[entry.id] or 0)
        result = BulkEdit(change, len(entries), editor.items)
        if confirm is not None:
            if confirm != result.checksum:
                message = "The entries have changed since the dry run. Make another."
                raise Stale("bulk.conflict", message)
            result.release = release
            unit.audit_context = {"release": release.id}
            edited = [member.entry_id for member in editor.members]
            await unit.store(IntentStore).mark_planned(unit.conn, edited)
            await releases.record_as_out(unit, release, editor.members)
        else:
            for item, entry in zip(editor.items, editor.untouched, strict=True):
                item.entry = entry
    return result


async def _lock_matches(unit: UnitOfWork, wanted: Criteria) -> list[Entry]:
    await unit.product.service(Progress).require_derived(unit.conn)
    find = unit.store(FinderStore).live_ids
    if len(ids := await find(unit.conn, wanted, MAX_MEMBERS + 1)) > MAX_MEMBERS:
        raise TooLarge("the entries of a bulk edit", MAX_MEMBERS, field="filter")
    locked = await unit.store(EntryStore).lock_many(unit.conn, ids)
    wanted.ids = ids  # asked again, as one may have changed before it was locked
    return [locked[id] for id in await find(unit.conn, wanted, MAX_MEMBERS)]


class _Editor:
    def __init__(
        self,
        unit: UnitOfWork,
        change: BulkChange,
        release: Release,
        add: list[str],
        remove: set[str],
    ) -> None:
        self._unit, self._change, self._release = unit, change, release
        self._add, self._remove = add, remove
        self._characters = 0
        self.items: list[Item] = []
        self.untouched: list[Entry] = []
        """The entry of each item as it was."""
        self.members: list[Member] = []

    @classmethod
    async def of(cls, unit: UnitOfWork, change: BulkChange, release: Release) -> "_Editor":
        remove = await taxonomy.propose(unit, change.remove_terms)
        for ref in (ref for ref in remove if proposal_in(ref.id)):
            raise NotFound("term.not_found", f"There is no term {ref.slug}.")
        add = await taxonomy.resolve(unit, change.add_terms)
        return cls(unit, change, release, [ref.id for ref in add], {ref.id for ref in remove})

    async def edit(self, entry: Entry, seen: int) -> None:
        """An entry whose edit is refused stays as it is, and its item says why."""
        unit = self._unit
        live = await unit.store(RevisionStore).get(unit.conn, entry.id, entry.live or 0)
        item = Item(entry, live.number, live.content, live.content)
        try:
            async with unit.savepoint(unit.actor) as part:
                part.audit_context = {"release": self._release.id}
                new = await writing.prepare(
                    part, entry, live, await self._changes(entry, live.content)
                )
                if new.content.same_as(live.content):
                    return
                item.after = new.content
                item.entry = edited = await live_edits.apply(part, entry, live, new)
                part.audit(Action.RELEASE_MEMBER_ADDED, entry.id, edited.live)
            self.members.append(Member(self._release.id, entry.id, edited.live, live.number, seen))
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            item.blocker = refusal
        self.items.append(item)
        self.untouched.append(entry)
        self._characters += len(item.before.model_dump_json()) + len(item.after.body)
        if self._characters > MAX_CHARACTERS:
            raise TooLarge("the characters that a bulk edit holds", MAX_CHARACTERS, field="filter")

    async def _changes(self, entry: Entry, content: Content) -> dict[str, Any]:
        unit, change = self._unit, self._change
        changes = {"message": self._release.name, "patch_fields": change.patch_fields}
        if change.replace:
            changes |= change.replace.changes(content, unit.product.config.types[entry.type].fields)
        if self._add or self._remove:
            named = [ref.id for ref in content.terms]
            found = await unit.store(TermStore).get(unit.conn, named)
            had = [term.id for term in terms_in(found, named)]
            ids = [id for id in dict.fromkeys([*had, *self._add]) if id not in self._remove]
            if ids != had:
                return changes | {"terms": [{"id": id} for id in ids]}
        return changes
