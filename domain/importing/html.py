"""HTML as Markdown, with all of its text."""

import re
from collections.abc import Mapping
from html import unescape

import html_to_markdown
import regex
from html_to_markdown import ConversionOptions, PreprocessingOptions
from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring, tostring

from domain.core.errors import Invalid
from domain.importing import blocks
from domain.importing.drawings import as_pictures
from domain.importing.ghost_cards import simplify_cards
from domain.importing.shelf import Leftovers, Shelf

_OPTIONS = ConversionOptions(
    escape_asterisks=True,
    escape_underscores=True,
    escape_misc=True,
    extract_metadata=False,
    compact_tables=True,
    preprocessing=PreprocessingOptions(enabled=False),
)
_PARSER = HTMLParser(remove_comments=True, remove_pis=True, encoding="utf-8")
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_PLAYERS = "iframe", "video", "audio", "embed", "object"
_WITHOUT_MARKDOWN = "mark", "ins", "u", "abbr", "acronym", "noscript"
_FIGURES = "0123456789+-\u2212"
_SHIFTED = {
    "sup": str.maketrans(_FIGURES, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans(_FIGURES, "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
"""Without these, ten to the third would read as 103."""
_EMPHASIS = "b", "strong", "i", "em", "del", "s", "strike"
_PUNCTUATED = regex.compile(r"([\p{P}\p{S}]*+)(.*[^\p{P}\p{S}])?(.*)", regex.DOTALL)
_TEXT_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|em|strong|span|small|su[bp]|code|cite|del|ins|mark|img)(?:\s[^<>]*)?/?>"
)
_COLONS = "\ufdd0"
"""A noncharacter. It stands for three colons in prose, which would open a block."""
_KEPT = "sub", "sup", "kbd", "details", "summary"
_ID = re.compile(r"[\w.:-]{1,200}")
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAY_HIDE = re.compile("hidden|none|HIDDEN|NONE|None")
_ADDRESS = re.compile(
    r"""(?:https?://|\bwww\.)[^\s<>"\ufdd0]*[^\s<>"\ufdd0.,;:!?'*\]]"""
    r"|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+"
)
_BLOCKS_IN_LINKS = etree.XPath(".//a//*[self::figure or self::figcaption or self::div or self::p]")
_IMAGES_IN_HEADINGS = etree.XPath(" | ".join(f".//{name}//img[@src]" for name in _HEADINGS))
_PROSE = etree.XPath(".//text()[not(ancestor::pre or ancestor::code)]")


def to_markdown(html: str, left: Leftovers | None = None, linked: str = "") -> str:
    """`linked` is more text whose links may lead into this."""
    if not html.strip():
        return ""
    body, shelf = _parse(as_pictures(html)), Shelf()
    etree.strip_elements(body, "script", "style", "template", with_tail=False)
    left = Leftovers() if left is None else left
    if "kg-card" in html:
        simplify_cards(body, shelf)
    if _MAY_HIDE.search(html):
        _hide_unseen(body, shelf, left)
    for drawing in body.xpath(".//svg[not(ancestor::svg)]") if "<svg" in html else ():
        source = tostring(drawing, encoding="unicode", with_tail=False)
        _replace(drawing, "" if drawing.get("aria-hidden") else shelf.keep(left.hide(source)))
    etree.strip_tags(body, *_WITHOUT_MARKDOWN)
    for player in list(body.iter(*_PLAYERS)):
        _link_to(player, shelf)
    etree.strip_attributes(body, "hidden", "aria-hidden", "style")
    if "://" in (words := body.text_content()) or "@" in words or "www." in words:
        _link_addresses(body, shelf)
    for block in _BLOCKS_IN_LINKS(body):  # a link of Markdown holds one line
        block.tag, block.tail = "span", f" {block.tail or ''}"
    for emphasis in list(body.iter(*_EMPHASIS)):
        if len(emphasis) and not emphasis.text_content().strip():
            emphasis.tag = "span"
        else:
            _move_punctuation_out(emphasis)
    if ":::" in html:
        for text in _PROSE(body):
            part = "tail" if text.is_tail else "text"
            setattr(text.getparent(), part, text.replace(":::", _COLONS))
    if "id=" in html or "name=" in html:
        _keep_anchors(body, shelf, set(re.findall(r"#([\w.:-]+)", html + linked)))
    for image in _IMAGES_IN_HEADINGS(body):  # the converter would write only their `alt`
        _replace(image, shelf.keep(blocks.image(image.get("src"), image.get("alt", ""))))
    _keep_tags(body, shelf)
    markdown = html_to_markdown.convert(tostring(body, encoding="unicode"), _OPTIONS).content
    return shelf.restore((markdown or "").replace(_COLONS, r"\:\:\:"))


def _replace(element: etree._Element, text: str, tag: str = "span") -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _append(element: etree._Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "").rstrip() + text


def _is_code(element: etree._Element) -> bool:
    return next(element.iterancestors("pre", "code"), None) is not None


def is_unseen(attributes: Mapping[str, str]) -> bool:
    """A class such as `md:block` shows a `hidden` element again on some screens."""
    classes = attributes.get("class", "")
    by_class = "hidden" in classes.split() and ":" not in classes
    return by_class or "hidden" in attributes or bool(_UNSEEN.search(attributes.get("style", "")))


def _hide_unseen(body: HtmlElement, shelf: Shelf, left: Leftovers) -> None:
    for each in body.xpath(".//*[@hidden or @style or contains(@class, 'hidden')]"):
        if is_unseen(each.attrib):
            text = " ".join(each.text_content().split())
            _replace(each, shelf.keep(left.hide(text)) if text and not _is_code(each) else "")


def _link_addresses(body: HtmlElement, shelf: Shelf) -> None:
    """Escaping would put backslashes into a bare address, so each is written as a link."""

    def linked(found: re.Match[str]) -> str:
        address = found[0]
        while address.endswith(")") and address.count(")") > address.count("("):
            address = address[:-1].rstrip(".,;:!?")
        link = f"<{address}>" if "://" in address or "@" in address else address
        return shelf.keep(link) + found[0][len(address) :]

    for text in _PROSE(body):
        holder = text.getparent()
        within = holder.getparent() if text.is_tail else holder
        if not _ADDRESS.search(text) or within.xpath("ancestor-or-self::a"):
            continue
        is_alone = within.tag in {"p", "div"} and not len(within)
        if is_alone and blocks.VIDEO.fullmatch(text.strip()) and _takes_blocks(within):
            within.text = shelf.keep(blocks.embed(text.strip()))
        else:
            setattr(holder, "tail" if text.is_tail else "text", _ADDRESS.sub(linked, text))


def _takes_blocks(element: etree._Element) -> bool:
    return next(element.iterancestors("table", "li", "blockquote", "a"), None) is None


def _keep_anchors(body: HtmlElement, shelf: Shelf, wanted: set[str]) -> None:
    for each in body.xpath(".//*[@id] | .//a[@name]"):
        id = each.get("id") or each.get("name") or ""
        if not _ID.fullmatch(id) or _is_code(each):
            continue
        if each.tag in _HEADINGS:
            _append(each, shelf.keep(f" {{#{id}}}"))
        elif id in wanted or (each.tag == "a" and not each.get("href")):
            anchor = etree.Element("span")
            anchor.text = shelf.keep(f'<a id="{id}"></a>')
            if each.tag in {"p", "li", "td", "th", "dt", "dd"}:
                each.text = anchor.text + (each.text or "")
            else:
                each.addprevious(anchor)


def _keep_tags(body: HtmlElement, shelf: Shelf) -> None:
    for each in list(body.iter(*_KEPT)):
        tag = str(each.tag)
        each.tag = "div" if tag in {"details", "summary"} else "span"
        if tag in _SHIFTED and each.text and not each.text.strip(_FIGURES):
            each.text = each.text.translate(_SHIFTED[tag])
        elif not _is_code(each):
            each.text = shelf.keep(f"<{tag}>") + (each.text or "")
            if tag == "details":
                etree.SubElement(each, "p")
                each[-1].text = shelf.keep("</details>")
            else:
                _append(each, shelf.keep(f"</{tag}>"))
    for table in body.iter("table"):
        for line_break in list(table.iter("br")):
            _replace(line_break, shelf.keep("<br>"))


def to_text(html: str) -> str:
    """A title or excerpt without its formatting. The `<T>` of `List<T>` is text, and stays."""
    html = re.sub(r"(?s)<!--.*?-->", "", html)
    return unescape(_TEXT_TAG.sub(lambda tag: " " * ("<br" in tag[0]), html)).strip()


def _parse(html: str) -> HtmlElement:
    document = document_fromstring(f"<body>{_EARLY_END.sub('', html)}".encode(), _PARSER)
    for error in _PARSER.error_log.filter_from_fatals():
        raise Invalid("body", f"Its HTML cannot be read to the end: {error.message}")
    return document


def _link_to(player: etree._Element, shelf: Shelf) -> None:
    """It becomes an embed if its host is known, and else a link and any text that it held."""
    sources = (each.get("src") or each.get("data") for each in player.iter())
    url = next(filter(None, sources), None)
    player.tag = "div"
    url = f"https:{url}" if url and url.startswith("//") else url
    if url and blocks.VIDEO.match(url) and _takes_blocks(player):
        _replace(player, shelf.keep(blocks.embed(url)), "p")
    elif url:
        link = etree.Element("a", href=url)
        link.text, link.tail = player.get("title") or url, f" {player.text or ''}"
        player.text = None
        player.insert(0, link)


def _move_punctuation_out(emphasis: etree._Element) -> None:
    """Markdown would show the stars of `**Note:**text`, but not those of `**Note**:text`."""
    previous, parent = emphasis.getprevious(), emphasis.getparent()
    parts = _PUNCTUATED.match(emphasis.text or "")
    if len(emphasis) or not parts or parent is None:
        return
    holder, part = (parent, "text") if previous is None else (previous, "tail")
    before, after = getattr(holder, part) or "", emphasis.tail or ""
    if before[-1:].isalnum() or after[:1].isalnum():
        setattr(holder, part, before + parts[1])
        emphasis.text, emphasis.tail = parts[2], parts[3] + after
