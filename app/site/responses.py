"""A finished response, and the validators by which caches reuse it."""

import gzip
import math
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from functools import cached_property, lru_cache
from hashlib import sha256

from starlette.types import Scope, Send

Headers = list[tuple[bytes, bytes]]
HTML = "text/html; charset=utf-8"
_ALWAYS = {"x-content-type-options": "nosniff", "vary": "Accept-Encoding"}
_OVERHEAD = 2000
"""The bytes that a cached document takes beside its body."""


@dataclass
class Document:
    body: bytes
    media_type: str
    headers: dict[str, str] = field(default_factory=dict)
    status: int = 200
    built_at: int = field(default_factory=lambda: math.floor(time.time()))

    def __post_init__(self) -> None:
        self._tag = b'"%s"' % sha256(self.body).hexdigest()[:32].encode()
        self._dates = [formatdate(self.built_at - back, usegmt=True).encode() for back in (1, 0)]
        self._compressed = b""

    @property
    def size(self) -> int:
        return len(self.body) + len(self._compressed) + _OVERHEAD

    def compress(self) -> None:
        """Compress it once for all who will ask. After that, its plain body may be dropped."""
        self._compressed = gzip.compress(self.body, compresslevel=4, mtime=0)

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
            if self._compressed and b"gzip" in request.get(b"accept-encoding", b""):
                body = self._compressed
                headers.append((b"content-encoding", b"gzip"))
            elif self._compressed and not body:
                body = gzip.decompress(self._compressed)
            headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": b"" if status == 304 else body})

    @cached_property
    def _headers(self) -> Headers:
        fixed = {"content-type": self.media_type, **_ALWAYS}
        return [_encoded(name, value) for name, value in (fixed | self.headers).items()]


@lru_cache(100)
def _encoded(name: str, value: str) -> tuple[bytes, bytes]:
    """Most headers are the same on every document, which then share one copy."""
    return name.encode(), value.encode()
