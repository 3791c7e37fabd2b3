"""Access tokens, kept as hashes."""

from datetime import datetime

from asyncpg import Record
from sqlalchemy import JSON, LargeBinary, SmallInteger, exists, null, select, update

from domain.accounts.tokens import AccessToken
from domain.core.actors import Actor, Role, Scope
from stores.core.database import Connection
from stores.core.sql import Statement, among, attributes, equals, insert_one, param
from stores.core.tables import Key, Tables, Time, optional, primary, required


def _token(row: Record) -> AccessToken:
    actor = Actor(row["subject"], row["name"], Role(row["role"]), scope=Scope.of(row["scope"]))
    return AccessToken(actor, row["created_at"], row["expires_at"])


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
            optional("expires_at", Time),
            optional("scope", JSON),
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
        unrevoked = tokens.c.hash.is_not(None)
        change = update(tokens).where(equals(tokens.c.name, "key"), unrevoked).returning(tokens)
        self._revoke = Statement(change.values(hash=null()))
        self._set_expiry = Statement(change.values(expires_at=param(tokens.c.expires_at)))
        self._set_rights = Statement(
            change.values({c: param(c) for c in tokens.c["role", "scope"]})
        )
        self._of_subject = Statement(select(tokens).where(equals(tokens.c.subject), unrevoked))
        self._by_hash = Statement(select(tokens).where(among(tokens.c.hash, "hashes")))
        self._all = Statement(select(tokens).where(unrevoked).order_by(tokens.c.name))
        self._any = Statement(select(exists(select(tokens))))

    async def add(self, conn: Connection, token: AccessToken, hash: bytes) -> bool:
        """Store the token, unless one of that name has not been revoked."""
        actor, scope = token.actor, token.actor.scope and token.actor.scope.as_json()
        values = {"name": actor.name, "subject": actor.id, "role": actor.role, "scope": scope}
        return bool(await self._add.all(conn, **values, **attributes(token), hash=hash))

    async def subject(self, conn: Connection, name: str) -> str | None:
        subject: str | None = await self._subject.value(conn, name=name)
        return subject

    async def of_subject(self, conn: Connection, subject: str) -> list[AccessToken]:
        return list(map(_token, await self._of_subject.all(conn, subject=subject)))

    async def set_rights(self, conn: Connection, actor: Actor) -> None:
        scope = actor.scope and actor.scope.as_json()
        await self._set_rights.all(conn, key=actor.name, role=actor.role, scope=scope)

    async def revoke(self, conn: Connection, name: str) -> AccessToken | None:
        row = await self._revoke.first(conn, key=name)
        return _token(row) if row else None

    async def set_expiry(
        self, conn: Connection, name: str, expires_at: datetime | None
    ) -> AccessToken | None:
        row = await self._set_expiry.first(conn, key=name, expires_at=expires_at)
        return _token(row) if row else None

    async def by_hash(self, conn: Connection, hashes: list[bytes]) -> dict[bytes, AccessToken]:
        return {row["hash"]: _token(row) for row in await self._by_hash.all(conn, hashes=hashes)}

    async def all(self, conn: Connection) -> list[AccessToken]:
        return list(map(_token, await self._all.all(conn)))

    async def any_made(self, conn: Connection) -> bool:
        return bool(await self._any.value(conn))
