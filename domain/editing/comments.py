"""What the people who work on an entry say to each other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from domain.accounts.people import Person
from domain.core.errors import Invalid, NotFound, TooLarge
from domain.core.text import normalize

MAX_BODY = 10_000


class CommentKind(StrEnum):
    COMMENT = "comment"
    REVIEW_REQUEST = "review_request"
    APPROVAL = "approval"
    CHANGE_REQUEST = "change_request"


@dataclass(slots=True)
class Comment:
    id: str
    entry_id: str
    thread_id: str
    """The id of the comment that started its thread."""
    kind: CommentKind
    author: str
    author_name: str
    body: str
    revision: int
    """The head at the time, or the revision that it quotes or reviews."""
    created_at: datetime
    mentions: list[str]
    quote: str | None = None
    quote_start: int | None = None
    resolved_at: datetime | None = None
    """Every comment of a thread has the same."""
    edited_at: datetime | None = None

    @property
    def resolved(self) -> bool:
        return self.resolved_at is not None


def checked_body(body: str) -> str:
    if len(body) > MAX_BODY:
        raise TooLarge("the length of body", MAX_BODY, field="body")
    if not body.strip():
        raise Invalid("body", "It cannot be blank.")
    return body


def mentioned(body: str, people: Iterable[Person]) -> list[str]:
    """The ids of those whose name or id follows an @. Of names that fit, the longest counts."""
    text = normalize("NFC", body).casefold()
    ids: dict[str, list[str]] = {}
    for person in people:
        for name in (person.name, person.id):
            ids.setdefault(name.casefold(), []).append(person.id)
    if not (names := sorted((name for name in ids if f"@{name}" in text), key=len, reverse=True)):
        return []
    found = re.findall(rf"(?<!\w)@({'|'.join(map(re.escape, names))})(?!\w)", text)
    return list(dict.fromkeys(id for name in found for id in ids[name]))


def no_such_comment(comment_id: str) -> NotFound:
    return NotFound("comment.not_found", f"No comment has the id {comment_id}.")
