"""Importing posts in batches: what each becomes is decided in order, and then it is written."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import chain

import asyncpg

from domain.content.config import is_built_in
from domain.content.entries import Entry, RevisionKind
from domain.content.states import State
from domain.content.terms import TermRef
from domain.core.actors import Actor, Role
from domain.core.errors import Refusal, SetupError
from domain.core.slugs import numbered, slugify
from domain.importing.lists import location_of
from domain.importing.plans import Outcome, Plan, Siblings, held_back, plan
from domain.importing.posts import Failed, Found, Moved, Post, Skipped, Topic
from domain.publishing.changes import Cause
from domain.publishing.paths import Redirect, numbered_path, stored_path
from services.content.product import Product, UnitOfWork
from services.content.rendering import render
from services.importing.files import Files
from services.importing.saving import mend, redirect, save
from services.importing.terms import Terms
from services.publishing.settings import IMPORT_LOCK
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.core.database import allow_idling
from stores.importing.origins import Origin, OriginStore
from stores.publishing.paths import PathStore

BATCH = 300
BATCH_CHARACTERS = 4_000_000
WRITERS = 3
WAITING_CHARACTERS = 20_000_000
"""So much text of drafts and of posts without a date waits for the end of an import."""


@dataclass(slots=True)
class Report:
    tell: Callable[[str], None]
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    terms: int = 0
    redirects: int = 0
    files: int = 0
    held_back: Counter[str] = field(default_factory=Counter)
    """How many published entries the gate keeps out of search engines, by its reason."""

    def note(self, where: str, outcome: Outcome, notes: Iterable[str] = ()) -> None:
        self.outcomes[outcome] += 1
        for note in notes:
            self.tell(f"{'error' if outcome is Outcome.FAILED else 'warning'}: {where}: {note}")


class Import:
    def __init__(
        self,
        product: Product,
        actor: Actor,
        report: Report,
        files: Files,
        *,
        announce: bool,
        dry_run: bool,
        update: bool,
    ) -> None:
        actor.require(Role.EDITOR)
        self._product, self._actor, self._report = product, actor, report
        self._cause, self._dry_run = Cause.EDIT if announce else Cause.IMPORT, dry_run
        self._terms = Terms(product, actor, dry_run=dry_run)
        self._files, self._update = files, update
        self._entries: dict[str, str] = {}
        """The entry of each post, by its place."""
        self._siblings = Siblings(product.config)
        self._digests: dict[str, str] = {}
        """Where each post of this run was first seen."""
        self._claimed: set[str] = set()
        """The entries that a post of this run stands for, and that no other post can."""
        self._taken: set[str] = set()
        self._authors: set[str] = set()
        """The slugs of those who have a list of posts."""
        self._numbering: dict[str, Iterator[str]] = {}
        """For each path that was taken, the slugs that have not been tried."""

    async def run(self, found: Iterable[Found]) -> None:
        product = self._product
        moved: dict[str, Moved] = {}
        batch: list[Post] = []
        size = 0
        async with product.transaction(self._actor) as unit:
            if not await unit.try_lock(IMPORT_LOCK):
                raise SetupError("Another import or a rebuild is running. Wait until it has ended.")
            await allow_idling(unit.conn)
            for each in _dated(found):
                match each:
                    case Skipped():
                        self._report.skipped[each.what] += each.count
                        if each.where:
                            self._report.tell(
                                f"warning: {each.where}: Skipped, with all {each.what}."
                            )
                    case Moved():
                        moved.setdefault(each.path, each)
                    case Failed():
                        self._report.note(each.where, Outcome.FAILED, [each.problem])
                    case Topic():
                        await self._term(each, f"the term {each.name[:80]!r}")
                    case Post():
                        batch.append(each)
                        size += len(each.changes["body"])
                        self._authors.update(map(slugify, each.listed_authors(product.now())))
                if len(batch) == BATCH or size > BATCH_CHARACTERS:
                    await self._import(batch)
                    batch, size = [], 0
            await self._import(batch)
            await self._move(list(moved.values()))
        self._report.files = self._files.count
        self._report.terms = len({term.id for term in self._terms.known.values()})

    async def _import(self, posts: list[Post]) -> None:
        product, plans = self._product, []
        for post, entry in await self._new_among(posts):
            try:
                await self._files.bring(post)
                each = plan(product.config, self._actor, post, product.now())
            except Refusal as refusal:
                if refusal.status >= 500:
                    raise
                self._fail(post, refusal)
                continue
            if entry:
                each.entry_id, each.type, each.language = entry.id, entry.type, entry.language
                each.content = each.content.model_copy(update={"slug": entry.slug})
                each.head = entry.head
                self._siblings.note(post, entry)
            plans.append(each)
        self._siblings.link(plans)
        paths = [path for each in plans for path in (self._path(each), *each.old_paths)]
        self._taken |= await product.read(product.store(PathStore).used, paths)
        for each in plans:
            terms = [await self._term(topic, each.post.where) for topic in each.post.topics]
            settled = {
                "slug": each.content.slug if each.head else await self._slug(each),
                "terms": tuple(dict.fromkeys(filter(None, terms))),
            }
            each.content = each.content.model_copy(update=settled)
            self._claimed.add(each.entry_id)
        self._choose_redirects(plans, await self._owners(plans))
        writers = (self._write(plans[n::WRITERS]) for n in range(min(WRITERS, len(plans))))
        for result in await asyncio.gather(*writers, return_exceptions=True):
            if result:
                raise result

    async def _new_among(self, posts: list[Post]) -> list[tuple[Post, Entry | None]]:
        """The posts to write, each with the entry that it mends, if any."""
        marks = [mark for post in posts for mark in (post.digest, *post.marks, *post.traces)]
        known: defaultdict[str, list[Origin]] = defaultdict(list)
        for origin in await self._product.read(self._product.store(OriginStore).find, marks):
            known[origin.mark].append(origin)
        self._claimed.update(origin.entry_id for post in posts for origin in known[post.digest])
        ids = [o.entry_id for origins in known.values() for o in origins if not o.purged]
        entries = await self._product.read(self._product.store(EntryStore).get, ids) if ids else {}
        new: list[tuple[Post, Entry | None]] = []
        for post in posts:
            edited = (
                o for mark in post.marks for o in known[mark] if o.entry_id not in self._claimed
            )
            purged = (o for mark in post.traces for o in known[mark] if o.purged)
            earlier = next(chain(known[post.digest], edited, purged), None)
            if first := self._digests.get(post.digest):
                self._report.note(post.where, Outcome.KNOWN, [f"It is a copy of {first}."])
            elif earlier is None:
                new.append((post, None))
            elif earlier.purged or not (entry := entries.get(earlier.entry_id)):
                self._report.note(post.where, Outcome.PURGED)
            elif self._update and await self._is_unedited(entry):
                self._claimed.add(entry.id)
                new.append((post, entry))
            else:
                self._leave(post, entry, is_same=earlier.mark == post.digest)
            self._digests.setdefault(post.digest, post.where)
        return new

    async def _is_unedited(self, entry: Entry) -> bool:
        get = self._product.store(RevisionStore).get
        head = await self._product.read(get, entry.id, entry.head)
        return head.kind is RevisionKind.IMPORT and entry.state is not State.DELETED

    def _leave(self, post: Post, entry: Entry, *, is_same: bool) -> None:
        self._claimed.add(entry.id)
        self._entries[post.where] = entry.id
        self._siblings.note(post, entry)
        if self._update:
            note = f"{entry.id} was edited or deleted since, and stays as it is."
        else:
            note = f"It has changed since it became {entry.id}, which stays as it is."
        outcome = Outcome.KNOWN if is_same else Outcome.CHANGED
        self._report.note(post.where, outcome, [note] if self._update or not is_same else [])

    async def _move(self, moved: list[Moved]) -> None:
        """These come last, so that they take no path that a post wants."""
        product, wanted = self._product, {}
        for each in moved:
            with suppress(ValueError):
                path = numbered_path(each.path) or stored_path(each.path)
                if not is_built_in(path) and path != "/":
                    wanted[path] = each
        self._taken |= await product.read(product.store(PathStore).used, list(wanted))
        redirects = []
        for path, each in wanted.items():
            entry_id, term = self._entries.get(each.where or ""), None
            if path in self._taken or (each.where and not entry_id):
                continue
            if each.topic and each.topic.vocabulary in product.config.vocabularies:
                term = await self._term(each.topic, each.path)
            location = None if entry_id else location_of(product.config, each, term, self._authors)
            if (location or "").rstrip("/") != path:
                redirects.append(Redirect(path, entry_id, "imported", product.now(), location))
        self._report.redirects += len(redirects)
        if not self._dry_run:
            await redirect(product, self._actor, redirects)

    async def _term(self, topic: Topic, where: str) -> TermRef | None:
        if topic.vocabulary not in self._product.config.vocabularies:
            self._report.skipped[f"mentions of terms in the vocabulary {topic.vocabulary}"] += 1
            return None
        try:
            return await self._terms.get(topic)
        except Refusal as refusal:
            if refusal.status >= 500:
                raise
            self._report.tell(f"warning: {where}: Skipped a term. {refusal}")
            self._report.skipped["faulty terms"] += 1
            return None

    def _path(self, each: Plan, slug: str | None = None) -> str:
        return self._product.config.path(each.type, slug or each.content.slug, each.language)

    async def _slug(self, each: Plan) -> str:
        """Return its slug, numbered if the product or an earlier post has that path."""
        product, wanted = self._product, each.content.slug
        slug = wanted
        while (path := self._path(each, slug)) in self._taken or is_built_in(path):
            slug = next(self._numbering.setdefault(self._path(each), numbered(wanted)))
            self._taken |= await product.read(
                product.store(PathStore).used, [self._path(each, slug)]
            )
        if slug != wanted:
            each.post.warnings.append(f"Its slug is {slug}, as {wanted!r} is not available.")
        self._taken.add(path)
        return slug

    async def _owners(self, plans: list[Plan]) -> dict[str, str | None]:
        """The entry that each old address of a mended post leads to now."""
        if not (paths := [path for each in plans if each.head for path in each.old_paths]):
            return {}
        read, store = self._product.read, self._product.store(PathStore)
        moved = {path: each.entry_id for path, each in (await read(store.find, paths)).items()}
        return {**moved, **await read(store.holders, paths)}

    def _choose_redirects(self, plans: list[Plan], owners: dict[str, str | None]) -> None:
        """A post's own address comes before another post's alias of it."""
        wanted = [(n > 0, each, path) for each in plans for n, path in enumerate(each.old_paths)]
        for each in plans:
            each.old_paths = []
        for _, each, path in sorted(wanted, key=lambda wish: wish[0]):
            if path not in self._taken:
                each.old_paths.append(path)
                self._taken.add(path)
            elif path != self._path(each) and owners.get(path) != each.entry_id:
                by = f" by {owners[path]}" if owners.get(path) else ""
                each.post.warnings.append(
                    f"Skipped the redirect from {path!r}: that path is in use{by}."
                )

    async def _write(self, plans: list[Plan]) -> None:
        """Write them in one transaction. If that fails, halve it until the faulty post is alone."""
        try:
            async with self._product.transaction(self._actor) as unit:
                outcomes = [await self._save(unit, each) for each in plans]
        except (Refusal, asyncpg.PostgresError) as error:
            if isinstance(error, Refusal) and error.status >= 500:
                raise
            if len(plans) == 1:
                self._fail(plans[0].post, error)
            else:
                await self._write(plans[: len(plans) // 2])
                await self._write(plans[len(plans) // 2 :])
        else:
            for each, outcome in zip(plans, outcomes, strict=True):
                self._report.note(each.post.where, outcome, each.post.warnings)
                self._report.redirects += len(each.old_paths)
                self._entries[each.post.where] = each.entry_id
                if each.outcome is Outcome.PUBLISHED:
                    self._report.held_back.update(held_back(self._product.config, each, unit.now))

    async def _save(self, unit: UnitOfWork, each: Plan) -> Outcome:
        if each.head:
            return await mend(unit, each, self._cause, dry_run=self._dry_run)
        if self._dry_run:
            await render(unit.product.config, each.content)
        else:
            await save(unit, each, self._cause)
        return each.outcome

    def _fail(self, post: Post, error: Exception) -> None:
        self._report.note(post.where, Outcome.FAILED, [str(error)])


def _dated(found: Iterable[Found]) -> Iterator[Found]:
    """A public post without a date is put just before the oldest, so that it leads no feed.

    Drafts come last, so that they take no address from what was public.
    """
    oldest: datetime | None = None
    waiting: list[Post] = []
    size = 0

    def released() -> Iterator[Post]:
        date = oldest - timedelta(seconds=1) if oldest else datetime.fromtimestamp(0, UTC)
        for post in sorted(waiting, key=lambda post: post.draft):
            if not post.draft:
                post.published_at = date
                post.warnings.append(f"It has no date, and is dated {date:%Y-%m-%d}.")
            yield post
        waiting.clear()

    for each in found:
        if isinstance(each, Post) and (each.draft or not each.published_at):
            waiting.append(each)
            if (size := size + len(each.changes["body"])) > WAITING_CHARACTERS:
                size = 0
                yield from released()
            continue
        if (
            isinstance(each, Post)
            and (date := each.published_at)
            and date.year > 1
            and date < datetime.now(UTC)
        ):
            oldest = min(oldest or date, date)
        yield each
    yield from released()
