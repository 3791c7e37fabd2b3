"""The site's own paths, and what a requested path can turn out to be."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from urllib.parse import unquote

from ada_url import join_url

from domain.core.text import normalize
from domain.core.urls import site_path
from domain.publishing.publications import PublicationRef

BROWSE = "browse"
MAX_PATH = 2600
"""Room for the longest slug in any script, and within what PostgreSQL can index."""
WITHHELD = "withheld"
"""The reason of a redirect from a path at which the public could not read its entry."""
ONCE_PUBLIC = ("renamed", "unpublished", "merged")
"""The reasons of redirects from a path at which the public could."""
_NEEDLESS_ESCAPES = re.compile(r"(?:%(?:[89a-f].|2[de]|3\d|[46][1-9a-f]|[57][\da]|5f|7e))+", re.I)
_NUMBERED = re.compile(r"(/[^?#]*)\?(?:[^#]*&)?((?:p|page_id|cat)=\d{1,18})(?:&[^#]*)?")


class PathKind(StrEnum):
    PUBLICATION = "publication"
    REDIRECT = "redirect"
    GONE = "gone"
    NOTHING = "nothing"


_STATUS = {PathKind.PUBLICATION: 200, PathKind.REDIRECT: 301, PathKind.GONE: 410}


@dataclass(frozen=True, slots=True)
class Resolution:
    kind: PathKind
    publication: PublicationRef | None = None
    location: str | None = None

    @property
    def status(self) -> int:
        return _STATUS.get(self.kind, 404)


@dataclass(slots=True)
class Redirect:
    """It leads to an entry, wherever that is at the time, or else to a fixed location."""

    path: str
    entry_id: str | None
    reason: str
    created_at: datetime
    location: str | None = None
    """Beside an entry, it is the query or fragment that follows the entry's path."""

    @property
    def onward_path(self) -> str | None:
        """The path of its location, if that is on this site."""
        path, _ = split_path(self.location or "")
        return path if path.startswith("/") else None


def split_path(location: str) -> tuple[str, str]:
    """Split a location into its path and the query or fragment after that."""
    path = re.split("[?#]", location)[0]
    return path, location.removeprefix(path)


def stored_path(path: str) -> str:
    """Return the form in which a path is stored, however it was encoded or composed."""
    # No spelling of a path that fits is four times as long, so that one is not even read.
    if len(path) > 4 * MAX_PATH or re.fullmatch(r"(?:/[A-Za-z0-9_-]+)+", path):
        stored = path
    else:
        plain = _NEEDLESS_ESCAPES.sub(lambda run: unquote(run[0], errors="strict"), path)
        stored = site_path(normalize("NFC", plain))
    if len(stored) > MAX_PATH:
        raise ValueError(f"A path has at most {MAX_PATH:,} characters once it is encoded.")
    return stored


def numbered_path(address: str) -> str | None:
    """The stored form of an address such as `/?p=12`. No other query tells pages apart."""
    found = _NUMBERED.fullmatch(address) if len(address) <= MAX_PATH else None
    return found and f"{stored_path(found[1])}?{found[2]}"


def absolute(url: object, base: str) -> str | None:
    """Resolve a reference that someone gave. Anything but a web address gives None."""
    if not (isinstance(url, str) and url.strip()):
        return None
    try:
        resolved = join_url(base, url)
    except ValueError:
        return None
    return resolved if resolved.startswith(("http:", "https:")) else None
