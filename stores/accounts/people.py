"""People. A password's hash is read and written apart from the rest."""

from asyncpg import Record
from sqlalchemy import ARRAY, JSON, Boolean, SmallInteger, Text, bindparam, exists, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.accounts.people import Person, Profile
from domain.core.actors import Role, Scope
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import Statement, among, attributes, equals, param
from stores.core.state import current_epoch
from stores.core.tables import Key, Tables, Time, optional, primary, required

FIELDS = tuple(Person.__dataclass_fields__)


def person_from(row: Record) -> Person:
    """Read a row that starts with the `FIELDS`."""
    person = Person(*row[: len(FIELDS)])
    person.role, person.scope = row["role"] and Role(row["role"]), Scope.of(row["scope"])
    return person


class PeopleStore:
    def __init__(self, tables: Tables) -> None:
        people = tables.declare(
            "people",
            primary("id", Key),
            required("name", Text),
            optional("role", SmallInteger),
            optional("scope", JSON),
            required("created_at", Time),
            optional("email", Key),
            optional("joined_at", Time),
            optional("deactivated_at", Time),
            required("from_issuer", Boolean, server_default="false"),
            required("is_public", Boolean, server_default="false"),
            optional("biography", Text),
            optional("picture_id", Key),
            required("muted", ARRAY(Text), server_default="{}"),
            optional("password", Text),
        )
        row = people.c
        tables.index("people_email", row.email, unique=True)
        tables.index("people_picture", row.picture_id)

        rows = select(*row[FIELDS])
        new = insert(people).values({name: param(row[name]) for name in FIELDS}).inline()
        self._put = Statement(
            new.on_conflict_do_update(
                index_elements=[row.id], set_={name: new.excluded[name] for name in FIELDS[1:]}
            )
        )
        self._get = Statement(rows.where(among(row.id, "ids")))
        self._by_email = Statement(rows.add_columns(row.password).where(equals(row.email)))
        self._set_password = Statement(
            update(people).where(equals(row.id, "key")).values(password=param(row.password))
        )
        active = rows.where(row.deactivated_at.is_(None))
        self._at_least = Statement(active.where(row.role >= param(row.role)).order_by(row.name))
        self._any_account = Statement(select(exists().where(row.joined_at.is_not(None))))
        self._public = Statement(select(row.id, *row[Profile._fields]).where(row.is_public))
        self._epoch = Statement(select(current_epoch(tables)))
        on_staff = row.deactivated_at.is_(None) & (row.role >= Role.AUTHOR.value)
        listed = rows.where(bindparam("everyone", type_=Boolean) | on_staff)
        self.by_name = Paged("people", listed, row.name, row.id, read=person_from, max_page=1000)

    async def put(self, conn: Connection, person: Person) -> None:
        scope = person.scope and person.scope.as_json()
        await self._put.all(conn, **attributes(person) | {"scope": scope})

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, Person]:
        return {row[0]: person_from(row) for row in await self._get.all(conn, ids=ids)}

    async def by_email(self, conn: Connection, email: str) -> tuple[Person | None, str | None]:
        """With the hash of their password."""
        row = await self._by_email.first(conn, email=email)
        return (person_from(row), row["password"]) if row else (None, None)

    async def set_password(self, conn: Connection, person_id: str, hash: str) -> None:
        await self._set_password.all(conn, key=person_id, password=hash)

    async def at_least(self, conn: Connection, role: Role) -> list[Person]:
        """Those who are not deactivated, by name."""
        return list(map(person_from, await self._at_least.all(conn, role=role)))

    async def any_account(self, conn: Connection) -> bool:
        return bool(await self._any_account.value(conn))

    async def epoch(self, conn: Connection, _: list[None]) -> dict[None, int]:
        return {None: await self._epoch.value(conn)}

    async def public(
        self, conn: Connection, _: list[None]
    ) -> dict[None, tuple[int, dict[str, Profile]]]:
        """For `batched`: the public profiles, and an epoch than which they are no older."""
        epoch = await self._epoch.value(conn)
        return {None: (epoch, {row[0]: Profile(*row[1:]) for row in await self._public.all(conn)})}
