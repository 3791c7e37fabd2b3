"""The product's types, its caller and its tokens."""

from datetime import datetime
from typing import Annotated

from strawberry import ID

from domain.accounts.tokens import AccessToken
from domain.core.actors import Actor, Role
from resolvers.core.roots import Roots
from schema.accounts.scopes import Limited
from schema.accounts.tokens import Token, Viewer
from schema.content.declarations import EntryType, NamedType
from schema.core.context import Info, caller
from schema.core.fields import about, as_dict
from services.accounts import tokens as service
from services.content import scopes

roots = Roots()
Name = Annotated[str, about("The token's name.")]
Expiry = Annotated[datetime | None, about("When it stops working; none for never.")]


@roots.query(Viewer, Role.READER)
def viewer(info: Info) -> Actor:
    """Whoever is calling."""
    info.context.actor.require(Role.READER)
    return info.context.actor


@roots.query(list[EntryType], Role.AUTHOR)
def types(info: Info) -> list[NamedType]:
    """The product's types of entry, with their declared fields."""
    info.context.actor.require(Role.AUTHOR)
    config = info.context.product.config
    return [
        NamedType(name, name == config.default_type, type) for name, type in config.types.items()
    ]


@roots.query(list[Token], Role.ADMIN)
async def tokens(info: Info) -> list[AccessToken]:
    """The tokens that have not been revoked, by name."""
    return await service.list_tokens(*caller(info))


@roots.mutation(str, Role.ADMIN)
async def create_token(
    info: Info,
    name: Name,
    role: Annotated[Role, about("What it may do.")],
    is_service: Annotated[bool, about("It is a program's, and so cannot review.")] = False,
    expires_at: Expiry = None,
    scope: Limited = None,
    person_id: Annotated[ID | None, about("Whose it is, for someone with an account.")] = None,
) -> str:
    """Makes a token and returns it. It cannot be shown again."""
    limits = await scopes.checked(*caller(info), as_dict(scope))
    return await service.create(
        *caller(info),
        name,
        role,
        service=is_service,
        expires_at=expires_at,
        scope=limits,
        person_id=person_id,
    )


@roots.mutation(Token, Role.ADMIN)
async def set_token_expiry(info: Info, name: Name, expires_at: Expiry = None) -> AccessToken:
    """Changes when a token stops working."""
    return await service.set_expiry(*caller(info), name, expires_at)


@roots.mutation(str, Role.ADMIN)
async def revoke_token(info: Info, name: Name) -> str:
    """Revokes a token at once, on open connections too, and returns its name."""
    await service.revoke(*caller(info), name)
    return name
