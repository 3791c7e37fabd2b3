"""Uvicorn's HTTP protocol, sending a response's head and body in one write.

Two writes cost a system call and a packet more, which is a sixth of a remembered read.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

FIRST_REQUEST_SECONDS = 20


class _HoldingTransport:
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
        # Uvicorn times only the silence after a response, so one that never asks would stay.
        self.timeout_keep_alive_task = self.loop.call_later(
            FIRST_REQUEST_SECONDS, self.timeout_keep_alive_handler
        )
