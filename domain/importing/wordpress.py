"""WordPress exports (WXR 1.0 to 1.2). Each item is parsed alone, so a broken one stops no other."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from html import unescape
from urllib.parse import unquote, urlsplit

from lxml import etree

from domain.content.terms import MAX_DEPTH
from domain.content.typed_fields import FieldSpec, Kind
from domain.core.errors import Invalid, SetupError
from domain.core.slugs import slugify
from domain.importing.html import to_markdown, to_text
from domain.importing.posts import (
    Failed,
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
from domain.importing.wordpress_html import Attachment, Library, as_shown, footnotes

Types = Mapping[str, Mapping[str, FieldSpec]]
MAX_ITEM_BYTES = 64 * 2**20
_CHUNK = 2**20
_TOKEN = re.compile(rb"<!\[CDATA\[|<!--|<item\s*>")
_CLOSERS = {b"<![CDATA[": b"]]>", b"<!--": b"-->"}
_ROOT = re.compile(rb"<rss\b[^>]*>")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True)
_VOCABULARIES = {"category": "category", "post_tag": "tag", "tag": "tag"}
_TERM_FIELDS = {
    "wp:category": ("category_nicename", "cat_name", "category_description", "category_parent"),
    "wp:tag": ("tag_slug", "tag_name", "tag_description", "tag_parent"),
    "wp:term": ("term_slug", "term_name", "term_description", "term_parent"),
}
_NOT_TOPICS = {"nav_menu", "post_format", "wp_theme", "wp_template_part_area", "link_category"}
_DESCRIPTIONS = "_yoast_wpseo_metadesc", "rank_math_description", "_aioseo_description"
_FEEDS = {"feed": "/feed.xml", "feed/rss2": "/feed.xml", "feed/atom": "/atom.xml"}


def read_library(name: str, read: Callable[[int], bytes]) -> Library:
    """A first pass, as a post may come before the attachments and patterns that it shows."""
    pieces = _pieces(name, read)
    blog = _Blog(name, next(pieces)[1].removeprefix(b"\xef\xbb\xbf").lstrip(), Library(), {})
    for line, piece in pieces:
        if b"attachment_url>" in piece or b"wp_block" in piece:
            with suppress(Invalid, ValueError):  # the second pass reports it
                blog.note_in_library(line, piece)
    return blog.library


def read_export(
    name: str,
    read: Callable[[int], bytes],
    library: Library | None = None,
    types: Types | None = None,
) -> Iterator[Found]:
    """`types` has the fields that the product declares for each of its types."""
    pieces = _pieces(name, read)
    last = next(pieces)[1].removeprefix(b"\xef\xbb\xbf").lstrip()
    blog = _Blog(name, last, library or Library(), types or {})
    yield from blog.topics.values()
    yield from blog.lists()
    for line, last in pieces:
        where = f"{name}:{line}"
        yield from attempt(where, blog.read_item, where, line, last)
    if b"</rss>" not in last:
        yield Failed(name, "The file is cut short. Export it again to get the rest.")


def _pieces(name: str, read: Callable[[int], bytes]) -> Iterator[tuple[int, bytes]]:
    """Cut the file before each item, and give each piece with its first line."""
    data, start, position, line = b"", 0, 0, 1
    while True:
        token = _TOKEN.search(data, position)
        closer = _CLOSERS.get(token[0]) if token else None
        if token and not closer:
            yield line, data[start : token.start()]
            line += data.count(b"\n", start, token.start())
            start, position = token.span()
        elif token and closer and (end := data.find(closer, token.end())) >= 0:
            position = end
        elif len(data) - start > MAX_ITEM_BYTES:
            raise SetupError(f"{name}:{line}: An item has at most {MAX_ITEM_BYTES:,} bytes.")
        elif more := read(max(_CHUNK, len(data) - start)):
            data, start, position = data[start:] + more, 0, position - start
        else:
            yield line, data[start:]
            return


class _Blog:
    """What an export says before its first item."""

    def __init__(self, name: str, head: bytes, library: Library, types: Types) -> None:
        self.library, self._types = library, types
        root = _ROOT.search(head)
        if not (root and b"wordpress.org/export/" in root[0]):
            raise SetupError(f"{name} is not a WordPress export (WXR) in UTF-8.")
        self._opening = head[: root.end()]
        try:
            (channel,) = _parse(head if b"</rss>" in head else head + b"</channel></rss>", 0)
        except Invalid as error:
            raise SetupError(f"{name}: {error}") from None
        self._url = _values(channel).get("link", "")
        self._home = urlsplit(self._url).path.rstrip("/")
        self._authors = {
            author.get("author_login"): unescape(author.get("author_display_name", ""))
            for author in map(_values, _children(channel, "wp:author"))
        }
        self._terms: dict[tuple[str, str], list[str]] = {}
        for tag, fields in _TERM_FIELDS.items():
            for term in map(_values, _children(channel, tag)):
                taxonomy = term.get("term_taxonomy") or tag.removeprefix("wp:")
                slug, *details = (term.get(field, "") for field in fields)
                if taxonomy not in _NOT_TOPICS:
                    self._terms.setdefault((_VOCABULARIES.get(taxonomy, taxonomy), slug), details)
        self.topics = {key: self._topic(*key) for key in self._terms}
        self._numbered = [
            Moved(f"{self._home}/?cat={term['term_id']}", topic=topic)
            for term in map(_values, _children(channel, "wp:category"))
            if (topic := self.topics.get(("category", term.get("category_nicename", ""))))
            and term.get("term_id", "").isdecimal()
        ]

    def _topic(self, vocabulary: str, slug: str, name: str = "", depth: int = 1) -> Topic:
        name, description, parent = self._terms.get((vocabulary, slug), (name, "", ""))
        has_parent = (vocabulary, parent) in self._terms and parent != slug and depth < MAX_DEPTH
        return Topic(
            vocabulary,
            unescape(name) or unquote(slug),
            slug_from(unquote(slug)) or None,
            to_text(description) or None,
            self._topic(vocabulary, parent, depth=depth + 1) if has_parent else None,
        )

    def lists(self) -> Iterator[Moved]:
        """The lists and feeds, at WordPress's usual addresses."""
        if not self._url:
            return
        home = self._home
        yield from (Moved(f"{home}/{old}", new) for old, new in _FEEDS.items())
        yield from self._numbered
        for login in filter(None, self._authors):
            path, name = f"{home}/author/{slugify(login)}", self._authors[login] or login
            yield Moved(path, author=name)
            yield Moved(f"{path}/feed", "/feed.xml", author=name)
        for (vocabulary, slug), topic in self.topics.items():
            nested, above = slug, topic.parent
            while above:
                nested, above = f"{above.slug}/{nested}", above.parent
            for path in dict.fromkeys((nested, slug)):
                yield Moved(f"{home}/{vocabulary}/{path}", topic=topic)
                yield Moved(f"{home}/{vocabulary}/{path}/feed", "/feed.xml", topic)

    def note_in_library(self, line: int, piece: bytes) -> None:
        item = self._item(line, piece)
        values = _values(item)
        id = values.get("post_id", "")
        if url := values.get("attachment_url"):
            alt = dict(_metas(item)).get("_wp_attachment_image_alt") or values.get("title", "")
            self.library.attachments[id] = Attachment(
                url, values.get("post_parent", ""), alt, values.get("excerpt:encoded", "")
            )
        elif (values.get("post_type"), values.get("status")) == ("wp_block", "publish"):
            self.library.patterns[id] = values.get("content:encoded", "")

    def _item(self, line: int, piece: bytes) -> etree._Element:
        inside, closed, _ = piece.rpartition(b"</item>")
        document = self._opening + (inside + closed or piece) + b"</rss>"
        (item,) = _parse(document, line - 1 - self._opening.count(b"\n"))
        return item

    def read_item(self, where: str, line: int, piece: bytes) -> Iterator[Found]:
        item = self._item(line, piece)
        values = _values(item)
        kind, status = values.get("post_type") or "post", values.get("status", "").lower()
        if comments := len(_children(item, "wp:comment")):
            yield Skipped("comments", comments)
        if kind not in {"post", "page", *self._types}:
            yield Skipped(f"items of the type {kind}")
        elif status in {"trash", "auto-draft", "inherit"}:
            yield Skipped(f"items with the status {status}")
        else:
            yield from self._post(where, item, values, status)

    def _post(
        self, where: str, item: etree._Element, values: dict[str, str], status: str
    ) -> Iterator[Found]:
        title, html = values.get("title", ""), values.get("content:encoded", "")
        summary, login = values.get("excerpt:encoded", ""), values.get("dc:creator", "")
        slug, password = values.get("post_name", ""), values.get("post_password")
        metas, left, kind = _metas(item), Leftovers(), values.get("post_type") or "post"
        described = (dict(metas).get(key, "") for key in _DESCRIPTIONS)
        description = next(
            (each for each in described if each and not re.search(r"%\w+%", each)), ""
        )
        body = as_shown(html, self.library, values.get("post_id", ""))
        notes = footnotes(html, dict(metas).get("footnotes", ""))
        is_live = status in {"publish", "future"}
        # Until it is published or given a date, its only date is that of its last save.
        dates = [values.get("post_date_gmt", ""), values.get("post_date", "") if is_live else ""]
        date = read_date(next((d for d in dates if d and not d.startswith("0000")), ""))
        place = values.get("guid") or self._url, values.get("post_id") or values.get("link")
        topics = [
            self.topics.get(term) or self._topic(*term, name=each.text or "")
            for each in _children(item, "category")
            if (domain := each.get("domain")) and domain not in _NOT_TOPICS
            if (term := (_VOCABULARIES.get(domain, domain), each.get("nicename", "")))[1]
        ]
        post = Post(
            where=where,
            source="WordPress",
            digest=mark(place, title, html, summary, slug, status, bool(password), str(date)),
            marks=marks_at(place, title, date, html),
            slug=slug_from(unquote(slug) or to_text(title).lower()),
            changes={
                "title": to_text(title),
                "summary": to_text(summary or description) or None,
                "body": to_markdown(body + notes, left),
                "fields": {},
            },
            is_page=values.get("post_type") == "page",
            topics=topics,
            authors=[self._authors.get(login) or login],
            published_at=date,
            draft=not is_live,
            type="" if kind == "post" else kind,
            origin=self._url,
        )
        if password:
            post.keep_private("protected by a password")
        elif status == "private":
            post.keep_private("private")
        elif status == "future" and not date:
            post.keep_back("It is scheduled without a date")
        post.warnings += left.warnings("")
        link = urlsplit(values.get("link", ""))
        post.old_paths = [link.path] if link.path and not link.query else []
        for key, value in metas:
            if key == "_wp_old_slug" and slug and post.old_paths:
                post.old_paths.append(value.join(link.path.rsplit(slug, 1)))
            elif key in {"_yoast_wpseo_canonical", "rank_math_canonical_url"}:
                post.changes["canonical_url"] = value or None
            elif (key, value) == ("_yoast_wpseo_meta-robots-noindex", "1"):
                post.changes["noindex"] = True
            elif key == "rank_math_robots":
                post.changes["noindex"] = "noindex" in value
            elif key == "_thumbnail_id" and (picture := self.library.attachments.get(value)):
                post.changes["fields"] |= {"image": picture.url, "image_alt": picture.alt}
            elif key in self._types.get(kind, ()):
                post.changes["fields"][key] = self._field(self._types[kind][key], value)
            elif not key.startswith("_") and key != "footnotes":
                yield Skipped("custom fields")
        if (id := values.get("post_id", "")).isdecimal() and self._url:
            keys = ("p", "page_id") if post.is_page else ("p",)
            post.old_paths += (f"{self._home}/?{key}={id}" for key in keys)
        yield post

    def _field(self, spec: FieldSpec, value: str) -> str | list[str] | None:
        """A file is named by its attachment's number. Several are in commas, or as PHP has them."""
        if Kind.MEDIA not in {spec.type, spec.of} or not value:
            return value or None
        ids = re.findall(r'i:\d+;(?:s:\d+:"|i:)(\d+)', value) or value.split(",")
        known = self.library.attachments
        urls = [known[id].url if id in known else id for id in map(str.strip, ids)]
        return urls if spec.of else urls[0]


def _metas(item: etree._Element) -> list[tuple[str, str]]:
    return [
        (meta.get("meta_key", ""), meta.get("meta_value", ""))
        for meta in map(_values, _children(item, "wp:postmeta"))
    ]


def _parse(document: bytes, lines_before: int) -> etree._Element:
    """WordPress writes control characters that XML forbids, so they are dropped."""
    try:
        return etree.fromstring(document.translate(None, _CONTROLS), _PARSER)
    except etree.XMLSyntaxError as error:
        problem = re.sub(r",? line \d+(, column \d+)?", "", error.msg)
        raise Invalid(f"line {(error.lineno or 1) + lines_before}", problem) from None


def _name(element: etree._Element) -> str:
    """By prefix, because the namespaces differ from one version to the next."""
    name = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{name}" if element.prefix else name


def _children(parent: etree._Element, name: str) -> list[etree._Element]:
    alike = parent.iterchildren("{*}" + name.rpartition(":")[2])
    return [child for child in alike if _name(child) == name]


def _values(parent: etree._Element) -> dict[str, str]:
    return {_name(child).removeprefix("wp:"): _content(child).strip() for child in parent}


def _content(element: etree._Element) -> str:
    """Some exporters leave a body's HTML unescaped, and it parses as elements."""
    if len(element) and str(element.tag).endswith("}encoded"):
        return (element.text or "") + "".join(etree.tostring(c, encoding=str) for c in element)
    return element.text or ""
