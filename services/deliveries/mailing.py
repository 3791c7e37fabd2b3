"""Mail, as a destination of the queue. A row holds only ids: the words are found as it goes."""

from collections.abc import Iterable
from email.utils import parseaddr

import aiosmtplib
import httpx

from domain.accounts.credentials import Link, link_url
from domain.accounts.people import Person
from domain.accounts.settings import MailConfig
from domain.core.actors import Role
from domain.deliveries import letters
from domain.deliveries.letters import Letter
from domain.deliveries.queue import Delivery, NewDelivery, Outcome, Verdict
from domain.editing.notifications import Notification
from domain.reading.settings import SiteConfig
from services.accounts import people
from services.accounts.secrets import hashed, new_secret
from services.content import scopes
from services.content.product import Product, UnitOfWork
from services.deliveries.destination import Destination, doubling
from services.deliveries.queueing import enqueue
from stores.accounts.credentials import AccountLinkStore
from stores.editing.notifications import NotificationStore

NAME = "mail"
MAX_FAILURES = 30
_LINK, _NOTIFICATION = "link", "notification"


async def queue_link(unit: UnitOfWork, link: Link) -> None:
    payload = {"person": link.person_id, "id": link.id}
    enqueue(unit, NAME, [NewDelivery(link.id, _LINK, payload)])


def queue_notification(unit: UnitOfWork, person: Person, notification: Notification) -> None:
    if unit.product.config.optional(MailConfig) and _wants(person, notification):
        payload, id = {"person": person.id, "id": notification.id}, notification.id
        enqueue(unit, NAME, [NewDelivery(id, _NOTIFICATION, payload, None, notification.entry_id)])


def _wants(person: Person, notification: Notification) -> bool:
    """Until its invitation is taken up, an address may be a stranger's."""
    return person.has_account and notification.kind not in person.muted


def destinations(product: Product) -> list[Destination]:
    settings = product.config.optional(MailConfig)
    return [Mailer(product, settings)] if settings else []


class Mailer(Destination):
    name = NAME
    batch = 20
    concurrency = 2

    def __init__(self, product: Product, settings: MailConfig) -> None:
        super().__init__(product)
        self._settings, self.timeout = settings, settings.timeout_seconds
        self._password = settings.password.get_secret_value() if settings.password else None

    @property
    def secrets(self) -> Iterable[str]:
        return [self._password or ""]

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        (row,), product = rows, self.product
        person_id, id = row.payload.get("person"), row.payload.get("id", "")
        person = (await people.by_id(product, [person_id])).get(person_id or "")
        if person and person.email and not person.deactivated_at:
            write = self._about_link if row.event == _LINK else self._about_notification
            if letter := await write(person, id):
                return [await self._post(person.email, letter, row.key)]
        return [Outcome(Verdict.SKIPPED, "it no longer applies")]

    async def _about_link(self, _: Person, link_id: str) -> Letter | None:
        product, secret, config = self.product, new_secret("ml"), self.product.config
        for_mail = product.store(AccountLinkStore).for_mail
        link = await product.write(for_mail, link_id, hashed(secret), product.now())
        url = link_url(config.base_url, secret)
        return letters.of_link(config.section(SiteConfig).name, link, url) if link else None

    async def _about_notification(self, person: Person, id: str) -> Letter | None:
        product, config = self.product, self.product.config
        async with product.db.connection() as conn:
            (actor,) = await scopes.with_descendants(conn, product, [person.actor])
            found = await product.store(NotificationStore).get(conn, actor, id)
        if not (found and actor.has(Role.AUTHOR) and _wants(person, found)):
            return None
        return letters.of_notification(config.section(SiteConfig).name, config.base_url, found)

    async def _post(self, to: str, letter: Letter, id: str) -> Outcome:
        settings = self._settings
        try:
            await aiosmtplib.send(
                letter.encoded(settings.sender, to, id, self.product.now()),
                sender=parseaddr(settings.sender)[1],
                recipients=[to],
                hostname=settings.host,
                port=settings.port,
                username=settings.username,
                password=self._password,
                use_tls=settings.security == "tls",
                start_tls=settings.security == "starttls",
                cert_bundle=str(settings.ca_file) if settings.ca_file else None,
                timeout=self.timeout,
            )
        except aiosmtplib.SMTPRecipientsRefused as error:
            return _refused(error.recipients[0])
        except aiosmtplib.SMTPDataError as error:
            return _refused(error)
        except (aiosmtplib.SMTPException, OSError) as error:
            # A refused password or sender is the operator's to mend, so the mail waits for that.
            return Outcome(Verdict.RETRY, f"smtp: {error}")
        return Outcome(Verdict.DONE, status=250)

    def backoff(self, failures: int) -> float | None:
        return doubling(failures) if failures < MAX_FAILURES else None


def _refused(answer: aiosmtplib.SMTPResponseException) -> Outcome:
    verdict = Verdict.FAILED if answer.code >= 500 else Verdict.RETRY
    return Outcome(verdict, f"smtp: {answer.code} {answer.message}", answer.code)
