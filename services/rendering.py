"""Rendering a body without holding up other requests."""

import asyncio

from domain import markdown
from domain.markdown import Rendered

INLINE_LIMIT = 20_000
"""Up to this many characters, rendering is quicker than handing it to a thread."""


async def render(body: str) -> Rendered:
    if len(body) <= INLINE_LIMIT:
        return markdown.render(body)
    return await asyncio.to_thread(markdown.render, body)
