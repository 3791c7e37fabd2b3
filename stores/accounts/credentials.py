"""Sessions, links and counts of attempts. No export has any of them."""

from datetime import datetime

from sqlalchemy import Integer, LargeBinary, Text, case, delete, or_, select, update

from domain.accounts.credentials import Link, Purpose, Session
from domain.accounts.people import Person
from stores.accounts.people import FIELDS, person_from
from stores.core.database import Connection
from stores.core.sql import Statement, among, attributes, equals, insert_one, param
from stores.core.tables import Key, Tables, Time, optional, primary, required

MAX_SESSIONS = 100


class SessionStore:
    def __init__(self, tables: Tables) -> None:
        sessions = tables.declare(
            "sessions",
            primary("id", Key),
            required("person_id", Key, tables.belongs_to("people")),
            required("created_at", Time),
            required("last_seen_at", Time),
            required("expires_at", Time),
            required("user_agent", Text),
            required("hash", LargeBinary),
        )
        row, people = sessions.c, tables["people"]
        tables.index("sessions_hash", row.hash, unique=True)
        tables.index("sessions_person", row.person_id)
        tables.index("sessions_expiry", row.expires_at)

        theirs, now = equals(row.person_id), param(row.expires_at, "now")
        latest = select(sessions).where(theirs).order_by(row.last_seen_at.desc(), row.id.desc())
        self._add = Statement(insert_one(sessions))
        surplus = latest.with_only_columns(row.id).offset(MAX_SESSIONS).correlate(None)
        self._trim = Statement(delete(sessions).where(row.id.in_(surplus)))
        self._by_hash = Statement(
            select(*people.c[FIELDS], *(each.label(f"its_{each.name}") for each in row))
            .join_from(sessions, people)
            .where(among(row.hash, "hashes"))
        )
        self._of_person = Statement(latest.where(row.expires_at > now))
        self._touch = Statement(
            update(sessions).where(equals(row.id, "key")).values(last_seen_at=now)
        )
        self._end = Statement(delete(sessions).where(theirs, equals(row.id)).returning(row.id))
        self._end_by_hash = Statement(delete(sessions).where(equals(row.hash)))
        self._end_all = Statement(delete(sessions).where(theirs, ~equals(row.hash, "but")))
        self._prune = Statement(delete(sessions).where(row.expires_at <= now))

    async def add(self, conn: Connection, session: Session) -> None:
        """Beyond `MAX_SESSIONS`, the one that was unused longest ends."""
        await self._add.all(conn, **attributes(session))
        await self._trim.all(conn, person_id=session.person_id)

    async def by_hash(
        self, conn: Connection, hashes: list[bytes]
    ) -> dict[bytes, tuple[Person, Session]]:
        rows = await self._by_hash.all(conn, hashes=hashes)
        return {row[-1]: (person_from(row), Session(*row[len(FIELDS) :])) for row in rows}

    async def of_person(self, conn: Connection, person_id: str, now: datetime) -> list[Session]:
        rows = await self._of_person.all(conn, person_id=person_id, now=now)
        return [Session(*row) for row in rows]

    async def touch(self, conn: Connection, session_id: str, now: datetime) -> None:
        await self._touch.all(conn, key=session_id, now=now)

    async def end(self, conn: Connection, person_id: str, session_id: str) -> bool:
        return bool(await self._end.all(conn, person_id=person_id, id=session_id))

    async def end_by_hash(self, conn: Connection, hash: bytes) -> None:
        await self._end_by_hash.all(conn, hash=hash)

    async def end_all(self, conn: Connection, person_id: str, but: bytes = b"") -> None:
        await self._end_all.all(conn, person_id=person_id, but=but)

    async def prune(self, conn: Connection, now: datetime) -> None:
        await self._prune.all(conn, now=now)


class AccountLinkStore:
    def __init__(self, tables: Tables) -> None:
        # A mail gets a secret of its own as it is sent, so that the queue never holds one.
        links = tables.declare(
            "account_links",
            primary("id", Key),
            required("purpose", Key),
            optional("person_id", Key, tables.belongs_to("people")),
            required("expires_at", Time),
            required("hash", LargeBinary),
            optional("mailed_hash", LargeBinary),
        )
        row = links.c
        tables.index("account_links_hash", row.hash, unique=True)
        tables.index("account_links_mailed", row.mailed_hash)
        tables.index("account_links_person", row.person_id)
        tables.index("account_links_expiry", row.expires_at)

        works = row.expires_at > param(row.expires_at, "now")
        has_secret = or_(equals(row.hash), equals(row.mailed_hash, "hash"))
        self._add = Statement(insert_one(links))
        self._find = Statement(select(*row[:4]).where(has_secret, works))
        self._for_mail = Statement(
            update(links)
            .where(equals(row.id, "key"), works)
            .values(mailed_hash=param(row.mailed_hash))
            .returning(*row[:4])
        )
        self._remove_of = Statement(delete(links).where(equals(row.person_id)))
        self._remove_setup = Statement(delete(links).where(row.person_id.is_(None)))
        self._prune = Statement(delete(links).where(~works))

    async def add(self, conn: Connection, link: Link, hash: bytes) -> None:
        await self._add.all(conn, **attributes(link), hash=hash, mailed_hash=None)

    async def find(self, conn: Connection, hash: bytes, now: datetime) -> Link | None:
        row = await self._find.first(conn, hash=hash, now=now)
        return Link(row[0], Purpose(row[1]), row[2], row[3]) if row else None

    async def for_mail(
        self, conn: Connection, link_id: str, hash: bytes, now: datetime
    ) -> Link | None:
        row = await self._for_mail.first(conn, key=link_id, mailed_hash=hash, now=now)
        return Link(row[0], Purpose(row[1]), row[2], row[3]) if row else None

    async def remove_of(self, conn: Connection, person_id: str | None) -> None:
        await (self._remove_of if person_id else self._remove_setup).all(conn, person_id=person_id)

    async def prune(self, conn: Connection, now: datetime) -> None:
        await self._prune.all(conn, now=now)


class AttemptStore:
    def __init__(self, tables: Tables) -> None:
        attempts = tables.declare(
            "attempts", primary("key", LargeBinary), required("n", Integer), required("until", Time)
        )
        row = attempts.c
        tables.index("attempts_until", row.until)

        new, is_over = insert_one(attempts).values(n=1), row.until <= param(row.until, "now")
        counted = {
            "n": case((is_over, 1), else_=row.n + 1),
            "until": case((is_over, new.excluded.until), else_=row.until),
        }
        self._count = Statement(
            new.on_conflict_do_update(index_elements=[row.key], set_=counted).returning(*row[1:])
        )
        self._take_back = Statement(
            update(attempts).where(equals(row.key, "which"), row.n > 0).values(n=row.n - 1)
        )
        self._prune = Statement(delete(attempts).where(is_over))

    async def count(
        self, conn: Connection, key: bytes, now: datetime, until: datetime
    ) -> tuple[int, datetime]:
        """Count one more. Returns how many the period has, and its end."""
        ((n, end),) = await self._count.all(conn, key=key, now=now, until=until)
        return n, end

    async def take_back(self, conn: Connection, keys: list[bytes]) -> None:
        for key in keys:  # in the order in which they are counted, or two could deadlock
            await self._take_back.all(conn, which=key)

    async def prune(self, conn: Connection, now: datetime) -> None:
        await self._prune.all(conn, now=now)
