"""The site's own words, and its dates and numbers, in one language."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from gettext import NullTranslations
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, dates, numbers
from babel.core import get_global, parse_locale


@dataclass
class Wording:
    language: str = "en"
    time_zone: str = "UTC"
    translations: NullTranslations = field(default_factory=NullTranslations)

    def say(self, message: str, **values: object) -> str:
        return self.translations.gettext(message) % values

    @cached_property
    def _locale(self) -> Locale | None:
        for tag in (self.language, self.language.partition("-")[0]):
            try:
                return Locale.parse(tag, sep="-")
            except (UnknownLocaleError, ValueError):
                continue
        return None

    @property
    def _formats(self) -> Locale | str:
        return self._locale or "en"

    @property
    def name(self) -> str:
        """The language's own name for itself."""
        name = (self._locale and self._locale.display_name) or self.language
        return name[0].upper() + name[1:]

    @property
    def direction(self) -> str:
        return self._locale.text_direction if self._locale else "ltr"

    @property
    def open_graph_locale(self) -> str:
        primary = self.language.partition("-")[0].lower()
        likely = parse_locale(get_global("likely_subtags").get(primary, primary))[1]
        territory = (self._locale and self._locale.territory) or likely
        return f"{primary}_{territory}" if territory else primary

    def local(self, time: datetime) -> datetime:
        try:
            return time.astimezone(ZoneInfo(self.time_zone))
        except OverflowError:  # the first or last day of the calendar
            return time

    @cached_property
    def _day(self) -> Callable[[date, str], str]:
        return lru_cache(5000)(partial(dates.format_date, locale=self._formats))

    def date(self, when: datetime | date | str, format: str = "long") -> str:
        """`format` is `short`, `medium`, `long`, `full` or a pattern such as `d MMMM`."""
        if isinstance(when, str):
            when = (datetime if "T" in when else date).fromisoformat(when)
        day = self.local(when).date() if isinstance(when, datetime) else when
        return self._day(day, format)

    def clock(self, when: datetime | str) -> str:
        time = self.local(datetime.fromisoformat(when) if isinstance(when, str) else when)
        return dates.format_time(time.time(), "short", locale=self._formats)

    def month(self, year: int, month: int) -> str:
        return dates.format_skeleton("yMMMM", datetime(year, month, 1), locale=self._formats)  # noqa: DTZ001

    def number(self, value: float | str) -> str:
        """With all its decimals. Four digits may be a year, and are not grouped."""
        exact = Decimal(str(value))
        if abs(exact.adjusted()) > 15 or len(exact.as_tuple().digits) > 25:
            return str(value)
        decimals = "0" * len(f"{exact:f}".partition(".")[2])
        pattern = ("#,##0" if abs(exact) >= 10_000 else "0") + (decimals and f".{decimals}")
        return numbers.format_decimal(exact, pattern, self._formats)
