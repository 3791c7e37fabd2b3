"""Rendering a body without holding up other requests."""

import asyncio

from domain import markdown
from domain.config import Config
from domain.content import Content
from domain.markdown import Rendered

INLINE_LIMIT = 20_000
"""Up to this many characters, rendering is quicker than handing it to a thread."""


async def render(config: Config, content: Content) -> Rendered:
    if len(content.body) <= INLINE_LIMIT:
        return markdown.render(content.body)
    return await asyncio.to_thread(markdown.render, content.body)
