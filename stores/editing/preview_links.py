"""Preview links."""

from datetime import datetime

from sqlalchemy import Boolean, Integer, LargeBinary, select, true, update

from domain.editing.preview_links import PreviewLink
from stores.core.database import Connection
from stores.core.sql import Statement, among, attributes, equals, param, upsert_one
from stores.core.tables import Key, Tables, Time, primary, required


class PreviewStore:
    def __init__(self, tables: Tables) -> None:
        links = tables.declare(
            "previews",
            primary("id", Key),
            required("entry_id", Key, tables.belongs_to("entries")),
            required("revision", Integer),
            required("key", LargeBinary),
            required("expires_at", Time),
            required("created_by", Key),
            required("created_at", Time),
            required("revoked", Boolean),
        )
        tables.index("previews_entry", links.c.entry_id)
        tables.index("previews_maker", links.c.created_by)
        self._put = Statement(upsert_one(links))
        self._get = Statement(select(links).where(equals(links.c.id)))
        in_force = ~links.c.revoked, links.c.expires_at > param(links.c.expires_at, "now")
        self._in_force = Statement(
            select(links).where(among(links.c.entry_id, "ids"), *in_force).order_by(links.c.id)
        )
        self._revoke_of = Statement(
            update(links).where(equals(links.c.created_by, "person")).values(revoked=true())
        )

    async def put(self, conn: Connection, link: PreviewLink) -> None:
        await self._put.all(conn, **attributes(link))

    async def get(self, conn: Connection, link_id: str) -> PreviewLink | None:
        row = await self._get.first(conn, id=link_id)
        return PreviewLink(*row) if row else None

    async def in_force(self, conn: Connection, ids: list[str], now: datetime) -> list[PreviewLink]:
        return [PreviewLink(*row) for row in await self._in_force.all(conn, ids=ids, now=now)]

    async def revoke_of(self, conn: Connection, person_id: str) -> None:
        await self._revoke_of.all(conn, person=person_id)
