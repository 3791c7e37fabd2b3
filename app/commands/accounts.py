"""`masthead account`: the ways in that need no one to be signed in."""

from cyclopts import App

from app import startup
from app.commands.running import on_product
from domain.accounts.oidc import OidcConfig
from domain.content.config import Config
from domain.core.actors import OPERATOR, Role
from services.accounts import links, tokens
from services.content.product import Product

account = App(name="account", help="Invite people, and let them back in.")


@account.command
def invite(email: str, /, *, role: Role) -> None:
    """Print a link that sets up an account. It works once.

    Parameters
    ----------
    email: The address with which they will sign in.
    role: What they may do.
    """

    async def make(product: Product) -> None:
        print((await links.invite(product, OPERATOR, email, role)).url)

    on_product(make)


@account.command
def reset(email: str, /) -> None:
    """Print a link that sets a new password. It works once, within an hour."""

    async def make(product: Product) -> None:
        print((await links.reset_link_by_email(product, OPERATOR, email)).url)

    on_product(make)


async def first_run_secret(config: Config, url: str, *, has_admin_token: bool) -> str | None:
    """A product that has another way in gets no link, as whoever reads its log could use it."""
    if not config.console.enabled or config.optional(OidcConfig):
        return None
    async with startup.running_product(config, url) as product:
        if has_admin_token or not await tokens.any_made(product):
            return await links.setup_secret(product)
    return None
