"""Making intents, and asking whether they still stand."""

from collections.abc import Sequence

from domain.core.errors import Refusal
from domain.editing.intents import Intent, Overtaken, objection
from domain.editing.jobs import JobStatus
from services.content.product import Product, UnitOfWork
from services.editing import notifying
from stores.core.audit import AuditStore
from stores.core.database import Connection
from stores.editing.intents import IntentStore
from stores.editing.jobs import JobStore


async def plan(unit: UnitOfWork, entry_ids: list[str]) -> dict[str, int]:
    """Note that these locked entries have plans, and return what a plan made now has seen."""
    await unit.store(IntentStore).mark_planned(unit.conn, entry_ids)
    latest = await unit.store(AuditStore).latest(unit.conn, entry_ids)
    return {entry_id: position or 0 for entry_id, position in latest.items()}


async def objections(
    conn: Connection, product: Product, intents: Sequence[Intent]
) -> list[Refusal | None]:
    records = await product.store(IntentStore).records_since(conn, intents)
    return [objection(intent, records[intent.entry_id]) for intent in intents]


async def end_overtaken_jobs(unit: UnitOfWork, entry_id: str) -> None:
    """After a decision, show at once which of the entry's jobs it has overtaken."""
    product = unit.product
    jobs = await product.store(JobStore).waiting(unit.conn, [entry_id])
    if not (jobs := [job for job in jobs if job.id != unit.audit_context.get("job")]):
        return
    found = await objections(unit.conn, product, [job.intent for job in jobs])
    for job, refusal in zip(jobs, found, strict=True):
        if isinstance(refusal, Overtaken):
            status = JobStatus.CANCELLED if refusal.withdrawn else JobStatus.SKIPPED
            job.end(status, unit.now, str(refusal))
            await product.store(JobStore).update(unit.conn, job)
            await notifying.tell_of_job(unit, job)
