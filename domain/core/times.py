"""Reading and writing instants."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BARE_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def iso(time: datetime) -> str:
    """Write a time as `2027-03-10T12:00:00.000Z`."""
    return time.astimezone(UTC).isoformat("T", "milliseconds")[:-6] + "Z"


def read_instant(value: object) -> datetime:
    """Read epoch milliseconds or ISO 8601 text. A bare date is midnight UTC."""
    try:
        if type(value) is int:
            return EPOCH + timedelta(milliseconds=value)
        if isinstance(value, str):
            suffix = "T00:00Z" if _BARE_DATE.fullmatch(value) else ""
            value = datetime.fromisoformat(value.upper() + suffix)
        if isinstance(value, datetime) and value.tzinfo:
            return value.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError("Give an ISO 8601 time with an offset, a date, or epoch milliseconds.")


Instant = Annotated[datetime, BeforeValidator(read_instant)]
