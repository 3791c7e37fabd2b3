"""Uvicorn's HTTP protocol, with one write for each response and a limit on stalled connections."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_SECONDS = 20
"""A connection is closed once no whole head of a request has come in such a period."""


_BUSY = object()


class _HoldingTransport:
    """Sends a head with its body. A second write would cost a sixth of a remembered read."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._head and data.startswith(b"HTTP/1.1 200 "):
            self._head = data
            asyncio.get_running_loop().call_soon(self._flush)  # in case no body follows at once
        else:
            data, self._head = self._head + data, b""
            self._transport.write(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._head and not self._transport.is_closing():
            self.write(b"")


class HttpProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast("asyncio.Transport", _HoldingTransport(transport)))
        self._check_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    @property
    def _idle_since(self) -> object:
        """The last request, once it has been answered."""
        return self.cycle if self.cycle is None or self.cycle.response_complete else _BUSY

    def _check_later(self) -> None:
        self._timer = self.loop.call_later(HEAD_SECONDS, self._check, self._idle_since)

    def _check(self, earlier: object) -> None:
        """Uvicorn times only the silence after a response, and any byte ends that."""
        if self not in self.connections:  # it has become a WebSocket
            return
        if earlier is not _BUSY and earlier is self._idle_since:
            self.transport.close()
        else:
            self._check_later()
