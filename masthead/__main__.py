"""The entry point of `masthead` and of `python -m masthead`."""

import gc
import sys
from pathlib import Path


def main() -> None:
    # The layers have common names, so a wheel keeps them inside this package, where no other
    # program sees them. In a checkout they lie beside it.
    here = Path(__file__).parent
    sys.path.insert(0, str(here if (here / "app").is_dir() else here.parent))
    # What imports make stays for good, so collecting meanwhile would only slow the start.
    gc.disable()
    from app.cli import run

    gc.freeze()
    gc.enable()
    gc.set_threshold(100_000)  # an import or export makes many objects, which die young
    run()


if __name__ == "__main__":
    main()
