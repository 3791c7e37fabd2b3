"""The entry point of `masthead` and of `python -m app`."""

import gc


def main() -> None:
    # What imports make stays for good, so collecting meanwhile would only slow the start.
    gc.disable()
    from app.cli import run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
