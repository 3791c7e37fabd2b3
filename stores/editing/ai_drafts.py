"""Requests for AI drafts."""

from datetime import datetime

from asyncpg import Record
from sqlalchemy import JSON, Integer, Text, select, update

from domain.editing.ai_drafts import DraftRequest, DraftStatus
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import (
    Statement,
    attributes,
    equals,
    equals_if_given,
    longest_due,
    param,
    upsert_one,
)
from stores.core.tables import Key, Tables, Time, optional, primary, required


def _request(row: Record) -> DraftRequest:
    request = DraftRequest(*row)
    request.status = DraftStatus(request.status)
    return request


class AiDraftStore:
    def __init__(self, tables: Tables) -> None:
        requests = tables.declare(
            "ai_requests",
            primary("id", Key),
            optional("entry_id", Key, tables.belongs_to("entries")),
            required("type", Key),
            required("base_revision", Integer),
            required("workflow", Key),
            required("input", JSON),
            required("actor", Key),
            required("actor_name", Text),
            required("actor_role", Integer),
            optional("traceparent", Text),
            required("created_at", Time),
            required("next_at", Time),
            required("give_up_at", Time),
            required("status", Key),
            optional("run_id", Key),
            required("faults", Integer),
            optional("revision", Integer),
            optional("code", Key),
            optional("reason", Text),
            optional("options", JSON),
            optional("output", JSON),
            optional("actor_scope", JSON),
        )
        pending = requests.c.status == DraftStatus.PENDING.value
        tables.index("ai_requests_due", requests.c.next_at, where=pending)
        tables.index("ai_requests_status", requests.c.status, requests.c.id)
        tables.index("ai_requests_entry", requests.c.entry_id)

        self._put = Statement(upsert_one(requests))
        self._get = Statement(select(requests).where(equals(requests.c.id)))
        self._lock = Statement(select(requests).where(equals(requests.c.id)).with_for_update())
        due = longest_due(requests.c.id, requests.c.next_at, pending)
        self._claim = Statement(
            update(requests)
            .where(requests.c.id == due.c.id)
            .values(next_at=param(requests.c.next_at))
            .returning(requests)
        )
        having = select(requests).where(
            equals(requests.c.status), equals_if_given(requests.c.actor)
        )
        self.by_status = Paged("ai drafts", having, requests.c.id, read=_request)

    async def put(self, conn: Connection, request: DraftRequest) -> None:
        await self._put.all(conn, **attributes(request))

    async def get(self, conn: Connection, request_id: str) -> DraftRequest | None:
        row = await self._get.first(conn, id=request_id)
        return _request(row) if row else None

    async def lock(self, conn: Connection, request_id: str) -> DraftRequest | None:
        """Lock its entry first, if at all, as a purge does."""
        row = await self._lock.first(conn, id=request_id)
        return _request(row) if row else None

    async def claim(
        self, conn: Connection, now: datetime, until: datetime, limit: int
    ) -> list[DraftRequest]:
        rows = await self._claim.all(conn, now=now, next_at=until, limit=limit)
        return [_request(row) for row in rows]
