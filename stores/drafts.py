"""Each person's autosave of an entry."""

from asyncpg import Record
from sqlalchemy import JSON, Integer, Text, delete, select

from domain.content import Content
from domain.entries import Draft
from stores.database import Connection
from stores.sql import Statement, among, attributes, equals, upsert_one
from stores.tables import Key, Tables, Time, optional, primary, required


def _draft(row: Record) -> Draft:
    draft = Draft(*row)
    draft.content = Content.model_validate(draft.content)
    return draft


class DraftStore:
    def __init__(self, tables: Tables) -> None:
        drafts = tables.declare(
            "drafts",
            primary("entry_id", Key, tables.belongs_to("entries")),
            primary("owner", Key),
            required("version", Integer),
            required("base_revision", Integer),
            required("content", JSON),
            optional("message", Text),
            required("created_at", Time),
            required("updated_at", Time),
        )
        entries = tables["entries"]
        rows = select(drafts, drafts.c.base_revision != entries.c.head).join(entries)
        own = equals(drafts.c.entry_id), equals(drafts.c.owner)
        self._put = Statement(upsert_one(drafts))
        self._get = Statement(rows.where(*own))
        self._discard = Statement(delete(drafts).where(*own))
        self._of_entries = Statement(
            rows.where(among(drafts.c.entry_id, "ids")).order_by(
                drafts.c.updated_at.desc(), drafts.c.owner
            )
        )

    async def put(self, conn: Connection, draft: Draft) -> None:
        await self._put.all(conn, **attributes(draft))

    async def get(self, conn: Connection, entry_id: str, owner: str) -> Draft | None:
        row = await self._get.first(conn, entry_id=entry_id, owner=owner)
        return _draft(row) if row else None

    async def discard(self, conn: Connection, draft: Draft) -> None:
        await self._discard.all(conn, entry_id=draft.entry_id, owner=draft.owner)

    async def of_entries(self, conn: Connection, ids: list[str]) -> list[Draft]:
        return [_draft(row) for row in await self._of_entries.all(conn, ids=ids)]
