"""The editor's queries."""

from datetime import datetime
from typing import Annotated

from strawberry import ID
from strawberry.scalars import JSON

from domain.content import entries as model
from domain.core import audit
from domain.core.actors import Role
from domain.core.paging import Page, Window
from domain.publishing import gate
from resolvers.core.roots import EntryId, Language, Roots, TypeName
from schema.core.context import Info, caller
from schema.core.fields import After, First, about
from schema.editing.entries import AuditRecordConnection, Entry
from schema.editing.revisions import RevisionConnection
from schema.publishing.gate import GateDecision
from services.editing import forecasts, lookups

roots = Roots()


@roots.query(Entry | None, Role.AUTHOR)
async def entry(
    info: Info,
    id: Annotated[ID | None, about("The entry's id.")] = None,
    slug: Annotated[str | None, about("Its live slug or its head's.")] = None,
    type: TypeName = None,
    language: Language = None,
) -> model.Entry | None:
    """One entry by id, or by slug in a language. An author finds only their own."""
    return await lookups.find(*caller(info), id, slug, type, language)


@roots.query(bool, Role.AUTHOR)
async def was_purged(info: Info, entry_id: EntryId) -> bool:
    """Whether the entry was purged, so that a client knows to erase its own copies too."""
    return await lookups.was_purged(*caller(info), entry_id)


@roots.query(RevisionConnection, Role.AUTHOR)
async def revisions_citing(
    info: Info,
    source_item_id: Annotated[str, about("A citation's `sourceItemId`.")],
    first: First = 20,
    after: After = None,
) -> Page[model.Revision]:
    """The revisions that cite a source item, by entry and number."""
    return await lookups.citing(*caller(info), source_item_id, Window(first, after))


@roots.query(GateDecision, Role.AUTHOR)
def evaluate_gate(
    info: Info,
    facts: Annotated[JSON, about("Such as state, visibility and wordCount.")],
    policy: Annotated[JSON | None, about("Such as minWords, over the gate's defaults.")] = None,
    now: Annotated[datetime | None, about("Needed to judge an expiry or a price.")] = None,
) -> gate.Decision:
    """The gate on its own. It reads no clock, no entry and none of the product's settings."""
    return forecasts.evaluate_gate(info.context.actor, facts, policy, now)


@roots.query(AuditRecordConnection, Role.EDITOR)
async def audit_log(
    info: Info,
    entry_id: Annotated[ID | None, about("Only this entry's records.")] = None,
    first: First = 20,
    after: After = None,
) -> Page[audit.AuditRecord]:
    """Who did what, latest first. Only an admin may leave out `entryId`."""
    return await lookups.audit_log(*caller(info), entry_id, Window(first, after))
