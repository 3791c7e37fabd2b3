"""Programs that tests start and stop: Redis, and the `masthead` command."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import redis

from tests.support.cases import ROOT


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(check, *failures, timeout=30):
    deadline = time.monotonic() + timeout
    while True:
        try:
            if check():
                return
        except failures:
            pass
        assert time.monotonic() < deadline, "it did not come up in time"
        time.sleep(0.03)


class RedisServer:
    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(dir="/tmp")
        self._socket = f"{self._folder.name}/redis"
        self.url = f"unix://{self._socket}"
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    def start(self):
        options = ["--port", "0", "--unixsocket", self._socket, "--save", ""]
        self._process = subprocess.Popen(
            ["redis-server", *options], cwd=self._folder.name, stdout=subprocess.DEVNULL
        )
        wait_until(Path(self._socket).exists)
        with redis.Redis.from_url(self.url) as client:
            wait_until(client.ping, redis.ConnectionError)

    def stop(self):
        self._process.terminate()
        self._process.wait()


class Masthead:
    """Runs the command in a folder, with only these of its variables set."""

    def __init__(self, folder, program=None, log=None, **variables):
        self.folder, self.log = folder, log
        self.program = program or [sys.executable, "-m", "masthead"]
        ours = ("MASTHEAD_", "DATABASE_", "REDIS_URL", "PYTHONPATH")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.env = inherited | ({} if program else {"PYTHONPATH": str(ROOT)}) | variables
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.terminate()
        for process in self._started:
            process.wait(30)

    def run(self, *arguments, status=0, **variables):
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | variables,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stderr
        return result

    def token(self, name="alice", role="admin"):
        return self.run("token", "create", name, "--role", role).stdout.strip()

    def start(self, *arguments, stdout=None, **variables):
        command = [*self.program, *map(str, arguments)]
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.env | variables, stdout=stdout, stderr=self.log
        )
        self._started.append(process)
        return process

    def serve(self, *arguments, port=None, **variables):
        """Start a server and wait until it is ready. The process has its `url`."""
        port = port or free_port()
        process = self.start("serve", "--port", port, *arguments, **variables)
        process.url = f"http://127.0.0.1:{port}"

        def ready():
            assert process.poll() is None, "the server ended"
            return http.get(f"{process.url}/readyz").is_success

        with httpx.Client(trust_env=False, timeout=30) as http:
            wait_until(ready, httpx.TransportError)
        return process
