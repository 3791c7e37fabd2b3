"""How each generator reads a file's place: its name, language, kind and address."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from fnmatch import fnmatch
from functools import cached_property
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import regex

from domain.core.errors import SetupError
from domain.core.slugs import slugify

_DATED_NAME = re.compile(r"(?:(\d{4}-\d\d?-\d\d?(?:T[\d:]+(?:Z|[+-]\d\d:\d\d))?)[-_])?(.*)", re.S)
_DATED_FOLDERS = re.compile(r"(?:^|/)((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)(?:/|$)")
_COMMON_LANGUAGES = re.compile(
    "(ar|bg|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|no|pl|pt|ro|ru|sv|th|tr|uk|vi"
    r"|zh)(-\w{2,4})?"
)
_JEKYLL_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_DATE_PARTS = {"year": "%Y", "short_year": "%y", "month": "%m", "day": "%d", "y_day": "%j"}
_DATE_PARTS |= {"hour": "%H", "minute": "%M", "second": "%S", "week": "%V", "short_day": "%a"}
_DATE_PARTS |= {"short_month": "%b", "long_month": "%B", "monthname": "%B", "weekdayname": "%A"}
_DATE_PARTS |= {"2006": "%Y", "06": "%y", "01": "%m", "02": "%d"}
_NOT_IN_HUGO_PATH = regex.compile(r"[^\p{L}\p{M}\p{N}\s._/#+~@-]")
_NOT_IN_JEKYLL_PATH = regex.compile(r"[^\p{L}\p{M}\p{N}._~!$&'()+,;=@]+")


class Generator(StrEnum):
    JEKYLL = "Jekyll"
    HUGO = "Hugo"
    ZOLA = "Zola"
    ASTRO = "Astro"
    ELEVENTY = "Eleventy"
    UNKNOWN = "Markdown"


@dataclass(slots=True)
class Place:
    """What a file's path says of it."""

    folders: tuple[str, ...]
    name: str
    date: str
    language: str | None
    is_section: bool
    is_page: bool
    stem: str
    """The name with its date."""


@dataclass
class Site:
    root: PurePath
    """The folder that addresses are counted from."""
    generator: Generator = Generator.UNKNOWN
    settings: dict[str, Any] = field(default_factory=dict)
    """Its configuration file, with the keys in small letters."""

    home: PurePath = PurePath()
    """The folder of the whole site. Nothing outside it is read."""
    routes: dict[str, str] = field(default_factory=dict)
    """The folder under which Astro serves each collection."""
    collections: dict[PurePath, str] = field(default_factory=dict)
    """The name of the collection that Astro loads from each folder."""
    shown_at: dict[PurePath, str] = field(default_factory=dict)
    """The route of the `.astro` page that imports a Markdown file and shows it."""

    @property
    def zone(self) -> tzinfo:
        name = self.settings.get("timezone")
        try:
            return ZoneInfo(str(name)) if name else UTC
        except (LookupError, ValueError, OSError):
            raise SetupError(f"The site's time zone {name!r} is not known.") from None

    @cached_property
    def url(self) -> str:
        """Where it was served, or at least the path of that."""
        given = {key: str(self.settings.get(key) or "") for key in ("url", "baseurl", "base_url")}
        return "".join(each.rstrip("/") for each in given.values())

    @cached_property
    def prefix(self) -> str:
        return urlsplit(self.url).path

    @cached_property
    def page_size(self) -> int:
        """How many posts a page of a list had."""
        given = re.search(r"'(?:pagersize|paginate)': (\d+)", self._written)
        return max(1, int(given[1])) if given else 10

    @cached_property
    def _written(self) -> str:
        return str(self.settings).lower()

    @cached_property
    def shows_html(self) -> bool:
        """Hugo leaves raw HTML out unless it is told otherwise. Its first parser did not."""
        is_told = "'unsafe': true" in self._written or "blackfriday" in self._written
        return is_told or self.generator is not Generator.HUGO

    @cached_property
    def languages(self) -> dict[str, Any]:
        listed = self.settings.get("languages") or {}
        named = listed if isinstance(listed, dict) else dict.fromkeys(listed)
        return {str(name).lower(): each or {} for name, each in named.items()}

    @cached_property
    def language_folders(self) -> dict[PurePath, str]:
        """The language of each content folder, if Hugo is given one for each."""
        usual = self.settings.get("contentdir") or "content"
        named = {
            code: each.get("contentDir") or each.get("contentdir")
            for code, each in self.languages.items()
        }
        folders = {PurePath(home or usual): code for code, home in named.items()}
        if len({folder.parent for folder in folders}) > 1:  # some lie within the usual one
            folders.pop(PurePath(usual), None)
        return folders if any(named.values()) else {}

    def content_of(self, path: PurePath) -> PurePath:
        """The content folder of a file's language."""
        top = path.relative_to(self.root).parts[0]
        return self.root / top if any(top == f.name for f in self.language_folders) else self.root

    @cached_property
    def taxonomies(self) -> dict[str, str]:
        """The key in front matter of each vocabulary. Authors become bylines instead."""
        own = self.settings.get("taxonomies") or {}
        if isinstance(own, list):  # Zola's
            own = {str(each["name"]).removesuffix("s"): each["name"] for each in own}
        keys = {str(name).lower(): str(key).lower() for name, key in own.items()}
        usual = {"category": "categories", "tag": "tags"}
        return usual | {
            name: key
            for name, key in keys.items()
            if key not in {"author", "authors", *usual.values()}
        }

    def folders(self, path: PurePath) -> tuple[str, ...]:
        """Astro's are given as if each collection lay in `src/content`, under its own name."""
        for base, name in self.collections.items():
            if path.is_relative_to(base):
                return ("content", name, *path.relative_to(base).parts[:-1])
        folders = path.relative_to(self.root).parts[:-1]
        if self.generator is Generator.ASTRO and self.root == self.home:
            return folders[1:] if folders[:1] == ("src",) else ()
        return folders

    def place(self, path: PurePath) -> Place:
        folders, name, language = self.folders(path), path.stem, None
        languages = {self.default_language, *self.languages}
        homes = {home.name: code for home, code in self.language_folders.items()}
        homes = homes or {code: code for code in self.languages}
        stem, _, suffix = name.rpartition(".")
        if stem and (suffix.lower() in languages or _COMMON_LANGUAGES.fullmatch(suffix.lower())):
            name, language = stem, suffix.lower()
        elif folders and folders[0] in homes:
            folders, language = folders[1:], homes[folders[0]]
        if self.generator is Generator.ELEVENTY and folders[-1:] == (name,):
            name = "index"
        is_section = name == "_index"
        if name.lower() in {"index", "_index"}:
            alone = self.root.name if self.generator is Generator.UNKNOWN else "index"
            folders, name = folders[:-1], folders[-1] if folders else alone
        stem = name
        date, name = _DATED_NAME.findall(name)[0]
        if not date and (dated := _DATED_FOLDERS.search(path.parent.as_posix())):
            date = "-".join(dated.groups())
        match self.generator:
            case Generator.JEKYLL:
                is_page = not {"_posts", "_drafts"} & set(folders)
            case Generator.UNKNOWN:
                is_page = is_section
            case Generator.ASTRO:
                is_page = folders in {("pages",), ("content", "pages")}
            case _:
                is_page = is_section or not (folders or date)
        return Place(folders, name, date, language, is_section, is_page, stem)

    def is_translation(self, place: Place) -> bool:
        return place.language not in {None, self.default_language}

    def language_prefix(self, place: Place) -> str:
        """What the addresses of its language start with."""
        prefixed = self.is_translation(place) or self.settings.get("defaultcontentlanguageinsubdir")
        return f"/{place.language or self.default_language}" if prefixed else ""

    def excludes(self, path: PurePath) -> bool:
        if self.generator is Generator.HUGO:
            if self.language_folders and self.root == self.home == self.content_of(path):
                return True
            ignored = self.settings.get("ignorefiles") or []
            listed = ignored if isinstance(ignored, list) else [ignored]
            return any(regex.search(each, path.as_posix(), timeout=1) for each in listed)
        if self.generator is Generator.ZOLA:
            return any(
                fnmatch(str(path), each) for each in self.settings.get("ignored_content", ())
            )
        if self.generator is Generator.UNKNOWN:
            return False
        listed = self.settings.get("exclude") or []
        patterns = ["vendor", *(listed if isinstance(listed, list) else [listed])]
        relative = path.relative_to(self.root).as_posix()
        return any(fnmatch(relative, str(each).removeprefix("./").strip("/")) for each in patterns)

    def serves(self, path: PurePath) -> bool:
        """Jekyll serves nothing under a name that starts with _, bar posts and some collections."""
        collections = self.settings.get("collections")
        listed = collections.items() if isinstance(collections, dict) else ()
        served = {"_posts", *(f"_{name}" for name, each in listed if (each or {}).get("output"))}
        names = path.relative_to(self.root).parts
        if self.generator is Generator.ASTRO:
            return all(name[0] != "_" for name in names)
        if self.generator is not Generator.JEKYLL:
            return "_drafts" not in path.parts
        served |= {*map(str, self.settings.get("include") or ())}
        return all(name in served or name[0] != "_" for name in names)

    def withholds(self, file: PurePath) -> bool:
        """Whether Jekyll leaves a picture or a file out of the site."""
        if self.generator is not Generator.JEKYLL:
            return False
        within = (each for each in (file, *file.parents) if self.root in each.parents)
        return not self.serves(file) or any(map(self.excludes, within))

    def reads(self, path: PurePath) -> bool:
        """To Jekyll, any other folder whose name starts with _ is no part of the site."""
        if self.generator is not Generator.JEKYLL:
            return True
        known = {"_posts", "_drafts", *(self.settings.get("include") or ())}
        known |= {f"_{name}" for name in self.settings.get("collections") or ()}
        return all(
            name in known or name[0] != "_" for name in path.relative_to(self.root).parts[:-1]
        )

    def defaults(self, path: PurePath) -> dict[str, Any]:
        """The front matter that Jekyll's settings give to a file."""
        given: dict[str, Any] = {}
        relative = path.relative_to(self.root)
        collections = (name[1:] for name in relative.parts[:-1] if name[0] == "_")
        kind = next(collections, "pages")
        scoped = [(rule.get("scope") or {}, rule) for rule in self.settings.get("defaults") or ()]
        # The longer path wins, and then the rule that names a type.
        scoped.sort(key=lambda each: (len(str(each[0].get("path") or "")), "type" in each[0]))
        for scope, rule in scoped:
            under = str(scope.get("path") or "").strip("/")
            within = not under or any(fnmatch(str(p), under) for p in (relative, *relative.parents))
            if within and scope.get("type", kind) == kind:
                given.update(rule.get("values") or {})
        given.pop("layout", None)  # a site that lays all out as `page` still has posts
        return given

    def address(
        self, place: Place, pattern: str, date: datetime | None, **names: str
    ) -> str | None:
        """Where the site served the file, if that can be known. `pattern` is the file's own."""
        name, slug, folders = place.name, names["slug"], place.folders
        match self.generator:
            case Generator.JEKYLL:
                above = folders[: folders.index("_posts")] if "_posts" in folders else ()
                categories = dict.fromkeys([*above, *names["categories"].split("/")])
                title = _NOT_IN_JEKYLL_PATH.sub("-", slug or name).strip("-")
                names |= {"title": title, "categories": "/".join(categories).lower()}
                slug, pattern = slugify(title, 200), pattern or self._jekyll_pattern(place)
                if folders and folders[0].startswith("_") and place.is_page:
                    names["collection"], folders = folders[0][1:], folders[1:]
                name = place.stem if place.is_page else name
                names |= {"path": "/".join((*folders, name)), "basename": name}
            case Generator.HUGO:
                is_undated = ":filename" in str(self.settings.get("frontmatter"))
                name, slug = place.stem, slug or (place.name if is_undated and place.date else "")
                if not pattern:
                    folders = tuple(map(self.hugo_path, folders))
                    name, slug = self.hugo_path(name), self.hugo_path(slug)
                    names["title"] = self.hugo_path(names["title"].replace("/", "-"))
                    pattern = self._content_pattern(place)
                elif not pattern.startswith("/"):
                    pattern = f"{self.language_prefix(place)}/{pattern}"
            case Generator.ZOLA:
                name, slug = slugify(name, 200), slugify(slug, 200)
                pattern = pattern or self._content_pattern(place)
            case Generator.ELEVENTY:
                name, pattern = place.stem, pattern or "/:sections/:name/"
            case Generator.ASTRO:
                name, pattern = place.stem, "/:sections/:name/"
                if folders[0] == "pages":
                    folders = folders[1:]
                else:
                    collection, *below = folders[1:] or [""]
                    own = re.sub(r"[^\w/ -]", "", "/".join((*below, name))).replace(" ", "-")
                    name, folders = slug or own.lower(), (self.routes.get(collection, collection),)
        values = names | dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)
        values |= {"filename": name, "contentbasename": name, "name": name, "output_ext": ".html"}
        values |= {"section": "".join(folders[:1]), "sections": "/".join(folders)}
        values["slug"] = slug or names["title"]
        if date:
            values |= {key: date.strftime(code) for key, code in _DATE_PARTS.items()}
            values |= {"i_month": str(date.month), "i_day": str(date.day)}
            values |= {"yearday": f"{date:%j}".lstrip("0"), "monthname": f"{date:%B}".lower()}
        try:
            path = re.sub(r":([a-z_]+|\d+)", lambda token: values[token[1]], pattern)
        except KeyError:
            return None
        return (
            re.sub(r"(?<=/)index(?:\.html|/?)$", "", re.sub("/+", "/", f"/{path}"))
            if path
            else None
        )

    def term_address(self, plural: str, slug: str) -> str:
        patterns = self.settings.get("permalinks") or {}
        pattern = patterns.get("term", patterns).get(plural) or f"/{plural}/:slug"
        return "/" + re.sub(r":(?:slug|title)\w*", lambda _: slug, pattern).strip("/")

    def hugo_path(self, text: str) -> str:
        path = re.sub(r"[\s-]*\s[\s-]*", "-", _NOT_IN_HUGO_PATH.sub("", text).strip())
        return path if self.settings.get("disablepathtolower") else path.lower()

    @property
    def default_language(self) -> str:
        named = self.settings.get("defaultcontentlanguage") or self.settings.get("default_language")
        return str(named or "en").lower()

    def _jekyll_pattern(self, place: Place) -> str:
        style = str(self.settings.get("permalink") or "date")
        pattern = _JEKYLL_STYLES.get(style, style)
        end = "/" if pattern.endswith("/") else ":output_ext"
        collections = self.settings.get("collections")
        name = "".join(place.folders[:1]) if place.is_page else "_posts"
        if name.startswith("_") and isinstance(collections, dict) and name[1:] in collections:
            usual = f"/:collection/:path{end}" if place.is_page else pattern
            return str((collections[name[1:]] or {}).get("permalink") or usual)
        return f"/:sections/:name{end}" if place.is_page else pattern

    def _content_pattern(self, place: Place) -> str:
        patterns = self.settings.get("permalinks") or {}
        if isinstance(patterns.get("page"), dict):
            patterns = patterns["page"]
        own = None if place.is_section else patterns.get("".join(place.folders[:1]) or "/")
        prefix = self.language_prefix(place)
        end = ".html" if self.settings.get("uglyurls") is True and not place.is_section else "/"
        return f"{prefix}/{(own or ':sections/:slugorfilename').rstrip('/')}{end}"
