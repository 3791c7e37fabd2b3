"""Refusals: errors that are meant for the caller, each with a code and an HTTP-like status."""

from typing import Any, ClassVar


class Refusal(Exception):
    status: ClassVar[int] = 400

    def __init__(self, code: str, message: str, /, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details

    def __reduce__(self) -> tuple[Any, ...]:
        """Let it cross from a worker process, whatever a subclass's constructor takes."""
        return Exception.__new__, (type(self), *self.args), {"args": self.args, **vars(self)}

    @property
    def extensions(self) -> dict[str, object]:
        return {"code": self.code, "status": self.status, **self.details}


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Gone(Refusal):
    status = 410


class Stale(Refusal):
    """The caller built on something that has changed since."""

    status = 412


def expect_version(kind: str, expected: int | None, current: int) -> None:
    """Refuse a change from a caller who names a version other than the current one."""
    if expected is not None and expected != current:
        message = f"The {kind} is at version {current}, not {expected}. Read it again."
        raise Stale(f"{kind}.conflict", message, expected=expected, current=current)


class TooLarge(Refusal):
    status = 413

    def __init__(self, what: str, limit: int, /, **details: object) -> None:
        message = f"Too large: the limit on {what} is {limit:,}."
        super().__init__("request.too_large", message, limit=limit, **details)


class Invalid(Refusal):
    status = 422

    def __init__(self, field: str, problem: str) -> None:
        super().__init__("request.invalid", f"{field}: {problem}", field=field)


class RateLimited(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


class Outdated(Unavailable):
    """This process must reload: other settings were applied, or the database was replaced."""

    def __init__(self) -> None:
        super().__init__("settings.outdated", "The product's settings have changed. Try again.")


class Unfinished(Unavailable):
    """What it would be answered from is still being rebuilt."""

    def __init__(self, code: str, what: str) -> None:
        super().__init__(code, f"{what} is being rebuilt. Try again shortly.")


class Contended(Unavailable):
    """PostgreSQL undid the transaction to end a deadlock."""

    def __init__(self) -> None:
        super().__init__("database.contention", "Another change got in the way. Try again.")


class SetupError(Exception):
    """Masthead cannot run as it is set up. The message tells the operator what to change."""
