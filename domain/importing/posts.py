"""What every importer yields: posts, terms, and word of what it leaves out."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

from dateutil.parser import parse as parse_date

from domain.content.bylines import imported_names
from domain.content.states import Visibility
from domain.core.errors import Invalid, Refusal
from domain.core.slugs import clean_slug, slugify
from domain.importing.privacy import without_addresses

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DAY_OR_MONTH_FIRST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_MAX_SLUG = 190
"""Leaves room for a number."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A term as its source has it."""

    vocabulary: str
    name: str
    slug: str | None = None
    description: str | None = None
    parent: "Topic | None" = None


@dataclass(frozen=True, slots=True)
class Source:
    """Where a picture or a file can be had."""

    file: Path | None = None
    url: str = ""
    old_path: str = ""
    data: bytes = b""
    """The file itself, if the body held it."""


@dataclass(slots=True)
class Post:
    where: str
    """Its file and line, for the report."""
    source: str
    digest: str
    """A hash of the post exactly as its source has it."""
    marks: list[str]
    """Hashes, at least one of which an edited version of the post still has."""
    slug: str
    changes: dict[str, Any]
    is_page: bool = False
    topics: list[Topic] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    published_at: datetime | None = None
    withdrawn_at: datetime | None = None
    draft: bool = False
    is_withheld: bool = False
    """Its own front matter keeps it back, so no other page shows it either."""
    visibility: Visibility = Visibility.PUBLIC
    old_paths: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: dict[str, "Source"] = field(default_factory=dict)
    """The pictures and files that it names, by how it names them."""
    origin: str = ""
    """The URL of the site that it was on."""
    type: str = ""
    """Its type at its source, which counts if the product has one of that name."""
    language: str | None = None
    keeps_slug: bool = True
    """Else it takes its language as a suffix, in a product that lacks the language."""
    translation_key: str | None = None
    traces: list[str] = field(default_factory=list)
    """Hashes that another post may share. They only keep a purged post from coming back."""

    @property
    def byline(self) -> str | None:
        return ", ".join(filter(None, map(without_addresses, self.authors))) or None

    def listed_authors(self, now: datetime) -> list[str]:
        """Those in whose lists readers find it."""
        is_due = not (self.draft or self.is_page) and (self.published_at or now) <= now
        return (
            imported_names(self.byline) if is_due and self.visibility is Visibility.PUBLIC else []
        )

    def keep_back(self, because: str) -> None:
        self.draft = True
        self.warnings.append(f"{because}, so it arrives as a draft.")

    def keep_private(self, because: str) -> None:
        """Any reader with a token can open a private publication, so it is not published."""
        self.draft, self.visibility = True, Visibility.PRIVATE
        self.warnings.append(f"It is {because}, so it arrives as a private draft.")


@dataclass(slots=True)
class Skipped:
    what: str
    count: int = 1
    where: str = ""
    """Given if text stays behind, so that the report names it."""


@dataclass(slots=True)
class Failed:
    where: str
    problem: str


@dataclass(frozen=True, slots=True)
class Moved:
    """An old address of a list or a feed, or one by which a post is linked to."""

    path: str
    location: str = ""
    """For a list, it is what follows the path of the new list."""
    topic: Topic | None = None
    vocabulary: str = ""
    """That whose terms it listed."""
    author: str = ""
    section: str = ""
    """The type, at its source, of the posts that it listed."""
    language: str | None = None
    where: str | None = None
    """That of the post which it leads to."""


Found: TypeAlias = Post | Topic | Moved | Skipped | Failed


def attempt(where: str, read: Callable[..., Iterable[Found]], *arguments: Any) -> list[Found]:
    """Read one item. Whatever is wrong with it must not stop the next."""
    try:
        return list(read(*arguments))
    except Refusal as refusal:
        return [Failed(where, str(refusal))]
    except Exception as error:
        return [Failed(where, f"It cannot be read: {error!r}")]


def addresses_in(value: object) -> list[str]:
    """Those in a field that holds a file or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is str]


def with_addresses(value: object, new: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [with_addresses(each, new) for each in value]
    return new(value) if isinstance(value, str) else value


def mark(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def marks_at(place: object, title: str, date: object, body: str) -> list[str]:
    """A post in a known place is the known post if its title, date or body is the same."""
    traits = [trait for trait in (date and str(date), body.strip()) if trait]
    return [mark(place, trait) for trait in (title, *traits)]


def slug_from(name: str) -> str:
    try:
        return clean_slug(name)[:_MAX_SLUG]
    except ValueError:
        return slugify(name)


def read_date(text: str, field: str = "date", zone: tzinfo = UTC) -> datetime | None:
    """Read a date in any spelling that has one meaning. `zone` is that of a time without offset."""
    time = read_local_date(text, field, zone)
    return time and time.astimezone(UTC)


def read_local_date(text: str, field: str = "date", zone: tzinfo = UTC) -> datetime | None:
    """The same, with the offset that it was written in."""
    if not text:
        return None
    try:
        time = _unambiguous(text)
        time = time.replace(tzinfo=time.tzinfo or zone)
        time.astimezone(UTC)
        return time
    except (ValueError, OverflowError):
        raise Invalid(field, f"{text[:80]!r} is unclear. Write it as YYYY-MM-DD.") from None


def _unambiguous(text: str) -> datetime:
    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError(f"{name} names more than one time zone.")
        return offset or 0

    if _ISO_DATE.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # such as Jekyll's, with a space before the offset
    numbers = _DAY_OR_MONTH_FIRST.match(text)
    if numbers and int(numbers[1]) != int(numbers[2]) and max(map(int, numbers.groups())) < 13:
        raise ValueError("Either number could be the month.")
    first, second = (
        parse_date(text, default=datetime(year, month, month), tzinfos=zone)  # noqa: DTZ001
        for year, month in ((2000, 1), (2004, 3))
    )
    if first != second:
        raise ValueError("A part of the date is missing.")
    return first
