"""The site's lists: the front page, and those of a type, a term, an author or a month."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from domain.content.bylines import Author, picture_path
from domain.content.config import Config
from domain.content.terms import Term
from domain.core.urls import encode_segment
from domain.publishing.paths import BROWSE
from domain.publishing.publications import FeedFilter
from domain.reading.settings import SiteConfig
from domain.reading.wording import Wording

BY = "by"
_PLURALS = {"tag": "Tags", "category": "Categories", "post": "Posts", "page": "Pages"}


class Month(NamedTuple):
    year: int
    month: int

    @property
    def next(self) -> "Month":
        return Month(self.year + self.month // 12, self.month % 12 + 1)

    def start(self, time_zone: str) -> datetime:
        return datetime(*self, 1, tzinfo=ZoneInfo(time_zone)).astimezone(UTC)


MONTHS = Month(1000, 1), Month(9998, 12)
"""The first and the last that can have a list."""


class Selection(NamedTuple):
    """Which list is meant. With only a language, it is the front page."""

    language: str
    type: str | None = None
    vocabulary: str | None = None
    term: str | None = None
    author: str | None = None
    """The slug of a name."""
    month: Month | None = None

    def filter(self, config: Config) -> FeedFilter:
        is_news = not (self.type or self.vocabulary or self.author)
        without = tuple(
            name
            for name, type in config.types.items()
            if not type.path or (is_news and not type.in_feeds)
        )
        language = config.among_several(self.language)
        return FeedFilter(self.term, self.vocabulary, self.type, language, without)

    def prefix(self, config: Config) -> str:
        """Its path, without the last slash of a front page."""
        segments = [self.type, self.vocabulary, self.term]
        if self.author:
            segments = [BY, self.author]
        elif self.month:
            segments = [str(self.month.year), f"{self.month.month:02}"]
        below = "".join(f"/{encode_segment(each)}" for each in segments if each)
        return config.language_prefix(self.language) + (below and f"/{BROWSE}{below}")


@dataclass(slots=True)
class Listing:
    title: str
    description: str | None
    prefix: str
    """Its feeds lie below this path."""
    is_front_page: bool = False
    lineage: list[Term] = field(default_factory=list)
    picture: str | None = None
    """The address of its author's."""

    @property
    def path(self) -> str:
        return f"{self.prefix}/" if self.is_front_page else self.prefix


def describe(
    config: Config, words: Wording, which: Selection, lineage: list[Term], author: Author | None
) -> Listing:
    prefix, site = which.prefix(config), config.section(SiteConfig)
    if lineage:
        return Listing(lineage[-1].name, lineage[-1].description, prefix, lineage=lineage)
    if which.month:
        return Listing(words.month(*which.month), None, prefix)
    if author:
        path = picture_path(author)
        return Listing(
            author.name, author.biography, prefix, picture=path and config.base_path + path
        )
    if name := which.type or which.vocabulary:
        return Listing(label(words, name), None, prefix)
    return Listing(site.name, site.description, prefix, is_front_page=True)


def label(words: Wording, name: str) -> str:
    """What readers are shown for the name of a type or a vocabulary."""
    return words.say(_PLURALS.get(name) or name.replace("_", " ").capitalize())


def term_path(config: Config, language: str, term: Term) -> str:
    return Selection(language, vocabulary=term.vocabulary, term=term.slug).prefix(config)


def front_page_path(config: Config, language: str) -> str:
    return f"{config.language_prefix(language)}/"
