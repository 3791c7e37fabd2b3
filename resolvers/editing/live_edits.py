"""Changing what is live: one entry, or all that match a filter."""

from typing import Annotated

from strawberry import ID

from domain.content import entries
from domain.core.actors import Role
from domain.editing import bulk
from resolvers.core.roots import EntryId, Roots
from schema.content.inputs import ContentInput
from schema.core.context import Info, caller
from schema.core.fields import about, as_dict
from schema.editing.bulk import BulkChange, BulkEdit
from schema.editing.entries import Entry
from schema.search.filters import Filter
from services.editing import live_edits
from services.search import bulk_edits

roots = Roots()


@roots.mutation(Entry, Role.EDITOR)
async def edit_live(
    info: Info,
    entry_id: EntryId,
    expected_live: Annotated[int, about("The live revision as last seen.")],
    content: Annotated[ContentInput, about("What to change.")],
) -> entries.Entry:
    """Changes and publishes the live revision alone. Unpublished work gets the change too, and
    stays unpublished."""
    return await live_edits.edit_live(*caller(info), entry_id, expected_live, as_dict(content))


@roots.mutation(BulkEdit, Role.EDITOR)
async def bulk_edit(
    info: Info,
    filter: Annotated[Filter, about("Tests on the live revisions, whoever may read them.")],
    change: Annotated[BulkChange, about("What to do to each.")],
    text: Annotated[str | None, about("Only entries that have these words.")] = None,
    name: Annotated[str, about("The release's name, and the revisions' message.")] = "Bulk edit",
    confirm: Annotated[str | None, about("The `checksum` of a dry run.")] = None,
    ids: Annotated[list[ID] | None, about("Only these entries.")] = None,
) -> bulk.BulkEdit:
    """Does `editLive` on all that match, as one release. Without `confirm`, it is a dry run."""
    return await bulk_edits.bulk_edit(
        *caller(info), as_dict(filter), text, ids, as_dict(change), name, confirm
    )
