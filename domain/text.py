"""Counting and shortening plain text."""

import re

import regex

_ASCII_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9'_-]*")
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_UNSPACED = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_IDEOGRAPH}--{_UNSPACED}]"
_WORD = regex.compile(
    rf"{_IDEOGRAPH}|(?:{_UNSPACED}\p{{M}}*){{1,4}}|{_SPACED}[{_SPACED}\p{{M}}'’_\-]*", regex.V1
)


def count_words(text: str) -> int:
    """Count words. In scripts without spaces, an ideograph or four letters make one."""
    return len((_ASCII_WORD if text.isascii() else _WORD).findall(text))


def collapse(text: str) -> str:
    """Trim the text and turn each run of white space into one space."""
    return " ".join(text.split())
