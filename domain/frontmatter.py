"""Reading one Markdown file with YAML or TOML front matter."""

import re
import tomllib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import orjson
import yaml
from dateutil.parser import parse as parse_date

from domain.errors import Invalid
from domain.slugs import clean_slug, slugify

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^\1[ \t]*$\n*", re.DOTALL | re.MULTILINE)
_DATED_NAME = re.compile(r"(?:(\d{4}-\d\d?-\d\d?)[-_])?(.*)", re.DOTALL)
_DAY_OR_MONTH_FIRST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d")
_VOCABULARIES = {"category": "category", "categories": "category", "tag": "tag", "tags": "tag"}


@dataclass(slots=True)
class Post:
    """Something to import, whatever it was read from."""

    origin: str
    """The same on every run, and different for different posts."""
    slug: str
    changes: dict[str, Any]
    author: str | None
    published_at: datetime | None
    draft: bool
    old_paths: list[str]
    warnings: list[str] = field(default_factory=list)


class _Loader(yaml.SafeLoader):
    """Leaves dates as text and refuses aliases, which can expand without bound."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("Write the value out instead of using an alias.")
        return super().compose_node(parent, index)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_TextLoader = type("_TextLoader", (_Loader,), {"yaml_implicit_resolvers": {}})


def read_post(path: PurePath, text: str) -> Post:
    """Read a file's text. `path` is its place within the folder being imported."""
    matter, written, body = _split(text)
    name_date, name = _DATED_NAME.findall(path.stem)[0]
    warnings: list[str] = []

    def take(*keys: str) -> list[str]:
        """Remove these keys, and return their values as they were written."""
        present = [written[key] for key in keys if matter.pop(key, None) is not None]
        values = [one for value in present for one in (value if type(value) is list else [value])]
        named = [value.get("name", "") if isinstance(value, dict) else value for value in values]
        return [text for value in named if (text := str(value).strip())]

    def flag(key: str, default: bool) -> bool:
        value = "".join(take(key)).lower() or str(default).lower()
        if value not in {"true", "yes", "on", "1", "false", "no", "off", "0"}:
            raise Invalid(key, f"Write true or false, not {value!r}.")
        return value in {"true", "yes", "on", "1"}

    title = " ".join(take("title"))
    published_at = _date("".join(take("date")), name_date, warnings)
    terms = [
        {"vocabulary": vocabulary, "name": term}
        for key, vocabulary in _VOCABULARIES.items()
        for term in take(key)
    ]
    return Post(
        origin=f"markdown:{path.as_posix()}:{title}",
        slug=_slug("".join(take("slug")) or name),
        author=", ".join(take("author", "authors")) or None,
        published_at=published_at,
        draft=flag("draft", False) | (not flag("published", True)) or "_drafts" in path.parts,
        old_paths=take("redirect_from", "aliases"),
        warnings=warnings,
        changes={
            "title": title,
            "summary": next(iter(take("summary", "description", "excerpt")), None),
            "body": body,
            "terms": terms,
            "fields": _as_json(matter),
        },
    )


def _split(text: str) -> tuple[dict[str, Any], dict[str, Any], str]:
    """Return the front matter with typed values and as written (3.10, not 3.1), and the body."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        if text.lstrip().startswith(("---", "+++")):
            raise Invalid("front matter", "It is opened but never closed.")
        return {}, {}, text
    try:
        if match[1] == "+++":
            typed = written = tomllib.loads(match[2])
        else:
            typed, written = (yaml.load(match[2], kind) or {} for kind in (_Loader, _TextLoader))
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise Invalid("front matter", " ".join(str(error).split())) from None
    if not isinstance(typed, dict):
        raise Invalid("front matter", "Write it as keys with values.")
    lower = [{str(key).lower(): value for key, value in each.items()} for each in (typed, written)]
    return lower[0], lower[1], text[match.end() :]


def _date(written: str, name_date: str, warnings: list[str]) -> datetime | None:
    """Prefer the front matter's date to the file name's. A time without an offset is UTC."""
    numbers = _DAY_OR_MONTH_FIRST.match(written)
    ambiguous = (
        numbers and int(numbers[1]) != int(numbers[2]) and max(map(int, numbers.groups())) < 13
    )
    time = None if ambiguous else _read_date(written)
    if time is None and name_date:
        time = _read_date(name_date)
        if written and time:
            warnings.append(f"The date {written!r} is unclear; used {name_date} from the name.")
    if time is None and (written or name_date):
        raise Invalid("date", f"{written or name_date!r} is unclear. Write it as YYYY-MM-DD.")
    return time


def _read_date(text: str) -> datetime | None:
    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError(f"{name} names more than one time zone.")
        return offset or 0

    try:
        # A date with a part missing differs between the two defaults.
        first, second = (
            parse_date(text, default=datetime(year, month, month, tzinfo=UTC), tzinfos=zone)
            for year, month in ((2000, 1), (2004, 3))
        )
        return first.astimezone(UTC) if first == second else None
    except (ValueError, OverflowError):
        return None


def _slug(name: str) -> str:
    try:
        return clean_slug(name)
    except ValueError:
        return slugify(name)


def _as_json(matter: dict[str, Any]) -> Any:
    try:
        return orjson.loads(orjson.dumps(matter, option=orjson.OPT_NON_STR_KEYS))
    except TypeError as error:
        raise Invalid("front matter", str(error)) from None
