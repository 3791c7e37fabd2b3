"""What keeps a revision from going live."""

from collections.abc import Iterator

from domain.config import Config
from domain.editing import typed_fields
from domain.editing.entries import Entry, Revision
from domain.errors import Conflict, Refusal


def blockers(config: Config, entry: Entry, revision: Revision) -> Iterator[Refusal]:
    type = config.types[entry.type]
    if code := revision.hold or (
        type.require_approval and not revision.reviewed and "review.approval_required"
    ):
        message = f"A person must approve revision {revision.number} before it can go live."
        yield Conflict(code, message, entryId=entry.id, revision=revision.number)
    yield from typed_fields.missing(type.fields, revision.content.fields)


def require_publishable(config: Config, entry: Entry, revision: Revision) -> None:
    for blocker in blockers(config, entry, revision):
        raise blocker
