"""A loopback relay to the tests' PostgreSQL that can fall silent, as a pulled cable does."""

import asyncio
from contextlib import closing, suppress
from urllib.parse import parse_qs, urlsplit


class Cable:
    def __init__(self, database_url):
        self._socket = parse_qs(urlsplit(database_url).query)["host"][0] + "/.s.PGSQL.5432"
        self.plugged = asyncio.Event()
        self.plugged.set()

    async def __aenter__(self):
        self._relays = []
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = f"postgresql://masthead@127.0.0.1:{port}/postgres?sslmode=disable"
        return self

    async def __aexit__(self, *_):
        self.plugged.set()
        self._server.close()
        await asyncio.gather(*self._relays)

    async def _relay(self, from_client, to_client):
        self._relays.append(asyncio.current_task())
        from_server, to_server = await asyncio.open_unix_connection(self._socket)
        await asyncio.gather(self._pass(from_client, to_server), self._pass(from_server, to_client))

    async def _pass(self, reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                await self.plugged.wait()
                writer.write(data)
