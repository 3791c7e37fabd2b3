"""Finding and reading the Markdown files of a site."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from domain.core.errors import Invalid, Refusal, SetupError
from domain.core.slugs import slugify
from domain.core.urls import http_url
from domain.importing import blocks
from domain.importing.frontmatter import FrontMatter
from domain.importing.markdown import cascaded, read_post
from domain.importing.posts import Found, Moved, Post, Skipped, addresses_in, attempt
from domain.importing.sites import Generator
from domain.importing.static_pages import as_page
from domain.publishing.paths import split_path, stored_path
from services.importing.bodies import Bodies
from services.importing.site_settings import file_within, read_data, read_text, site_around

SUFFIXES = {".md", ".markdown", ".mdown", ".mkd", ".mdx"}
_OTHER_MARKUP = {".adoc", ".asciidoc", ".org", ".rmd", ".rst", ".textile", ".astro"}
_TEMPLATES = {".njk", ".liquid"}
_LISTS = re.compile(r"\b(?:collections|pagination)\b|permalink.*\.(?!html)\w+\W*$", re.MULTILINE)
"""A template with this makes lists, or a file that is no page."""
_NOT_CONTENT = {"node_modules", "_site", "_includes", "_layouts", "_data", "_sass"}
_FEEDS = {
    Generator.JEKYLL: ["rss.xml", "feed"],
    Generator.HUGO: ["index.xml"],
    Generator.ZOLA: ["rss.xml"],
    Generator.ASTRO: ["rss.xml"],
    Generator.ELEVENTY: ["feed/feed.xml"],
}


class Folder:
    def __init__(self, path: Path, media_fields: Collection[str] = ()) -> None:
        path = path.resolve()
        self._top = path if path.is_dir() else path.parent
        self._site = site = site_around(self._top)
        start = Path(site.root) if site.root.is_relative_to(self._top) else self._top
        self.files = sorted(self._walk(start)) if path.is_dir() else [path]
        if not self.files:
            raise SetupError(f"{path} holds no .md or .markdown file.")
        self._indexes, self._is_bundle = cache(_indexes), cache(_has_index)
        self._own_url = cache(self._url_of_term)
        self._data = cache(_directory_data)
        self._all = cache(lambda: sorted(self._walk(Path(site.root))))
        self._bodies = Bodies(site, self._all, lru_cache(5000)(self._other), media_fields)
        self._moved: set[str] = set()
        self._listed = Counter[str]()

    def read(self, path: Path) -> list[Found]:
        where = self._where(path)
        if path.is_dir():
            return [Skipped("links to folders", where=where)]
        if not path.resolve().is_relative_to(self._site.home):
            return [Skipped("links to files outside the site", where=where)]
        if path.suffix.lower() in _OTHER_MARKUP:
            return [Skipped(f"{path.suffix.lower()} files", where=where)]
        return attempt(where, self._read, path)

    def _where(self, path: Path) -> str:
        return os.path.relpath(path, self._top)

    def _read(self, path: Path) -> Iterator[Found]:
        text = self._text(path)
        if what := self._not_a_page(path, text):
            yield Skipped(what, where=self._where(path))
            return
        found = self._post(path, text)
        moved = []
        if isinstance(found, Post) and (target := found.changes["fields"].get("redirect_to")):
            moved = [] if found.draft else _redirects(found, target)
            found = Skipped("pages that became redirects")
        elif isinstance(found, Post):
            moved = self._bodies.convert(path, text, found)
            moved += [] if found.draft else self._lists(path, found)
        else:
            moved = self._section(path)
        yield found
        yield from (each for each in moved if each.path not in self._moved)
        self._moved.update(each.path for each in moved)

    def _text(self, path: Path) -> str:
        """A static HTML page of Jekyll's gets the front matter that it would have had."""
        text = read_text(path)
        if not (self._is_static(path, text) and self._site.serves(path)):
            return text
        return as_page(text, "/" + path.relative_to(self._site.root).as_posix()) or text

    def _is_static(self, path: Path, text: str) -> bool:
        is_bare = path.suffix == ".html" and not text.startswith("---")
        is_post = {"_posts", "_drafts"} & set(path.parts)
        return is_bare and self._site.generator is Generator.JEKYLL and not is_post

    def _not_a_page(self, path: Path, text: str) -> str | None:
        generator = self._site.generator
        if path.suffix in _TEMPLATES and generator is not Generator.ELEVENTY:
            return f"{path.suffix} files"
        if path.suffix in _TEMPLATES and _LISTS.search(text):
            return "templates of lists and feeds"
        return "static HTML files" if self._is_static(path, text) else None

    def _post(self, path: Path, text: str) -> Post | Skipped:
        given, is_hidden = self._inherited(path)
        found = read_post(self._site, path, self._where(path), text, given)
        if isinstance(found, Post):
            found.draft |= is_hidden or self._is_resource(path)
        return found

    def _other(self, path: Path) -> Post | None:
        """A post that another refers to, without its text."""
        if not path.resolve().is_relative_to(self._site.home):
            return None
        try:
            found = self._post(path, self._text(path))
        except Refusal:
            return None  # it is reported in its own turn
        if isinstance(found, Skipped):
            return None
        found.changes["body"] = ""
        return found

    def _inherited(self, path: Path) -> tuple[dict[str, Any], bool]:
        """The front matter that the folders above give to a file, and whether one hides it."""
        site, is_hidden = self._site, False
        given: dict[str, Any] = {}
        for folder in (Path(site.root, each) for each in path.relative_to(site.root).parents[::-1]):
            if site.generator is Generator.ELEVENTY:
                given |= self._data(folder)
            for index in self._indexes(folder):
                given |= cascaded(site, index.get("cascade"), path)
                is_hidden |= site.generator is Generator.ZOLA and index.get("draft") is True
        return given, is_hidden

    def _lists(self, path: Path, post: Post) -> list[Moved]:
        """The lists and feeds that showed a post, at its generator's usual addresses."""
        site = self._site
        if site.generator is Generator.UNKNOWN:
            return []
        moved = [Moved(f"{site.prefix}/{name}", "/feed.xml") for name in _FEEDS[site.generator]]
        place, is_hugo = site.place(path), site.generator is Generator.HUGO
        language = place.language or site.default_language
        home = site.prefix + site.language_prefix(place)
        named = site.hugo_path if is_hugo else slugify
        old = partial(Moved, language=language if site.is_translation(place) else None)

        def at(plural: str, name: str) -> str:
            own = self._own_url(plural, named(name), place.language) if is_hugo else ""
            if own:
                return (site.prefix if own[0] == "/" else f"{home}/") + own.rstrip("/")
            return home + site.term_address(plural, named(name))

        lists = [old(home)]
        moved += [old(f"{site.prefix}/{language}")] if is_hugo and site.languages else []
        lists += (old(at(site.taxonomies[t.vocabulary], t.name), topic=t) for t in post.topics)
        used = {topic.vocabulary for topic in post.topics}
        for vocabulary, plural in site.taxonomies.items():
            if is_hugo or vocabulary in used:  # Hugo lists an empty one too
                lists.append(old(f"{home}/{plural}", vocabulary=vocabulary))
        if site.generator in {Generator.HUGO, Generator.ZOLA, Generator.ELEVENTY}:
            section = "" if post.is_page and not place.is_section else post.type
            lists += (old(f"{home}/{named(name)}", section=section) for name in place.folders[:1])
            lists += (old(at("authors", name), author=name) for name in post.authors)
            lists += [old(f"{home}/authors")] if post.authors else []
        for name, route in site.routes.items():
            if name in place.folders[1:2]:
                lists += (
                    old(f"{home}/{top}".rstrip("/"), section=post.type) for top in (route, name)
                )
        for each in {each.path: each for each in lists}.values():
            self._listed[each.path] += 1
            page, rest = divmod(self._listed[each.path] - 1, site.page_size)
            if rest:
                continue
            moved.append(each)
            if is_hugo:
                feed = replace(each, path=f"{each.path}/index.xml", location="/feed.xml")
                moved += [
                    replace(feed, vocabulary=""),
                    replace(each, path=f"{each.path}/page/{page + 1}"),
                ]
            elif "paginate" in site.settings and each.path == home:
                pattern = str(site.settings.get("paginate_path") or "page:num").lstrip("/")
                moved.append(Moved(f"{home}/{pattern.replace(':num', str(page + 1))}"))
        return moved

    def _section(self, path: Path) -> list[Moved]:
        """The list that an index without text stood for, unless it is a term's."""
        site, place = self._site, self._site.place(path)
        if not place.is_section or {*place.folders[:1]} & {"authors", *site.taxonomies.values()}:
            return []
        names = map(site.hugo_path, (*place.folders, place.stem))
        address = "/".join((site.prefix + site.language_prefix(place), *names))
        old = Moved(address, section=(*place.folders, place.stem)[0], language=place.language)
        return [] if place.stem in {"index", *site.taxonomies.values()} else [old]

    def _url_of_term(self, plural: str, slug: str, language: str | None) -> str:
        """A term of Hugo's may have a file that gives its list an address."""
        name = f"_index.{language}.md" if language else "_index.md"
        file = file_within(Path(self._site.home), Path(self._site.root, plural, slug, name))
        with suppress(Refusal):  # it is reported in its own turn
            return FrontMatter(read_text(file)).first("url") if file else ""
        return ""

    def _is_resource(self, path: Path) -> bool:
        """Hugo serves only the index of a bundle as a page, and nothing in the folders below."""
        if self._site.generator is not Generator.HUGO:
            return False
        above = path.relative_to(self._site.root).parents[:-1]
        folders = above[1:] if path.name.startswith("index.") else above
        return any(self._is_bundle(Path(self._site.root, folder)) for folder in folders)

    def _walk(self, start: Path) -> Iterator[Path]:
        for folder, folders, files in os.walk(start, onerror=_refuse):
            for names in (folders, files):
                names[:] = (
                    name
                    for name in names
                    if name[0] != "."
                    and name not in _NOT_CONTENT
                    and not self._site.excludes(Path(folder, name))
                )
            yield from filter(Path.is_symlink, (Path(folder, name) for name in folders))
            paths = (Path(folder, name) for name in files)
            yield from filter(self._is_content, paths)

    def _is_content(self, path: Path) -> bool:
        """HTML is a template or an asset, unless the generator makes a page of it."""
        generator = self._site.generator
        if generator is not Generator.UNKNOWN and (path.parent, path.stem) == (
            self._site.root,
            "404",
        ):
            return False
        if generator is Generator.ASTRO and not (
            {*self._site.folders(path)[:1]} & {"content", "data", "pages"}
        ):
            return False
        if path.suffix == ".html":
            if generator is Generator.HUGO or {"_posts", "_drafts"} & set(path.parts):
                return True
            is_home = path.parent == self._site.root and path.stem == "index"
            return generator is Generator.JEKYLL and not is_home
        return path.suffix.lower() in SUFFIXES | _OTHER_MARKUP | _TEMPLATES and path.is_file()


def _redirects(post: Post, target: object) -> list[Moved]:
    """For a page of Jekyll's that only leads elsewhere."""
    written = "".join(addresses_in(target)[:1]).strip()
    try:
        path, rest = split_path(written)
        is_local = written.startswith("/")
        location = stored_path(path) + blocks.destination(rest) if is_local else http_url(written)
    except ValueError as error:
        raise Invalid("redirect_to", str(error)) from None
    return [Moved(old, location) for old in post.old_paths]


def _indexes(folder: Path) -> list[FrontMatter]:
    return [FrontMatter(read_text(index)) for index in folder.glob("_index*.md")]


def _directory_data(folder: Path) -> dict[str, Any]:
    """Eleventy's. Of a script, only a `permalink: false` or `draft: true` is understood."""
    values = read_data(folder, f"{folder.name}.11tydata", folder.name) or {}
    for script in folder.glob(f"{folder.name}.11tydata.*js"):
        found = re.findall(
            r"""(permalink(?=\W+false)|draft(?=\W+true))["']?\s*:""", read_text(script)
        )
        values |= {key: key == "draft" for key in found}
    return values


def _has_index(folder: Path) -> bool:
    return any(path.suffix in SUFFIXES for path in folder.glob("index.*"))


def _refuse(error: OSError) -> None:
    raise SetupError(f"Cannot read {error.filename}: {error.strerror}")
