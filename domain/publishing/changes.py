"""The record that publishing makes of each change, for whoever follows it."""

from dataclasses import dataclass
from enum import Enum, auto

from domain.content.entries import Entry, Revision
from domain.content.markdown import Rendered
from domain.core.actors import Secrecy
from domain.core.audit import Action
from domain.publishing.publications import Placement, Publication


class Cause(Enum):
    EDIT = auto()
    IMPORT = auto()
    """An archive is moving in. Indexes follow it, but it is no news."""
    MEDIA = auto()
    """A file or an attachment of the live revision has changed."""
    REBUILD = auto()
    """The settings or the renderer have changed."""


@dataclass(slots=True)
class RenderedRevision:
    revision: Revision
    rendered: Rendered


@dataclass(frozen=True, slots=True)
class PublicationChange:
    before: Entry
    after: Entry
    old: Placement | None
    new: Publication | None
    live: RenderedRevision | None
    """What `new` was built from."""
    cause: Cause

    @property
    def secrecies(self) -> tuple[int, int]:
        """Before and after. What is offline counts as hidden."""
        old, new = self.old, self.new
        return old.secrecy if old else Secrecy.HIDDEN, new.secrecy if new else Secrecy.HIDDEN

    @property
    def is_visible(self) -> bool:
        """Whether any reader could tell. A review that shows or hides nothing is no change."""
        was, now = self.secrecies
        touched = was != now or self.before != self.after or self.cause is not Cause.EDIT
        return touched and min(was, now) < Secrecy.HIDDEN


@dataclass(frozen=True, slots=True)
class RedirectChange:
    """An editor has set or removed the redirect from a path."""

    action: Action
    path: str


@dataclass(frozen=True, slots=True)
class HeadChange:
    """A head that is not live. The entry is stored with it already."""

    entry: Entry
    head: RenderedRevision
