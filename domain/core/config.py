"""The settings that every subject needs, and how the others add theirs."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from ada_url import URL
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)

from domain.core.urls import canonical_url, http_url
from domain.core.validation import Model, Name


def _base_url(url: str) -> str:
    parts = URL(http_url(url))
    if parts.search or parts.hash:
        raise ValueError("Give an address without ? or #, such as https://gazette.example/blog.")
    return canonical_url(url, parts.pathname).rstrip("/")


def _postgres_url(url: SecretStr) -> SecretStr:
    if url and not re.match(r"postgres(ql)?://", url.get_secret_value()):
        raise ValueError("Start it with postgresql://.")
    return url


def _redis_url(url: SecretStr) -> SecretStr:
    if url and not re.match(r"(rediss?(\+cluster|\+sentinel)?|unix)://", url.get_secret_value()):
        raise ValueError(
            "Start it with redis://, rediss://, redis+cluster://, redis+sentinel:// or unix://."
        )
    return url


class ApiConfig(Model):
    cors_origins: list[str] = Field(default_factory=list)
    memory_mb: NonNegativeInt = 64
    max_body_bytes: PositiveInt = 32 * 2**20
    max_anonymous_body_bytes: PositiveInt = 256 * 2**10
    max_tokens: PositiveInt = 10_000
    max_depth: PositiveInt = 20
    max_aliases: PositiveInt = 200
    max_cost: PositiveInt = 200_000
    max_connections: PositiveInt = 10_000
    max_subscriptions: PositiveInt = 5000
    rate_limit: NonNegativeInt = 0
    anonymous_rate_limit: NonNegativeInt = 0
    trusted_proxies: list[str] = Field(default_factory=list)


class ConsoleConfig(Model):
    enabled: bool = True


class LogConfig(Model):
    level: Literal["debug", "info", "warning", "error"] = "info"
    requests: bool = False


class Section(Model):
    """A table of `masthead.toml` that belongs to a later subject or to an integration."""

    table: ClassVar[str]

    @classmethod
    def check(cls, config: Any) -> None:
        """Raise `ValueError` if the rest of the settings do not suit this table or its absence."""

    @classmethod
    def from_environment(
        cls, values: Mapping[str, Any], environ: Mapping[str, str]
    ) -> dict[str, Any]:
        """The keys that variables with other names than Masthead's give."""
        return {}


class OptionalSection(Section):
    """A table without which its feature is off."""


S = TypeVar("S", bound=Section)


class CoreConfig(Model):
    prefix: Name = "masthead"
    base_url: Annotated[str, AfterValidator(_base_url)] = "http://127.0.0.1:8000"
    database_url: SecretStr | None = None
    database_read_url: Annotated[SecretStr, AfterValidator(_postgres_url)] | None = None
    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    data_dir: Path | None = None
    pool_size: Annotated[int, Field(ge=4)] = 10
    statement_timeout_seconds: PositiveFloat = 30
    auto_migrate: bool = True
    console: ConsoleConfig = ConsoleConfig()
    api: ApiConfig = ApiConfig()
    log: LogConfig = LogConfig()

    @cached_property
    def base_path(self) -> str:
        """Such as `/blog`, or empty. Every path of the product lies below it."""
        return URL(self.base_url).pathname.rstrip("/")

    def section(self, kind: type[S]) -> S:
        section: S = getattr(self, kind.table)
        return section

    def optional(self, kind: type[S]) -> S | None:
        section: S | None = getattr(self, kind.table)
        return section
