import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
THIRD_PARTY = ROOT.parent / "shared" / "cases"
"""Real exports and schemas that belong to others, and so are kept outside the repository."""

needs_third_party = pytest.mark.skipif(
    not THIRD_PARTY.is_dir(), reason="the third-party sample files are not beside the checkout"
)


def each_case(name):
    cases = json.loads((CASES / name).read_text())
    ids = [case.get("name", index) for index, case in enumerate(cases)]
    return pytest.mark.parametrize("case", cases, ids=map(str, ids))
