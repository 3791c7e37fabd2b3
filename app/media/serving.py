"""`GET /_media/<id>`."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from app.media.responses import Body, is_unchanged, respond
from domain.core.actors import Actor
from domain.core.errors import Refusal
from domain.media.files import WEBP, File
from domain.media.sizes import CROPS, WIDTHS
from domain.reading import cache_keys
from domain.reading.settings import SiteConfig
from services.content.product import Product
from services.media import originals, recordings, sizes
from services.media.formats import EXTENSIONS, RASTER
from services.reading import files
from stores.media.originals import CHUNK

_SANDBOX = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox"
_PLAYER = "default-src 'none'; media-src 'self'; object-src 'self'; style-src 'unsafe-inline'"
"""A sandbox would stop the browser's own player and PDF viewer."""
_WIDTHS = {str(width): width for width in WIDTHS}


async def serve(
    product: Product, actor: Actor, request: Request, media_id: str, opened: ExitStack
) -> Response | None:
    """None if there is no such file for this caller."""
    query, asked = request.query_params, request.headers
    original = "original" in query
    granted = await files.grant(product, actor, media_id, query.get("key"), original=original)
    if granted is None:
        return None
    file, (width, crop) = granted.file, _size_in(request)
    size = None if original else file.size(width, crop, takes_webp=WEBP in asked.get("accept", ""))
    public = product.config.section(SiteConfig).cache_headers
    blanks = [] if original else file.blanks
    name = sizes.name_of(file, size) if size else file.digest + "-blanked" * bool(blanks)
    headers = {
        "etag": f'"{name[32:]}"',
        **(public if granted.is_public else {"cache-control": "private, no-cache"}),
        **({"vary": "Accept"} if size else {}),
        **cache_keys.headers([file.id, cache_keys.FILES]),
    }
    if is_unchanged(asked, headers["etag"]):
        return Response(status_code=304, headers=headers)
    headers |= _describe(file, size.media_type if size else file.media_type)
    if not granted.is_public:
        headers["x-robots-tag"] = "noindex"
    if size:
        cached = opened.enter_context(await product.service(sizes.Sizes).open(file, size))
        body = Body(os.fstat(cached.fileno()).st_size, partial(_read_cached, cached))
    else:
        read = partial(originals.read, product, file.digest)
        body = Body(file.bytes, partial(recordings.blanked, read, blanks) if blanks else read)
    return await respond(request.method, asked, headers, body)


def _size_in(request: Request) -> tuple[int | None, str | None]:
    width, crop = request.query_params.get("width"), request.query_params.get("crop")
    for name, value, choices in (("width", width, _WIDTHS), ("crop", crop, CROPS)):
        if value is not None and value not in choices:
            raise Refusal("media.invalid_size", f"Choose a {name} from {', '.join(choices)}.")
    return _WIDTHS.get(width or ""), crop


def _describe(file: File, media_type: str) -> dict[str, str]:
    """No upload may run as a page of the site: what could is a download, and in a sandbox."""
    name = file.name
    if media_type != file.media_type:
        name = f"{PurePosixPath(name).stem}.{EXTENSIONS[media_type].split()[0]}"
    plays = media_type.startswith(("audio/", "video/", "application/pdf"))
    disposition = "inline" if plays or media_type in RASTER else "attachment"
    return {
        "content-type": media_type,
        "content-disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": _PLAYER if plays else _SANDBOX,
        "x-content-type-options": "nosniff",
        "referrer-policy": "no-referrer",
        "accept-ranges": "bytes",
    }


async def _read_cached(file: IO[bytes], start: int, stop: int) -> AsyncIterator[bytes]:
    if stop - start <= CHUNK:  # handing so little to a thread takes longer than reading it
        yield os.pread(file.fileno(), stop - start, start)
    else:
        async for piece in originals.pieces(file, start, stop):
            yield piece
