"""The settings of the queue and its destinations."""

import re
from typing import Annotated, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    StringConstraints,
    model_validator,
)

from domain.urls import HttpUrl
from domain.validation import Model


class DeliveriesConfig(Model):
    keep_done_days: PositiveFloat = 7
    keep_failed_days: PositiveFloat = 90


class WebhooksConfig(Model):
    allow_private: bool = False
    timeout_seconds: PositiveFloat = 15
    concurrency: Annotated[PositiveInt, Field(le=100)] = 8
    retry_seconds: tuple[NonNegativeFloat, ...] = (
        *(1, 5, 15, 60, 300, 1800),
        *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)),
    )


class SearchConfig(Model):
    url: HttpUrl | None = None
    """Without it, documents wait."""
    timeout_seconds: PositiveFloat = 15


class EventsConfig(Model):
    url: HttpUrl | None = None
    index_documents: bool = False
    """Whether index documents travel as events too."""
    timeout_seconds: PositiveFloat = 15


class OpenSearchConfig(Model):
    url: HttpUrl
    index: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9._-]{0,254}$")] | None = None
    """By default, the prefix."""
    username: str | None = None
    password: SecretStr = SecretStr("")
    api_key: SecretStr = SecretStr("")
    timeout_seconds: PositiveFloat = 30


class IndexNowConfig(Model):
    key: SecretStr
    endpoint: HttpUrl = "https://api.indexnow.org/indexnow"
    delay_seconds: NonNegativeFloat = 30

    @model_validator(mode="after")
    def _key_is_valid(self) -> Self:
        if not re.fullmatch("[A-Za-z0-9]{8,128}", self.key.get_secret_value()):
            raise ValueError("key must be 8 to 128 ASCII letters and digits.")
        return self
