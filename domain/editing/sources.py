"""How much of a translation's source its translator may read."""

from typing import NamedTuple

from domain.content.config import Config
from domain.content.content import Content
from domain.content.entries import Entry
from domain.content.html_comments import without_comments
from domain.content.rights import reaches
from domain.content.states import State
from domain.content.typed_fields import Kind, rewrite
from domain.core.actors import Actor
from domain.publishing.publications import Placement


class Readable(NamedTuple):
    """The newest revision of a source that someone may read."""

    source: Entry
    number: int
    is_whole: bool
    """They may edit the source, and so also read what its writers have commented out."""

    def shown(self, config: Config, content: Content) -> Content:
        if self.is_whole:
            return content
        declared = config.types[self.source.type].fields
        fields = rewrite(declared, content.fields, {Kind.MARKDOWN}, without_comments)
        return content.model_copy(update={"body": without_comments(content.body), "fields": fields})


class SourceText(NamedTuple):
    language: str
    revision: int
    content: Content


def readable(
    actor: Actor, source: Entry, published: Placement | None, handed: int | None
) -> Readable | None:
    """Without rights over it, they get what is published or the revision that they were handed."""
    if reaches(actor, source):
        return Readable(source, source.head, True)
    if source.state is State.DELETED or source.takedown is not None:
        return None
    live = source.live if published and published.secrecy <= actor.clearance else None
    number = max(live or 0, handed or 0)
    return Readable(source, number, False) if number else None
