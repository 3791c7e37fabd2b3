"""`masthead import`: telling the formats apart, the progress bar and the report."""

import gzip
import re
import sys
import zlib
from collections.abc import Iterable
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from rich.console import Console
from rich.progress import Progress

from app.commands.exporting import summary
from domain.core.actors import OPERATOR
from domain.core.errors import SetupError
from domain.importing import ghost, wordpress
from domain.importing.plans import Outcome, media_fields
from domain.importing.posts import Found
from services.content.product import Product
from services.importing import snapshots
from services.importing.files import Files
from services.importing.folders import SUFFIXES, Folder
from services.importing.importing import Import, Report

_OWN_EXPORT = re.compile(rb'\{\s*"format":\s*"masthead"')
_SIGNING_IN = (
    "An export has no passwords or tokens. To sign in after importing it, run "
    "`masthead account reset EMAIL`, or `masthead token create NAME --role admin`."
)


async def run(
    product: Product,
    path: Path,
    *,
    announce: bool = False,
    dry_run: bool = False,
    update: bool = False,
    uploads: Path | None = None,
    download: bool = False,
    origin: str = "",
) -> int:
    """Return the exit status: 1 if any item failed."""
    report = Report(lambda line: print(line, file=sys.stderr))
    origin = origin.rstrip("/")
    if origin and not re.match(r"https?://[^/\s]", origin):
        raise SetupError("Give --origin as a URL, such as https://old.example.")
    if uploads and not uploads.is_dir():  # noqa: ASYNC240
        raise SetupError(f"{uploads} is not a folder.")
    library = Files(product, OPERATOR, uploads, origin, download=download, dry_run=dry_run)
    job = Import(
        product, OPERATOR, report, library, announce=announce, dry_run=dry_run, update=update
    )
    console = Console(stderr=True, soft_wrap=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            if _is_markdown(path):
                folder = Folder(path, media_fields(product.config))
                files = bar.track(folder.files, description="Importing")
                await job.run(found for file in files for found in folder.read(file))
                lines = _lines(report)
            else:
                with bar.open(path, "rb", description="Importing") as raw:
                    file = cast(BufferedIOBase, gzip.open(raw) if path.suffix == ".gz" else raw)  # noqa: SIM115
                    start = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
                    file.seek(0)
                    if _OWN_EXPORT.match(start):
                        rows = iter(file.readline, b"")
                        counts = await snapshots.restore(product, OPERATOR, rows, dry_run=dry_run)
                        lines = [summary(counts)]
                        print(_SIGNING_IN, file=sys.stderr)
                    else:
                        await job.run(_read(product, path.name, start, file, origin))
                        lines = _lines(report)
    except (OSError, EOFError, zlib.error) as error:
        raise SetupError(f"Cannot read {path}: {error}") from None
    finally:
        await library.close()
    print(*lines, *(["This was a dry run: nothing was written."] * dry_run), sep="\n")
    return 1 if report.outcomes[Outcome.FAILED] else 0


def _is_markdown(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() in SUFFIXES and path.exists())


def _read(
    product: Product, name: str, start: bytes, file: BufferedIOBase, origin: str
) -> Iterable[Found]:
    def rewound() -> IO[bytes]:
        file.seek(0)
        file.seek(3 if file.read(3) == b"\xef\xbb\xbf" else 0)
        return cast(IO[bytes], file)

    if start.startswith(b"<"):
        library = wordpress.read_library(name, file.read)
        types = {name: each.fields for name, each in product.config.types.items()}
        return wordpress.read_export(name, rewound().read, library, types)
    if not start.startswith(b"{"):
        raise SetupError(
            f"{name} is not Markdown, nor a WordPress, Ghost or Masthead export in UTF-8."
        )
    return ghost.read_export(name, rewound, origin)


def _lines(report: Report) -> list[str]:
    counts = [f"{report.outcomes[each]} {each}" for each in Outcome if report.outcomes[each]]
    lines = [", ".join(counts) or "No posts were found."]
    if report.terms or report.redirects:
        lines.append(f"with {report.terms} terms and {report.redirects} redirects")
    if report.files:
        lines.append(f"with {report.files} pictures and files")
    lines += (f"kept out of search engines: {n} as {why}" for why, n in report.held_back.items())
    return lines + [f"skipped: {n} {what}" for what, n in sorted(report.skipped.items())]
