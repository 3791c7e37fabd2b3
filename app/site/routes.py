"""Answers every request that no other route takes."""

import re
import time
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import parse_qsl, quote, unquote

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketClose

from app.site.pages import Pages
from app.site.responses import Document
from app.site.views import Views
from domain.content.config import is_built_in
from domain.core.actors import ANONYMOUS
from domain.core.slugs import clean_slug
from domain.publishing.paths import BROWSE, PathKind, numbered_path, stored_path
from domain.reading import sitemaps
from domain.reading.addresses import SEARCH
from domain.reading.feeds import FORMATS
from domain.reading.lists import BY, MONTHS, Month, Selection
from domain.reading.pagination import page_number
from services.content.product import Product
from services.publishing import redirects

View = Callable[[], Awaitable[Document | None]]


class Site:
    def __init__(self, product: Product) -> None:
        self._product = product
        self._config = config = product.config
        self.pages = Pages(product)
        self._views = Views(product, self.pages)
        self._robots = self.pages.file(sitemaps.robots_txt(config), "text/plain")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            return await WebSocketClose()(scope, receive, send)
        asked_at = time.time()
        document = await self._answer(scope["raw_path"], scope["query_string"])
        if not document or scope["method"] not in {"GET", "HEAD"}:
            language, _ = self._in_language(scope["path"])
            document = self.pages.error(405 if document else 404, language)
        return await document.send(scope, send, asked_at)

    async def unavailable(self, scope: Scope, send: Send) -> None:
        language, _ = self._in_language(scope["path"])
        await self.pages.error(503, language).send(scope, send, time.time())

    def _in_language(self, path: str) -> tuple[str, list[str]]:
        """The language that a path starts with, and its other segments."""
        segments, (default, *others) = path.split("/")[1:], self._config.languages
        if segments and segments[0] in others:
            return segments[0], segments[1:] or [""]
        return default, segments

    async def _answer(self, raw_path: bytes, query: bytes) -> Document | None:
        try:
            path = stored_path(raw_path.decode())
        except ValueError:
            return None
        given = dict(parse_qsl(query.decode(errors="replace"), True)) if query else {}
        match path.split("/")[1:]:
            case ["preview", token]:
                return await self._views.preview(token)
            case ["robots.txt"]:
                return self._robots
            case ["sitemap.xml"]:
                number = page_number(given["page"]) if given.get("page") else None
                return await self._views.sitemap(number)
            case ["_theme", *rest]:
                return self.pages.theme.files.get(unquote("/".join(rest)))

        if query and (old := numbered_path(f"{path}?{query.decode(errors='replace')}")):
            found = await redirects.at_path(self._product, ANONYMOUS, old)
            if found.location:
                return self.pages.redirect(found.location, "")
        language, segments = self._in_language(path)
        view = self._view(language, segments, given)
        # An entry may hold `/search` or `/fr/browse`. Only `/search?q=` and `/fr/` go before it.
        is_certain = (
            "q" in given if segments == [SEARCH] else segments == [""] and raw_path.endswith(b"/")
        )
        is_first = is_certain or is_built_in(path)
        if view and is_first and (document := await view()):
            return document
        found = await redirects.resolve(self._product, ANONYMOUS, path)
        if found.location:
            return self.pages.redirect(found.location, quote(query, safe="%/:?@!$&'()*+,;=[]"))
        if found.publication:
            return await self._views.publication(found.publication)
        if view and not is_first:
            return await view()
        return self.pages.error(410, language) if found.kind is PathKind.GONE else None

    def _view(self, language: str, segments: list[str], given: dict[str, str]) -> View | None:
        views, page = self._views, page_number(given.get("page")) if given else 1
        match segments:
            case [""]:
                return partial(views.listing, Selection(language), page)
            case [name] if name in FORMATS:
                return partial(views.feed, Selection(language), name)
            case [name] if name == SEARCH:
                return partial(views.search, language, given.get("q", ""), given.get("after"))
            case [name] if name == BROWSE:
                return partial(views.archive, language)
            case [name, *rest] if name == BROWSE:
                if rest[-1] in FORMATS and (which := self._selection(language, rest[:-1])):
                    return partial(views.feed, which, rest[-1])
                if which := self._selection(language, rest):
                    return partial(views.listing, which, page)
                if len(rest) == 1 and rest[0] in self._config.vocabularies:
                    return partial(views.terms, Selection(language, vocabulary=rest[0]), page)
        return None

    def _selection(self, language: str, segments: list[str]) -> Selection | None:
        config = self._config
        match segments:
            case [type] if type in config.types and config.types[type].path:
                return Selection(language, type=type)
            case [year, month] if re.fullmatch(r"\d{4}/(0[1-9]|1[0-2])", f"{year}/{month}"):
                asked = Month(int(year), int(month))
                return Selection(language, month=asked) if MONTHS[0] <= asked <= MONTHS[1] else None
            case [kind, encoded] if kind in config.vocabularies or kind == BY:
                try:
                    slug = clean_slug(unquote(encoded))
                except ValueError:
                    return None
                if kind in config.vocabularies:
                    return Selection(language, vocabulary=kind, term=slug)
                return Selection(language, author=slug)
        return None
