"""A publication with all that its page, head tags and feed item say about it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from domain.content import bylines, typed_fields
from domain.content.authorship import Disclosure, Mode
from domain.content.blocks.images import Picture, id_in
from domain.content.blocks.kinds import MEDIA
from domain.content.blocks.settings import RenderingConfig, fill
from domain.content.config import Config
from domain.content.terms import Term
from domain.content.typed_fields import Kind
from domain.core.json_values import dig
from domain.core.markup import escape
from domain.core.text import clip
from domain.core.times import iso, read_instant
from domain.media.files import Addressed
from domain.publishing.paths import absolute
from domain.publishing.publications import Placement, PreviewedPublication, Publication
from domain.reading.addresses import whole
from domain.reading.lists import Selection, front_page_path, term_path
from domain.reading.settings import SiteConfig
from domain.reading.wording import Wording

NEEDS = frozenset({"text", "fields", "authorship", "facts"})
"""The bulky columns that an article reads, apart from `html`."""
EXCERPT = 200


class Named(NamedTuple):
    name: str
    url: str | None = None


@dataclass
class Article:
    config: Config
    publication: Publication
    terms: list[Term]
    trail: list[Term]
    """The lineage of its main term."""
    files: Mapping[str, Addressed] = dataclasses.field(default_factory=dict)
    """Those that its fields name, by id."""
    words: Wording = dataclasses.field(default_factory=Wording)
    profiles: bylines.Profiles = dataclasses.field(default_factory=dict)
    translations: list[Placement] = dataclasses.field(default_factory=list)
    """The listed ones. Only its page and its head tags have them."""

    @property
    def url(self) -> str:
        return self.config.url(self.publication.path)

    @property
    def title(self) -> str:
        """For feeds and sharing tags, which show no notice beside it."""
        title = self.publication.title
        if not self.publication.retraction:
            return title
        return (
            self.words.say("Retracted: %(text)s", text=title)
            if title
            else self.words.say("Retracted")
        )

    @property
    def changed_at(self) -> datetime:
        """When its text or its retraction last changed."""
        return max(filter(None, (self.publication.updated_at, self.publication.notice_changed_at)))

    @cached_property
    def description(self) -> str:
        if notice := self.publication.retraction:
            return self.words.say("Retracted: %(text)s", text=notice)
        return self.publication.summary or clip(self.publication.text[: EXCERPT * 2], EXCERPT)

    @cached_property
    def authors(self) -> list[Named]:
        """The people whose names are known."""
        return self._named(self.credited)

    @cached_property
    def credited(self) -> list[bylines.Author]:
        return bylines.authors(self.publication.authorship, self.config.rendering, self.profiles)

    @property
    def byline(self) -> list[Named]:
        """People whose names are not public show as the team, if the settings name one."""
        rendering = self.config.rendering
        names_team = rendering.team != RenderingConfig().team
        team = (
            self._named(bylines.byline(self.publication.authorship, rendering, self.profiles))
            if names_team
            else []
        )
        return self.authors or team

    def _named(self, authors: list[bylines.Author]) -> list[Named]:
        return [Named(each.name, whole(self.config, each.url, self.url)) for each in authors]

    def author_path(self, name: str) -> str | None:
        """The list of what someone in its byline has written."""
        slug, publication = bylines.Author(name).slug, self.publication
        if not (slug and self.authors and self.is_listed):
            return None
        return Selection(publication.language, author=slug).prefix(self.config)

    @property
    def is_preview(self) -> bool:
        return isinstance(self.publication, PreviewedPublication)

    @property
    def is_listed(self) -> bool:
        """Only then are the lists of its terms and authors sure to exist."""
        return self.publication.listable and not self.is_preview

    @cached_property
    def disclosure(self) -> Disclosure | None:
        """That a text has moved here from another system is nothing that readers need."""
        is_imported = self.publication.authorship.get("mode") == Mode.IMPORTED
        return None if is_imported else self.publication.disclosure

    def picture(
        self, name: str | None = None, width: int | None = None, crop: str | None = None
    ) -> Picture | None:
        """The picture in a field, with its `url`, `srcset`, `width`, `height` and `alt`.

        With no name, that of the field `image`, or else the first in any field. `<name>_alt`
        and `<name>_caption` override the file's own. A web address gives only those and `url`.
        """
        value = self.text_field(name or "image") or ""
        ids = [id_in(value) or ""] if name or value else self.files
        alt = self.text_field(f"{name or 'image'}_alt") if value else None
        caption = self.text_field(f"{name or 'image'}_caption") if value else None
        for id in ids:
            if (held := self.files.get(id)) and held.file.is_picture:
                base = self.config.base_path
                picture = replace(held, base=base).picture(width, crop)
                return replace(picture, alt=alt or picture.alt, caption=caption or picture.caption)
        outside = fill(self.config.rendering.media_url, value) if MEDIA.holds(value) else value
        url = whole(self.config, outside, self.url)
        return Picture(url, alt=alt or "", caption=caption) if url else None

    def body_shows(self, picture: Picture) -> bool:
        """Whether the body has this picture, or opens with one of its own."""
        html, address = self.publication.html, urlsplit(picture.url).path
        return "ov-hero-art" in html or (id_in(address) or escape(address)) in html

    @property
    def fields_shown_elsewhere(self) -> set[str]:
        """Those that hold its main picture, or that are meant for machines."""
        names = {"image_alt", "image_caption", "ai_summary", "ai_facts", "search_audience"}
        if not self.picture():
            return names
        first = None if self.field("image") else next(iter(self.files), None)
        holders = (
            name for name, value in self.publication.fields.items() if first and value == first
        )
        return {*names, "image", *holders}

    @cached_property
    def cover(self) -> Picture | None:
        """For feeds, sharing tags and JSON-LD, which need a whole address."""
        picture = self.picture()
        return picture and replace(picture, url=absolute(picture.url, self.url) or "")

    @property
    def image(self) -> str | None:
        return self.cover.url if self.cover else None

    @property
    def keywords(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def breadcrumbs(self) -> list[Named]:
        own = Named(self.publication.title, self.publication.path)
        return breadcrumbs(self.config, self.words.language, self.trail) + (
            [own] if own.name else []
        )

    @property
    def references(self) -> tuple[str, ...]:
        """The entries that its declared fields name."""
        declared = self.config.types[self.publication.type].fields
        return tuple(typed_fields.ids(declared, self.publication.fields, Kind.REFERENCE))

    def field(self, name: str) -> Any:
        """One of the product's own values. A dot leads into an object."""
        return dig(self.publication.fields, name)

    def text_field(self, name: str) -> str | None:
        return value if isinstance(value := self.field(name), str) else None


def given_time(value: object) -> str:
    """A field's time in ISO form, or nothing if it is not a time."""
    try:
        return iso(read_instant(value))
    except ValueError:
        return ""


def main_term(terms: list[Term]) -> Term | None:
    """The term that breadcrumbs lead through: the first that is not a mere tag."""
    return next((term for term in terms if term.vocabulary != "tag"), None)


def breadcrumbs(config: Config, language: str, trail: list[Term]) -> list[Named]:
    return [
        Named(config.section(SiteConfig).name, front_page_path(config, language)),
        *(Named(term.name, term_path(config, language, term)) for term in trail),
    ]
