"""The things that fail: PostgreSQL and its replica, Redis, a webhook receiver and three servers."""

import asyncio
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from tests.support.client import Client
from tests.support.gateway import http_client
from tests.support.postgres import running_postgres, running_replica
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
    def __init__(self, folder, postgres, replica, redis, receiver, error_log):
        self.redis, self.receiver, self.error_log = redis, receiver, Path(error_log.name)
        self.postgres, self.replica = postgres, replica
        self.masthead = Masthead(
            folder,
            log=error_log,
            DATABASE_URL=postgres.url,
            REDIS_URL=redis.url,
            MASTHEAD_LOG__LEVEL="error",
            MASTHEAD_WEBHOOKS__ALLOW_PRIVATE="true",
            MASTHEAD_WEBHOOKS__TIMEOUT_SECONDS="1",
        )
        self.ports = [free_port() for _ in range(3)]
        self._servers = {}
        self._settings_of = dict.fromkeys(self.ports, 0)
        self.settings = 0
        """The newest that were applied. Under each, posts have a path of their own."""
        self.editors, self.readers = [], []

    async def start_server(self, port):
        own = {"MASTHEAD_TYPES__POST__PATH": f"/v{self._settings_of[port]}/{{slug}}"}
        if port != self.ports[0]:
            own["DATABASE_READ_URL"] = self.replica.url
        self._servers[port] = await asyncio.to_thread(self.masthead.serve, port=port, **own)

    async def change_settings(self, random):
        """One server gets a new file. The others keep theirs, also when they restart."""
        self._servers[port := random.choice(self.ports)].terminate()
        await asyncio.to_thread(self._servers[port].wait)
        self._settings_of[port] = self.settings + 1
        await self.start_server(port)
        self.settings += 1

    async def kill_a_server(self, random):
        self._servers[port := random.choice(self.ports)].kill()
        self._servers[port].wait()
        await self.start_server(port)

    async def crash_postgres(self, _):
        await asyncio.to_thread(self.postgres.stop)
        await asyncio.sleep(0.5)
        await asyncio.to_thread(self.postgres.start)

    async def trouble_replica(self, random):
        for trouble in random.sample([self._pause, self._delay, self._freeze, self._kill], 4):
            await trouble(random.uniform(0.2, 0.6))
            await asyncio.sleep(0.3)

    async def _pause(self, seconds):
        await self.replica.sql("select pg_wal_replay_pause()")
        await asyncio.sleep(seconds)
        await self.replica.sql("select pg_wal_replay_resume()")

    async def _delay(self, seconds):
        for delay, wait in (("30ms", seconds), ("0", 0)):
            await self.replica.sql(f"alter system set recovery_min_apply_delay = '{delay}'")
            await self.replica.sql("select pg_reload_conf()")
            await asyncio.sleep(wait)

    async def _freeze(self, seconds):
        with self.replica.frozen():
            await asyncio.sleep(seconds)

    async def _kill(self, seconds):
        await asyncio.to_thread(self.replica.stop)
        await asyncio.sleep(seconds)
        await asyncio.to_thread(self.replica.start)

    async def renew_replica(self):
        """After a failover, it has commits that the primary lacks."""
        await asyncio.to_thread(self.replica.stop)
        await asyncio.to_thread(self.replica.follow, self.postgres)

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
        postgres = await stack.enter_async_context(
            running_postgres(folder, "-c wal_keep_size=128MB")
        )
        retry = "-c fsync=off -c wal_retrieve_retry_interval=200ms"
        replica = stack.enter_context(running_replica(folder, postgres, retry))
        redis = stack.enter_context(RedisServer())
        world = World(folder, postgres, replica, redis, receiver, error_log)
        token = stack.enter_context(world.masthead).token()
        await asyncio.gather(*map(world.start_server, world.ports))
        for port in world.ports:
            http = await stack.enter_async_context(http_client(f"http://127.0.0.1:{port}"))
            world.editors.append(Client(http, token))
            world.readers.append(Client(http))
        await world.editors[0].mutate("createWebhook", "secret", url=receiver.url)
        yield world
