"""Attachments, media objects and comment threads."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from domain.blocks.settings import fill
from domain.editing import media
from domain.live.publications import Publication
from schema.context import Info
from schema.fields import about, computed, field, grouped

strawberry.enum(media.MediaState, description="What is known of a media object.")
Attachments = list[list[media.Attachment]]


async def _attachments(root: list[Any], info: Info) -> Attachments:
    product, ids = info.context.product, [each.id for each in root]
    found = await product.read(product.media.attachments, ids)
    return grouped(ids, ((each.entry_id, each) for each in found))


async def entry_attachments(
    root: list[Any],
    info: Info,
    revision: Annotated[int | None, about("Only this revision's, and the whole entry's.")] = None,
    state: Annotated[media.MediaState | None, about("Only those in this state.")] = None,
) -> Attachments:
    def wanted(each: media.Attachment) -> bool:
        return (revision is None or each.belongs_to(revision)) and state in {None, each.state}

    return [list(filter(wanted, its)) for its in await _attachments(root, info)]


async def live_attachments(root: list[Publication], info: Info) -> Attachments:
    pairs = zip(root, await _attachments(root, info), strict=True)
    return [[each for each in its if each.belongs_to(shown.revision)] for shown, its in pairs]


async def thread_ids(root: list[Any], info: Info) -> list[str | None]:
    product = info.context.product
    found = await product.read(product.discussions.get, [each.id for each in root])
    return [found.get(each.id) for each in root]


def _url(root: media.Attachment, info: Info) -> str | None:
    template = info.context.product.config.rendering.media_url
    return None if root.state is media.MediaState.BROKEN else fill(template, root.media_id)


def _html(root: media.Attachment, info: Info) -> str:
    return root.figure(info.context.product.config.rendering.media_url)


@strawberry.type(description="A media object that belongs to an entry, or to one revision of it.")
class Attachment:
    id: strawberry.ID = field("Pass it to `detachMedia`.")
    media_id: strawberry.ID = field("The object's id.")
    revision: int | None = field("Null if it belongs to the whole entry.")
    role: str = field("What it is for, such as `cover`.")
    variant: str | None = field("Which rendition to show.")
    position: int = field("Lower comes first.")
    alt: str | None = field("Plain text.")
    caption: str | None = field("Plain text.")
    state: media.MediaState = field("What is known of the object.")
    url: str | None = computed(_url, "Null if it is broken, or `rendering.media_url` is not set.")
    html: str = computed(_html, "A figure with the image, or with a notice that it is gone.")


@strawberry.type(description="An object in a media service.")
class MediaObject:
    id: strawberry.ID = field("The object's id.")
    state: media.MediaState = field("What is known of it.")
    reason: str | None = field("Why it is broken.")
    checked_at: datetime | None = field("When the last clear evidence came.")


@strawberry.type(description="What asking about one object gave.")
class MediaCheck:
    media_id: strawberry.ID = field("The object's id.")
    state: media.MediaState | None = field("Null if the check failed, which changes nothing.")
    reason: str | None = field("Why it is broken, or why the check failed.")


@strawberry.type(description="An entry's thread in the comment service.")
class Thread:
    id: strawberry.ID = field("Its id there.")
    created: bool = field("Whether this call made it.")
    cached: bool = field("Whether it was already stored.")
