"""`masthead import`: its progress and its report."""

import sys
from collections import Counter
from pathlib import Path

from domain.actors import OPERATOR
from domain.errors import SetupError
from services import rebuilding
from services.importing import Outcome, import_file, markdown_files
from services.product import Product


async def run(product: Product, path: Path, *, announce: bool) -> int:
    """Return the exit status: 1 if any file failed."""
    folder, files = _find(path)
    await rebuilding.require_current(product)
    outcomes: Counter[Outcome] = Counter()
    for file in files:
        report = await import_file(product, OPERATOR, folder, file, announce=announce)
        outcomes[report.outcome] += 1
        if report.outcome is not Outcome.KNOWN:
            level = "error" if report.outcome is Outcome.FAILED else "warning"
            for note in report.notes:
                print(f"{level}: {file.relative_to(folder)}: {note}", file=sys.stderr)
    print(", ".join(f"{outcomes[outcome]} {outcome}" for outcome in Outcome if outcomes[outcome]))
    return 1 if outcomes[Outcome.FAILED] else 0


def _find(path: Path) -> tuple[Path, list[Path]]:
    if path.is_file():
        return path.parent, [path]
    if files := list(markdown_files(path)):
        return path, files
    raise SetupError(f"{path} holds no .md or .markdown file.")
