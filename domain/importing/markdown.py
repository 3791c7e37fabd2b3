"""One Markdown file as a post."""

import posixpath
import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from fnmatch import fnmatch
from pathlib import PurePath
from typing import Any

from domain.content.html_comments import without_comments
from domain.content.states import Visibility
from domain.core.errors import Invalid
from domain.importing.frontmatter import FrontMatter
from domain.importing.posts import (
    Post,
    Skipped,
    Topic,
    mark,
    marks_at,
    read_date,
    read_local_date,
    slug_from,
)
from domain.importing.sites import Generator, Place, Site

_LIVE = {"", "publish", "published", "public", "live", "future", "scheduled"}
_DATE_KEYS = "publishdate", "pubdate", "pubdatetime", "publish_date", "published_at", "publishedat"
_LESSER_DATE_KEYS = "date", "datepublished", "created", "added", "lastmod", "updated", "modified"
_PICTURE_KEYS = (
    "image",
    "heroimage",
    "featured_image",
    "featuredimage",
    "cover",
    "ogimage",
    "images",
)


def read_post(
    site: Site, path: PurePath, where: str, text: str, inherited: dict[str, Any] | None = None
) -> Post | Skipped:
    """Its body is as the file has it. `inherited` is front matter from the folders above."""
    given = site.defaults(path) | cascaded(site, site.settings.get("cascade"), path)
    matter, place = FrontMatter(text, given | (inherited or {})), site.place(path)
    if not site.reads(path):
        return Skipped("files that Jekyll does not render")
    title, body, slug = " ".join(matter.take("title")), matter.body, matter.first("slug")
    if place.is_section and not body.strip():
        return Skipped("section indexes without text")
    if not (body.strip() or title or matter.get("redirect_to")):
        return Skipped("empty files", where=where if matter.is_present else "")
    if site.generator is Generator.JEKYLL and place.is_page and not matter.is_present:
        return Skipped("files that Jekyll does not render")

    warnings: list[str] = []
    own_date = str(matter.get("date") or "")
    is_dated = re.search(r"\d{4}", str(matter.get("published")))
    published = matter.first("published") if is_dated else ""
    written = matter.first(*_DATE_KEYS) or published or matter.first(*_LESSER_DATE_KEYS[:4])
    written = written or ("" if place.date else matter.first(*_LESSER_DATE_KEYS))
    if site.generator is Generator.ELEVENTY and written.lower().endswith(("created", "modified")):
        written = ""
    local = _date(written, place.date, site.zone, warnings)
    date = local and local.astimezone(UTC)
    name = place.name, place.date, place.language
    post = Post(
        where=where,
        source=site.generator.value,
        digest=mark(name, text),
        marks=marks_at(str(path), title, date, body),
        traces=[mark(name, body)] if body.strip() else [],
        slug=slug_from(slug or place.name),
        changes={"title": title, "body": body},
        is_page=place.is_page or "page" in (matter.get("layout"), matter.get("type")),
        topics=list(_topics(site, matter)),
        authors=matter.take("author", "authors"),
        published_at=date,
        withdrawn_at=read_date(
            matter.first("expirydate", "unpublishdate"), "expiryDate", site.zone
        ),
        type=str(matter.get("type") or "".join(place.folders[-1:])).lstrip("_"),
        language=place.language or (site.default_language if site.languages else None),
        translation_key=mark(
            str(site.root), matter.first("translationkey") or (place.folders, place.stem)
        ),
        warnings=warnings,
    )
    is_routed = bool({*place.folders[1:2]} & {*site.routes})
    if route := None if is_routed else site.shown_at.get(path):
        post.is_page, post.changes["title"] = True, title or place.name.capitalize()
    post.keeps_slug = bool(slug) or not site.is_translation(place)
    _restrict(post, matter)
    matter.take("render_with_liquid")
    post.is_withheld = post.draft
    post.draft |= not site.serves(path) or matter.get("permalink") is False
    if site.generator is Generator.JEKYLL and not (place.is_page or date or post.draft):
        post.keep_back("It has no date, without which Jekyll serves no post")
    if site.routes and place.folders[0] != "pages" and not (is_routed or route):
        post.keep_back("No route that was found gives its collection pages")
    # A whole URL is a link to elsewhere, and stays among the fields.
    keys = [key for key in ("permalink", "url", "path") if "://" not in str(matter.get(key))]
    _locate(
        post, matter, site, place, matter.first(*keys), slug, _shown_date(site, own_date, local)
    )
    if route:
        post.old_paths = [f"{site.prefix}/{route}/"]
    pictures = (_picture(matter.get(key)) for key in _PICTURE_KEYS)
    picture = {"image": image} if (image := next(filter(None, pictures), "")) else {}
    post.changes |= {
        "summary": without_comments(matter.first("summary", "description", "excerpt")) or None,
        "canonical_url": matter.first("canonical_url", "canonicalurl", "canonical") or None,
        "noindex": matter.flag("noindex") | ("noindex" in " ".join(matter.take("robots")).lower()),
        "fields": ({"language": place.language} if place.language else {})
        | matter.rest()
        | picture,
    }
    return post


def cascaded(site: Site, cascade: object, path: PurePath) -> dict[str, Any]:
    """The front matter that Hugo's `cascade` gives to a file. The first rule to set a key wins."""
    given: dict[str, Any] = {}
    for rule in _rules(cascade):
        place = site.place(path)
        target = rule.get("target") or rule.get("_target") or {}
        facts = {
            "path": "/".join(("", *place.folders, place.stem)).lower(),
            "kind": "section" if place.is_section else "page",
            "lang": place.language or site.default_language,
            "environment": "production",
        }
        if all(_matches(fact, target.get(key, "*")) for key, fact in facts.items()):
            given = {key: rule[key] for key in rule if key not in {"target", "_target"}} | given
    return given


def _picture(value: object) -> str:
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, ("path", "src", "url", "image", "feature"))), "")
    if isinstance(value, list):
        value = value[0] if value else ""
    return value if isinstance(value, str) and "." in value else ""


def _matches(address: str, glob: str) -> bool:
    return any(fnmatch(address, each.strip().lower()) for each in glob.strip("{}").split(","))


def _rules(cascade: object) -> list[dict[str, Any]]:
    rules = cascade if isinstance(cascade, list) else [cascade]
    return [rule for rule in rules if isinstance(rule, dict)]


def _unbuilt(values: FrontMatter | dict[str, object]) -> bool:
    build = values.get("build") or values.get("_build")
    return isinstance(build, dict) and build.get("render") in {False, "never", "link"}


def _restrict(post: Post, matter: FrontMatter) -> None:
    status, visibility = matter.first("status").lower(), matter.first("visibility").lower()
    unpublished = [
        matter.flag("draft"),
        matter.flag("headless"),
        not matter.flag("published", True),
        not matter.flag("publish", True),
        not matter.flag("render", True),
        _unbuilt(matter),
    ]
    post.draft |= any(unpublished) or status == "draft"
    if status not in _LIVE | {"draft", "private"}:
        post.keep_back(f"Its status is {status!r}")
    elif status in {"future", "scheduled"} and not post.published_at:
        post.keep_back("It is scheduled without a date")
    if matter.flag("hidden") | matter.flag("unlisted") or visibility == "unlisted":
        post.visibility = Visibility.UNLISTED
    if matter.take("password"):
        post.keep_private("protected by a password")
    elif (
        matter.flag("private")
        or status == "private"
        or visibility not in {"", "public", "unlisted"}
    ):
        post.keep_private("private")


def _locate(
    post: Post,
    matter: FrontMatter,
    site: Site,
    place: Place,
    own: str,
    slug: str,
    date: datetime | None,
) -> None:
    """Note where it used to be served. An alias without a first slash lies beside it."""
    categories = "/".join(each.name for each in post.topics if each.vocabulary == "category")
    own = "" if own.lower() == "false" else own
    title = post.changes["title"]
    address = site.address(place, own, date, slug=slug, title=title, categories=categories)
    beside = (
        posixpath.dirname((address or "").rstrip("/")) if site.generator is Generator.HUGO else ""
    )
    aliases = matter.take("redirect_from", "aliases")
    post.old_paths = [address] if address else []
    if address and site.generator is Generator.JEKYLL and address.endswith(".html"):
        post.old_paths.append(address.removesuffix(".html"))  # as GitHub Pages serves it too
    if not (address or post.draft or site.generator is Generator.UNKNOWN):
        post.warnings.append("Its old address is not known, and gets no redirect.")
    post.old_paths += [
        each if "://" in each else posixpath.join(beside or "/", each) for each in aliases
    ]
    post.old_paths += [
        site.prefix + each for each in post.old_paths if site.prefix and each[0] == "/"
    ]


def _topics(site: Site, matter: FrontMatter) -> Iterator[Topic]:
    for vocabulary, plural in site.taxonomies.items():
        is_text = isinstance(matter.get(plural), str)
        # A site's own stay among the fields too, as the product may lack the vocabulary.
        read = matter.take if vocabulary in {"category", "tag"} else matter.texts
        names = read(plural)
        if is_text and names:
            # To Jekyll, a space parts two terms. To Hugo and Zola it does not.
            by_space = "," not in names[0] and site.generator in {
                Generator.JEKYLL,
                Generator.UNKNOWN,
            }
            names = names[0].split(None if by_space else ",")
        for name in [*(read(vocabulary) if vocabulary != plural else ()), *names]:
            if name.strip():
                yield Topic(vocabulary, name.strip())


def _date(written: str, from_name: str, zone: tzinfo, warnings: list[str]) -> datetime | None:
    """Prefer the front matter's date to that of the file's name."""
    try:
        return read_local_date(written or from_name, zone=zone)
    except Invalid:
        if not (written and from_name):
            raise
    warnings.append(f"The date {written!r} is unclear; used {from_name} from the name.")
    return read_local_date(from_name, zone=zone)


def _shown_date(site: Site, own: str, published: datetime | None) -> datetime | None:
    """The date in an address. Jekyll's is in the site's zone, and the others' is as written."""
    try:
        date = read_local_date(own, zone=site.zone) or published
    except Invalid:
        date = published
    is_zoned = site.generator is Generator.JEKYLL and site.settings.get("timezone")
    return date.astimezone(site.zone) if date and is_zoned else date
