"""The paths that entries reserve, and the old ones that redirect to them."""

from sqlalchemy import (
    Boolean,
    all_,
    bindparam,
    case,
    delete,
    func,
    literal,
    literal_column,
    null,
    select,
    union,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from domain.content.entries import Entry
from domain.publishing.paths import ONCE_PUBLIC, WITHHELD, Redirect
from stores.content.entries import entry_from
from stores.core.counts import counted, total
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import (
    SetStatement,
    Statement,
    among,
    array_param,
    attributes,
    equals,
    insert_many,
    insert_one,
    or_replace,
    param,
    unnest,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required
from stores.core.writes import Writes


class PathStore:
    def __init__(self, tables: Tables) -> None:
        paths = tables.declare(
            "paths", primary("path", Key), required("entry_id", Key, tables.belongs_to("entries"))
        )
        tables.index("paths_entry", paths.c.entry_id)
        redirects = tables.declare(
            "redirects",
            primary("path", Key),
            optional("entry_id", Key, tables.belongs_to("entries")),
            required("reason", Key),
            required("created_at", Time),
            optional("location", Key),
        )
        tables.index("redirects_entry", redirects.c.entry_id)

        wanted = unnest(paths.c.path).add_columns(param(paths.c.entry_id))
        self._reserve = Statement(
            insert(paths)
            .from_select(list(paths.c), wanted)
            .on_conflict_do_update(
                index_elements=[paths.c.path],
                set_={"entry_id": paths.c.entry_id},
                where=paths.c.entry_id == literal_column("excluded.entry_id"),
            )
            .returning(paths.c.path)
        )
        self._release_others = Statement(
            delete(paths).where(
                equals(paths.c.entry_id), paths.c.path != all_(array_param(paths.c.path))
            )
        )
        entries = tables["entries"]
        holder = select(entries).join(paths).where(equals(paths.c.path))
        self._holders = Statement(select(paths).where(among(paths.c.path, "paths")))
        self._holder = Statement(holder)
        self._lock_holders = SetStatement(
            select(entries, paths.c.path)
            .join(paths)
            .where(among(paths.c.path, "paths"))
            .order_by(entries.c.id)
            .with_for_update(key_share=True, of=entries)
        )
        self._take = Statement(insert_many(paths))
        self._used = Statement(
            union(*(select(t.c.path).where(among(t.c.path, "paths")) for t in (paths, redirects)))
        )
        self._redirect = Statement(or_replace(insert_many(redirects)))
        self._free = Statement(delete(redirects).where(among(redirects.c.path, "path")))
        self._unredirect = Statement(
            delete(redirects).where(equals(redirects.c.path)).returning(redirects.c.reason)
        )
        # That the public once read the entry at this path holds, whatever it did there since.
        withheld = insert_one(redirects)
        self._withhold = Statement(
            withheld.on_conflict_do_update(
                index_elements=[redirects.c.path],
                set_={column.name: withheld.excluded[column.name] for column in redirects.c[1:]},
                where=redirects.c.entry_id.is_distinct_from(withheld.excluded.entry_id),
            )
        )
        self._claim = Statement(
            delete(redirects).where(
                equals(redirects.c.path),
                redirects.c.entry_id.is_distinct_from(param(redirects.c.entry_id))
                | (redirects.c.reason == WITHHELD),
            )
        )
        self._find = Statement(select(redirects).where(among(redirects.c.path, "paths")))
        self.all_redirects = Paged(
            "redirects",
            select(redirects),
            redirects.c.path,
            read=lambda row: Redirect(*row),
            length=total(counted(tables, "redirects")),
        )
        is_offline = redirects.c.entry_id.in_(select(entries.c.id).where(entries.c.live.is_(None)))
        is_dormant = redirects.c.reason.in_([*ONCE_PUBLIC, WITHHELD]) & is_offline
        spelling = func.unnest(array_param(redirects.c.path, "spellings")).column_valued()
        addresses = func.lower(func.concat_ws(literal(" "), *redirects.c["path", "location"]))
        some = select(redirects).where(
            select(spelling).where(func.strpos(addresses, spelling) > 0).exists(),
            bindparam("dormant", type_=Boolean) | is_dormant.is_not(True),
        )
        self.some_redirects = Paged(
            "redirects", some, redirects.c.path, read=lambda row: Redirect(*row)
        )
        # A path that the public never knew stays withheld, wherever it leads.
        known = param(redirects.c.reason, "known")
        self._hand_over = Statement(
            update(redirects)
            .where(equals(redirects.c.entry_id, "source"))
            .values(
                entry_id=param(redirects.c.entry_id, "target"),
                location=null(),
                reason=case((redirects.c.reason == WITHHELD, WITHHELD), else_=known),
            )
        )
        self._once_public = Statement(
            select(redirects.c.entry_id).where(
                among(redirects.c.entry_id, "ids"),
                redirects.c.reason.in_([literal(reason) for reason in ONCE_PUBLIC]),
            )
        )
        self._redirects = Statement(
            select(redirects.c.entry_id, redirects.c.path)
            .where(among(redirects.c.entry_id, "ids"))
            .order_by(redirects.c.created_at, redirects.c.path)
        )

    async def reserve(self, conn: Connection, entry_id: str, paths: set[str]) -> set[str]:
        """Make these the entry's only paths. Returns those that another entry holds."""
        if len(paths) == 1 and (path := conn.take_preloaded((self._take, entry_id))) in paths:
            conn.buffer.put((self._take, path), self._take, path=path, entry_id=entry_id)
            return set()
        params = {"entry_id": entry_id, "path": sorted(paths)}
        reserved = await self._reserve.column(conn, **params)
        if len(reserved) == len(paths):  # else two entries that swap slugs would deadlock
            await self._release_others.all(conn, **params)
        return paths.difference(reserved)

    def note_free(self, writes: Writes, entry_id: str, path: str) -> None:
        """Let a new entry reserve this path unasked. Should it be taken, the transaction fails."""
        writes.preloaded[self._take, entry_id] = path

    async def holder(self, conn: Connection, path: str) -> Entry | None:
        row = await self._holder.first(conn, path=path)
        return entry_from(row) if row else None

    async def holders(self, conn: Connection, paths: list[str]) -> dict[str, str]:
        return {row[0]: row[1] for row in await self._holders.all(conn, paths=paths)}

    async def lock_holder(self, conn: Connection, path: str) -> Entry | None:
        locked: Entry | None = conn.take_preloaded((Entry, conn.take_preloaded((self, path))))
        return locked or (await self.lock_holders(conn, [path])).get(path)

    async def lock_holders(self, conn: Connection, paths: list[str]) -> dict[str, Entry]:
        """In the order of their ids, so that two callers cannot deadlock."""
        rows = await self._lock_holders.all(conn, paths=paths)
        conn.buffer.preloaded.update(((self, row["path"]), row["id"]) for row in rows)
        return {row["path"]: entry_from(row[:-1]) for row in rows}

    async def used(self, conn: Connection, paths: list[str]) -> set[str]:
        """Return those of the paths that are reserved or redirect."""
        return set(await self._used.column(conn, paths=paths))

    async def redirect(self, conn: Connection, redirect: Redirect) -> None:
        if redirect.reason == WITHHELD:
            await self._withhold.all(conn, **attributes(redirect))
        else:
            conn.buffer.put((Redirect, redirect.path), self._redirect, **attributes(redirect))

    def free(self, writes: Writes, path: str) -> None:
        """End whatever redirect the path has."""
        writes.put((Redirect, path), self._free, path=path)

    async def unredirect(self, conn: Connection, path: str) -> str | None:
        """Returns the reason of the redirect that it removed."""
        reason: str | None = await self._unredirect.value(conn, path=path)
        return reason

    async def claim(self, conn: Connection, path: str, entry_id: str) -> None:
        """For a hidden publication: end the path's redirect, unless the public knew it there."""
        await self._claim.all(conn, path=path, entry_id=entry_id)

    async def once_public(self, conn: Connection, ids: list[str]) -> set[str]:
        """Those of these offline entries that the public has been able to read."""
        return set(await self._once_public.column(conn, ids=ids))

    async def hand_over(self, conn: Connection, source_id: str, target_id: str) -> None:
        known = "merged" if await self.once_public(conn, [source_id]) else WITHHELD
        await self._hand_over.all(conn, source=source_id, target=target_id, known=known)

    async def find(self, conn: Connection, paths: list[str]) -> dict[str, Redirect]:
        return {row[0]: Redirect(*row) for row in await self._find.all(conn, paths=paths)}

    async def redirects(self, conn: Connection, ids: list[str]) -> list[tuple[str, str]]:
        """Return (entry id, old path) pairs, oldest first."""
        return [(row[0], row[1]) for row in await self._redirects.all(conn, ids=ids)]
