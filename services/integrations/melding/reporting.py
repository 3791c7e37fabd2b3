"""One attempt at a melding, and the reporting of the product's own publications."""

import math
import random
from collections.abc import Iterable

import httpx

from domain.deliveries.events import event_type
from domain.deliveries.queue import Delivery, NewDelivery, Outcome, Verdict
from domain.deliveries.webhooks import ENTRY_EVENTS
from domain.integrations.melding.reports import Report, report_of
from domain.integrations.melding.settings import MeldingConfig, reports
from domain.publishing.changes import PublicationChange
from services.content.product import Product, UnitOfWork
from services.core.outbound import Unreachable, call
from services.deliveries.destination import Destination, answered
from services.deliveries.queueing import enqueue
from services.publishing import catching_up
from stores.publishing.publications import PublicationStore

CALL_TIMEOUT = 15
ALREADY_SUBMITTED = "already-submitted"
_COLUMNS = frozenset({"fields"})


class Reporter(Destination):
    timeout: float = 2 * CALL_TIMEOUT
    concurrency = 4

    def __init__(self, product: Product, settings: MeldingConfig) -> None:
        super().__init__(product)
        self.settings = settings

    @property
    def secrets(self) -> Iterable[str]:
        return [self.settings.key.get_secret_value()]

    def backoff(self, failures: int) -> float | None:
        if failures >= self.settings.max_attempts:
            return None
        return math.exp(0.3 * min(failures, 17) + 10) / 1000 * random.uniform(0.9, 1.1)

    async def attempt(self, http: httpx.AsyncClient, report: Report) -> Outcome:
        """See that the page is there, and submit it. The status code alone decides."""
        if report.problem:
            return Outcome(Verdict.FAILED, report.problem)
        try:
            page = await call(
                http,
                "GET",
                report.href,
                timeout=CALL_TIMEOUT,
                max_bytes=0,
                headers={"Accept": "text/html"},
                follow_redirects=True,
            )
        except Unreachable as error:
            return Outcome(Verdict.RETRY, f"href: {error}")
        if page.status != 200:
            return Outcome(Verdict.RETRY, f"href: {page.status}", wait=page.retry_after or 0)
        body = report.body(self.settings)
        try:
            answer = await call(
                http, "POST", self.settings.endpoint, timeout=CALL_TIMEOUT, json=body
            )
        except Unreachable as error:
            return Outcome(Verdict.RETRY, str(error))
        if answer.ok:
            made = [
                f"{key} {answer.json[key]}" for key in ("submission", "job") if key in answer.json
            ]
            return answered(Verdict.DONE, answer, ", ".join(made))
        errors = answer.json.get("errors")
        titles = [
            str(error.get("title") or error.get("message"))
            for error in (errors if isinstance(errors, list) else ())
            if isinstance(error, dict)
        ]
        label = ALREADY_SUBMITTED if answer.status == 409 else str(answer.status)
        note = f"{label}: {'; '.join(titles)}" if titles else label
        if answer.status == 409:
            return answered(Verdict.DONE, answer, note)
        refused = 400 <= answer.status < 500 and answer.status not in {408, 429}
        return answered(Verdict.FAILED if refused else Verdict.RETRY, answer, note)


class PublicationReporter(Reporter):
    """A row holds only an entry's id: the report is of its publication as it is now."""

    name = "melding"

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        product, entry_id = self.product, rows[0].key
        await catching_up.of_entries(product, [entry_id])
        found = await product.read(product.store(PublicationStore).loader(_COLUMNS), [entry_id])
        publication = found.get(entry_id)
        if not (publication and publication.listable):
            return [Outcome(Verdict.SKIPPED, "no longer listed")]
        url = product.config.base_url + publication.path
        return [await self.attempt(http, report_of(self.settings, url, publication.fields))]


async def queue_report(unit: UnitOfWork, change: PublicationChange) -> None:
    entry, old, new = change.after, change.old, change.new
    is_anew = not (old and old.listable) or change.before.live != entry.live
    what = event_type(change)
    if what and new and new.listable and is_anew and reports(unit.product.config, entry.type):
        report = NewDelivery(entry.id, ENTRY_EVENTS[what], entry_id=entry.id)
        enqueue(unit, PublicationReporter.name, [report])
