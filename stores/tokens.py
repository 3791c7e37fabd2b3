"""Access tokens, kept as hashes."""

from datetime import datetime

from sqlalchemy import LargeBinary, SmallInteger, exists, null, select, update

from domain.actors import Actor, Role
from stores.database import Connection
from stores.sql import Statement, among, equals, insert_one
from stores.tables import Key, Tables, Time, optional, primary, required


class TokenStore:
    def __init__(self, tables: Tables) -> None:
        # A revoked token keeps its row without a hash, so a new one can be the same person's.
        tokens = tables.declare(
            "tokens",
            primary("name", Key),
            required("subject", Key),
            required("role", SmallInteger),
            optional("hash", LargeBinary),
            required("created_at", Time),
        )
        tables.index("tokens_hash", tokens.c.hash, unique=True)

        new = insert_one(tokens)
        self._add = Statement(
            new.on_conflict_do_update(
                index_elements=[tokens.c.name],
                set_={column.name: column for column in new.excluded if column.name != "name"},
                where=tokens.c.hash.is_(None),
            ).returning(tokens.c.name)
        )
        self._subject = Statement(select(tokens.c.subject).where(equals(tokens.c.name)))
        self._revoke = Statement(
            update(tokens)
            .where(equals(tokens.c.name, "revoked"), tokens.c.hash.is_not(None))
            .values(hash=null())
            .returning(tokens.c.name)
        )
        self._actors = Statement(select(tokens).where(among(tokens.c.hash, "hashes")))
        self._any = Statement(select(exists(select(tokens))))

    async def add(self, conn: Connection, actor: Actor, hash: bytes, now: datetime) -> bool:
        """Store the token, unless one of that name is in force."""
        values = {"name": actor.name, "subject": actor.id, "role": actor.role}
        return bool(await self._add.all(conn, **values, hash=hash, created_at=now))

    async def subject(self, conn: Connection, name: str) -> str | None:
        subject: str | None = await self._subject.value(conn, name=name)
        return subject

    async def revoke(self, conn: Connection, name: str) -> bool:
        return bool(await self._revoke.all(conn, revoked=name))

    async def actors(self, conn: Connection, hashes: list[bytes]) -> dict[bytes, Actor]:
        rows = await self._actors.all(conn, hashes=hashes)
        return {row["hash"]: Actor(row["subject"], row["name"], Role(row["role"])) for row in rows}

    async def any_made(self, conn: Connection) -> bool:
        return bool(await self._any.value(conn))
