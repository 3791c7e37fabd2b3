"""The `[ingest]` settings: where items come from, and what each category becomes."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from domain.ingest.hosts import HostRule
from domain.ingest.normalizers import Value
from domain.urls import HttpUrl
from domain.validation import Model, Name

_LICENSED = {
    "from": ["summary", "provenance.terms_note", "provenance.license_note"],
    "use": "licensed_summary.summary",
}


class Mapping(Model):
    type: Name | None = None
    publish: bool = False
    title: Value = Field({"from": "title", "use": "text"}, validate_default=True)
    summary: Value = Field(_LICENSED, validate_default=True)
    slug: Value | None = None
    body: Value | None = None
    body_is_markdown: bool = False
    expires_at: Value | None = None
    fields: dict[str, Value] = Field(default_factory=dict)
    terms: dict[Name, Value] = Field(default_factory=dict)
    duplicates: dict[Name, Value] = Field(
        {"url": {"from": "canonical_url", "use": "url_key"}}, validate_default=True
    )
    require: tuple[str, ...] = ("title",)
    hosts: tuple[HostRule, ...] = ()
    hold_other_hosts: bool = False
    hold_stale: bool = False


class IngestConfig(Model):
    url: HttpUrl | None = None
    categories: dict[Name, Mapping] = Field(default_factory=dict)
    interval_seconds: PositiveFloat = 60
    retry_seconds: PositiveFloat = 30
    stale_after_seconds: PositiveInt = 86_400
    event_secrets: list[Annotated[SecretStr, Field(min_length=1)]] = Field(default_factory=list)
