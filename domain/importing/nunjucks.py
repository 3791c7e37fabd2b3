"""Nunjucks as Eleventy has it, run by Jinja's sandbox. The two share most of their syntax."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from domain.core.slugs import slugify
from domain.importing.liquid import MAX_OUTPUT, Liquid

_STANDARD = re.compile("(?:end)?(?:if|for|set|macro|call|filter)|elif|else|include|import|from")


class _Undefined(StrictUndefined):
    """False in a condition. To print it is an error, so that the report names it."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


class Nunjucks(Liquid):
    """What fails is hidden part by part, as in Liquid."""

    def __init__(
        self, include: Callable[[str, bool], str | None], address_of: Callable[[str], str | None]
    ) -> None:
        super().__init__(include, address_of)
        self._jinja = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(lambda name: include(name, name.startswith("."))),
            undefined=_Undefined,
            autoescape=True,
            keep_trailing_newline=True,
        )
        self._jinja.filters |= {
            **dict.fromkeys(("slug", "slugify"), lambda text: slugify(str(text), 200)),
            "url": str,
            "dump": lambda value: json.dumps(value, default=str),
        }

    def _attempt(self, text: str, values: Mapping[str, Any]) -> str | None:
        parts, size = [], 0
        try:
            for part in self._jinja.from_string(text).generate(values):
                parts.append(part)
                if (size := size + len(part)) > MAX_OUTPUT:
                    return None
        except (TemplateError, ValueError, TypeError, ArithmeticError, RecursionError):
            return None
        return "".join(parts)

    def _standard(self, tag: re.Match[str]) -> str:
        if tag[1] == "elseif":
            return tag[0].replace("elseif", "elif", 1)
        return tag[0] if _STANDARD.fullmatch(tag[1]) else self._hide(tag[0])
