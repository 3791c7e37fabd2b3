"""The team: inviting people, their rights, their profiles and their sessions."""

from typing import Annotated

from strawberry import ID

from domain.accounts import credentials
from domain.accounts import people as model
from domain.core.actors import Role
from domain.core.paging import Page, Window
from resolvers.core.roots import Roots
from schema.accounts.people import AccountLink, Person, PersonConnection, ProfileInput, Session
from schema.accounts.scopes import Limited
from schema.core.context import Info, caller
from schema.core.fields import After, First, about, as_dict
from services.accounts import links
from services.accounts import people as service
from services.accounts import sessions as signed_in
from services.content import scopes
from services.media import profiles

roots = Roots()
PersonId = Annotated[ID, about("The person's id.")]
Email = Annotated[str, about("The address with which they sign in.")]
Granted = Annotated[Role, about("What they may do.")]


@roots.query(PersonConnection, Role.AUTHOR)
async def people(info: Info, first: First = 100, after: After = None) -> Page[model.Person]:
    """By name. Only an admin also gets readers and those who are deactivated."""
    return await service.page(*caller(info), Window(first, after))


@roots.mutation(AccountLink, Role.ADMIN)
async def invite(
    info: Info,
    email: Email,
    role: Granted,
    scope: Limited = None,
    name: Annotated[str | None, about("Until they give their own.")] = None,
    person_id: Annotated[ID | None, about("A token's `subject`, to give it the account.")] = None,
) -> links.HandedLink:
    """Makes a link that sets up an account, in place of any earlier one for the same person."""
    limits = await scopes.checked(*caller(info), as_dict(scope))
    return await links.invite(*caller(info), email, role, limits, name, person_id)


@roots.mutation(AccountLink, Role.ADMIN)
async def create_reset_link(info: Info, person_id: PersonId) -> links.HandedLink:
    """Makes a link that sets a new password, for the caller to hand over."""
    return await links.reset_link(*caller(info), person_id)


@roots.mutation(Person, Role.ADMIN)
async def set_rights(
    info: Info, person_id: PersonId, role: Granted, scope: Limited = None
) -> model.Person:
    """Replaces someone's role and scope at once, in their sessions and tokens too."""
    limits = await scopes.checked(*caller(info), as_dict(scope))
    return await service.set_rights(*caller(info), person_id, role, limits)


@roots.mutation(Person, Role.ADMIN)
async def set_email(info: Info, person_id: PersonId, email: Email) -> model.Person:
    """Changes an account's address, and ends the links that were made for the old one."""
    return await service.set_email(*caller(info), person_id, email)


@roots.mutation(Person, Role.ADMIN)
async def deactivate_person(info: Info, person_id: PersonId) -> model.Person:
    """Ends someone's sessions, tokens, links and subscriptions. Their history stays."""
    return await service.deactivate(*caller(info), person_id)


@roots.mutation(Person, Role.ADMIN)
async def reactivate_person(info: Info, person_id: PersonId) -> model.Person:
    """Lets someone sign in again. Their old sessions and tokens stay ended."""
    return await service.reactivate(*caller(info), person_id)


@roots.mutation(Person, Role.READER)
async def update_profile(
    info: Info,
    profile: Annotated[ProfileInput, about("The changes.")],
    person_id: Annotated[ID | None, about("Whose, for an admin. By default, the caller's.")] = None,
) -> model.Person:
    """Changes a profile. Bylines and author pages show it at once."""
    return await profiles.update(*caller(info), person_id, as_dict(profile))


@roots.query(list[Session], Role.READER)
async def sessions(info: Info) -> list[credentials.Session]:
    """The caller's sessions, the last used first."""
    return await signed_in.own(*caller(info))


@roots.mutation(ID, Role.READER)
async def end_session(info: Info, id: Annotated[ID, about("The session's id.")]) -> str:
    """Ends one of the caller's sessions."""
    return await signed_in.end(*caller(info), id)


@roots.mutation(bool, Role.READER)
async def change_password(
    info: Info,
    current: Annotated[str, about("The password that they have.")],
    password: Annotated[str, about("The new one, of at least 10 characters.")],
) -> bool:
    """Changes the caller's password, and ends their other sessions."""
    await signed_in.change_password(*caller(info), current, password, info.context.authorization)
    return True
