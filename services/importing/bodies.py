"""A site's body as Masthead's Markdown: its templates rendered, its links led to their targets."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

import yaml

from domain.content.html_comments import without_comments
from domain.core.errors import Refusal
from domain.importing import blocks, dialects, links, shortcodes
from domain.importing.frontmatter import FrontMatter
from domain.importing.html import to_markdown
from domain.importing.liquid import MAX_INCLUDES, TEMPLATE, Liquid
from domain.importing.nunjucks import Nunjucks
from domain.importing.posts import Moved, Post, Source, addresses_in, with_addresses
from domain.importing.raw_html import markdown_to_html, without_html
from domain.importing.shelf import Leftovers
from domain.importing.sites import Generator, Site
from domain.publishing.paths import split_path
from services.importing.site_settings import PARSERS, file_within, read_text

_PAGES = ".md", ".markdown", ".mdx", ".html", ".njk", ".liquid"
_LOCAL_LINK = re.compile(r"\][(:](?!\s*https?://)")
_DATA = ".txt", ".csv", ".tsv", ".json", ".ics", ".zip"
_PUBLIC_FOLDERS = "static", "public", "assets"


class _Lazy(dict[str, Any]):
    """Works out a further value only if a template asks for it."""

    def __init__(self, known: dict[str, Any], further: Callable[[str], Any]) -> None:
        super().__init__(known)
        self._further = further

    def __missing__(self, key: str) -> Any:
        return self._further(key)


class Bodies:
    def __init__(
        self,
        site: Site,
        files: Callable[[], list[Path]],
        post_at: Callable[[Path], Post | None],
        media_fields: Collection[str],
    ) -> None:
        self._media_fields = {"image", *media_fields}
        self._site, self._files, self._post_at = site, files, post_at
        self._root, self._home = Path(site.root), Path(site.home)
        self._liquid = Liquid(self._include, self._named)
        self._nunjucks = Nunjucks(self._include, self._named)
        self._path = self._root
        self._moved: list[Moved] = []
        self._missing: list[str] = []
        self._left, self._contents = Leftovers(), 0
        self._within: list[Path] = []

    def convert(self, path: Path, text: str, post: Post) -> list[Moved]:
        """Rewrite the post, and return the redirects that its links count on."""
        self._path, self._moved, self._missing, left = path, [], [], Leftovers()
        self._left, self._contents = left, 0
        generator, body = self._site.generator, self._expand(text, post, left)
        if path.suffix in {".html", ".njk", ".liquid"}:
            body = to_markdown(body, left)
        else:
            body = dialects.without_mdx(body, left) if path.suffix == ".mdx" else body
            body = dialects.without_kramdown(body, left) if generator is Generator.JEKYLL else body
            body = body if generator is Generator.UNKNOWN else dialects.with_dollars(body)
            body = without_html(body, left, shows_blocks=self._site.shows_html)
            body = dialects.with_callouts(dialects.with_code_titles(body), left)
            body = dialects.with_heading_ids(body, only_linked=generator is Generator.UNKNOWN)
        post.origin = self._site.url
        if _LOCAL_LINK.search(body) or (post.origin and urlsplit(post.origin).netloc in body):
            body = links.rewrite(body, lambda url, shown: self._link(post, url, shown))
        post.changes["body"] = body
        fields = post.changes["fields"]
        for key in self._media_fields & fields.keys():
            fields[key] = with_addresses(fields[key], lambda url: self._link(post, url, True))
        post.warnings += left.warnings(text)
        for name in dict.fromkeys(self._missing):
            line = text.count("\n", 0, max(text.find(name), 0)) + 1
            post.warnings.append(f"Line {line}: No page or file is at {name}.")
        return self._moved

    def _expand(self, text: str, post: Post, left: Leftovers) -> str:
        body: str = post.changes["body"]
        if not TEMPLATE.search(body):
            return body
        values = FrontMatter(text, self._site.defaults(self._path)).values
        match self._site.generator:
            case Generator.HUGO:
                shared = {k.lower(): v for k, v in self._site.settings.get("params", {}).items()}
                return shortcodes.expand_hugo(
                    body, left, self._named, shared | values, self._shortcode
                )
            case Generator.ZOLA:
                return shortcodes.expand_zola(body, left)
            case Generator.JEKYLL if values.get("render_with_liquid") is not False:
                given = {"site": self._jekyll_site, "page": values | _seen(post)}
                return self._liquid.render(body, given, left)
            case Generator.ELEVENTY if values.get("templateengineoverride") not in {"md", False}:
                engines = values.get("templateengineoverride") or self._path.suffix
                engines = self._site.settings["engine"] if engines == ".md" else str(engines)
                engine = self._nunjucks if "njk" in engines else self._liquid
                return engine.render(body, self._data | values | {"page": _seen(post)}, left)
        return body

    def _shortcode(self, name: str) -> str | None:
        """The site's own template, else its theme's."""
        themes = addresses_in(self._site.settings.get("theme"))
        homes = [self._home, *(self._home / "themes" / theme for theme in themes)]
        places = (h / f"layouts/{s}shortcodes/{name}.html" for h in homes for s in ("_", ""))
        found = (file_within(self._home, place) for place in places)
        return next((read_text(file) for file in found if file), None)

    @cached_property
    def _jekyll_site(self) -> dict[str, Any]:
        """Its addresses have no origin, so that they lead here."""
        known = self._site.settings | {"url": "", "baseurl": "", "data": self._data}
        return _Lazy(known, lambda key: self._lists[key])

    @cached_property
    def _lists(self) -> dict[str, Any]:
        """The posts, by term too, and the documents of each collection."""
        lists: dict[str, Any] = {"posts": [], "tags": {}, "categories": {}}
        now, dated = datetime.now(UTC), []
        for file in self._files():
            if not (post := self._post_at(file)) or (post.published_at or now) > now:
                continue
            if not (post.draft or post.is_page):
                dated.append((post.published_at or now, file, post))
            elif post.is_page and not post.is_withheld:
                folder = file.relative_to(self._root).parts[0]
                name = folder[1:] if folder[0] == "_" else "pages"
                if file.name[0] != "_":  # Jekyll does not read such a file
                    lists.setdefault(name, []).append(self._document(file, post))
        for _, file, post in sorted(dated, key=lambda each: each[:2], reverse=True):
            lists["posts"].append(seen := self._document(file, post))
            for topic in post.topics:
                plural = "tags" if topic.vocabulary == "tag" else "categories"
                lists[plural].setdefault(topic.name, []).append(seen)
        return lists

    def _document(self, file: Path, post: Post) -> dict[str, Any]:
        matter = FrontMatter(read_text(file), self._site.defaults(file)).values
        values = matter | _seen(post)

        def content(key: str) -> str:
            if key != "content":
                raise KeyError(key)
            return self._content(file, values)

        return _Lazy(values, content)

    def _content(self, file: Path, values: dict[str, Any]) -> str:
        """The text of a document that the page shows, in the page's markup."""
        self._contents += 1
        if file in (self._path, *self._within) or self._contents > MAX_INCLUDES:
            return ""
        self._within.append(file)
        try:
            given = {"site": self._jekyll_site, "page": values}
            text = FrontMatter(read_text(file)).body
            text = Liquid(self._include, self._named).render(text, given, self._left)
        finally:
            self._within.pop()
        # A filter could cut a comment open.
        text = without_comments(dialects.without_kramdown(text, self._left))
        is_converted = self._path.suffix == ".html" != file.suffix
        return markdown_to_html(text) if is_converted else f"\n\n{text}\n\n"

    @cached_property
    def _data(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for folder in {self._home / "_data", self._root / "_data"}:
            for path in folder.rglob("*"):
                if path.suffix in PARSERS and file_within(self._home, path):
                    holder = data
                    for name in path.relative_to(folder).parts[:-1]:
                        holder = holder.setdefault(name, {})
                    try:
                        holder[path.stem] = PARSERS[path.suffix](read_text(path))
                    except (Refusal, ValueError, yaml.YAMLError):
                        self._missing.append(f"_data/{path.name} that can be read")
        return data

    def _include(self, name: str, is_beside: bool) -> str | None:
        folders = (
            [self._path.parent]
            if is_beside
            else [self._root / "_includes", self._home / "_includes"]
        )
        found = (file_within(self._home, folder / name) for folder in folders)
        return next((read_text(file) for file in found if file), None)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        names: dict[str, list[Path]] = {}
        for path in self._files():
            own = path.parent.name if path.stem in {"index", "_index"} else path.stem
            names.setdefault(own.lower(), []).append(path)
        return names

    def _named(self, name: str) -> str | None:
        """The address of what a `ref`, a `post_url` or a `link` names."""
        bare, top = name.strip("/"), Path(self._site.content_of(self._path))
        for folder in (top,) if name.startswith("/") else (self._path.parent, top):
            for end in ("", ".md", "/index.md", "/_index.md"):
                if file := file_within(self._home, folder / f"{bare}{end}"):
                    return self._address(file) or "/" + file.relative_to(self._home).as_posix()
        last = re.sub(r"(?:/_?index)?\.(?:md|markdown|html)$", "", bare).rpartition("/")[2]
        for file in self._by_name.get(last.lower(), ()):
            return self._address(file)
        self._missing.append(name)
        return None

    def _address(self, file: Path) -> str | None:
        """Its old address, which leads to its entry whatever slug that gets."""
        if file.suffix not in _PAGES or not file.is_relative_to(self._root):
            return None
        if file.parent == self._root and file.stem in {"index", "_index"} and file.suffix != ".md":
            return "/"
        if not (post := self._post_at(file)):
            place = self._site.place(file)
            home = self._site.prefix + self._site.language_prefix(place)
            return "/".join((home, *place.folders, place.stem, "")) if place.is_section else None
        if post.old_paths:
            return quote(post.old_paths[0], safe="/%:+~@,")
        path = quote(f"/{self._root.name}/{file.relative_to(self._root).as_posix()}")
        self._moved.append(Moved(path, where=post.where))
        return path

    def _link(self, post: Post, url: str, is_image: bool) -> str:
        own = re.sub("^https?:", "", self._site.url)
        local = re.sub(rf"^(?:https?:)?{re.escape(own)}(?=/)", "", url) if "//" in own else url
        path, rest = split_path(local)
        if not path or re.match(r"//|[a-zA-Z][\w+.-]*:", path):
            return url
        name = unquote(path)
        here = post.old_paths[0] if post.old_paths else ""
        served = urlsplit(urljoin(here, path)).path if here or path[0] == "/" else ""
        file = self._file(name, unquote(served))
        if file and (address := self._address(file)):
            return address + rest
        if file and file.suffix not in _PAGES:
            if self._site.withholds(file):
                self._missing.append(url)
                return url
            new = blocks.destination(local if served == path or not served else served + rest)
            post.files[new] = Source(file, old_path=served)
            return new
        if (is_image or name.endswith(_PAGES[:3])) and local == url:
            self._missing.append(url)
        return blocks.destination(served + rest) if served and served != path else url

    def _file(self, name: str, served: str) -> Path | None:
        """Look beside the page, and then wherever the site serves files from."""
        if alias := re.match(r"[@~]/", name):
            top = self._home / "src" if self._site.generator is Generator.ASTRO else self._root
            return file_within(self._home, top / name[alias.end() :])
        places = [] if name.startswith("/") else [self._path.parent / name]
        top = Path(self._site.content_of(self._path))
        places += [top / name.lstrip("/")] if name.endswith(".md") else []
        roots = [self._home / folder for folder in _PUBLIC_FOLDERS]
        # Only Jekyll serves the rest of its folder, where such files may be settings or secrets.
        if self._site.generator is Generator.JEKYLL or not name.lower().endswith(_DATA):
            roots += self._root, self._home
        else:
            places = [] if ".." in name else places
        for each in dict.fromkeys((served, served.removeprefix(self._site.prefix))):
            places += [root / each.lstrip("/") for root in roots if each]
        return next(filter(None, (file_within(self._home, place) for place in places)), None)


def _seen(post: Post) -> dict[str, Any]:
    """A page as a template sees it."""
    known = {"title": post.changes["title"], "url": "".join(post.old_paths[:1])}
    return {**post.changes["fields"], **known, "date": post.published_at}
