"""Keeping the search index in step with heads and live revisions, in their own commit."""

from domain.editing.entries import Entry, Revision
from domain.live import finding
from services.product import Unit


def index(unit: Unit, entry: Entry, revision: Revision, text: str) -> None:
    config, content = unit.product.config, revision.content
    declared = config.types[entry.type].fields
    unit.product.documents.add(
        unit.appends,
        entry.id,
        revision.number,
        finding.measures(content, declared) if declared else None,
        language=config.search_language,
        tags=" ".join(finding.tags(content, declared, [entry.owner, revision.author])),
        title=finding.indexable(content.title),
        summary=finding.indexable(content.summary or ""),
        body=finding.indexable(text),
    )
