"""What publishing tells its followers and asks of them. It knows none of them."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol

from domain.content.config import Config
from domain.content.entries import Entry, Revision
from domain.core.errors import Refusal
from domain.publishing.changes import (
    HeadChange,
    PublicationChange,
    RedirectChange,
    RenderedRevision,
)
from services.content.product import Product, UnitOfWork
from services.core.hooks import Hook
from stores.core.database import Connection


class DerivedData(Protocol):
    """What a follower keeps of every entry, and so needs built anew when publications are."""

    tables: tuple[str, ...]
    """Where it is kept. No query reads them while they are being rebuilt."""

    def fingerprint(self, config: Config) -> object:
        """All that it depends on, apart from the entries, as JSON."""

    async def require_suited(self, conn: Connection, product: Product) -> None:
        """Raise `SetupError` if it could not be built under the product's settings."""

    async def rebuild(self, unit: UnitOfWork, entry: Entry, shown: list[RenderedRevision]) -> None:
        """Replace all that it has of a locked entry, whose head and live revision these are."""


PUBLICATION_CHANGED = Hook[Callable[[UnitOfWork, PublicationChange], Awaitable[None]]]()
REDIRECT_CHANGED = Hook[Callable[[UnitOfWork, RedirectChange], Awaitable[None]]]()
HEAD_CHANGED = Hook[Callable[[UnitOfWork, HeadChange], Awaitable[None]]]()
PURGED = Hook[Callable[[UnitOfWork, Entry], Awaitable[None]]]()
"""After the entry's last change, and just before its rows go."""
BLOCKERS = Hook[Callable[[Product, Revision], Iterable[Refusal]]]()
DERIVED_DATA = Hook[DerivedData]()
