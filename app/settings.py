"""Loading a product's settings from `masthead.toml` and the environment."""

import os
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from app.config import SECTIONS, AppConfig
from domain.content.config import Config
from domain.core.errors import SetupError

ENV_PREFIX = "MASTHEAD_"
DEFAULT_FILE = Path("masthead.toml")


class _Environment(BaseSettings, AppConfig, env_prefix=ENV_PREFIX, env_nested_delimiter="__"):  # type: ignore[misc]
    """Tells pydantic-settings which variables there are."""


def load_config(**defaults: Any) -> Config:
    """The environment wins over the file, and the file over these defaults."""
    urls = "database_url", "database_read_url", "redis_url"
    plain = {key: os.environ.get(key.upper()) for key in urls}
    _refuse_misspelt_variables()
    try:
        prefixed = EnvSettingsSource(_Environment)()
    except SettingsError as error:
        raise SetupError(f"{error}. Write a list or a table as JSON.") from None
    values = _merge(defaults, _read_file(), {k: v for k, v in plain.items() if v}, prefixed)
    others = {each.table: each.from_environment(values, os.environ) for each in SECTIONS}
    values = _merge(values, {table: keys for table, keys in others.items() if keys}, prefixed)
    try:
        return AppConfig.model_validate(values)
    except ValidationError as error:
        raise SetupError("\n".join(map(_explain, error.errors()))) from None


def settings_file() -> Path:
    return Path(os.environ.get(f"{ENV_PREFIX}CONFIG") or DEFAULT_FILE)


def _read_file() -> dict[str, Any]:
    if not os.environ.get(f"{ENV_PREFIX}CONFIG") and not DEFAULT_FILE.exists():
        return {}
    path = settings_file()
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        hint = ". Put that table's keys together, in one place." * (" twice " in str(error))
        raise SetupError(f"Cannot read {path}: {error}{hint}") from None
    match values:
        case {"site": {"theme": str(theme)}}:
            values["site"]["theme"] = path.parent / theme
    return values


def _merge(*layers: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merge(merged[key], value) if both_tables else value
    return merged


def _refuse_misspelt_variables() -> None:
    """Only near misses count: orchestrators and users set other MASTHEAD_ variables too."""
    known = [*AppConfig.model_fields, "config"]
    for variable in os.environ:
        key = variable.removeprefix(ENV_PREFIX).lower().partition("__")[0]
        if variable.startswith(ENV_PREFIX) and key not in known:
            nearest = get_close_matches(key, known, n=1, cutoff=0 if "__" in variable else 0.8)
            if nearest:
                hint = f"Did you mean {ENV_PREFIX}{nearest[0].upper()}?"
                raise SetupError(f"{variable} is not a setting. {hint}")


def _explain(error: Any) -> str:
    place = ".".join(map(str, error["loc"])) or "settings"
    if error["type"] != "extra_forbidden":
        return f"{place}: {error['msg'].removeprefix('Value error, ')}"
    *table, key = error["loc"]
    keys = _keys_at(table)
    if table and key in AppConfig.model_fields and not get_close_matches(key, keys, cutoff=0.8):
        return f"{place} is not a setting. Move {key} to the top of the file, above every [table]."
    nearest = get_close_matches(key, keys, n=1, cutoff=0)
    return f"{place} is not a setting." + "".join(f" Did you mean {name}?" for name in nearest)


def _keys_at(table: Sequence[str | int]) -> list[str]:
    type: Any = AppConfig
    for step in table:
        is_model = get_origin(type) is None
        type = type.model_fields[step].annotation if is_model else get_args(type)[-1]
        if None.__class__ in get_args(type):
            type = get_args(type)[0]
    if not issubclass(type, BaseModel):
        return []
    by_name = type.model_config.get("validate_by_name")
    return [name if by_name else field.alias or name for name, field in type.model_fields.items()]
