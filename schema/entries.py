"""The editorial view of an entry, and the audit log."""

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from domain import audit
from domain.editing import diff, entries
from domain.live.gate import Decision, State, Visibility
from domain.live.publications import PublicationRef
from domain.paging import Page, Window
from schema.connections import connection
from schema.context import Info
from schema.fields import After, First, about, field, grouped, relation
from schema.gate import GateDecision
from schema.jobs import ScheduledJob, waiting_jobs
from schema.media import Attachment, entry_attachments, thread_ids
from schema.preview_links import PreviewLink, links_of
from schema.publications import Publication
from schema.reviews import Submission, submissions_of
from schema.revisions import Diff, Draft, Revision, RevisionConnection
from services.editing import desk
from services.readers import reading

Entries = list[entries.Entry]
Revisions = list[entries.Revision | None]


async def _heads(root: Entries, info: Info) -> Revisions:
    return await desk.revisions(info.context.product, root, lambda entry: entry.head)


async def _lives(root: Entries, info: Info) -> Revisions:
    return await desk.revisions(info.context.product, root, lambda entry: entry.live)


async def _numbered(
    root: Entries, info: Info, number: Annotated[int, about("The revision's number.")]
) -> Revisions:
    return await desk.revisions(info.context.product, root, lambda _: number)


async def _histories(
    root: Entries, info: Info, first: First = 20, after: After = None
) -> list[Page[entries.Revision]]:
    return await desk.histories(info.context.product, root, Window(first, after))


async def _publications(root: Entries, info: Info) -> list[PublicationRef | None]:
    ids = [entry.id for entry in root]
    return await reading.of_entries(info.context.product, ids, info.context.actor.clearance)


async def _drafts(root: Entries, info: Info) -> list[list[entries.Draft]]:
    product, ids = info.context.product, [entry.id for entry in root]
    drafts = await product.read(product.drafts.of_entries, ids)
    return grouped(ids, ((draft.entry_id, draft) for draft in drafts))


async def _old_paths(root: Entries, info: Info) -> list[list[str]]:
    product, ids = info.context.product, [entry.id for entry in root]
    return grouped(ids, await product.read(product.paths.redirects, ids))


async def _people(root: Entries, info: Info) -> list[list[audit.AuditRecord]]:
    product, ids = info.context.product, [entry.id for entry in root]
    records = await product.read(product.audit.last_of_each_actor, ids)
    return grouped(ids, ((record.entry_id, record) for record in records))


async def _diffs(
    root: Entries,
    info: Info,
    old: Annotated[int, strawberry.argument("The older revision.", name="from")],
    to: Annotated[int, about("The newer revision.")],
    mode: Annotated[diff.DiffMode, about("By line or by word.")] = diff.DiffMode.LINE,
) -> list[diff.Diff]:
    return await desk.compare(info.context.product, root, old, to, mode)


async def _decisions(root: Entries, info: Info) -> list[Decision | None]:
    return await desk.current_decisions(info.context.product, root)


@strawberry.type(description="A person or service that has worked on an entry.")
class Participant:
    id: strawberry.ID = field("As in `owner`, `author`, `reviewer` and `submittedBy`.", "actor")
    name: str = field("Their name when they last did.", "actor_name")


@strawberry.type(
    description="The editorial view. Reaching it takes the author role or a higher one."
)
class Entry:
    id: strawberry.ID = field("`ent_` and a ULID.")
    type: str = field("One of the product's types.")
    slug: str = field("The live slug, else the head revision's.")
    state: State = field("Where it stands.")
    visibility: Visibility = field("Who may read it while it is live.")
    owner: str = field("The id of whoever created it.")
    takedown: str | None = field("The reason, while it is taken down.")
    retraction: str | None = field("The notice, while it is retracted.")
    created_at: datetime = field("When it was created.")
    updated_at: datetime = field("When it last changed.")
    published_at: datetime | None = field("When it first went live.")
    head: Revision = relation(_heads, "The newest revision.")
    live: Revision | None = relation(_lives, "The revision that readers get.")
    publication: Publication | None = relation(_publications, "What a reader with a token gets.")
    revision: Revision | None = relation(_numbered, "One revision.")
    revisions: RevisionConnection = relation(_histories, "Newest first.")
    drafts: list[Draft] = relation(_drafts, "Everyone's autosaves, the latest first.")
    diff: Diff = relation(_diffs, "The difference between two revisions.", cost=1000)
    gate: GateDecision = relation(_decisions, "The decision as things stand.")
    scheduled: list[ScheduledJob] = relation(waiting_jobs, "Jobs that have not run yet.")
    submission: Submission | None = relation(submissions_of, "Set while it waits for a review.")
    preview_links: list[PreviewLink] = relation(links_of, "The links that still work.")
    people: list[Participant] = relation(_people, "Who has worked on it, the latest first.")
    attachments: list[Attachment] = relation(entry_attachments, "By position.")
    thread_id: strawberry.ID | None = relation(thread_ids, "Its thread in the comment service.")
    old_paths: list[str] = relation(_old_paths, "The paths that redirect to it, oldest first.")


EntryConnection: Any = connection(Entry)


@strawberry.type(description="One thing that someone did.")
class AuditRecord:
    id: strawberry.ID = field("Rises with each record.")
    at: datetime = field("When.")
    actor: str = field("The id of whoever did it.")
    actor_name: str = field("Their name at the time.")
    action: str = field("Such as `entry.published`.")
    entry_id: strawberry.ID | None = field("The entry concerned.")
    revision: int | None = field("The revision concerned.")
    data: JSON = field("Details that depend on the action.")


AuditRecordConnection: Any = connection(AuditRecord)
