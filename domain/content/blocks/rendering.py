"""A body, with its blocks, as HTML and as the text that a reader sees."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from domain.content import commonmark, markdown
from domain.content.blocks import sections, widgets
from domain.content.blocks.embeds import embed
from domain.content.blocks.images import Images, Media, figure_of
from domain.content.blocks.kinds import DATE, SECTION_ID, TONE, Body, body_of, media_ids
from domain.content.blocks.parsing import parse
from domain.content.blocks.settings import RenderingConfig, fill
from domain.content.blocks.tree import Block, Text
from domain.content.html_comments import without_comments
from domain.content.markdown import Rendered
from domain.core.errors import TooLarge
from domain.core.markup import element, link, text_element
from domain.core.text import collapse, count_words

MAX_PATCH_NOTES = 50
"""Each goes through the whole field."""

_OWN_TEXT = {
    "hero": ("kicker",),
    "figure": ("alt", "caption"),
    "pic": ("alt", "caption"),
    "compare": ("caption",),
    "gallery": ("caption",),
    "callout": ("title",),
    "stat": ("value", "label"),
    "infobox": ("title",),
    "timeline": ("title",),
    "quote": ("by",),
}


def render(
    body: str, settings: RenderingConfig, fields: Mapping[str, Any], media: Media | None = None
) -> Rendered:
    if ":::" not in body:
        return render_prose(body, settings, media)
    return _Renderer(parse(without_comments(body)).root, settings, fields, media).render()


def render_prose(body: str, settings: RenderingConfig, media: Media | None) -> Rendered:
    resolve = Images(settings.media_url, media).in_prose
    return markdown.render(
        body, heading_shift=settings.heading_shift, nofollow=settings.nofollow, resolve=resolve
    )


def section_writers(body: str) -> list[str]:
    """The person of each section's byline, in the order of the page."""
    shown = _shown(parse(without_comments(body)).root) if ":::" in body else ()
    blocks = (node for node in shown if isinstance(node, Block) and node.type == "section")
    return [by for block in blocks if (by := block.get("by"))]


def _shown(block: Block) -> Iterator[Block | Text]:
    """The blocks and the Markdown that reach the page, in order."""
    for child in block.children:
        yield child
        if isinstance(child, Block) and body_of(child.type) is Body.PROSE:
            yield from _shown(child)


class _Renderer:
    def __init__(
        self, root: Block, settings: RenderingConfig, fields: Mapping[str, Any], media: Media | None
    ) -> None:
        self._root, self._settings, self._fields = root, settings, fields
        self._images = Images(settings.media_url, media)
        shown = list(_shown(root))
        blocks = [node for node in shown if isinstance(node, Block)]
        if sum(block.type == "patchnotes" for block in blocks) > MAX_PATCH_NOTES:
            raise TooLarge("patchnotes blocks", MAX_PATCH_NOTES, field="content.body")
        self._unused_ids = {block.get("id") or "" for block in blocks if block.type == "section"}
        self._prose = markdown.Prose(nofollow=settings.nofollow, taken_ids=self._unused_ids)
        parts = [node.value for node in shown if isinstance(node, Text)]
        converted, self._footnotes = markdown.convert_together(parts)
        self._converted = iter(converted)
        self._text: list[str] = []
        self._size = 0
        self._inline = cache(self._render_line)

    def render(self) -> Rendered:
        shift = self._settings.heading_shift
        html = self._children(self._root, shift) + self._finish(self._footnotes, shift)
        text = "\n".join(filter(None, self._text))
        return Rendered(markdown.load_lazily(html), text, count_words(text))

    def _children(self, block: Block, shift: int) -> str:
        parts = []
        for child in block.children:
            before = self._size
            if isinstance(child, Text):
                parts.append(self._finish(next(self._converted), shift))
            else:
                self._note_text(child)
                parts.append(self._block(child, shift))
            self._size = before + len(parts[-1])
            commonmark.refuse_vast_html(self._size)
        return "".join(parts)

    def _finish(self, converted: str, shift: int) -> str:
        html = self._prose.finish(self._images.in_prose(converted), shift)
        self._text.append(markdown.plain(html))
        return html

    def _note_text(self, block: Block) -> None:
        own = " ".join(block.get(key) or "" for key in _OWN_TEXT.get(block.type, ()))
        self._text.append("Patch notes" if block.type == "patchnotes" else collapse(own))
        if body_of(block.type) is Body.ROWS:
            for key, value in widgets.rows_of(block):
                row = key, markdown.plain(self._inline(value))
                self._text.append(collapse(": ".join(filter(None, row))))

    def _render_line(self, line: str) -> str:
        return self._prose.finish(self._images.in_prose(markdown.convert_line(line)), 0)

    def _block(self, block: Block, shift: int) -> str:
        get, figure = block.get, self._images.figure
        match block.type:
            case "hero":
                return self._hero(block, self._children(block, self._lifted))
            case "section":
                return self._section(block)
            case "figure":
                return figure(get("src"), "ov-figure", block)
            case "pic":
                return figure(get("id"), "ov-pic", block)
            case "compare":
                return self._images.compared(block)
            case "gallery":
                ids = media_ids(get("items") or "")
                shape = Block("", {"crop": get("crop") or ""})
                items = (figure(id, "ov-gallery-item", shape) for id in ids)
                images = element("div", *commonmark.within_limit(items), class_="ov-gallery-grid")
                return figure_of("ov-gallery", images, get("caption"))
            case "clip":
                return _recording(block, self._settings.clip_url)
            case "video":
                return _recording(block, self._settings.video_url)
            case "embed":
                return embed(get("url") or "")
            case "callout":
                tone = get("tone") if TONE.holds(get("tone") or "") else "info"
                title = text_element("p", get("title"), class_="ov-callout-title")
                body = self._children(block, shift)
                return element("aside", title, body, class_=f"ov-callout ov-callout-{tone}")
            case "stat":
                keys = ("value", "label")
                parts = (text_element("span", get(key), class_=f"ov-stat-{key}") for key in keys)
                return element("div", *parts, class_="ov-stat")
            case "patchnotes":
                return widgets.patch_notes(block, self._fields.get("patchnotes"))
            case "infobox":
                return widgets.infobox(block, self._inline)
            case "timeline":
                return widgets.timeline(block, self._inline)
            case "quote":
                by = text_element("footer", get("by") and f"— {get('by')}", class_="ov-quote-by")
                return element("blockquote", self._children(block, shift), by, class_="ov-quote")
        return ""

    @property
    def _lifted(self) -> int:
        """The heading shift within a hero or a section."""
        return max(self._settings.heading_shift - 1, 0)

    def _hero(self, block: Block, body: str) -> str:
        art, kicker, date = block.get("art"), block.get("kicker"), block.get("date") or ""
        time = DATE.holds(date) and element("time", date, datetime=f"{date}T00:00:00.000Z")
        return element(
            "header",
            self._images.figure(art, "ov-hero-art", block) if art else "",
            text_element("p", kicker, class_="ov-kicker"),
            element("p", str(time), class_="ov-hero-date") if time else "",
            body and element("div", body, class_="ov-hero-body"),
            class_="ov-hero",
            data_kicker=kicker,
        )

    def _section(self, block: Block) -> str:
        settings, id = self._settings, block.get("id")
        if id in self._unused_ids and SECTION_ID.holds(id):
            self._unused_ids.remove(id)
        else:
            id = None
        byline = reactions = ""
        if by := block.get("by"):
            byline = sections.byline(by, settings.people, settings)
        if id and block.attrs.get("react") not in {None, "false"}:
            reactions = widgets.reactions(settings, id, self._fields.get("reactions"))
        return element(
            "section",
            byline,
            self._children(block, self._lifted),
            reactions,
            class_="ov-section" if id else "ov-section ov-section-noid",
            id=id,
            data_section_id=id,
        )


def _recording(block: Block, template: str | None) -> str:
    id = block.get("id")
    label = link(block.type.title(), id and fill(template, id))
    return element("figure", label, class_=f"ov-{block.type}", **{f"data_{block.type}_id": id})
