"""Calling the network's other services, each with the product's token for it."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from domain.errors import Unavailable
from services.network.oauth import ServiceClient
from services.network.outbound import Answer, open_client
from services.product import Product

_clients = WeakKeyDictionary[Product, dict["Peer", ServiceClient]]()


@dataclass(frozen=True, slots=True)
class Peer:
    name: str
    """Starts its error codes."""
    section: str
    """The table of the settings that holds its `url`."""
    audience: str
    scope: str
    timeout: float

    def is_configured(self, product: Product) -> bool:
        config = product.config
        return bool(getattr(config, self.section).url and config.network.has_credentials)

    def require(self, product: Product) -> None:
        if not self.is_configured(product):
            message = f"Set {self.section}.url, network.url and network.client_secret."
            raise Unavailable(f"{self.name}.not_configured", message)

    async def call(self, product: Product, method: str, path: str, **options: Any) -> Answer:
        """Raises `Unreachable` if no token or no answer came."""
        self.require(product)
        config, clients = product.config, _clients.setdefault(product, {})
        if self not in clients:
            url = getattr(config, self.section).url
            clients[self] = ServiceClient(
                config.network, url, self.audience, self.scope, self.timeout
            )
        async with open_client() as http:
            return await clients[self].call(http, method, path, **options)
