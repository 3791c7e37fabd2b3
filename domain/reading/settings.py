"""The `[site]` settings."""

from typing import Annotated

from pydantic import DirectoryPath, Field, NonNegativeInt, StringConstraints

from domain.content.blocks.settings import Link
from domain.core.config import Section
from domain.core.validation import Model

Line = Annotated[str, StringConstraints(pattern=r"^[ -~]+$")]
"""Printable ASCII, fit for a header or robots.txt."""
PageSize = Annotated[int, Field(ge=1, le=500)]

# Without a lifetime, Fastly keeps a public response for an hour.
REVALIDATE = {"cache-control": "public, no-cache", "surrogate-control": "max-age=0"}


class NavigationLink(Model):
    label: str
    url: Link
    language: str | None = None
    """Set if only the pages of this language show it."""


class RobotsConfig(Model):
    allow: list[Line] = Field(default_factory=lambda: ["/"])
    disallow: list[Line] = Field(default_factory=list)
    blocked_crawlers: list[Line] = Field(default_factory=list)
    crawl_delay: NonNegativeInt | None = None


class SiteConfig(Section):
    table = "site"

    name: Annotated[str, StringConstraints(min_length=1)] = "Masthead"
    description: str | None = None
    language: Line = "en"
    locale: Line | None = None
    title_suffix: bool = True
    logo: Link | None = None
    icon: Link | None = None
    image: Link | None = None
    twitter: str | None = None
    theme_color: str | None = None
    navigation: list[NavigationLink] = Field(default_factory=list)
    theme: DirectoryPath | None = None
    page_size: PageSize = 20
    feed_size: Annotated[int, Field(ge=1, le=100)] = 20
    cache_seconds: NonNegativeInt = 0
    memory_mb: NonNegativeInt = 64
    content_security_policy: Line | None = None
    robots: RobotsConfig = RobotsConfig()

    @property
    def cache_headers(self) -> dict[str, str]:
        """For what anyone may read."""
        if seconds := self.cache_seconds:
            return {"cache-control": f"public, max-age=0, s-maxage={seconds}, must-revalidate"}
        return REVALIDATE
