"""Which of the product's lists takes the place of an old one."""

from collections.abc import Collection

from domain.content.config import Config
from domain.content.terms import TermRef
from domain.core.slugs import slugify
from domain.core.urls import encode_segment
from domain.importing.plans import known_language, type_named
from domain.importing.posts import Moved
from domain.publishing.paths import BROWSE
from domain.reading.lists import BY


def location_of(config: Config, old: Moved, term: TermRef | None, authors: Collection[str]) -> str:
    """The front page stands in for a list that the product lacks. `authors` are slugs."""
    segments: tuple[str, ...] = ()
    if term:
        segments = term.vocabulary, encode_segment(term.slug)
    elif old.vocabulary in config.vocabularies:
        segments = (old.vocabulary,)
    elif old.author and slugify(old.author) in authors:
        segments = BY, encode_segment(slugify(old.author))
    elif old.section and config.types[type := type_named(config, old.section)].path:
        segments = (type,)
    language = known_language(config, old.language)
    home = f"/{language}" if language not in {None, config.languages[0]} else ""
    if segments:
        return "/".join((home, BROWSE, *segments)) + old.location
    return home + (old.location or "/")
