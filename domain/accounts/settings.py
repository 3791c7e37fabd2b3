"""The settings of accounts and of mail."""

from email.utils import parseaddr
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)

from domain.accounts.people import clean_email
from domain.core.config import OptionalSection, Section

Days = Annotated[float, Field(gt=0, le=3650)]


class AccountsConfig(Section):
    table = "accounts"

    session_days: Days = 30
    invitation_days: Days = 7
    sign_in_attempts: PositiveInt = 10
    """For one address from one client, in 15 minutes."""


def _sender(text: str) -> str:
    if not text.isprintable():
        raise ValueError("Give it on one line.")
    clean_email(parseaddr(text)[1])
    return text


class MailConfig(OptionalSection):
    table = "mail"

    host: str = Field(pattern=r"^[\w.:-]+$")
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Annotated[str, AfterValidator(_sender)]
    username: str | None = None
    password: SecretStr | None = None
    ca_file: FilePath | None = None
    timeout_seconds: PositiveFloat = 20

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("Give both username and password, or neither.")
        return self
