"""All that a product can set: the shared settings, and a table for each part that has one."""

from typing import Any

from pydantic import Field, create_model, model_validator

from app.integrations import INTEGRATIONS
from domain.accounts.oidc import OidcConfig
from domain.accounts.settings import AccountsConfig, MailConfig
from domain.content.config import Config, TypeConfig
from domain.core.config import OptionalSection, Section
from domain.core.validation import Name
from domain.deliveries.settings import DeliveriesConfig, WebhooksConfig
from domain.editing.ai_drafts import AiConfig
from domain.media.settings import MediaConfig
from domain.reading.settings import SiteConfig
from domain.routing.settings import RoutingConfig

SECTIONS: list[type[Section]] = [
    *(OidcConfig, MediaConfig, SiteConfig, RoutingConfig, DeliveriesConfig, WebhooksConfig),
    AiConfig,
    *(AccountsConfig, MailConfig),
    *(section for each in INTEGRATIONS for section in each.sections),
]
"""A later one takes the place of an earlier one for the same table."""


def _field(section: type[Section]) -> Any:
    return (section | None, None) if issubclass(section, OptionalSection) else (section, section())


def _language_of_site(values: Any) -> Any:
    """Without `languages`, the one language is `site.language`."""
    match values:
        case {"site": {"language": str(tag)}}:
            return {"languages": [tag.replace("_", "-")], **values}
    return values


def _check_sections(config: Config) -> Config:
    for section in SECTIONS:
        section.check(config)
    return config


_type_keys = (keys for each in INTEGRATIONS for keys in each.type_keys)
AppType: Any = create_model("AppType", __base__=(TypeConfig, *_type_keys), __module__=__name__)
_validators: dict[str, Any] = {
    "language_of_site": model_validator(mode="before")(_language_of_site),
    "check_sections": model_validator(mode="after")(_check_sections),
}
AppConfig: type[Config] = create_model(
    "AppConfig",
    __base__=Config,
    __module__=__name__,
    __validators__=_validators,
    types=(dict[Name, AppType], Field(default_factory=dict, validate_default=True)),
    **{section.table: _field(section) for section in SECTIONS},
)
