"""A private PostgreSQL cluster, run from the machine's own programs.

Each command that uses it holds a shared lock on one file, so the last to leave knows that it is.
"""

import fcntl
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import structlog

from domain.core.errors import SetupError

OLDEST_VERSION = 15
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin/initdb",
    "usr/pgsql-*/bin/initdb",
    "opt/homebrew/opt/postgresql*/bin/initdb",
    "usr/local/opt/postgresql*/bin/initdb",
)


log = structlog.get_logger()


@contextmanager
def private_cluster(data_dir: Path) -> Iterator[str]:
    """Start the cluster or join it, and give its URL."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        users = (data_dir / "users.lock").open("w")
    except OSError as error:
        raise SetupError(
            f"Cannot use {data_dir}: {error.strerror}. Set MASTHEAD_DATA_DIR."
        ) from None
    with users:
        with _in_turn(data_dir):
            cluster = Cluster(data_dir.resolve() / "postgres")
            fcntl.flock(users, fcntl.LOCK_SH)
            socket_dir = cluster.start()
        leaving = threading.Event()
        (keeper := threading.Thread(target=_keep_up, args=[cluster, data_dir, leaving])).start()
        try:
            yield f"postgresql://masthead@/postgres?port=5432&host={quote(socket_dir)}"
        finally:
            leaving.set()
            keeper.join()
            with _in_turn(data_dir):
                try:
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    pass
                else:
                    cluster.stop()
                fcntl.flock(users, fcntl.LOCK_UN)


def _keep_up(cluster: "Cluster", data_dir: Path, leaving: threading.Event) -> None:
    """Nothing else would start a private cluster again after it has died."""
    wait = 1
    while not leaving.wait(wait):
        try:
            if cluster.has_died():
                log.warning("the private PostgreSQL has died; starting it again")
                with _in_turn(data_dir):
                    cluster.start()
            wait = 1
        except (SetupError, OSError) as error:
            log.error("the private PostgreSQL does not start", cause=str(error))
            wait = 10


@contextmanager
def _in_turn(data_dir: Path) -> Iterator[None]:
    with (data_dir / "control.lock").open("w") as control:
        fcntl.flock(control, fcntl.LOCK_EX)
        yield


class Cluster:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._marker = folder / "PG_VERSION"
        self._link = folder.with_name(f"{folder.name}.sockets")
        self._programs = find_programs(
            int(self._marker.read_text()) if self._marker.exists() else None
        )
        self._user = _unprivileged_user() if os.geteuid() == 0 else None

    def start(self, listen: str = "-c listen_addresses='' -p 5432") -> str:
        """Make and start the cluster as far as needed, and return its socket's folder."""
        if not self._marker.exists():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._hand_over(self._folder)
            self._run("initdb", "-U", "masthead", "-A", "trust", "-E", "UTF8", "--locale=C")
        if not self._running():
            options = f"{listen} -c unix_socket_permissions=0700 -k {self._sockets()}"
            self._run("pg_ctl", "start", "--wait", "--log={pgdata}/server.log", "-o", options)
        return self._socket_dir()

    def stop(self, mode: str = "fast") -> None:
        if self._running():
            sockets = self._socket_dir()
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")
            shutil.rmtree(sockets, ignore_errors=True)
            self._link.unlink(missing_ok=True)

    def has_died(self) -> bool:
        try:
            os.kill(int((self._folder / "postmaster.pid").read_text().partition("\n")[0]), 0)
        except (OSError, ValueError):
            return self._marker.exists()
        return False

    def _sockets(self) -> Path:
        """After a crash it is the same folder, where the commands that still run will look."""
        link = self._link
        if not (link.is_dir() and link.readlink().lstat().st_uid == self._folder.stat().st_uid):
            # A socket's path is limited to about 100 bytes, which a data folder may exceed.
            self._hand_over(new := Path(tempfile.mkdtemp(prefix="masthead-", dir="/tmp")))
            link.unlink(missing_ok=True)
            link.symlink_to(new)
        return link.readlink()

    def _running(self) -> bool:
        return self._run("pg_ctl", "status", check=False)

    def _socket_dir(self) -> str:
        return (self._folder / "postmaster.pid").read_text().splitlines()[4]

    def _hand_over(self, folder: Path) -> None:
        if self._user:
            os.chown(folder, self._user.pw_uid, self._user.pw_gid)

    def _run(self, program: str, *arguments: str, check: bool = True) -> bool:
        descriptor = os.open(self._folder, os.O_RDONLY)
        pgdata = str(self._folder)
        identity: dict[str, Any] = {}
        if self._user:
            identity = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}
            if sys.platform == "linux":
                # That user may be barred from the folders above. An open descriptor lets it
                # into this one without loosening them.
                pgdata = f"/proc/self/fd/{descriptor}"
        try:
            result = subprocess.run(
                [self._programs / program, *(text.format(pgdata=pgdata) for text in arguments)],
                cwd="/",
                env={"PGDATA": pgdata, "PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                pass_fds=[descriptor],
                start_new_session=True,
                **identity,
            )
        finally:
            os.close(descriptor)
        if check and result.returncode:
            raise SetupError(f"{program} failed in {self._folder}: {result.stderr.strip()}")
        return result.returncode == 0


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def find_programs(needed: int | None) -> Path:
    """Find PostgreSQL of the version that made the cluster, or any that is new enough."""
    on_path = [Path(found)] if (found := shutil.which("initdb")) else []
    elsewhere = [initdb for place in _USUAL_PLACES for initdb in Path("/").glob(place)]
    for initdb in on_path + sorted(elsewhere, reverse=True):
        banner = subprocess.run([initdb, "--version"], capture_output=True, text=True).stdout
        version = int(match[0]) if (match := re.search(r"\d+", banner)) else 0
        if version == needed or (needed is None and version >= OLDEST_VERSION):
            return initdb.resolve().parent
    raise SetupError(
        f"PostgreSQL {needed or f'{OLDEST_VERSION} or newer'} is not installed. "
        f"Run `{_install_command(needed)}`, or set DATABASE_URL."
    )


def _install_command(version: int | None) -> str:
    if sys.platform == "darwin":
        return f"brew install postgresql@{version or 17}"
    sudo = "sudo " if os.geteuid() else ""
    if shutil.which("dnf"):
        return f"{sudo}dnf install postgresql{version or ''}-server"
    if shutil.which("pacman") and not version:
        return f"{sudo}pacman -S postgresql"
    return f"{sudo}apt-get install postgresql{f'-{version}' if version else ''}"
