"""A PostgreSQL of a test's own, on a loopback port. It can crash, fail over and be a replica."""

import os
import shutil
import signal
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress

import asyncpg

from stores.core.cluster import Cluster, find_programs
from tests.support.processes import free_port


class Postgres:
    def __init__(self, folder, options):
        self._data, self._backup, port = folder / "postgres", folder / "backup", free_port()
        self._cluster = Cluster(self._data)
        self._options = f"-c listen_addresses=127.0.0.1 -p {port} {options}"
        self.url = f"postgresql://masthead@127.0.0.1:{port}/postgres"

    def start(self):
        self._cluster.start(self._options)

    def stop(self):
        self._cluster.stop(mode="immediate")

    def back_up(self, *more, to=None):
        program = find_programs(int((self._data / "PG_VERSION").read_text())) / "pg_basebackup"
        options = ["--dbname", self.url, "--checkpoint=fast", "--no-sync", *more]
        subprocess.run([program, *options, "--pgdata", to or self._backup], check=True)

    def follow(self, primary):
        """Start as a new streaming replica of that server."""
        shutil.rmtree(self._data, ignore_errors=True)
        primary.back_up("--write-recovery-conf", to=self._data)
        self._own_data(primary._data.stat())
        self._cluster = Cluster(self._data)
        self.start()

    def pids(self):
        """Of the server and all its processes."""
        pid = (self._data / "postmaster.pid").read_text().partition("\n")[0]
        children = subprocess.run(["pgrep", "-P", pid], capture_output=True, text=True).stdout
        return [int(each) for each in (pid, *children.split())]

    @contextmanager
    def frozen(self):
        """Its connections stay open, and nothing answers."""
        pids = self.pids()
        _signal(pids, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(pids, signal.SIGCONT)

    async def sql(self, statement):
        conn = await asyncpg.connect(self.url)
        try:
            return await conn.fetchval(statement)
        finally:
            await conn.close()

    def _own_data(self, owner):
        for path in (self._data, *self._data.rglob("*")):
            shutil.chown(path, owner.st_uid, owner.st_gid)

    def fail_over(self):
        """Put the backup in the server's place, which loses every commit since."""
        self.stop()
        owner = self._data.stat()
        shutil.rmtree(self._data)
        self._backup.rename(self._data)
        self._own_data(owner)
        self.start()


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@asynccontextmanager
async def running_postgres(folder, options=""):
    postgres = Postgres(folder, options)
    postgres.start()
    try:
        yield postgres
    finally:
        postgres.stop()


@contextmanager
def running_replica(folder, primary, options=""):
    (folder := folder / "replica").mkdir(exist_ok=True)
    replica = Postgres(folder, options)
    replica.follow(primary)
    try:
        yield replica
    finally:
        replica.stop()
