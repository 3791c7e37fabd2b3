"""Keeping addresses and secrets out of `fields` and bylines, which anyone can read."""

import re
from typing import Any

from domain.content.html_comments import without_comments
from domain.core.text import collapse

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@(?!\d+x\.)[\w-]++(?:\.[\w-]++)+")
_SECRET_KEY = re.compile(
    r"passw|passphrase|passcode|secret|token|credential|apikey|private|internal|confidential"
    r"|(?:^|_)(?:e?mails?|phone|pass|pwd?|pin|key|auth|salt|ip)(?:_|$)|email"
)
_SECRET_TEXT = re.compile(
    r"://[^/\s:@]*+:[^/\s@]++@|[?&][\w-]{0,30}(?:key|token|secret|password|signature)="
    r"|PRIVATE KEY-----|\b(?:sk_live_|gh[pousr]_|github_pat_|xox[abp]-|AKIA|eyJ)[\w-]{12}"
)


def without_addresses(name: str) -> str:
    return collapse(re.sub(r"<\s*>|\(\s*\)", "", _ADDRESS.sub("", name)))


def public_part(value: Any, withheld: list[str], place: str = "") -> Any:
    """Return the value without what looks private, whose places are added to `withheld`."""
    if isinstance(value, dict):
        kept = {}
        for key, member in value.items():
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key).lower()
            if _SECRET_KEY.search(words) or _is_private(key) or _is_private(member):
                withheld.append(place + key)
            else:
                kept[key] = public_part(member, withheld, f"{place}{key}.")
        return kept
    if isinstance(value, list):
        if any(map(_is_private, value)):
            withheld.append(place.rstrip("."))
        return [public_part(each, withheld, place) for each in value if not _is_private(each)]
    return without_comments(value) if isinstance(value, str) else value


def _is_private(value: object) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.search(value) or _SECRET_TEXT.search(value))
