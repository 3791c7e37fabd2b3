"""Settings, migrations, the command line, the private cluster and the wheel."""

import asyncio
import os
import re
import site
import socket
import subprocess
import sys
import venv
import zipfile
from contextlib import suppress
from importlib.resources import files
from urllib.parse import urlsplit

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from app.config import AppConfig
from app.settings import load_config
from app.wiring import stores_of
from domain.core.errors import SetupError
from stores import migrations
from stores.core import cluster
from tests.support.cases import ROOT
from tests.support.client import Client, eventually
from tests.support.gateway import connect_once, http_client
from tests.support.processes import Masthead


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("MASTHEAD_", "DATABASE_URL", "REDIS_URL")):
            monkeypatch.delenv(name)

    def load(text="", **variables):
        (tmp_path / "masthead.toml").write_text(text)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return load_config()

    return load


def test_the_environment_wins_over_the_file(settings):
    text = (
        "\ufeff[gate]\r\nmin_words = 5\r\nmin_sources = 2\r\n[types.note.gate]\r\nmin_sources = 3"
    )
    config = settings(text, MASTHEAD_GATE__MIN_WORDS="7", MASTHEAD_SERVICE_HOST="set by others")
    assert (config.policies["post"].min_words, config.policies["post"].min_sources) == (7, 2)
    assert (config.policies["note"].min_words, config.policies["note"].min_sources) == (7, 3)


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("prefx = 'a'", {}, "prefx is not a setting. Did you mean prefix"),
        ("[types.post.gate]\nmin_word = 1", {}, "Did you mean min_words"),
        ("", {"MASTHEAD_PREFX": "a"}, "Did you mean MASTHEAD_PREFIX"),
        ("", {"MASTHEAD_API__MAX_DEEP": "1"}, "Did you mean max_depth"),
        ("[types.post]\npath = '/graphql/{slug}'", {}, "types.post.path"),
        ("base_url = 'https://a.example/blog?x'", {}, "or #, such as"),
        ("", {"REDIS_URL": "cache:6379"}, "redis_url: Start it with redis://"),
        ("prefix = ", {}, "Cannot read masthead.toml"),
        ("[site]\nbase_url = 'https://a.example'", {}, "Move base_url to the top of the file"),
        ("[site]\nlanguages = 'en'", {}, "Did you mean language"),
        ("[site]\n[site]", {}, "keys together"),
    ],
)
def test_bad_settings_say_what_to_change(settings, text, variables, message):
    with pytest.raises(SetupError, match=message):
        settings(text, **variables)


def test_the_commented_settings_show_the_defaults(settings):
    template = files("app").joinpath("masthead.toml").read_text()
    assert (
        settings(re.sub(r"(?m)^# ([\w.]+ = )", r"\1", template)).model_dump()
        == AppConfig().model_dump()
    )


async def test_migrations_build_what_the_stores_declare(database_url, prefix):
    await asyncio.gather(
        *(migrations.upgrade(database_url, stores_of(prefix).tables) for _ in range(3))
    )
    options = {
        "version_table": migrations.version_table(prefix),
        "include_name": lambda name, kind, _: kind != "table" or name.startswith(f"{prefix}_"),
    }
    metadata = stores_of(prefix).tables.metadata
    async with migrations.engine(database_url).connect() as conn:
        differences = await conn.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync, opts=options), metadata)
        )
    assert differences == []


def test_no_name_is_too_long_or_could_be_another_prefixs():
    tables = stores_of("p").tables.metadata.tables.values()
    names = [each.name[1:] for table in tables for each in (table, *table.indexes)]
    assert max(map(len, names)) + 40 <= 63
    assert [(a, b) for a in names for b in names if a != b and a.endswith(b)] == []


async def test_the_printed_sql_makes_a_working_database(masthead, database_url):
    refusal = masthead.run("work", status=1, MASTHEAD_AUTO_MIGRATE="false")
    assert "masthead migrate" in refusal.stderr
    conn = await connect_once(database_url)
    await conn.execute(masthead.run("migrate", "--sql").stdout)
    await conn.close()
    made = masthead.run("token", "create", "a", "--role", "reader", MASTHEAD_AUTO_MIGRATE="false")
    assert re.fullmatch(r"mh_\S+\n", made.stdout)


async def test_workers_share_a_port_and_stop_cleanly(masthead):
    server = masthead.serve("--workers", 2)
    async with http_client(server.url) as http:
        assert await Client(http).feed() == []
    server.terminate()
    assert server.wait(20) == 0


async def test_workers_do_not_outlive_a_killed_parent(masthead):
    server = masthead.serve("--workers", 2)
    server.kill()

    def port_is_free():
        with suppress(OSError), socket.create_server(("127.0.0.1", urlsplit(server.url).port)):
            return True

    await eventually(port_is_free, timeout=60)


async def test_the_wheel_serves_and_publishes_on_a_private_cluster(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    venv.create(env := tmp_path / "env")
    install = ["install", "--no-deps", "--no-index", next(tmp_path.glob("*.whl"))]
    run(sys.executable, "-m", "pip", "--python", env / "bin/python", *install)
    # The new environment borrows this one's libraries, but not its link to the checkout.
    (next(env.glob("lib/*/site-packages")) / "libraries.pth").write_text(site.getsitepackages()[0])

    with zipfile.ZipFile(install[-1]) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"masthead"}
    # PyPI has a `schema` too.
    (libraries := next(env.glob("lib/*/site-packages")) / "schema").mkdir()
    (libraries / "__init__.py").write_text("raise ImportError('another package')")

    data = tmp_path / ".masthead"
    with Masthead(tmp_path, [env / "bin/masthead"], LC_ALL="C") as masthead:
        assert f"## {masthead.run('--version').stdout}" in (ROOT / "CHANGELOG.md").read_text()
        masthead.run("init")
        server = masthead.serve()
        assert "DATABASE_URL is not set" in masthead.run("check").stdout
        async with http_client(server.url) as http:
            editor = Client(http, masthead.token())
            entry = await editor.create("潮汐", body="Rendered in another process. " * 2000)
            shown = await Client(http).publication(entry, "url")
            for path in ("/posts/潮汐", "/_theme/site.css", "/console", "/console/main.js"):
                assert (await http.get(path)).is_success, path
        assert shown == {"url": f"{server.url}/posts/%E6%BD%AE%E6%B1%90"}
        _, _, _, _, sockets, address, *_ = (
            (data / "postgres/postmaster.pid").read_text().split("\n")
        )
        assert (os.stat(sockets).st_mode & 0o077, address) == (0, "")  # noqa: PTH116
        assert (data / "postgres").stat().st_uid != 0
    assert server.returncode == 0
    assert not (data / "postgres/postmaster.pid").exists()


@pytest.mark.parametrize(
    ("manager", "command"),
    [("apt-get", "apt-get install postgresql`"), ("dnf", "dnf install postgresql-server`")],
)
def test_without_postgresql_the_message_gives_the_command(manager, command, tmp_path, monkeypatch):
    (tmp_path / manager).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(cluster, "_USUAL_PLACES", ())
    with pytest.raises(SetupError, match=command):
        cluster.find_programs(None)
