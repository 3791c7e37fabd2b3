"""The mails that Masthead sends. All are plain text."""

from datetime import datetime
from email.header import Header
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime, formataddr, parseaddr
from typing import NamedTuple

from domain.accounts.credentials import Link, Purpose
from domain.core.text import clip, collapse
from domain.editing.notifications import Notification

MAX_SUBJECT = 200


class Letter(NamedTuple):
    subject: str
    body: str

    def encoded(self, sender: str, to: str, id: str, now: datetime) -> bytes:
        """Every try has the same Message-ID, by which a mail program can drop a repeat."""
        subject = clip(collapse("".join(c if c >= " " else " " for c in self.subject)), MAX_SUBJECT)
        # The newer `EmailMessage` would decode a title that looks like an encoded word.
        is_plain = subject.isascii() and subject.isprintable() and "=?" not in subject
        message, (name, address) = MIMEText(self.body, "plain", "utf-8"), parseaddr(sender)
        header = Header(subject, "ascii" if is_plain else "utf-8", header_name="Subject")
        message["Subject"] = header.encode()
        message["From"], message["To"] = formataddr((name, address)), to
        message["Date"] = format_datetime(now)
        message["Message-ID"] = f"<{id}@{address.rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        return message.as_bytes(policy=compat32.clone(linesep="\r\n"))


def of_link(site: str, link: Link, url: str) -> Letter:
    terms = f"{url}\n\nThe link works once, until {link.expires_at:%Y-%m-%d %H:%M} UTC."
    if link.purpose is Purpose.RESET:
        body = f"Choose a new password for {site} here:\n\n{terms}\n"
        return Letter(f"Reset your password for {site}", f"{body}If you did not ask, do nothing.\n")
    body = f"You are invited to {site}. Choose your password here:\n\n{terms}\n"
    return Letter(f"You are invited to {site}", body)


def of_notification(site: str, base_url: str, notification: Notification) -> Letter:
    entry, release = notification.entry_id, notification.release_id
    place = f"entries/{entry}" if entry else f"releases/{release}"
    quoted = "\n".join(f"> {line}" for line in (notification.detail or "").splitlines())
    parts = (
        f"{collapse(notification.summary)}.",
        quoted,
        f"{base_url}/console#/{place}",
        f"Choose which mails you get at {base_url}/console#/profile",
    )
    return Letter(f"[{site}] {notification.summary}", "\n\n".join(filter(None, parts)) + "\n")
