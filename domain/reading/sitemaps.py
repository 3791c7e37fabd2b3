"""Sitemaps and robots.txt."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from functools import cache
from typing import Any

import orjson

from domain.content.config import Config
from domain.core.markup import element, escape, text_element
from domain.publishing.gate import Facts, decide
from domain.reading.addresses import whole
from domain.reading.feeds import XML_DECLARATION
from domain.reading.settings import SiteConfig

FILE_SIZE = 5000
"""So few that a file stays under the protocol's 50 MB, however long its URLs are."""
MAX_IMAGE_URL = 2000
_SITEMAP = "http://www.sitemaps.org/schemas/sitemap/0.9"
_EXTENSIONS = {
    "xmlns:xhtml": "http://www.w3.org/1999/xhtml",
    "xmlns:image": "http://www.google.com/schemas/sitemap-image/1.1",
}

Row = Iterable[Any]
"""A publication's type, path, time of change, facts and image, and then any more."""


def urlset(urls: list[str]) -> bytes:
    return (XML_DECLARATION + element("urlset", *urls, xmlns=_SITEMAP, **_EXTENSIONS)).encode()


def front_page_urls(config: Config, paths: Mapping[str, str]) -> list[str]:
    base = config.base_url
    return [
        f"<url><loc>{escape(base + path)}</loc>{_alternates(base, paths)}</url>\n"
        for path in paths.values()
    ]


def page_urls(
    config: Config,
    rows: Iterable[Row],
    now: datetime,
    translations: Mapping[str, Mapping[str, str]],
    elsewhere: Iterable[Row],
) -> list[str]:
    """Write the indexable ones of these rows.

    `translations` has, for the path of each page with any, the paths of all its languages.
    `elsewhere` has the rows of those translations.
    """
    pages, base = list(_indexable(config, rows, now)), config.base_url
    named = {path for path, _, _ in (*pages, *_indexable(config, elsewhere, now))}
    alternates = {
        own: _alternates(base, {tag: path for tag, path in paths.items() if path in named})
        for own, paths in translations.items()
    }
    # No path holds white space, and escaping them one by one takes far longer.
    locations = escape(" ".join([base + path for path, _, _ in pages])).split()
    day = cache(date.isoformat)
    return [
        f"<url><loc>{location}</loc><lastmod>{day(updated_at.date())}</lastmod>"
        f"{_image(config, image, base + path) if image else ''}"
        f"{alternates.get(path, '')}</url>\n"
        for location, (path, updated_at, image) in zip(locations, pages, strict=True)
    ]


def _alternates(base: str, paths: Mapping[str, str]) -> str:
    links = (
        element("xhtml:link", rel="alternate", hreflang=language, href=base + path)
        for language, path in paths.items()
    )
    return "".join(links) if len(paths) > 1 else ""


def index(config: Config, files: int) -> bytes:
    sitemaps = (
        element("sitemap", text_element("loc", f"{config.base_url}/sitemap.xml?page={number}"))
        for number in range(1, files + 1)
    )
    return (XML_DECLARATION + element("sitemapindex", *sitemaps, xmlns=_SITEMAP)).encode()


def robots_txt(config: Config) -> bytes:
    rules = config.section(SiteConfig).robots
    lines = ["User-agent: *"]
    lines += (
        f"Allow: {config.base_path}{path}" for path in rules.allow if path not in rules.disallow
    )
    lines += (f"Disallow: {config.base_path}{path}" for path in rules.disallow)
    if rules.crawl_delay:
        lines.append(f"Crawl-delay: {rules.crawl_delay}")
    lines += (
        f"\nUser-agent: {name}\nDisallow: {config.base_path}/" for name in rules.blocked_crawlers
    )
    lines.append(f"\nSitemap: {config.base_url}/sitemap.xml\n")
    return "\n".join(lines).encode()


def _indexable(
    config: Config, rows: Iterable[Row], now: datetime
) -> Iterator[tuple[str, datetime, object]]:
    """Most pages have the same facts but for counts that are high enough. Judge those once."""
    verdicts: dict[tuple[str, str, bytes], bool] = {}
    enough = {type: (each.min_words, each.min_sources) for type, each in config.policies.items()}
    for type, path, updated_at, facts, image, *_ in rows:
        words, sources = enough[type]
        if facts["word_count"] > words:
            facts["word_count"] = words
        if facts["citation_count"] > sources:
            facts["citation_count"] = sources
        key = type, path if "duplicate_of" in facts else "", orjson.dumps(facts)
        if key not in verdicts:
            given = Facts.model_validate(
                facts | {"canonical_url": config.canonical_url(type, path)}
            )
            verdicts[key] = decide(given, config.policies[type], now).indexable
        if verdicts[key]:
            yield path, updated_at, image


def _image(config: Config, given: object, page_url: str) -> str:
    location = escape(whole(config, given, page_url))
    if not 0 < len(location) <= MAX_IMAGE_URL:
        return ""
    return f"<image:image><image:loc>{location}</image:loc></image:image>"
