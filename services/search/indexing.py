"""Keeping the search index in step with heads and live revisions, in their own commit."""

import orjson

from domain.content import bylines
from domain.content.config import Config
from domain.content.entries import Entry, Revision
from domain.core.errors import SetupError
from domain.publishing.changes import Cause, HeadChange, PublicationChange, RenderedRevision
from domain.search import documents, languages, values
from services.content.product import Product, UnitOfWork
from services.core.turns import work_on
from stores.core.database import Connection
from stores.search.index import SearchIndexStore


async def index_publication(unit: UnitOfWork, change: PublicationChange) -> None:
    unit.store(SearchIndexStore).note_change(unit.writes)
    if change.live and change.cause is not Cause.REBUILD:
        await _index(unit, change.after, change.live.revision, change.live.rendered.text)


async def index_head(unit: UnitOfWork, change: HeadChange) -> None:
    await _index(unit, change.entry, change.head.revision, change.head.rendered.text)


class SearchIndex:
    """The index, as a rebuild sees it."""

    tables: tuple[str, ...] = ("documents", "measures")

    def fingerprint(self, config: Config) -> object:
        return [values.VERSION, config.search_language, languages.STEMMERS_VERSION]

    async def require_suited(self, conn: Connection, product: Product) -> None:
        if product.config.search_language not in languages.NAMES:
            raise SetupError(f"search_language: Choose from {', '.join(languages.NAMES)}.")

    async def rebuild(self, unit: UnitOfWork, entry: Entry, shown: list[RenderedRevision]) -> None:
        unit.store(SearchIndexStore).forget(unit.writes, entry.id)
        for each in shown:
            await _index(unit, entry, each.revision, each.rendered.text)


async def _index(unit: UnitOfWork, entry: Entry, revision: Revision, text: str) -> None:
    config, content = unit.product.config, revision.content
    declared = config.types[entry.type].fields
    language = languages.name_of(config, entry.language), config.among_several(entry.language)
    size = len(text) + (len(orjson.dumps(content.fields)) if declared else 0)
    words = await work_on(size, documents.of_revision, content, declared, text, *language)
    tags = values.tags(content, declared, [entry.owner, revision.author])
    named = bylines.authors(vars(content.authorship), config.rendering, {})
    tags.update(values.author_page_tag(author.slug) for author in named)
    unit.store(SearchIndexStore).add(
        unit.writes,
        entry.id,
        revision.number,
        values.measures(content, declared),
        values.term_bits(term.id for term in content.terms),
        tags=" ".join(tags),
        words=words,
    )
