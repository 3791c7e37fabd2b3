"""Inline SVG as a picture, which the import then puts into the library."""

import re
from base64 import b64encode
from html import escape, unescape

from lxml import etree

_SVG = re.compile(r"<svg\b(?:(?!<svg\b).)*?</svg\s*>", re.DOTALL)
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
_NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text"}
_UNSEEN = re.compile(r"""aria-hidden=["']true|\shidden\b|display\s*:\s*none""")


def as_pictures(html: str) -> str:
    return _SVG.sub(lambda svg: picture_of(svg[0]) or svg[0], html) if "<svg" in html else html


def picture_of(source: str) -> str | None:
    """An `<img>`. None for a decoration, or for a drawing that cannot stand alone."""
    opener = source.partition(">")[0]
    if _UNSEEN.search(opener):
        return None
    missing = "".join(f' {k}="{url}"' for k, url in _NAMESPACES.items() if f"{k}=" not in opener)
    source = re.sub(r"&\w+;", lambda entity: escape(unescape(entity[0])), source)
    try:
        svg = etree.fromstring(f"<svg{missing}{source[4:]}".encode(), _PARSER)
    except etree.XMLSyntaxError:
        return None
    etree.strip_elements(svg, "{*}script", "{*}metadata", with_tail=False)
    if not any(etree.QName(each).localname in _SHAPES for each in svg.iter("{*}*")):
        return None
    words = (each.xpath("string()") for each in svg.iter("{*}title", "{*}text"))
    alt = svg.get("aria-label") or " ".join(words)
    data = b64encode(etree.tostring(svg)).decode()
    return f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(alt)}">'
