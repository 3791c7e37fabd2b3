"""PgBouncer in transaction mode, in front of the tests' PostgreSQL."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support.processes import free_port, wait_until


@contextmanager
def bouncer(database_url):
    parts, port = urlsplit(database_url), free_port()
    target = {
        "host": parts.hostname,
        "port": parts.port,
        "user": parts.username,
        "dbname": parts.path[1:],
    }
    target |= dict(parse_qsl(parts.query))
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\npooled = {' '.join(f'{key}={value}' for key, value in target.items())}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
            "max_client_conn = 500\n"
        )
        # It will not run as root, and must be able to reach the cluster's socket.
        user = Path(target["host"]).stat().st_uid if os.geteuid() == 0 else None
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        with subprocess.Popen([program, "--quiet", folder / "pgbouncer.ini"], user=user) as process:
            try:
                wait_until(
                    lambda: not socket.create_connection(("127.0.0.1", port)).close(), OSError
                )
                yield f"postgresql://masthead@127.0.0.1:{port}/pooled?pgbouncer=true"
            finally:
                process.kill()
