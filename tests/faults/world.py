"""The things that fail: PostgreSQL, Redis, a webhook receiver and three servers."""

import asyncio
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from stores.cluster import Cluster
from tests.support.client import Client
from tests.support.gateway import http_client
from tests.support.processes import Masthead, RedisServer, free_port
from tests.support.receivers import Receiver


class FlakyReceiver(Receiver):
    def __init__(self, random):
        super().__init__()
        self.random, self.failing, self.accepted = random, True, []

    async def answer(self, call):
        if self.failing and self.random.random() < 0.2:
            return self.random.choice([500, 503])
        self.accepted.append(call.json)
        return 200


class World:
    def __init__(self, folder, redis, receiver, error_log):
        self.redis, self.receiver, self.error_log = redis, receiver, Path(error_log.name)
        self._cluster, port = Cluster(folder / "postgres"), free_port()
        self._listen = f"-c listen_addresses=127.0.0.1 -p {port}"
        self.database_url = f"postgresql://masthead@127.0.0.1:{port}/postgres"
        self.masthead = Masthead(
            folder,
            log=error_log,
            DATABASE_URL=self.database_url,
            REDIS_URL=redis.url,
            MASTHEAD_LOG__LEVEL="error",
            MASTHEAD_WEBHOOKS__ALLOW_PRIVATE="true",
            MASTHEAD_WEBHOOKS__TIMEOUT_SECONDS="1",
        )
        self.ports = [free_port() for _ in range(3)]
        self._servers = {}
        self.editors, self.readers = [], []

    def start_postgres(self):
        self._cluster.start(self._listen)

    def stop_postgres(self):
        self._cluster.stop(mode="immediate")

    async def start_server(self, port):
        self._servers[port] = await asyncio.to_thread(self.masthead.serve, port=port)

    async def kill_a_server(self, random):
        self._servers[port := random.choice(self.ports)].kill()
        self._servers[port].wait()
        await self.start_server(port)

    async def crash_postgres(self, _):
        await asyncio.to_thread(self.stop_postgres)
        await asyncio.sleep(0.5)
        await asyncio.to_thread(self.start_postgres)

    async def restart_redis(self, _):
        self.redis.stop()
        await asyncio.sleep(0.5)
        await asyncio.to_thread(self.redis.start)


@asynccontextmanager
async def running_world(random):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        receiver = await stack.enter_async_context(FlakyReceiver(random).running())
        error_log = stack.enter_context((folder / "errors.log").open("a"))
        world = World(folder, stack.enter_context(RedisServer()), receiver, error_log)
        world.start_postgres()
        stack.callback(world.stop_postgres)
        token = stack.enter_context(world.masthead).token()
        await asyncio.gather(*map(world.start_server, world.ports))
        for port in world.ports:
            http = await stack.enter_async_context(http_client(f"http://127.0.0.1:{port}"))
            world.editors.append(Client(http, token))
            world.readers.append(Client(http))
        await world.editors[0].mutate("createWebhook", "secret", url=receiver.url)
        yield world
