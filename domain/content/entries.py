"""Entries and their history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from domain.content.content import MAX_MESSAGE, Content
from domain.content.states import State, Visibility
from domain.core.errors import Gone, Invalid, NotFound, Stale, TooLarge


class RevisionKind(StrEnum):
    EDIT = "edit"
    REVERT = "revert"
    IMPORT = "import"


@dataclass(slots=True)
class Revision:
    entry_id: str
    number: int
    kind: RevisionKind
    reverted_to: int | None
    content: Content
    word_count: int
    author: str
    message: str | None
    created_at: datetime
    reviewed: bool = False
    """Whether its latest review is an approval."""

    @property
    def hold(self) -> str | None:
        return None if self.reviewed else self.content.authorship.hold


@dataclass(slots=True)
class Entry:
    id: str
    type: str
    owner: str
    created_at: datetime
    updated_at: datetime
    state: State = State.DRAFT
    visibility: Visibility = Visibility.PUBLIC
    head: int = 0
    head_slug: str = ""
    live: int | None = None
    live_slug: str | None = None
    takedown: str | None = None
    retraction: str | None = None
    published_at: datetime | None = None
    """The first publication; later ones leave it alone, unless their revision gives a date."""
    planned: bool = False
    """Whether a job or release has ever named it. Only then can a decision overtake anything."""
    language: str = ""
    original_id: str | None = None
    """The first entry of its translations, unless it is that one. The key outlives a purge."""
    source_id: str | None = None
    """The entry that it was translated from."""
    source_revision: int | None = None
    notice_changed_at: datetime | None = None
    """When its retraction was last set or lifted."""
    own_date: datetime | None = None
    """What `published_at` was before a revision gave it a date, and is again without one."""
    assignee: str | None = None
    """Who may edit it beside its owner."""
    head_terms: Sequence[str] = ()
    """The ids of its head's terms, by which rights are judged."""
    live_terms: Sequence[str] = ()

    @property
    def translation_key(self) -> str:
        return self.original_id or self.id

    @property
    def slug(self) -> str:
        return self.live_slug or self.head_slug

    @property
    def slugs(self) -> set[str]:
        """The slugs whose paths it reserves."""
        return {self.head_slug, self.slug} - {""}

    @property
    def resting_state(self) -> State:
        """Its state when it is offline with nothing planned."""
        return State.UNPUBLISHED if self.published_at else State.DRAFT

    def expect_head(self, expected: int) -> None:
        if expected != self.head:
            raise Stale(
                "revision.conflict",
                f"The entry is at revision {self.head}, not {expected}.",
                entryId=self.id,
                expected=expected,
                current=self.head,
            )

    def expect_live(self, expected: int | None) -> None:
        """0 expects that nothing is live."""
        if expected not in {None, current := self.live or 0}:
            details = {"entryId": self.id, "expected": expected, "current": current}
            raise Stale(
                "revision.conflict", f"Revision {current} is live, not {expected}.", **details
            )

    def with_head(self, revision: Revision) -> "Entry":
        slug, terms = revision.content.slug, [term.id for term in revision.content.terms]
        return replace(self, head=revision.number, head_slug=slug, head_terms=terms)

    def with_live(self, revision: Revision, now: datetime) -> "Entry":
        given, own = revision.content.published_at, self.own_date or self.published_at
        return replace(
            self,
            state=State.PUBLISHED,
            live=revision.number,
            live_slug=revision.content.slug,
            live_terms=[term.id for term in revision.content.terms],
            published_at=given or own or now,
            own_date=own if given else None,
        )

    def offline(self, state: State) -> "Entry":
        return replace(self, state=state, live=None, live_slug=None, live_terms=[])


def no_such_entry(entry_id: str) -> NotFound:
    return NotFound("entry.not_found", f"No entry has the id {entry_id}.")


def deleted(entry_id: str) -> Gone:
    return Gone("entry.deleted", "This entry is deleted. Restore it first.", entryId=entry_id)


def purged(entry_id: str | None = None) -> Gone:
    return Gone("entity.purged", "This entry was purged.", entryId=entry_id)


def no_such_revision(entry_id: str, number: int) -> NotFound:
    message = f"The entry has no revision {number}."
    return NotFound("revision.not_found", message, entryId=entry_id, revision=number)


def checked_note(text: str | None, field: str) -> str | None:
    if text is not None and not text.strip():
        raise Invalid(field, "It cannot be blank.")
    if text is not None and len(text) > MAX_MESSAGE:
        raise TooLarge(f"the length of {field}", MAX_MESSAGE, field=field)
    return text


@dataclass(slots=True)
class Review:
    entry_id: str
    revision: int
    reviewer: str
    approved: bool
    note: str | None
    reviewed_at: datetime
