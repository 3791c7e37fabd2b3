"""Telling a file's type from its bytes, and whether all of it came. These functions block."""

import mimetypes
import os
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO

import filetype
from lxml import etree

from domain.media.errors import Damaged, Unsupported
from domain.media.files import Facts

SVG = "image/svg+xml"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
RASTER = {
    "image/jpeg": "jpg jpeg jpe jfif",
    "image/png": "png",
    "image/webp": "webp",
    "image/avif": "avif",
    "image/gif": "gif",
}
TEXT = {
    "text/plain": "txt",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/calendar": "ics",
    "application/json": "json",
}
"""These have no signature, so their names tell them apart."""
EXTENSIONS = (
    RASTER
    | TEXT
    | {
        "application/zip": "zip",
        SVG: "svg",
        "application/pdf": "pdf",
        "audio/mpeg": "mp3",
        "audio/mp4": "m4a m4b",
        "audio/aac": "aac",
        "audio/ogg": "ogg oga opus",
        "audio/flac": "flac",
        "audio/wav": "wav",
        "video/mp4": "mp4 m4v",
        "video/quicktime": "mov",
        "video/webm": "webm",
        "video/x-matroska": "mkv",
        "video/ogg": "ogv ogg",
        "application/rtf": "rtf doc",
        "application/msword": "doc",
        "application/vnd.ms-excel": "xls",
        "application/vnd.ms-powerpoint": "ppt",
        f"{_OFFICE}.wordprocessingml.document": "docx",
        f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
        f"{_OFFICE}.presentationml.presentation": "pptx",
        f"{_OPEN_DOCUMENT}.text": "odt",
        f"{_OPEN_DOCUMENT}.spreadsheet": "ods",
        f"{_OPEN_DOCUMENT}.presentation": "odp",
    }
)
"""The types that are taken, each with its usual extension first."""
_TYPE_OF = {name: type for type, names in reversed(EXTENSIONS.items()) for name in names.split()}
_ALIASES = {
    "image/apng": "image/png",
    "audio/x-flac": "audio/flac",
    "audio/x-wav": "audio/wav",
    "video/x-m4v": "video/mp4",
}
_SIGNATURES = {
    rb"....ftyp(?:heix|hevc|msf1)": "image/heic",
    rb"....ftypavis": "image/avif-sequence",
    rb"....ftypM4B ": "audio/mp4",
    rb"....(?:moov|mdat|wide)": "video/quicktime",
    rb"OggS.*\x80theora": "video/ogg",
    rb"\x1aE\xdf\xa3.{0,40}B\x82.webm": "video/webm",
    rb"\xff[\xe2\xe3\xfa]": "audio/mpeg",
}
"""Those that `filetype` misses."""
_MAIN_PARTS = {
    "word/document.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MOST_BOXES = 200_000
_TAKEN = "Send a JPEG, PNG, WebP, AVIF, GIF, SVG, PDF, audio, video, office, ZIP or data file."


def identify(file: IO[bytes], name: str) -> Facts:
    """A raster picture has yet to be decoded."""
    size, head = file.seek(0, os.SEEK_END), _read(file, 0, 8192)
    if not size:
        raise Damaged("it is empty")
    if re.match(rb"(\xef\xbb\xbf)?\s*<", head):
        return _svg(file)
    type = _sniff(file, head, name)
    if type == "image/heic":
        raise Unsupported(
            "This is a HEIC picture, and Masthead has no decoder for its HEVC compression. "
            "Export it as a JPEG, or set the phone's camera to its most compatible format."
        )
    if type not in EXTENSIONS:
        raise Unsupported(
            f"Its bytes are of {f'the type {type}' if type else 'no known type'}. {_TAKEN}"
        )
    if not _is_whole(file, head, size):
        raise Damaged(f"it ends before its {EXTENSIONS[type].split()[0].upper()} data does")
    return Facts(type)


def fitting_name(name: str, media_type: str) -> str:
    """The name with an extension that suits the bytes. One of another kind of file is refused."""
    path, fitting = PurePosixPath(name or "file"), EXTENSIONS[media_type].split()
    if (extension := path.suffix[1:].lower()) in fitting:
        return name
    claimed = _TYPE_OF.get(extension) or mimetypes.types_map.get(f".{extension}")
    if claimed in {None, "application/octet-stream"}:
        return f"{name or path}.{fitting[0]}"
    kinds = {each.partition("/")[0] for each in (claimed or "", media_type)}
    if kinds != {"image"} and not kinds <= {"audio", "video"}:
        message = f"Its name ends in .{extension}, but its bytes are {media_type}. Rename it."
        raise Unsupported(message, "media.mislabelled")
    return f"{path.stem}.{fitting[0]}"


def _sniff(file: IO[bytes], head: bytes, name: str) -> str | None:
    if head.startswith(b"PK\x03\x04"):
        return _zipped(file)
    for signature, known in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return known
    extension = name.rpartition(".")[2].lower()
    if head.startswith(_COMPOUND_FILE) and extension in {"doc", "xls", "ppt"}:
        return _TYPE_OF[extension]  # the three share one container
    is_text = b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff"))  # or UTF-16
    if is_text and _TYPE_OF.get(extension) in TEXT and not head.startswith(b"%PDF"):
        return _TYPE_OF[extension]
    type: str | None = filetype.guess_mime(head)
    return _ALIASES.get(type or "", type)


def _zipped(file: IO[bytes]) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            names = set(archive.namelist())
            if "mimetype" in names:
                with archive.open("mimetype") as part:
                    if (type := part.read(100).decode("latin-1")).startswith(_OPEN_DOCUMENT):
                        return type
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise Damaged("its ZIP container cannot be read") from None
    found = (_TYPE_OF[extension] for part, extension in _MAIN_PARTS.items() if part in names)
    return next(found, "application/zip")


def _is_whole(file: IO[bytes], head: bytes, size: int) -> bool:
    """As far as the container tells. A bare stream such as MP3 has no end to miss."""
    if head.startswith(b"%PDF"):
        return b"%%EOF" in _read(file, max(size - 4096, 0), 4096)
    if head.startswith(b"GIF"):
        return b"\0;" in _read(file, max(size - 16, 0), 16)
    if head.startswith(b"RIFF"):
        declared = int.from_bytes(head[4:8], "little")
        return declared <= size or declared >= 2**31 - 2**16  # a recorder's "not known yet"
    if head[4:8] in {b"ftyp", b"moov", b"mdat", b"wide"}:
        return _boxes_fit(file, size)
    if head.startswith(b"\x1aE\xdf\xa3") and (start := head.find(b"\x18S\x80g") + 4) > 4:
        # The length of a Matroska segment says by its leading zeros how many bytes it takes.
        count = 9 - int.from_bytes(head[start : start + 1]).bit_length()
        unknown = (1 << 7 * count) - 1
        declared = int.from_bytes(head[start : start + count]) & unknown
        return declared == unknown or start + count + declared <= size
    return True


def _boxes_fit(file: IO[bytes], size: int) -> bool:
    """MP4 and its kin are a row of boxes, each of which starts with its length."""
    position, is_described = 0, False
    for _ in range(_MOST_BOXES):
        header = _read(file, position, 16)
        if len(header) < 8 or not header[4:8].isalnum():
            break
        length = int.from_bytes(header[:4]) or size - position
        position += max(int.from_bytes(header[8:]) if length == 1 else length, 8)
        is_described |= header[4:8] in {b"moov", b"meta"}
    return is_described and position <= size


def _svg(file: IO[bytes]) -> Facts:
    file.seek(0)
    root: dict[str, str] | None = None
    events = etree.iterparse(file, ("start", "end"), resolve_entities=False, huge_tree=True)
    try:
        for event, element in events:
            if root is None and element.tag != "{http://www.w3.org/2000/svg}svg":
                break
            root = dict(element.attrib) if root is None else root
            if event == "end":
                element.clear()
    except etree.XMLSyntaxError as error:
        if root is not None:
            raise Damaged(f"its SVG is not well formed at line {error.lineno}") from None
    if root is None:
        raise Unsupported(f"Its bytes are HTML or XML, and not SVG. {_TAKEN}")
    box = root.get("viewBox", "").replace(",", " ").split()[2:]
    for sides in ([root.get("width", ""), root.get("height", "")], box):
        numbers = [re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]*)?)(?:px|pt)?", each) for each in sides]
        if len(pixels := [round(float(each[1])) for each in numbers if each]) == 2 and all(pixels):
            return Facts(SVG, pixels[0], pixels[1])
    return Facts(SVG)


def _read(file: IO[bytes], start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)
