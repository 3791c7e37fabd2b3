"""Templates and static files: the product's own where it has them, else the built-in ones."""

import mimetypes
import re
import traceback
from collections.abc import Callable, Mapping, MutableMapping
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

import structlog
from jinja2 import (
    ChainableUndefined,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateSyntaxError,
    Undefined,
    UndefinedError,
    nodes,
)

from app.site.prose import accessible
from app.site.responses import Document
from domain.content.config import Config
from domain.core.errors import SetupError
from domain.core.markup import is_safe_url
from domain.core.times import iso
from domain.reading import lists
from domain.reading.settings import SiteConfig
from domain.reading.wording import Wording

BUILT_IN = Path(__file__).parent / "theme"
PARTS = "parts.html"
_EXTENDS = re.compile(r"\{%[-+]?\s*extends\s.*?%\}")

log = structlog.get_logger()


class MissingField(UndefinedError):
    """A template has computed with a field that this entry lacks."""


class _Templates(Environment):
    """A misspelt name is an error, but a key that an entry's fields lack is just empty."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return _lenient(obj, attribute, super().getattr(obj, attribute))

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Jinja's own is a `ChainMap`, which is slow to copy for each page."""
        return {**self.globals, **(d or {})}

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _lenient(obj, argument, super().getitem(obj, argument))


def _lenient(holder: object, key: Any, value: Any) -> Any:
    if isinstance(holder, dict) and isinstance(value, Undefined):
        return ChainableUndefined(f"This entry has no field {key}.", exc=MissingField)
    return value


class _OwnFiles(FileSystemLoader):
    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        """Jinja lets no macro override an inherited one, so a theme's macros are put after the
        built-in ones. Those go on one line, which keeps the numbers of the theme's lines."""
        source, filename, is_current = super().get_source(environment, template)
        if template == PARTS:
            built_in = (BUILT_IN / PARTS).read_text(encoding="utf-8")
            source = " ".join(built_in.split()) + _EXTENDS.sub("", source)
        return source, filename, is_current


class Theme:
    def __init__(self, config: Config, words: Mapping[str, Wording]) -> None:
        self._config, self._words = config, words
        self._folder = own = config.section(SiteConfig).theme
        self.files = {
            file.relative_to(folder / "static").as_posix(): _static(file)
            for folder in filter(None, (BUILT_IN, own))
            for file in (folder / "static").rglob("*")
            if file.is_file() and "/." not in file.relative_to(folder).as_posix()
        }
        self._versions = {name: sha256(f.body).hexdigest()[:12] for name, f in self.files.items()}
        self._templates = cache(self._environment)
        self.on_mistake: Callable[[str, Exception], object] = _log_mistake
        for file in sorted(own.glob("*.html")) if own else ():
            self._require_sound(file)

    def _require_sound(self, file: Path) -> None:
        templates = self._templates(self._config.languages[0], self._folder)
        try:
            templates.get_template(file.name)
        except TemplateSyntaxError as error:
            raise SetupError(f"{error.filename}, line {error.lineno}: {error.message}") from None
        except UnicodeDecodeError:
            raise SetupError(f"{file}: Save it as UTF-8.") from None
        for call in templates.parse(file.read_text(encoding="utf-8-sig")).find_all(nodes.Call):
            match call:
                case nodes.Call(node=nodes.Name(name="static"), args=[nodes.Const(value=name)]):
                    if name not in self.files:
                        raise SetupError(f"{file}, line {call.lineno}: {_no_file(name)}")

    def _environment(self, language: str, own: Path | None) -> Environment:
        config, words, built_in = self._config, self._words[language], FileSystemLoader(BUILT_IN)
        loaders = [built_in, PrefixLoader({"default": built_in})]
        templates = _Templates(
            loader=ChoiceLoader([_OwnFiles(own, "utf-8-sig"), *loaders] if own else loaders),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            extensions=["jinja2.ext.i18n", "jinja2.ext.do"],
        )
        templates.install_gettext_translations(words.translations, newstyle=True)  # type: ignore[attr-defined]
        site = config.section(SiteConfig)
        links = [link for link in site.navigation if link.language in {None, language}]
        templates.globals.update(
            site=site.model_copy(update={"language": language, "navigation": links}),
            words=words,
            languages=self._words,
            prefix=config.language_prefix(language),
            static=self._url,
            term_path=partial(lists.term_path, config, language),
        )
        templates.filters.update(iso=iso, date=words.date, clock=words.clock, number=words.number)
        templates.filters["accessible"] = partial(accessible, words)
        templates.tests["safe_url"] = lambda url: bool(url) and is_safe_url(url)
        return templates

    def render(self, language: str, template: str, **values: object) -> str:
        """Where the product's theme fails, readers get the built-in one."""
        if self._folder:
            try:
                return self._templates(language, self._folder).get_template(template).render(values)
            except Exception as error:
                self.on_mistake(self._describe(template, error), error)
        return self._templates(language, None).get_template(template).render(values)

    def _describe(self, template: str, error: Exception) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        # The last template may be a built-in one, which calls a macro of the theme.
        places = [
            f"{frame.filename}, line {frame.lineno}"
            for frame in frames
            if any(map(Path(frame.filename).is_relative_to, (self._folder or BUILT_IN, BUILT_IN)))
        ]
        own = [place for place in places if not place.startswith(str(BUILT_IN))]
        place = ", through ".join(dict.fromkeys(own[-1:] + places[-1:])) or template
        is_plain = isinstance(error, UndefinedError | FileNotFoundError)
        return f"{place}: {error if is_plain else f'{type(error).__name__}: {error}'}"

    def _url(self, name: str) -> str:
        if name not in self._versions:
            raise FileNotFoundError(_no_file(name))
        return f"/_theme/{quote(name)}?v={self._versions[name]}"


def _log_mistake(line: str, _: Exception) -> None:
    log.error("the theme failed, so the built-in one was used", at=line)


def _no_file(name: str) -> str:
    return f"There is no file static/{name}."


def _static(file: Path) -> Document:
    media_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
    return Document(file.read_bytes(), media_type, {"cache-control": "public, max-age=86400"})
