"""Translations and languages."""

from typing import Annotated

from domain.content import entries
from domain.core.actors import Role
from resolvers.core.roots import EntryId, Roots
from resolvers.editing.writing import Publish
from schema.content.inputs import ContentInput
from schema.core.context import Info, caller
from schema.core.fields import about, as_dict
from schema.editing.entries import Entry
from services.editing import translating

roots = Roots()


@roots.query(list[str])
def languages(info: Info) -> list[str]:
    """The product's languages, the default one first."""
    return info.context.product.config.languages


@roots.mutation(Entry, Role.AUTHOR)
async def create_translation(
    info: Info,
    entry_id: EntryId,
    language: Annotated[str, about("One of the product's languages, which the entry lacks.")],
    content: Annotated[ContentInput | None, about("What differs from the source's head.")] = None,
    publish: Publish = False,
) -> entries.Entry:
    """Creates an entry of its own that follows this one's head, and starts as a copy of it.

    Someone whose scope lacks only its language starts from what is published.
    """
    changes = as_dict(content) or {}
    return await translating.create(*caller(info), entry_id, language, changes, publish=publish)


@roots.mutation(Entry, Role.AUTHOR)
async def follow_source(
    info: Info,
    entry_id: EntryId,
    source_revision: Annotated[int, about("The revision of its source that it now matches.")],
) -> entries.Entry:
    """Records that a translation has caught up. Saving it does not."""
    return await translating.follow_source(*caller(info), entry_id, source_revision)
