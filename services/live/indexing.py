"""Keeping the search index in step with heads and live revisions, in their own commit."""

from domain.editing.entries import Entry, Revision
from domain.errors import SetupError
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


async def start_afresh(unit: Unit) -> None:
    languages = await unit.product.documents.languages(unit.conn)
    if unit.product.config.search_language not in languages:
        raise SetupError(f"search_language: Choose from {', '.join(languages)}.")
    await unit.product.documents.clear(unit.conn)
