"""The read model: one row for each live entry."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from asyncpg import Record
from pydantic import TypeAdapter
from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    ColumnElement,
    Integer,
    Sequence,
    SmallInteger,
    Text,
    delete,
    func,
    null,
    select,
)
from sqlalchemy.dialects.postgresql import JSONB

from domain.content.citations import Citation
from domain.core.actors import Secrecy
from domain.publishing.publications import Placement, Publication, PublicationRef
from stores.core.database import Connection
from stores.core.sql import (
    Statement,
    among,
    attributes,
    insert_many,
    or_replace,
)
from stores.core.state import current_epoch
from stores.core.tables import Key, Tables, Time, optional, primary, required

BULKY = frozenset({"body", "html", "text", "fields", "classification", "authorship", "facts"})
"""The columns that are loaded only on request."""
Loader = Callable[[Connection, list[str]], Awaitable[dict[str, Publication]]]
_CITATIONS = TypeAdapter(tuple[Citation, ...])


def listed_ref(row: Record) -> PublicationRef:
    """Read a row that starts with a listable one's id, version, epoch and `published_at`."""
    return PublicationRef(row[0], row[1], row[2], row[3], Secrecy.LISTED)


def placement_columns(tables: Tables) -> list[ColumnElement[Any]]:
    columns = {
        "epoch": current_epoch(tables).label("epoch"),
        **dict(tables["publications"].c.items()),
    }
    return [columns[name] for name in Placement.__dataclass_fields__]


class PublicationStore:
    def __init__(self, tables: Tables) -> None:
        versions = Sequence(tables.name("versions"), metadata=tables.metadata)
        self._table = table = tables.declare(
            "publications",
            primary("id", Key, tables.belongs_to("entries")),
            required("version", BigInteger),
            required("published_at", Time),
            required("updated_at", Time),
            required("revision", Integer),
            required("secrecy", SmallInteger),
            required("type", Key),
            required("slug", Key),
            required("path", Key),
            required("term_ids", ARRAY(Text)),
            required("title", Text),
            optional("summary", Text),
            optional("retraction", Text),
            required("citations", JSON),
            required("facts", JSON),
            required("authorship", JSON),
            required("classification", JSON),
            required("fields", JSONB),
            required("body", Text),
            required("html", Text),
            required("text", Text),
            required("language", Key, server_default=""),
            optional("notice_changed_at", Time),
        )
        listed = table.c.secrecy == Secrecy.LISTED.value
        order = table.c.published_at, table.c.id
        tables.index("publications_slug", table.c.slug)
        tables.index("publications_feed", *order, where=listed)
        tables.index("publications_updated", table.c.updated_at, table.c.id, where=listed)
        tables.index("publications_type", table.c.type, *order, where=listed)
        tables.index("publications_language", table.c.language, *order, where=listed)

        self._epoch = current_epoch(tables).label("epoch")
        placement = placement_columns(tables)
        self._by_id = Statement(select(*placement).where(among(table.c.id, "keys")))
        self._by_slug = Statement(select(*placement).where(among(table.c.slug, "keys")))
        paths = tables["paths"]
        self._by_path = Statement(
            select(*placement)
            .join_from(paths, table, table.c.id == paths.c.entry_id)
            .where(among(paths.c.path, "keys"), table.c.path == paths.c.path)
        )
        entries, sibling = tables["entries"], tables["entries"].alias()
        key = func.coalesce(entries.c.original_id, entries.c.id)
        self._translations = Statement(
            select(entries.c.id.label("of"), *placement)
            .join_from(entries, sibling, (sibling.c.id == key) | (sibling.c.original_id == key))
            .join(table, table.c.id == sibling.c.id)
            .where(among(entries.c.id, "keys"), sibling.c.id != entries.c.id)
        )
        self._put = Statement(or_replace(insert_many(table, version=versions.next_value())))
        self._remove = Statement(delete(table).where(among(table.c.id, "id")))
        self.loader = cache(self._loader)

    def _loader(self, bulky: frozenset[str]) -> Loader:
        """Return the method that loads publications by id, with these of the bulky columns."""
        table, unwanted = self._table, BULKY - bulky
        columns = {"epoch": self._epoch, **dict(table.c.items()), **dict.fromkeys(unwanted, null())}
        in_order = (columns[name].label(name) for name in Publication.__dataclass_fields__)
        statement = Statement(select(*in_order).where(among(table.c.id, "ids")))

        async def load(conn: Connection, ids: list[str]) -> dict[str, Publication]:
            found = {row[0]: Publication(*row) for row in await statement.all(conn, ids=ids)}
            for publication in found.values():
                publication.citations = _CITATIONS.validate_python(publication.citations)
            return found

        return load

    async def replace(
        self, conn: Connection, entry_id: str, new: Publication | None
    ) -> Placement | None:
        """Store a locked entry's publication at a new version, or with none remove it.

        Returns where it stood before.
        """
        key = Placement, entry_id
        known: list[Placement | None] = conn.take_preloaded(key)
        (old,) = known or [(await self.by_id(conn, [entry_id])).get(entry_id)]
        if new:
            conn.buffer.put(key, self._put, **attributes(new))
        else:
            conn.buffer.put(key, self._remove, id=entry_id)
        return old

    async def by_id(self, conn: Connection, ids: list[str]) -> dict[str, Placement]:
        return {row[0]: Placement(*row) for row in await self._by_id.all(conn, keys=ids)}

    async def by_path(self, conn: Connection, paths: list[str]) -> dict[str, Placement]:
        return {row["path"]: Placement(*row) for row in await self._by_path.all(conn, keys=paths)}

    async def by_slug(self, conn: Connection, slugs: list[str]) -> dict[str, list[Placement]]:
        found: dict[str, list[Placement]] = {}
        for row in await self._by_slug.all(conn, keys=slugs):
            found.setdefault(row["slug"], []).append(Placement(*row))
        return found

    async def translations(self, conn: Connection, ids: list[str]) -> dict[str, list[Placement]]:
        """The live siblings of each entry, whoever may read them."""
        found: dict[str, list[Placement]] = {}
        for row in await self._translations.all(conn, keys=ids):
            found.setdefault(row[0], []).append(Placement(*row[1:]))
        return found
