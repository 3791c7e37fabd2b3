"""The languages of entries, and the entries that are translations of each other."""

from collections.abc import Container

from sqlalchemy import ColumnElement, exists, select, update

from domain.content.entries import Entry
from domain.content.states import State
from domain.core.actors import Secrecy
from stores.content.entries import entry_from
from stores.content.reach import within_reach
from stores.core.database import Connection
from stores.core.sql import Statement, among, param
from stores.core.tables import Tables


def is_behind(tables: Tables, given: Container[str]) -> ColumnElement[bool]:
    """Whether the caller may read a revision of an entry's source after the one that it follows."""
    entries, live = tables["entries"], tables["publications"]
    source, followed = entries.alias(), entries.c.source_revision
    is_published = exists().where(
        live.c.id == source.c.id, live.c.revision > followed, live.c.secrecy < Secrecy.HIDDEN.value
    )
    return entries.c.original_id.is_not(None) & exists().where(
        source.c.id == entries.c.source_id,
        source.c.head > followed,
        source.c.state != State.DELETED.value,
        within_reach(source, given) | is_published.correlate(entries, source),
    )


class TranslationStore:
    def __init__(self, tables: Tables) -> None:
        entries = tables["entries"]
        self._siblings = Statement(
            select(entries).where(
                among(entries.c.id, "keys") | among(entries.c.original_id, "keys")
            )
        )
        self._languages = Statement(select(entries.c.language).distinct())
        self._relabel = Statement(update(entries).values(language=param(entries.c.language)))

    async def siblings(self, conn: Connection, keys: list[str]) -> dict[str, list[Entry]]:
        """All the entries of each translation key."""
        found: dict[str, list[Entry]] = {}
        for entry in map(entry_from, await self._siblings.all(conn, keys=keys)):
            found.setdefault(entry.translation_key, []).append(entry)
        return found

    async def languages(self, conn: Connection) -> set[str]:
        return set(await self._languages.column(conn))

    async def relabel(self, conn: Connection, language: str) -> None:
        """Give every entry this language."""
        await self._relabel.all(conn, language=language)
