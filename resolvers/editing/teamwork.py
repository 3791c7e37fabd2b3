"""Comments, assignments, presence and the inbox."""

from typing import Annotated

from strawberry import ID

from domain.accounts import people
from domain.content import entries
from domain.core.actors import Role
from domain.core.paging import Page, Window
from domain.editing import comments
from domain.editing.notifications import Notification, NotificationKind
from resolvers.core.roots import EntryId, Roots
from schema.accounts.people import Person
from schema.core.context import Info, caller
from schema.core.fields import After, First, about, as_dict
from schema.editing.comments import AnchorInput, Comment
from schema.editing.entries import Entry
from schema.editing.notifications import NotificationConnection
from services.editing import assigning, commenting, notifying, team

roots = Roots()
CommentId = Annotated[ID, about("The comment's id.")]
Body = Annotated[str, about("Plain text. `@` and a colleague's name or id mentions them.")]


@roots.mutation(Comment, Role.AUTHOR)
async def add_comment(
    info: Info,
    entry_id: EntryId,
    body: Body,
    reply_to: Annotated[ID | None, about("Any comment of the thread to add it to.")] = None,
    anchor: Annotated[AnchorInput | None, about("The passage that a new thread is about.")] = None,
) -> comments.Comment:
    """Starts a thread on an entry, or replies in one, which opens it again."""
    return await commenting.add(*caller(info), entry_id, body, reply_to, as_dict(anchor))


@roots.mutation(Comment, Role.AUTHOR)
async def edit_comment(info: Info, comment_id: CommentId, body: Body) -> comments.Comment:
    """Replaces the text of one's own comment. The earlier text is not kept."""
    return await commenting.edit(*caller(info), comment_id, body)


@roots.mutation(Comment, Role.AUTHOR)
async def resolve_comment(
    info: Info,
    comment_id: CommentId,
    resolved: Annotated[bool, about("False opens the thread again.")] = True,
) -> comments.Comment:
    """Resolves the thread that a comment stands in."""
    return await commenting.resolve(*caller(info), comment_id, resolved=resolved)


@roots.mutation(ID, Role.AUTHOR)
async def delete_comment(info: Info, comment_id: CommentId) -> str:
    """Erases one's own comment, or as an admin anyone's. The rest of its thread stays."""
    return await commenting.delete(*caller(info), comment_id)


@roots.mutation(Entry, Role.EDITOR)
async def assign_entry(
    info: Info,
    entry_id: EntryId,
    person_id: Annotated[ID | None, about("An author or editor. None ends the assignment.")] = None,
) -> entries.Entry:
    """Lets one person edit the entry as if it were their own."""
    return await assigning.assign(*caller(info), entry_id, person_id)


@roots.mutation(Entry, Role.AUTHOR)
async def note_open(
    info: Info,
    entry_id: EntryId,
    is_open: Annotated[bool, about("False says that they have left it.")] = True,
) -> entries.Entry:
    """Puts the caller in the entry's `openBy` for 45 seconds."""
    return await team.note_open(*caller(info), entry_id, is_open=is_open)


@roots.query(NotificationConnection, Role.AUTHOR)
async def notifications(
    info: Info,
    unread: Annotated[bool, about("Only those that are not marked as read.")] = False,
    first: First = 20,
    after: After = None,
) -> Page[Notification]:
    """The caller's inbox of the last 90 days, newest first."""
    return await notifying.inbox(*caller(info), unread, Window(first, after))


@roots.mutation(int, Role.AUTHOR)
async def mark_notifications_read(
    info: Info, ids: Annotated[list[ID] | None, about("Which. By default, all.")] = None
) -> int:
    """Marks the caller's notifications as read, and returns how many were not."""
    return await notifying.mark_read(*caller(info), ids if ids is None else list(ids))


@roots.mutation(Person, Role.AUTHOR)
async def choose_mail(
    info: Info, kinds: Annotated[list[NotificationKind], about("All that are wanted.")]
) -> people.Person:
    """Says which notifications the caller also gets by mail."""
    return await notifying.choose_mail(*caller(info), kinds)
