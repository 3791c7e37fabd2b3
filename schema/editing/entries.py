"""The editorial view of an entry, and the audit log."""

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from domain.content import entries
from domain.content.rights import reaches
from domain.content.states import State, Visibility
from domain.core import audit
from domain.core.paging import Page, Window
from domain.editing import diff, sources
from domain.editing.drafts import Draft as DraftModel
from domain.publishing.gate import Decision
from domain.publishing.publications import PublicationRef
from schema.accounts.people import Person
from schema.content.discussions import thread_ids
from schema.core.connections import connection
from schema.core.context import Info, caller
from schema.core.fields import TEXT_COST, After, First, about, computed, field, relation
from schema.editing.comments import (
    CommentConnection,
    assignees,
    colleagues_of,
    comments_of,
    others_in,
)
from schema.editing.jobs import ScheduledJob, waiting_jobs
from schema.editing.preview_links import PreviewLink, links_of
from schema.editing.reviews import Submission, submissions_of
from schema.editing.revisions import Diff, Draft, Revision, RevisionConnection
from schema.media.attachments import Attachment, entry_attachments
from schema.publishing.gate import GateDecision
from schema.reading.publications import Publication
from services.editing import forecasts, lookups, translating
from services.editing.lookups import entries_by_id
from services.publishing import visibility
from services.search import links

Entries = list[entries.Entry]
Revisions = list[entries.Revision | None]


async def _heads(root: Entries, info: Info) -> Revisions:
    return await lookups.revisions(
        info.context.product, root, lambda entry: entry.head, info.context.loaded
    )


async def _lives(root: Entries, info: Info) -> Revisions:
    return await lookups.revisions(
        info.context.product, root, lambda entry: entry.live, info.context.loaded
    )


async def _numbered(
    root: Entries, info: Info, number: Annotated[int, about("The revision's number.")]
) -> Revisions:
    return await lookups.revisions(
        info.context.product, root, lambda _: number, info.context.loaded
    )


async def _histories(
    root: Entries, info: Info, first: First = 20, after: After = None
) -> list[Page[entries.Revision]]:
    return await lookups.histories(info.context.product, root, Window(first, after))


async def _publications(root: Entries, info: Info) -> list[PublicationRef | None]:
    ids = [entry.id for entry in root]
    return await visibility.of_entries(info.context.product, ids, info.context.actor.clearance)


async def _drafts(root: Entries, info: Info) -> list[list[DraftModel]]:
    return await lookups.drafts(info.context.product, [each.id for each in root])


async def _referrers(
    root: Entries,
    info: Info,
    type: Annotated[str | None, about("Only those of this type.")] = None,
    first: First = 20,
    after: After = None,
) -> list[Page[entries.Entry]]:
    ids = [entry.id for entry in root]
    return await links.referring_entries(*caller(info), ids, type, Window(first, after))


def _head_url(root: entries.Entry, info: Info) -> str | None:
    config = info.context.product.config
    path = config.path(root.type, root.head_slug, root.language)
    return config.url(config.page_path(root.type, path)) or None


async def _old_paths(root: Entries, info: Info) -> list[list[str]]:
    return await lookups.old_paths(info.context.product, [each.id for each in root])


async def _people(root: Entries, info: Info) -> list[list[audit.AuditRecord]]:
    return await lookups.participants(info.context.product, [each.id for each in root])


async def _diffs(
    root: Entries,
    info: Info,
    old: Annotated[int, strawberry.argument("The older revision.", name="from")],
    to: Annotated[int, about("The newer revision.")],
    mode: Annotated[diff.DiffMode, about("By line or by word.")] = diff.DiffMode.LINE,
) -> list[diff.Diff]:
    return await lookups.compare(info.context.product, root, old, to, mode)


async def _translations(root: Entries, info: Info) -> list[Entries]:
    return await translating.siblings(*caller(info), root)


async def _sources(root: Entries, info: Info) -> list[entries.Entry | None]:
    return await translating.sources(*caller(info), root)


async def _source_texts(root: Entries, info: Info) -> list[sources.SourceText | None]:
    return await translating.source_texts(*caller(info), root)


async def _behind(root: Entries, info: Info) -> list[bool]:
    return list(map(bool, await translating.newer_sources(*caller(info), root)))


async def _source_diffs(
    root: Entries,
    info: Info,
    mode: Annotated[diff.DiffMode, about("By line or by word.")] = diff.DiffMode.LINE,
) -> list[diff.Diff | None]:
    return await translating.source_diffs(*caller(info), root, mode)


async def _decisions(root: Entries, info: Info) -> list[Decision | None]:
    return await forecasts.current_decisions(info.context.product, root, info.context.loaded)


@strawberry.type(description="A person or service that has worked on an entry.")
class Participant:
    id: strawberry.ID = field("As in `owner`, `author`, `reviewer` and `submittedBy`.", "actor")
    name: str = field("Their name when they last did.", "actor_name")


@strawberry.type(description="A revision of the entry that another was translated from.")
class SourceText:
    language: str = field("Its language.")
    revision: int = field("Its number, as `followSource` takes it.")
    title: str = field("Plain text.", "content.title")
    summary: str | None = field("Plain text.", "content.summary")
    body: str = field("Markdown with blocks.", "content.body", cost=TEXT_COST)
    fields: JSON = field("The values of its type's fields.", "content.fields")


@strawberry.type(
    description="The editorial view. Reaching it takes the author role or a higher one."
)
class Entry:
    id: strawberry.ID = field("`ent_` and a ULID.")
    type: str = field("One of the product's types.")
    slug: str = field("The live slug, else the head revision's.")
    language: str = field("One of the product's languages.")
    translations: list["Entry"] = relation(_translations, "It in other languages, unless deleted.")
    source: "Entry | None" = relation(_sources, "The entry that it was translated from.")
    source_revision: int | None = field("The revision of its source that it follows.")
    source_text: SourceText | None = relation(
        _source_texts,
        "Its source's head. Someone who may not edit the source gets the later of what is "
        "published and `sourceRevision`.",
    )
    behind: bool = relation(_behind, "Whether `sourceText` is past `sourceRevision`.")
    source_diff: Diff | None = relation(
        _source_diffs, "What its source has changed since, while it is behind.", cost=1000
    )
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
    assignee: Person | None = relation(assignees, "Who may edit it beside its owner.")
    colleagues: list[Person] = relation(colleagues_of, "Everyone who may edit it.", cost=100)
    open_by: list[Person] = relation(others_in, "Who else has it open: see `noteOpen`.")
    comments: CommentConnection = relation(comments_of, "With review notes, oldest first.")
    attachments: list[Attachment] = relation(entry_attachments, "By position.")
    thread_id: strawberry.ID | None = relation(thread_ids, "Its thread in the comment service.")
    referenced_by: "EntryConnection" = relation(
        _referrers,
        "The entries whose head or live revision refers to it, oldest first. "
        "An author gets only their own.",
        cost=100,
    )
    head_url: str | None = computed(_head_url, "Where publishing the head would put its page.")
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


async def own_entries(root: list[Any], info: Info) -> list[entries.Entry | None]:
    """For roots that have an `entry_id`. An author gets only their own."""
    product, actor = caller(info)
    found = await entries_by_id(product, (each.entry_id for each in root))
    own = {id: entry for id, entry in found.items() if reaches(actor, entry)}
    return [own.get(each.entry_id) for each in root]
