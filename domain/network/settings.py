"""The `[network]` settings: who the product is to the services that take OAuth tokens."""

from typing import Annotated

from pydantic import SecretStr, StringConstraints

from domain.urls import HttpUrl
from domain.validation import Model


class NetworkConfig(Model):
    url: HttpUrl | None = None
    """Tokens come from `<url>/oauth/token`."""
    client_id: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]{1,39}$")] = "masthead"
    """Also the owner of index documents and the source of events, which allow no `_` or `-`."""
    client_secret: SecretStr | None = None

    @property
    def has_credentials(self) -> bool:
        return bool(self.url and self.client_secret)
