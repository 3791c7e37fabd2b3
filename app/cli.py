"""The `masthead` command. What only some commands need, they import themselves, to start sooner."""

import json
import os
import signal
import sys
from contextlib import nullcontext
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import uvloop
from asyncpg import InsufficientPrivilegeError
from cyclopts import App, Parameter, validators

from app import data_folder, startup
from app.commands import accounts, exporting
from app.commands.running import on_product
from app.integrations import exported
from app.logs import configure_logs
from app.settings import DEFAULT_FILE, load_config
from app.wiring import stores_of
from domain.accounts.credentials import link_url
from domain.core.actors import OPERATOR, Role
from domain.core.errors import Refusal, SetupError
from domain.core.validation import require_storable
from services.accounts import tokens
from services.content.product import Product
from services.deliveries import reindexing
from services.publishing import settings
from stores import migrations

cli = App(
    name="masthead",
    help="A GraphQL publishing gateway.",
    version=lambda: version("masthead"),
    default_parameter=Parameter(negative=()),
)
token = App(name="token", help="Make and revoke access tokens.")
cli.command(token)
cli.command(accounts.account)
shared_settings = App(name="settings", help="See and change the settings that are in force.")
cli.command(shared_settings)
media = App(name="media", help="Look after uploaded files.")
cli.command(media)


@cli.command
def serve(
    *,
    host: str = "127.0.0.1",
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8000,
    workers: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 1,
    no_tasks: bool = False,
    console_token: Annotated[str, Parameter(env_var="CONSOLE_TOKEN")] = "",
) -> None:
    """Serve the API and run the background tasks.

    Parameters
    ----------
    host: The address to listen on.
    port: The port to listen on; 0 takes any free one.
    workers: How many processes share the port.
    no_tasks: Leave the background tasks to `masthead work`.
    console_token: Print a link that signs in to the console with this token.
    """
    from app import server

    with server.listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}"
        config = load_config(base_url=address)
        if console_token and config.console.enabled:
            link = f"{address}{config.base_path}/console#token={console_token}"
            print(f"Sign in to the console: {link}", flush=True)
        with startup.database_url(config) as url:
            configure_logs(config.log)
            first_run = accounts.first_run_secret(config, url, has_admin_token=bool(console_token))
            if secret := uvloop.run(first_run):
                link = link_url(config.base_url, secret)
                print(f"Set up the first account: {link}", flush=True)
                if (direct := link_url(address + config.base_path, secret)) != link:
                    print(f"Or, where base_url does not lead here yet: {direct}", flush=True)
            server.serve(config, url, listener, workers, not no_tasks)


@cli.command
def work(
    *,
    host: str = "127.0.0.1",
    port: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=65535))] = None,
) -> None:
    """Run the background tasks alone.

    Parameters
    ----------
    host: The address to listen on, with a port.
    port: Answer /metrics, /healthz and /readyz there.
    """
    from app import server

    config = load_config()
    configure_logs(config.log)
    with (
        server.listen(host, port) if port else nullcontext() as listener,
        startup.database_url(config) as url,
    ):
        uvloop.run(server.work(config, url, listener))


@cli.command
def mcp(*, token: Annotated[str, Parameter(env_var="MASTHEAD_TOKEN")]) -> None:
    """Serve MCP to one agent on standard input and output.

    Parameters
    ----------
    token: The agent's token, of the author role or above.
    """
    from app.mcp.transports import over_stdio

    on_product(lambda product: over_stdio(product, token))


@cli.command
def migrate(*, sql: bool = False) -> None:
    """Create the product's tables, or bring them up to date.

    Parameters
    ----------
    sql: Print the SQL for an empty database, and run nothing.
    """
    config = load_config()
    if sql:
        print(migrations.upgrade_sql(stores_of(config.prefix).tables))
        return
    configure_logs(config.log)
    with startup.database_url(config) as url:
        uvloop.run(startup.migrate(config, url, allowed=True))
    print(f"The tables of {config.prefix} are up to date.", file=sys.stderr)


@token.command
def create(name: str, /, *, role: Role, service: bool = False, first: bool = False) -> None:
    """Print a new token. It cannot be shown again.

    Parameters
    ----------
    name: Whose token it is.
    role: What it may do.
    service: It is a program's, not a person's, and so cannot review.
    first: Do nothing if the product has ever had a token. For set-up scripts.
    """

    async def make(product: Product) -> None:
        if not (first and await tokens.any_made(product)):
            print(await tokens.create(product, OPERATOR, name, role, service=service))

    on_product(make)


@token.command
def revoke(name: str, /) -> None:
    """Revoke a token. A new one of the same name is the same person's."""
    require_storable(name, "name")
    on_product(lambda product: tokens.revoke(product, OPERATOR, name))


@shared_settings.command
def show() -> None:
    """Print the shared settings that are in force, as JSON, without their defaults."""

    async def read(own: Product) -> None:
        print(json.dumps((await settings.take_up(own)).config.shared(), indent=2))

    on_product(read)


@shared_settings.command
def apply() -> None:
    """Put this folder's settings in force, even if newer ones have replaced them."""
    from app.graphql.schema import build_schema

    async def put_in_force(own: Product) -> None:
        build_schema(own.config)
        await settings.apply(own)

    on_product(put_in_force)
    print("Applied. Running processes take them up by themselves.", file=sys.stderr)


@cli.command(name="import")
def import_(
    path: Path,
    /,
    *,
    announce: bool = False,
    dry_run: bool = False,
    update: bool = False,
    uploads: Path | None = None,
    download: bool = False,
    origin: str = "",
) -> int:
    """Import Markdown, or a WordPress, Ghost or Masthead export. Running it again adds nothing.

    Parameters
    ----------
    path: A folder of Markdown files, or one file.
    announce: Send what it publishes to channels.
    dry_run: Report what it would do, and write nothing.
    update: Give imported entries that no one has edited a new revision, where they now differ.
    uploads: A copy of the old site's files, such as wp-content/uploads or Ghost's content.
    download: Fetch the files that are not at hand from the old site.
    origin: The old site's URL, if the export or the settings do not have it.
    """
    from app.commands import importing

    async def bring(own: Product) -> int:
        if not dry_run:
            await settings.require_served(own)
        product = own if dry_run else await settings.take_up_whole(own)
        return await importing.run(
            product,
            path,
            announce=announce,
            dry_run=dry_run,
            update=update,
            uploads=uploads,
            download=download,
            origin=origin,
        )

    return on_product(bring)


@cli.command
def export(path: Path, /) -> None:
    """Write everything that the product owns, without its secrets.

    Parameters
    ----------
    path: A new file, such as gazette.jsonl. One that ends in .gz is compressed.
    """
    on_product(lambda product: exporting.run(product, path))


@media.command
def move(to: Literal["bucket", "postgresql"], /) -> None:
    """Move every original there. Servers may run meanwhile, and it is safe to stop.

    Parameters
    ----------
    to: The bucket is that of [media.storage], which both ways need.
    """
    from services.media import moving

    async def move_all(product: Product) -> None:
        moved = [each async for each in moving.move(product, OPERATOR, to_bucket=to == "bucket")]
        print(f"{len(moved)} originals moved, {sum(each.bytes for each in moved):,} bytes")

    on_product(move_all)


@cli.command
def reindex() -> None:
    """Send every entry to search again."""
    on_product(lambda product: reindexing.reindex(product, OPERATOR))
    print("Queued. `masthead serve` or `masthead work` sends it.", file=sys.stderr)


@cli.command
def check() -> int:
    """Test the settings and the connections, and change nothing."""
    from app.commands import checking

    config = load_config()
    configure_logs(config.log)
    with startup.database_url(config) as url:
        return uvloop.run(checking.run(config, url))


@cli.command
def init() -> None:
    """Start a new product in this folder, with a commented masthead.toml."""
    if DEFAULT_FILE.exists():
        raise SetupError(f"{DEFAULT_FILE} exists already.")
    DEFAULT_FILE.write_bytes(files("app").joinpath("masthead.toml").read_bytes())
    if not os.path.lexists(data_folder.NAME):
        data_folder.create(Path(data_folder.NAME))
    print(f"Wrote {DEFAULT_FILE}.", file=sys.stderr)


@cli.command
def schema() -> None:
    """Print the GraphQL schema."""
    from graphql import print_schema

    from app.graphql.schema import build_schema

    print(print_schema(build_schema(load_config())))


for commands in exported("app", "COMMANDS"):
    for command in commands:
        cli.command(command)


def run() -> None:
    # Leave by an exception, so that the private cluster is stopped on the way out.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        cli()
    except (SetupError, Refusal) as error:
        sys.exit(f"masthead: {error}")
    except InsufficientPrivilegeError as error:
        sys.exit(f"masthead: {error}. `masthead check` names what the database role lacks.")
