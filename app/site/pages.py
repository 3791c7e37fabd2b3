"""Turning what was read into documents. Nothing here touches the database."""

from datetime import datetime
from functools import cache
from urllib.parse import urlencode, urlsplit

from app.site.responses import HTML, Document
from app.site.themes import Theme
from domain.content.blocks.embeds import PLAYER_ORIGINS
from domain.content.config import Config
from domain.content.terms import Term
from domain.core.markup import escape
from domain.publishing.paths import BROWSE
from domain.reading import cache_keys, head, jsonld, lists
from domain.reading.addresses import SEARCH, with_base_path
from domain.reading.articles import Article, Named, breadcrumbs
from domain.reading.feeds import FORMATS, Feed
from domain.reading.head import Head
from domain.reading.lists import Listing, Month, Selection
from domain.reading.pagination import Pagination
from domain.reading.settings import SiteConfig
from domain.search.words import fold
from services.content.product import Product
from services.reading.catalogues import wordings
from services.reading.site import PAGE_MARKUP, FieldParts, Results

UNINDEXED = "noindex, nofollow"
_ERRORS = {
    404: ("Not found", "There is no page at this address."),
    405: ("Method not allowed", "This address can only be read."),
    410: ("Gone", "This page is no longer available."),
    503: ("Back soon", "The site cannot be shown just now. Try again shortly."),
}
_HEADERS_OF_STATUS = {405: {"allow": "GET, HEAD"}, 503: {"retry-after": "1"}}


class Pages:
    def __init__(self, product: Product) -> None:
        self._config = config = product.config
        self._site = site = config.section(SiteConfig)
        self._markup = product.plugged(PAGE_MARKUP)
        self._words = product.service(wordings)
        self.theme = Theme(config, self._words)
        self._headers = {
            **site.cache_headers,
            "content-security-policy": site.content_security_policy or _policy(config),
            "referrer-policy": "strict-origin-when-cross-origin",
            **cache_keys.headers([cache_keys.ANY]),
        }
        self.error = cache(self._error)

    def publication(self, article: Article, parts: FieldParts, now: datetime) -> Document:
        """A preview's address is the secret, so no cache keeps it and no link gives it away."""
        publication = article.publication
        decision = publication.decision(self._config, now)
        its_head = head.of_article(article, decision.robots, decision.canonical)
        if article.is_preview:
            its_head.robots = UNINDEXED
            its_head.title = article.words.say("Preview: %(title)s", title=its_head.title)
        facts = article.field("ai_facts")
        page = self._page(
            "publication.html",
            its_head,
            article=article,
            publication=publication,
            declared=self._config.types[publication.type].fields,
            field_parts=parts,
            ai_facts=facts if isinstance(facts, dict) and article.text_field("ai_summary") else {},
            rdfa="".join(write(article) for write in self._markup),
        )
        page.headers |= cache_keys.of_page(article)
        if article.is_preview:
            page.headers |= {"cache-control": "no-store", "referrer-policy": "no-referrer"}
        return page

    def listing(
        self,
        language: str,
        listing: Listing,
        articles: list[Article],
        pagination: Pagination,
        alternates: dict[str, str],
    ) -> Document:
        config = self._config
        its_head = self._paged_head(language, listing.title, pagination, is_empty=not articles)
        its_head.description, its_head.feeds_under = listing.description, listing.prefix
        trail = breadcrumbs(config, language, listing.lineage) if listing.lineage else []
        url = its_head.canonical or ""
        its_head.json_ld = jsonld.of_list(config, language, url, listing.title, trail)
        its_head.alternates = alternates
        values = {"listing": listing, "articles": articles, "pagination": pagination}
        document = self._page("list.html", its_head, trail=trail, **values)
        document.headers |= cache_keys.of_listing(listing, articles)
        return document

    def terms(self, which: Selection, terms: list[Term], pagination: Pagination) -> Document:
        title = lists.label(self._words[which.language], which.vocabulary or "")
        its_head = self._paged_head(which.language, title, pagination, is_empty=not terms)
        by_name = sorted(terms, key=lambda term: list(map(fold, term.name.split())))
        return self._page("terms.html", its_head, title=title, terms=by_name, pagination=pagination)

    def archive(
        self, language: str, vocabularies: list[Selection], months: list[Month]
    ) -> Document:
        config, words = self._config, self._words[language]
        path = f"{config.language_prefix(language)}/{BROWSE}"
        alone = Pagination(path, 1, 1, 0)
        its_head = self._paged_head(language, words.say("Archive"), alone, is_empty=not months)
        indexes = [
            Named(lists.label(words, each.vocabulary or ""), each.prefix(config))
            for each in vocabularies
        ]
        years: dict[int, list[Named]] = {}
        for month in months:
            link = Named(words.month(*month), Selection(language, month=month).prefix(config))
            years.setdefault(month.year, []).append(link)
        return self._page("archive.html", its_head, indexes=indexes, years=years)

    def search(self, language: str, text: str, results: Results) -> Document:
        words, more = self._words[language], None
        title = words.say("Results for “%(query)s”", query=text) if text else words.say("Search")
        if results.next_cursor:
            query = urlencode({"q": text, "after": results.next_cursor})
            more = f"{self._config.language_prefix(language)}/{SEARCH}?{query}"
        its_head = self._head(language, "noindex, follow", title)
        values = {"title": title, "query": text, "hits": results.hits, "more": more}
        return self._page("search.html", its_head, **values)

    def feed(
        self, language: str, listing: Listing, articles: list[Article], name: str, updated: datetime
    ) -> Document:
        base, site, format = self._config.base_url, self._site, FORMATS[name]
        feed = Feed(
            title=site.name if listing.is_front_page else f"{listing.title} · {site.name}",
            description=listing.description,
            link=base + listing.path,
            url=f"{base}{listing.prefix}/{name}",
            author=site.name,
            language=language,
            updated=updated,
            articles=articles,
        )
        # A feed carries the text of pages that the gate keeps out of search engines.
        headers = {"x-robots-tag": "noindex, follow"} | cache_keys.of_listing(listing, articles)
        return self.file(format.write(feed), format.media_type, headers)

    def file(self, body: bytes, media_type: str, headers: dict[str, str] | None = None) -> Document:
        return Document(body, f"{media_type}; charset=utf-8", self._headers | (headers or {}))

    def redirect(self, location: str, query: str) -> Document:
        """The request's query goes along, after any that the location has."""
        if query:
            address, mark, fragment = location.partition("#")
            location = f"{address}{'&' if '?' in address else '?'}{query}{mark}{fragment}"
        if location.startswith("/"):
            location = self._config.base_path + location
        # Browsers keep a 301 for good unless told otherwise, and a rename can be undone.
        body = f'<a href="{escape(location)}">Moved</a>'.encode()
        headers = {"location": location} | cache_keys.headers([cache_keys.REDIRECTS])
        return Document(body, HTML, self._headers | headers, 301)

    def _error(self, status: int, language: str | None = None) -> Document:
        language = self._config.known_language(language)
        title, message = map(self._words[language].say, _ERRORS[status])
        its_head = self._head(language, UNINDEXED, title)
        page = self._page("error.html", its_head, status=status, title=title, message=message)
        page.status = status
        page.headers |= {"cache-control": "no-store", **_HEADERS_OF_STATUS.get(status, {})}
        return page

    def _head(self, language: str, robots: str, title: str) -> Head:
        prefix = self._config.language_prefix(language)
        return Head(self._config, robots, title, feeds_under=prefix, words=self._words[language])

    def _paged_head(
        self, language: str, title: str, pagination: Pagination, *, is_empty: bool
    ) -> Head:
        base, page = self._config.base_url, pagination.page
        if page > 1:
            title = self._words[language].say("%(title)s, page %(page)s", title=title, page=page)
        its_head = self._head(language, "noindex, follow" if is_empty else "index, follow", title)
        its_head.canonical = base + pagination.url(page)
        its_head.previous, its_head.next = pagination.previous, pagination.next
        return its_head

    def _page(self, template: str, its_head: Head, **values: object) -> Document:
        html = self.theme.render(its_head.words.language, template, head=its_head, **values)
        body = with_base_path(self._config, html).encode()
        return Document(body, HTML, self._headers | {"x-robots-tag": its_head.robots})


def _policy(config: Config) -> str:
    """No scripts and no inline styles. Images may come from anywhere, as authors link them."""
    reactions = urlsplit(config.rendering.reactions_url or "")
    elsewhere = f" {reactions.scheme}://{reactions.netloc}" if reactions.netloc else ""
    return (
        "default-src 'none'; style-src 'self'; font-src 'self'; img-src 'self' https: http:; "
        f"media-src 'self'; frame-src {' '.join(PLAYER_ORIGINS)}; "
        f"form-action 'self'{elsewhere}; base-uri 'none'; frame-ancestors 'none'"
    )
