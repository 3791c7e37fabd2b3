"""The rebuild that is under way, the entries that it has yet to reach, and what cannot wait."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from asyncpg import Record
from sqlalchemy import (
    Boolean,
    Integer,
    Text,
    bindparam,
    case,
    column,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from domain.content.entries import Entry
from domain.core.actors import Secrecy
from stores.content.entries import entry_from
from stores.core.database import Connection
from stores.core.sql import Statement, among, array_param, attributes, equals, insert_one, param
from stores.core.tables import Key, Tables, Time, optional, primary, required

_LIMIT = bindparam("limit", type_=Integer)


@dataclass(slots=True)
class Rebuild:
    entries: int
    """How many it started with."""
    changes_text: bool
    """Whether bodies and fields may come out otherwise, and with them all that is derived."""
    moves: bool
    """Whether any publication gets another path."""
    started_at: datetime


class RebuildStore:
    """Whoever takes an entry off the list holds that entry's lock, so the list needs none.

    Statements on the list are planned at each call: it is either empty or very long.
    """

    def __init__(self, tables: Tables) -> None:
        rebuilds = tables.declare(
            "rebuilds",
            required("entries", Integer),
            required("changes_text", Boolean),
            required("moves", Boolean),
            primary("started_at", Time),
        )
        # No foreign key: checking one would take longer than filling the table.
        unbuilt = tables.declare("unbuilt", primary("entry_id", Key), optional("left_path", Key))
        id, left_path = unbuilt.c
        tables.index("unbuilt_path", left_path, where=left_path.is_not(None))
        for name in ("rebuilds", "unbuilt"):
            tables.leave_out_of_exports(name)
        entries, live, paths = (tables[name] for name in ("entries", "publications", "paths"))

        self._any = Statement(select(id).order_by(id).limit(1))
        self._last = Statement(select(rebuilds))
        self._left = Statement(select(func.count()).select_from(unbuilt))
        self._clear = [Statement(delete(each)) for each in (unbuilt, rebuilds)]
        self._record = Statement(insert_one(rebuilds))
        held = (paths.c.path == live.c.path) & (paths.c.entry_id == live.c.id)
        leaves = case((paths.c.path.is_(None), func.nullif(live.c.path, "")))
        every = select(entries.c.id, leaves).outerjoin(live).outerjoin(paths, held)
        wanted = every.where(among(entries.c.type, "types") | among(entries.c.id, "ids"))
        added = insert(unbuilt).from_select([id, left_path], wanted).returning(left_path).cte()
        self._list = Statement(select(func.count(), func.count(added.c.left_path)))

        self._among = Statement(select(id).where(among(id, "ids")))
        self._before = Statement(select(id).where(id < param(id)).order_by(id.desc()).limit(_LIMIT))
        holder = select(paths.c.entry_id).where(equals(paths.c.path)).scalar_subquery()
        self._at_path = Statement(select(id).where((id == holder) | equals(left_path, "path")))
        mentions, shown = tables["mentions"], tables["shown"]
        is_certain = exists().where(
            equals(shown.c.media_id),
            shown.c.secrecy == Secrecy.LISTED.value,
            ~exists().where(id == shown.c.entry_id).correlate(shown),
        )
        self._naming = Statement(
            select(id)
            .where(id == mentions.c.entry_id, equals(mentions.c.media_id), ~is_certain)
            .limit(_LIMIT)
        )
        self._lock_free = Statement(
            select(entries)
            .where(among(entries.c.id, "ids"))
            .with_for_update(key_share=True, skip_locked=True)
        )
        is_purged = ~exists().where(entries.c.id == id)
        self._take = Statement(
            delete(unbuilt).where(among(id, "ids"), among(id, "locked") | is_purged).returning(id)
        )

        self._slugs = Statement(
            select(*entries.c["id", "type", "language", "head_slug", "live_slug"])
        )
        self._paths = Statement(select(paths))
        self._release = Statement(delete(paths).where(among(paths.c.path, "path")))
        given = func.unnest(*map(array_param, paths.c)).table_valued(*paths.c.keys())
        self._reserve = Statement(
            insert(paths).from_select(list(paths.c), select(given.render_derived()))
        )

        listings = tables["listings"]
        self._relabel = [
            Statement(
                update(table)
                .where(key == entries.c.id, table.c.language != entries.c.language)
                .values(language=entries.c.language)
            )
            for table, key in ((live, live.c.id), (listings, listings.c.entry_id))
        ]

        revisions, names = tables["revisions"], column("names", Text)
        content = revisions.c.content
        term = func.json_array_elements(content.op("->")("terms")).column_valued()
        is_named = exists().where(
            revisions.c.entry_id == live.c.id,
            revisions.c.number == live.c.revision,
            among(content.op("->>", return_type=Text)("category"), names.name)
            | exists().where(among(term.op("->>", return_type=Text)("slug"), names.name)),
        )
        is_hidden = live.c.secrecy == Secrecy.HIDDEN.value
        has_category = live.c.facts.op("->>")("category").is_not(None)
        may_hide = func.cardinality(array_param(names)) > 0
        self._sensitive = Statement(
            select(live.c.id, live.c.secrecy)
            .where(or_(is_hidden & has_category, ~is_hidden & may_hide & is_named))
            .order_by(live.c.id)
        )

    async def under_way(self, conn: Connection) -> Rebuild | None:
        row = await self._last.first(conn)
        return Rebuild(*row) if row and await self.any_left(conn) else None

    async def any_left(self, conn: Connection) -> bool:
        return bool(await self._any.replanned(conn))

    async def count_left(self, conn: Connection) -> int:
        return int(await self._left.value(conn))

    async def start(
        self, conn: Connection, rebuild: Rebuild, types: list[str], ids: list[str]
    ) -> None:
        """List only the entries of these types or ids, and complete the record."""
        for statement in self._clear:
            await statement.all(conn)
        ((rebuild.entries, moving),) = await self._list.replanned(conn, types=types, ids=ids)
        rebuild.moves |= bool(moving)
        await self._record.all(conn, **attributes(rebuild))

    async def among(self, conn: Connection, ids: list[str]) -> dict[str, bool]:
        return {row[0]: True for row in await self._among.replanned(conn, ids=ids)}

    async def before(self, conn: Connection, entry_id: str, limit: int) -> list[str]:
        """Newest first, as those are read most."""
        rows = await self._before.replanned(conn, entry_id=entry_id, limit=limit)
        return [row[0] for row in rows]

    async def at_path(self, conn: Connection, path: str) -> list[str]:
        """Those that come to the path, or leave it."""
        return [row[0] for row in await self._at_path.replanned(conn, path=path)]

    async def naming(self, conn: Connection, media_id: str, limit: int) -> list[str]:
        """Those that name the file, unless one that is built shows it to everyone."""
        rows = await self._naming.replanned(conn, media_id=media_id, limit=limit)
        return [row[0] for row in rows]

    async def lock_free(self, conn: Connection, ids: list[str]) -> dict[str, Entry]:
        """Lock those of the entries that no one else has."""
        return {row[0]: entry_from(row) for row in await self._lock_free.all(conn, ids=ids)}

    async def take(
        self, conn: Connection, ids: list[str], locked: Mapping[str, Entry]
    ) -> list[Entry]:
        """Take the locked and the purged off the list, and return the locked that were on it."""
        rows = await self._take.replanned(conn, ids=ids, locked=list(locked))
        return [locked[row[0]] for row in rows if row[0] in locked]

    async def slugs(self, conn: Connection) -> list[Record]:
        """Of every entry: its id, type, language and both its slugs."""
        return await self._slugs.all(conn)

    async def set_paths(self, conn: Connection, wanted: dict[str, str]) -> bool:
        """Make these the only paths, each with its entry. Returns whether any has changed."""
        stored: dict[str, str] = dict(await self._paths.all(conn))  # type: ignore[arg-type]
        if stored == wanted:
            return False
        await self._release.replanned(
            conn, path=[path for path, id in stored.items() if wanted.get(path) != id]
        )
        new = sorted(path for path, id in wanted.items() if stored.get(path) != id)
        await self._reserve.all(conn, path=new, entry_id=[wanted[path] for path in new])
        return True

    async def relabel(self, conn: Connection) -> None:
        """Give publications and their listings the language of their entry."""
        for statement in self._relabel:
            await statement.replanned(conn)

    async def maybe_sensitive(self, conn: Connection, names: list[str]) -> dict[str, int]:
        """The secrecy of each publication that these sensitive categories may hide, or that
        others may have hidden."""
        return {row[0]: row[1] for row in await self._sensitive.replanned(conn, names=names)}
