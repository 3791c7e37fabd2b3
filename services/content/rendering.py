"""Rendering a body without holding up other requests."""

import re
from collections.abc import Awaitable, Callable

import structlog

from domain.content.blocks import analysis, rendering, sections
from domain.content.blocks.images import Media
from domain.content.bylines import public_names
from domain.content.config import Config
from domain.content.content import Content
from domain.content.markdown import Rendered, unformatted
from domain.core.errors import TooLarge
from services.accounts import profiles
from services.content.product import Product
from services.core.turns import work_on

Render = Callable[[Config, Content, Media | None], Awaitable[Rendered]]
log = structlog.get_logger()


async def render(config: Config, content: Content, media: Media | None = None) -> Rendered:
    return await work_on(
        _weight(content.body),
        rendering.render,
        content.body,
        config.rendering,
        content.fields,
        media,
    )


async def render_accepted(config: Config, content: Content, media: Media | None = None) -> Rendered:
    """For text that is in place already, under a renderer that may since have narrower limits.
    To refuse it would stop its takedown, the lists that show it, and the end of a rebuild."""
    try:
        return await render(config, content, media)
    except TooLarge as refusal:
        log.warning("shown as plain text until it is edited", slug=content.slug, error=str(refusal))
        return await work_on(len(content.body), unformatted, content.body)


async def render_markdown(config: Config, text: str, media: Media | None = None) -> Rendered:
    """Render a Markdown field, which has no blocks."""
    return await work_on(_weight(text), rendering.render_prose, text, config.rendering, media)


async def with_profiles(product: Product, body: str, html: str, epoch: int = 0) -> str:
    """Give the sections of a rendered body their writers' public names as they are now."""
    if not (sections.has_bylines(html) and (named := await profiles.public(product, epoch))):
        return html
    settings = product.config.rendering
    writers = await work_on(len(body), rendering.section_writers, body)
    return sections.renamed(html, writers, public_names(settings, named), settings)


async def analyze(body: str) -> analysis.Analysis:
    return await work_on(len(body), analysis.analyze, body)


def _weight(body: str) -> int:
    """Highlighting code takes far longer than rendering prose."""
    return len(body) * (20 if re.search(r"(?:```|~~~) *\w", body) else 1)
