"""The front matter of a Markdown file: YAML, TOML or JSON."""

import json
import re
import tomllib
from typing import Any

import orjson
import yaml

from domain.core.errors import Invalid

_FENCED = re.compile(
    r"\s*(---|\+\+\+)(?:js|json|toml|yaml)?[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n*",
    re.DOTALL | re.MULTILINE,
)
_JSON = re.compile(r'\s*(?=\{\s*["}])')
_LITERAL = re.compile(
    r"""(?m)^(?:(?:const|let|var) +|[ \t]*)(\w+) *[=:] *"""
    r"""("[^"\n]*"|'[^'\n]*'|true|false|\[[^\[\]{}&*\n]*\])[,;]? *(?://.*)?$"""
)
_TRUE, _FALSE = {"true", "yes", "on", "1"}, {"false", "no", "off", "0", ""}


class _Loader(yaml.SafeLoader):
    """Leaves dates as text and refuses aliases, which can expand without bound."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("Write the value out instead of using an alias.")
        return super().compose_node(parent, index)


class _QuickLoader(yaml.CSafeLoader):
    """It checks neither aliases nor depth, so it gets only short texts without a star."""


for _each in (_Loader, _QuickLoader):
    _each.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


class FrontMatter:
    """Hands out each key once, whatever its letter case. What nobody takes is `rest`."""

    def __init__(self, text: str, defaults: dict[str, Any] | None = None) -> None:
        try:
            typed, written, self.body = _split(text)
        except (ValueError, LookupError, RecursionError, yaml.YAMLError) as error:
            problem = f"{error} does not fit its tag." if type(error) is KeyError else str(error)
            raise Invalid("front matter", " ".join(problem.split())) from None
        if not isinstance(typed, dict):
            raise Invalid("front matter", "Write it as keys with values.")
        self.is_present = self.body != text
        given = _flat(defaults or {})
        self._typed, self._written = given | _flat(typed), given | _flat(written)

    def get(self, key: str) -> Any:
        return self._typed.get(key)

    @property
    def values(self) -> dict[str, Any]:
        return dict(self._typed)

    def take(self, *keys: str) -> list[str]:
        """Remove these keys, and return their texts."""
        texts = self.texts(*keys)
        for key in keys:
            self._typed.pop(key, None)
        return texts

    def texts(self, *keys: str) -> list[str]:
        """Their values as they were written: 3.10, not 3.1."""
        present = [self._written[key] for key in keys if self._typed.get(key) is not None]
        if not present:
            return []
        values = [one for value in present for one in (value if type(value) is list else [value])]
        named = [value.get("name", "") if isinstance(value, dict) else value for value in values]
        return [text for value in named if (text := str(value).strip())]

    def first(self, *keys: str) -> str:
        """Take the first key that has a value, and leave those after it."""
        return next((value for key in keys for value in self.take(key)), "")

    def flag(self, key: str, default: bool = False) -> bool:
        value = (self.first(key) or str(default)).lower()
        if value not in _TRUE | _FALSE:
            raise Invalid(key, f"Write true or false, not {value!r}.")
        return value in _TRUE

    def rest(self) -> dict[str, Any]:
        try:
            return dict(orjson.loads(orjson.dumps(self._typed, option=orjson.OPT_NON_STR_KEYS)))
        except TypeError as error:
            raise Invalid("front matter", str(error)) from None


def _split(text: str) -> tuple[Any, Any, str]:
    """Return the front matter with typed values and as written, and the body."""
    if match := _JSON.match(text):
        values, end = json.JSONDecoder().raw_decode(text, match.end())
        return values, values, text[end:].lstrip("\n")
    match = _FENCED.match(text)
    if match is None:
        if text.lstrip().startswith(("---", "+++")):
            raise ValueError("It is opened but never closed.")
        return {}, {}, text
    # Padded, so that errors name the line of the file.
    source, body = "\n" * text.count("\n", 0, match.start(2)) + match[2], text[match.end() :]
    opener = text[match.start(1) : match.start(2)].strip()
    if opener in {"---js", "---json"}:
        values = json.loads(source) if opener == "---json" else _literals(source)
        return values, values, body
    if opener in {"+++", "---toml"}:
        values = tomllib.loads(source)
        return values, values, body
    loader = _Loader(source) if "*" in source or len(source) > 2000 else _QuickLoader(source)
    node = loader.get_single_node()
    if node is None:
        return {}, {}, body
    return loader.construct_document(node), _as_written(node), body


def _literals(script: str) -> dict[str, Any]:
    """The plain values of front matter in JavaScript, which is never run."""
    values = {name: yaml.safe_load(value) for name, value in _LITERAL.findall(script)[::-1]}
    if re.search(r"\b(?:draft|permalink)\b", _LITERAL.sub("", script)):
        raise ValueError("Its script decides whether or where it is published. Write it as YAML.")
    return values


def _as_written(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {key.value: _as_written(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_as_written(each) for each in node.value]
    return node.value


def _flat(values: dict[Any, Any]) -> dict[str, Any]:
    """Lift the keys that Zola and Hugo keep in tables of their own."""
    flat = {str(key).lower(): value for key, value in values.items()}
    for table in ("taxonomies", "extra", "params"):
        if isinstance(flat.get(table), dict):
            flat = _flat(flat.pop(table)) | flat
    return flat
