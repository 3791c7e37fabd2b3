"""The bylines of sections. Stored HTML has those of the settings, and profiles replace them."""

import re
from collections.abc import Mapping

from domain.content.blocks.settings import RenderingConfig, fill
from domain.core.markup import element, escape, link

_CLASS = "ov-section-by"
_BYLINE = re.compile(f'<p class="{_CLASS}">.*?</p>', re.DOTALL)


def byline(person_id: str, names: Mapping[str, str], settings: RenderingConfig) -> str:
    name = names.get(person_id)
    url = name and fill(settings.person_url, person_id)
    return element("p", f"by {link(escape(name or settings.team), url, 'author')}", class_=_CLASS)


def has_bylines(html: str) -> bool:
    return f'<p class="{_CLASS}">' in html


def renamed(
    html: str, person_ids: list[str], names: Mapping[str, str], settings: RenderingConfig
) -> str:
    """`person_ids` are those of its bylines, in order."""
    new = (byline(id, names, settings) for id in person_ids)
    return _BYLINE.sub(lambda old: next(new, old[0]), html)
