"""Ghost's JSON exports, which are a dump of its tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import IO, Any

import ijson  # type: ignore[import-untyped]

from domain.content.states import Visibility
from domain.core.errors import SetupError
from domain.core.json_values import without_none
from domain.core.times import read_instant
from domain.importing.ghost_bodies import markdown_of
from domain.importing.html import to_text
from domain.importing.posts import (
    Found,
    Moved,
    Post,
    Skipped,
    Topic,
    attempt,
    mark,
    marks_at,
    read_date,
    slug_from,
)
from domain.importing.shelf import Leftovers

Row = dict[str, Any]
_OWN_ORIGIN = "__GHOST_URL__"
_SMALL_TABLES = {"tags", "users", "settings", "posts_meta", "posts_tags", "posts_authors"}


def read_export(name: str, rewound: Callable[[], IO[bytes]], origin: str = "") -> Iterator[Found]:
    """The file is read twice, as the posts are many and come before what they refer to."""
    try:
        tables, posts = _small_tables(rewound())
        blog = _Blog(tables, origin)
    except (ijson.JSONError, UnicodeError) as error:
        raise SetupError(f"{name} is not valid JSON: {' '.join(str(error).split())}") from None
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise SetupError(f"{name} is not a Ghost export, with data.posts: {error!r}") from None
    yield from blog.topics.values()
    yield from blog.lists()
    if internal := len(tables["tags"]) - len(blog.topics):
        yield Skipped("internal tags", internal)
    for n, row in enumerate(ijson.items(rewound(), posts, use_float=True)):
        where = f"{name}:posts[{n}]"
        yield from attempt(where, blog.read_post, where, row)


def _small_tables(file: IO[bytes]) -> tuple[dict[str, list[Row]], str]:
    """Return them, and the path to each post."""
    roots = "data.", "db.item.data."
    names = {f"{root}{name}.item": name for root in roots for name in _SMALL_TABLES}
    tables: dict[str, list[Row]] = {name: [] for name in _SMALL_TABLES}
    row, posts = None, None
    for prefix, event, value in ijson.parse(file, use_float=True):
        if event == "start_map" and prefix in names:
            row = ijson.ObjectBuilder()
        if row:
            row.event(event, value)
            if event == "end_map" and prefix in names:
                tables[names[prefix]].append(row.value)
                row = None
        elif event == "start_array" and prefix.removesuffix("posts") in roots:
            posts = f"{prefix}.item"
    if posts is None:
        raise KeyError("posts")
    return tables, posts


class _Blog:
    def __init__(self, tables: dict[str, list[Row]], origin: str) -> None:
        self._origin = origin
        self._rows = rows = tables
        self.topics = {
            str(tag.get("id", n)): Topic(
                "tag",
                str(tag["name"]),
                slug_from(tag.get("slug") or "") or None,
                str(tag.get("description") or "") or None,
            )
            for n, tag in enumerate(rows["tags"])
            if tag.get("visibility") != "internal"
            and not str(tag.get("name") or "#").startswith("#")
        }
        self._names = {str(user.get("id")): user.get("name") or "" for user in rows["users"]}
        self._meta = {str(meta.get("post_id")): meta for meta in rows["posts_meta"]}
        self._tags = self._links("posts_tags", "tag_id")
        self._authors = self._links("posts_authors", "author_id")
        settings = {setting.get("key"): setting.get("value") for setting in rows["settings"]}
        self._is_private = str(settings.get("is_private")).lower() == "true"

    def lists(self) -> Iterator[Moved]:
        yield Moved("/rss", "/feed.xml")
        for topic in (each for each in self.topics.values() if each.slug):
            yield Moved(f"/tag/{topic.slug}", topic=topic)
            yield Moved(f"/tag/{topic.slug}/rss", "/feed.xml", topic)
        for user in (each for each in self._rows["users"] if each.get("slug")):
            path, name = f"/author/{user['slug']}", str(user.get("name") or "")
            yield Moved(path, author=name)
            yield Moved(f"{path}/rss", "/feed.xml", author=name)

    def _whole(self, url: str | None) -> str | None:
        return url.replace(_OWN_ORIGIN, self._origin) if url else None

    def _links(self, table: str, column: str) -> dict[str, list[str]]:
        links = defaultdict(list)
        for row in sorted(self._rows[table], key=lambda row: int(row.get("sort_order") or 0)):
            links[str(row.get("post_id"))].append(str(row.get(column)))
        return links

    def read_post(self, where: str, row: Row) -> Iterator[Post]:
        id = str(row.get("id"))
        row = self._meta.get(id, {}) | without_none(row)
        title, slug, status = str(row.get("title", "")), str(row.get("slug", "")), row.get("status")
        date, left = _time(row.get("published_at")), Leftovers()
        body = markdown_of(row, lambda text: text.replace(_OWN_ORIGIN, self._origin), left)
        place, audience = row.get("uuid") or (id, slug), row.get("visibility") or "public"
        image = self._whole(row.get("feature_image") or row.get("image"))
        picture = {
            "image": image,
            "image_alt": row.get("feature_image_alt"),
            "image_caption": to_text(row.get("feature_image_caption") or ""),
        }
        post = Post(
            where=where,
            source="Ghost",
            digest=mark(place, title, slug, status, audience, str(date), row.get("html") or body),
            marks=marks_at(place, title, date, body),
            slug=slug_from(slug or title.lower()),
            changes={
                "title": title,
                "summary": row.get("custom_excerpt") or row.get("meta_description"),
                "body": body,
                "canonical_url": self._whole(row.get("canonical_url")),
                "fields": {key: each for key, each in picture.items() if image and each},
            },
            is_page=row.get("type") == "page" or row.get("page") in (1, "1"),
            topics=[self.topics[tag] for tag in self._tags.get(id, ()) if tag in self.topics],
            authors=[
                self._names.get(author, "")
                for author in self._authors.get(id) or [str(row.get("author_id"))]
            ],
            published_at=date,
            draft=status not in {"published", "scheduled"} or (status == "scheduled" and not date),
            visibility=Visibility.PUBLIC if audience == "public" else Visibility.GATED,
            old_paths=[f"/{slug}"] if slug else [],
            origin=self._origin,
            warnings=left.warnings(""),
        )
        if status not in {"published", "scheduled", "draft", "sent"}:
            post.keep_back(f"Its status is {status!r}")
        if self._is_private:
            post.keep_private("from a site with a password")
        elif status == "sent" or row.get("email_only"):
            post.keep_private("only for e-mail")
        elif audience not in {"public", "members"}:
            post.keep_private("for paying members")
        elif "<!--kg-gated-block:begin" in row.get("html", ""):
            post.keep_private("in part for members only")
        yield post


def _time(value: object) -> datetime | None:
    """Ghost counts milliseconds. Other tools count seconds, which would be a time before 1974."""
    if type(value) is int:
        return read_instant(value * 1000 if 0 < value < 10**11 else value)
    return read_date(str(value or ""), "published_at")
