"""Writing HTML and XML. Attributes are always escaped; content is markup, so pass it `escape`d."""

import html
import re

_FORBIDDEN = "\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_FORBIDDEN_IN_XML = re.compile(f"[{_FORBIDDEN}]")
_NOT_PLAIN = re.compile(f"[{_FORBIDDEN}&<>\"']")
_SAFE_URL = re.compile(r"https?://|mailto:|tel:|(?!//|/%5C|%5C|[^/?#]*:)[^\\\x00-\x20]+\Z", re.I)

Attribute = str | int | None


def escape(text: str | None) -> str:
    """Make text safe as content or as an attribute, dropping the characters that XML forbids."""
    if not (text and _NOT_PLAIN.search(text)):
        return text or ""
    return html.escape(_FORBIDDEN_IN_XML.sub("", text)).replace("&#x27;", "&#39;")


def start_tag(name: str, /, **attributes: Attribute) -> str:
    """`class_` is written as `class` and `data_id` as `data-id`. None leaves an attribute out."""
    written = (
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{''.join(written)}>"


def element(name: str, /, *content: str, **attributes: Attribute) -> str:
    return f"{start_tag(name, **attributes)}{''.join(content)}</{name}>"


def text_element(name: str, text: str | None, /, **attributes: Attribute) -> str:
    """An element around plain text, or nothing if there is no text."""
    return element(name, escaped, **attributes) if (escaped := escape(text)) else ""


def is_safe_url(url: str) -> bool:
    """Whether it is a web or mail address, a phone number, or a reference within the site."""
    return bool(_SAFE_URL.match(url))


def link(content: str, url: str | None, rel: str = "noopener") -> str:
    """Link the content, unless the URL is missing or unsafe."""
    return element("a", content, href=url, rel=rel) if url and is_safe_url(url) else content
