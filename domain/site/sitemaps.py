"""Sitemaps and robots.txt."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import orjson

from domain.config import Config
from domain.gate import Facts, decide
from domain.markup import element, escape, text_element
from domain.site.addresses import absolute
from domain.site.feeds import XML_DECLARATION

FILE_SIZE = 5000
"""So few that a file stays under the protocol's 50 MB, however long its URLs are."""
MAX_IMAGE_URL = 2000
_SITEMAP = "http://www.sitemaps.org/schemas/sitemap/0.9"
_IMAGES = {"xmlns:image": "http://www.google.com/schemas/sitemap-image/1.1"}


def urlset(config: Config, rows: Iterable[Iterable[Any]], now: datetime) -> bytes:
    """Write the indexable ones of these rows: type, path, time of change, facts and image."""
    verdicts: dict[tuple[str, bytes], bool] = {}
    base, urls = escape(config.base_url), []
    for type, path, updated_at, facts, image in rows:
        # Most pages have the same facts but for counts that are high enough. Judge those once.
        policy = config.policies[type]
        facts["word_count"] = min(facts["word_count"], policy.min_words)
        facts["citation_count"] = min(facts["citation_count"], policy.min_sources)
        own = path if "duplicate_of" in facts else ""
        if (key := (type + own, orjson.dumps(facts))) not in verdicts:
            facts["canonical_url"] = config.canonical_url(type, path)
            verdicts[key] = decide(Facts.model_validate(facts), policy, now).indexable
        if verdicts[key]:
            lastmod = f"<lastmod>{updated_at.date().isoformat()}</lastmod>"
            picture = _image(image, config.base_url + path) if image else ""
            urls.append(f"<url><loc>{base}{escape(path)}</loc>{lastmod}{picture}</url>\n")
    return (XML_DECLARATION + element("urlset", *urls, xmlns=_SITEMAP, **_IMAGES)).encode()


def index(config: Config, files: int) -> bytes:
    sitemaps = (
        element("sitemap", text_element("loc", f"{config.base_url}/sitemap.xml?page={number}"))
        for number in range(1, files + 1)
    )
    return (XML_DECLARATION + element("sitemapindex", *sitemaps, xmlns=_SITEMAP)).encode()


def robots_txt(config: Config) -> bytes:
    rules = config.site.robots
    lines = ["User-agent: *"]
    lines += (f"Allow: {path}" for path in rules.allow if path not in rules.disallow)
    lines += (f"Disallow: {path}" for path in rules.disallow)
    if rules.crawl_delay:
        lines.append(f"Crawl-delay: {rules.crawl_delay}")
    lines += (f"\nUser-agent: {name}\nDisallow: /" for name in rules.blocked_crawlers)
    lines.append(f"\nSitemap: {config.base_url}/sitemap.xml\n")
    return "\n".join(lines).encode()


def _image(given: object, page_url: str) -> str:
    location = escape(absolute(given, page_url))
    if not 0 < len(location) <= MAX_IMAGE_URL:
        return ""
    return element("image:image", element("image:loc", location))
