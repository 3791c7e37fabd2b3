"""What the measures say of other entries: which refer to one, and which hold a unique value."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Text, bindparam, func, select, true, tuple_

from domain.content.entries import Entry
from domain.content.states import State
from domain.core.actors import Secrecy
from domain.publishing.publications import PublicationRef
from domain.search.values import REFERS_TO
from stores.content.entries import entry_from
from stores.content.reach import within_reach
from stores.core.database import Connection
from stores.core.sql import Statement, count, equals, equals_if_given, param, unnest
from stores.core.state import current_epoch
from stores.core.tables import Tables


class Affected(NamedTuple):
    """A publication that shows something that has changed."""

    id: str
    type: str
    secrecy: int
    language: str


class LinkStore:
    def __init__(self, tables: Tables) -> None:
        measures, entries, live = (tables[n] for n in ("measures", "entries", "publications"))
        shown = (measures.c.revision == entries.c.head) | (measures.c.revision == entries.c.live)
        of_entry = (
            entries.c.id == measures.c.entry_id,
            shown,
            entries.c.state != State.DELETED.value,
        )
        of_live = live.c.id == measures.c.entry_id, live.c.revision == measures.c.revision

        def refers_to(target: ColumnElement[Any]) -> ColumnElement[bool]:
            return (measures.c.name == REFERS_TO) & (measures.c.value == target)

        given = unnest(*measures.c["name", "value"]).subquery()
        self._held = Statement(
            select(given).where(
                given.c.name == measures.c.name,
                given.c.value == measures.c.value,
                *of_entry,
                *(equals(entries.c[name]) for name in ("type", "language")),
                ~equals(entries.c.id),
            )
        )

        one, targets = param(measures.c.value, "target"), unnest(measures.c.value).subquery()
        limit, epoch = bindparam("limit", type_=Integer), current_epoch(tables).label("epoch")
        self._referrers = Statement(
            select(*live.c[Affected._fields]).where(refers_to(one), *of_live, live.c.id != one)
        )
        documents = tables["documents"]
        self._tagged = Statement(
            select(*live.c[Affected._fields]).where(
                documents.c.tags.op("&&")(param(documents.c.tags)),
                live.c.id == documents.c.entry_id,
                live.c.revision == documents.c.revision,
            )
        )
        listed = select(live.c.id, live.c.version, epoch, live.c.published_at).where(
            *of_live, live.c.secrecy == Secrecy.LISTED.value, equals_if_given(live.c.type)
        )
        position = live.c["published_at", "id"]
        start = tuple_(param(position[0], "time"), bindparam("last", type_=Text))
        page = listed.where(refers_to(targets.c.value), tuple_(*position) < start)
        newest = page.order_by(*(each.desc() for each in position)).limit(limit).lateral()
        self._listed = Statement(
            select(newest, targets.c.value)
            .select_from(targets.join(newest, true()))
            .order_by(newest.c.published_at.desc(), newest.c.id.desc())
        )
        self._count_listed = count(listed.where(refers_to(one)))

        ids = select(measures.c.entry_id).distinct()
        ids = ids.where(*of_entry, equals_if_given(entries.c.type), within_reach(entries))
        page = ids.where(
            refers_to(targets.c.value), measures.c.entry_id > param(entries.c.id, "last")
        )
        first = page.order_by(measures.c.entry_id).limit(limit).correlate(targets).lateral()
        self._entries = Statement(
            select(entries, targets.c.value)
            .select_from(
                targets.join(first, true()).join(entries, entries.c.id == first.c.entry_id)
            )
            .order_by(entries.c.id)
        )
        self._count_entries = Statement(
            select(func.count()).select_from(ids.where(refers_to(one)).subquery())
        )

    async def held_by_others(
        self, conn: Connection, entry: Entry, measures: list[tuple[str, str]]
    ) -> set[tuple[str, str]]:
        """Those that a head or live revision of the same type and language has."""
        name, value = map(list, zip(*measures, strict=True))
        where = {"type": entry.type, "language": entry.language, "id": entry.id}
        rows = await self._held.all(conn, name=name, value=value, **where)
        return {(row[0], row[1]) for row in rows}

    async def referrers(self, conn: Connection, target: str) -> list[Affected]:
        """Every other publication that refers to the entry."""
        return [Affected(*row) for row in await self._referrers.all(conn, target=target)]

    async def tagged(self, conn: Connection, term_ids: list[str]) -> list[Affected]:
        return [Affected(*row) for row in await self._tagged.replanned(conn, tags=term_ids)]

    async def listed(
        self, conn: Connection, targets: list[str], /, **page: Any
    ) -> list[tuple[str, PublicationRef]]:
        """For each target, up to `limit` of the `type` that come after `time` and `last`."""
        rows = await self._listed.all(conn, value=targets, **page)
        return [
            (row[4], PublicationRef(row[0], row[1], row[2], row[3], Secrecy.LISTED)) for row in rows
        ]

    async def count_listed(self, conn: Connection, target: str, type: str | None) -> int:
        return int(await self._count_listed.value(conn, target=target, type=type))

    async def entries(
        self, conn: Connection, targets: list[str], /, **page: Any
    ) -> list[tuple[str, Entry]]:
        """For each target, up to `limit` of the `type` within reach whose id comes after `last`."""
        rows = await self._entries.all(conn, value=targets, **page)
        return [(row[-1], entry_from(row[:-1])) for row in rows]

    async def count_entries(self, conn: Connection, target: str, /, **where: object) -> int:
        return int(await self._count_entries.value(conn, target=target, **where))
