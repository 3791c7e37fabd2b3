"""Comments, and the people around an entry."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from domain.accounts import people
from domain.content import entries
from domain.core.paging import Page, Window
from domain.editing import comments, passages
from schema.accounts.people import Person, named_by
from schema.core.connections import connection
from schema.core.context import Info, caller
from schema.core.fields import After, First, about, field, given, relation
from services.accounts.people import by_id
from services.editing import commenting, team

strawberry.enum(comments.CommentKind, description="A comment, or the note of a review's step.")
Entries = list[entries.Entry]


async def comments_of(
    root: Entries,
    info: Info,
    resolved: Annotated[bool | None, about("Only those of resolved, or of open, threads.")] = None,
    first: First = 50,
    after: After = None,
) -> list[Page[comments.Comment]]:
    ids = [entry.id for entry in root]
    return await commenting.pages(info.context.product, ids, resolved, Window(first, after))


async def assignees(root: Entries, info: Info) -> list[people.Person | None]:
    return await named_by([entry.assignee for entry in root], info)


async def colleagues_of(root: Entries, info: Info) -> list[list[people.Person]]:
    return await info.context.product.read(team.colleagues, info.context.product, root)


async def others_in(root: Entries, info: Info) -> list[list[people.Person]]:
    return await team.others_in(*caller(info), [entry.id for entry in root])


async def _passages(root: list[comments.Comment], info: Info) -> list[passages.Passage | None]:
    return await commenting.passages_now(info.context.product, root)


async def _mentions(root: list[comments.Comment], info: Info) -> list[list[people.Person]]:
    found = await by_id(info.context.product, (id for each in root for id in each.mentions))
    return [[found[id] for id in each.mentions if id in found] for each in root]


@strawberry.type(description="A part of the head's body. Offsets count Unicode code points.")
class Passage:
    start: int = field("Where it starts.")
    end: int = field("Where the text after it starts.")
    text: str = field("As it reads now.")


@strawberry.input(description="The passage of the body that a thread is about.")
class AnchorInput:
    quote: str = strawberry.field(description="Its exact text.")
    revision: int | None = given("The revision that has it. By default, the head.")
    near: int | None = given("Roughly where it starts, should it occur more than once.")


@strawberry.type(description="What someone said about an entry. Readers never get it.")
class Comment:
    id: strawberry.ID = field("`cmt_` and a ULID.")
    thread_id: strawberry.ID = field("The id of the comment that started its thread.")
    kind: comments.CommentKind = field("Whether it is a review's note.")
    author: str = field("The id of whoever wrote it.")
    author_name: str = field("Their name at the time.")
    body: str = field("Plain text.")
    revision: int = field("The revision that it quotes or reviews, or else the head at the time.")
    created_at: datetime = field("When it was written.")
    edited_at: datetime | None = field("When its writer last changed it.")
    resolved: bool = field("Whether its thread is resolved.")
    mentions: list[Person] = relation(_mentions, "Whom it names with an @.")
    quote: str | None = field("The passage that it is about, as that read at the time.")
    passage: Passage | None = relation(
        _passages, "Where the head has that passage. Null once it is cut.", cost=100
    )


CommentConnection: Any = connection(Comment)
