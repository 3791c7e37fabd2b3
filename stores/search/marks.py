"""Finding entries by what is not in their revisions."""

from sqlalchemy import ColumnElement, Text, bindparam, func, select

from domain.content.states import Mark
from stores.core.tables import Tables
from stores.editing.submissions import is_waiting


def has_mark(tables: Tables, mark: Mark) -> ColumnElement[bool]:
    entries, submissions = tables["entries"], tables["submissions"]
    match mark:
        case Mark.TAKEN_DOWN:
            return entries.c.takedown.is_not(None)
        case Mark.RETRACTED:
            return entries.c.retraction.is_not(None)
        case Mark.IN_REVIEW:
            return entries.c.id.in_(select(submissions.c.entry_id).where(is_waiting(tables)))
        case Mark.UNSAVED:
            return _has_draft(tables)


def has_draft_title(tables: Tables) -> ColumnElement[bool]:
    """Drafts are not indexed: they change with every pause, and there are few."""
    title = func.lower(tables["drafts"].c.content["title"].as_string())
    return _has_draft(
        tables, func.strpos(title, func.lower(bindparam("draft_title", type_=Text))) > 0
    )


def _has_draft(tables: Tables, *tests: ColumnElement[bool]) -> ColumnElement[bool]:
    drafts = tables["drafts"]
    open_ones = select(drafts.c.entry_id).where(drafts.c.base_revision > 0, *tests)
    return tables["entries"].c.id.in_(open_ones)
