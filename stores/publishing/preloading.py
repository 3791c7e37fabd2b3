"""Reading what the changes of many locked entries start from, in one query."""

from collections.abc import Iterable

from sqlalchemy import false, func, select, true

from domain.content.entries import Entry, Revision
from domain.publishing.publications import Placement
from stores.content.revisions import revision_rows
from stores.core.database import Connection
from stores.core.sql import SetStatement, unnest
from stores.core.tables import Tables
from stores.media.attachments import WITHOUT_FILES
from stores.publishing.publications import placement_columns

_WIDTH = len(Placement.__dataclass_fields__)


class PreloadStore:
    def __init__(self, tables: Tables) -> None:
        revisions, live = tables["revisions"], tables["publications"]
        wanted = unnest(revisions.c.entry_id, revisions.c.number).subquery()
        # With a limit, each is looked up by its key, however small the table was when planned.
        placement, revision = (
            rows.limit(1).lateral()
            for rows in (
                select(*placement_columns(tables)).where(live.c.id == wanted.c.entry_id),
                revision_rows(tables).where(
                    revisions.c.entry_id == wanted.c.entry_id, revisions.c.number == wanted.c.number
                ),
            )
        )
        files = (
            select(true()).where(tables[name].c.entry_id == wanted.c.entry_id).limit(1)
            for name in ("attachments", "shown")
        )
        has_files = func.coalesce(*(each.scalar_subquery() for each in files), false())
        self._load = SetStatement(
            select(wanted, has_files, placement, revision).select_from(
                wanted.outerjoin(placement, true()).outerjoin(revision, true())
            )
        )

    async def load(self, conn: Connection, wanted: Iterable[tuple[Entry, int | None]]) -> None:
        """For each locked entry, the revision of that number and the publication's place."""
        preloaded, ids, numbers = conn.buffer.preloaded, [], []
        for entry, number in wanted:
            preloaded[Entry, entry.id] = entry
            ids.append(entry.id)
            numbers.append(number)
        rows = await self._load.all(conn, entry_id=ids, number=numbers) if ids else []
        for entry_id, number, has_files, *rest in rows:
            preloaded[WITHOUT_FILES, entry_id] = not has_files
            placement, revision = rest[:_WIDTH], rest[_WIDTH:]
            preloaded[Placement, entry_id] = [Placement(*placement) if placement[0] else None]
            preloaded[Revision, entry_id, number] = revision if revision[0] else None

    def note_new(self, conn: Connection, entry: Entry) -> None:
        conn.buffer.preloaded[Placement, entry.id] = [None]
        conn.buffer.preloaded[WITHOUT_FILES, entry.id] = True
