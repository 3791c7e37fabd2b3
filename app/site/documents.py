"""A finished response, and the validators by which caches reuse it."""

import gzip
import math
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from functools import cached_property
from hashlib import sha256

from starlette.types import Scope, Send

Headers = list[tuple[bytes, bytes]]
_WORTH_COMPRESSING = 1000


@dataclass
class Document:
    body: bytes
    media_type: str
    headers: dict[str, str] = field(default_factory=dict)
    status: int = 200
    built_at: int = field(default_factory=lambda: math.floor(time.time()))

    async def send(self, scope: Scope, send: Send, asked_at: float) -> None:
        """Answer a request that arrived at `asked_at`, after which this was proved current."""
        request = dict(scope["headers"])
        status, body, headers = self.status, self.body, [*self._headers]
        if status == 200:
            # Until its second is over, another version could be built with the same date.
            settled = asked_at >= self.built_at + 1
            modified = self._dates[settled]
            headers += [(b"etag", b"W/" + self._tag), (b"last-modified", modified)]
            if tags := request.get(b"if-none-match"):
                status = 304 if self._tag in tags or tags == b"*" else 200
            elif settled and request.get(b"if-modified-since") == modified:
                status = 304
        if status != 304:
            if len(body) > _WORTH_COMPRESSING and b"gzip" in request.get(b"accept-encoding", b""):
                body = self._compressed
                headers.append((b"content-encoding", b"gzip"))
            headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": b"" if status == 304 else body})

    @cached_property
    def _headers(self) -> Headers:
        fixed = {
            "content-type": self.media_type,
            "x-content-type-options": "nosniff",
            "vary": "Accept-Encoding",
        }
        return [(name.encode(), value.encode()) for name, value in (fixed | self.headers).items()]

    @cached_property
    def _tag(self) -> bytes:
        return b'"%s"' % sha256(self.body).hexdigest()[:32].encode()

    @cached_property
    def _dates(self) -> list[bytes]:
        return [formatdate(self.built_at - back, usegmt=True).encode() for back in (1, 0)]

    @cached_property
    def _compressed(self) -> bytes:
        return gzip.compress(self.body, compresslevel=4, mtime=0)
