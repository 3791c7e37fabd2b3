"""Whom readers are told wrote a text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from domain.accounts.people import Profile
from domain.content.blocks.images import ROUTE
from domain.content.blocks.settings import RenderingConfig, fill
from domain.core.slugs import slugify

Profiles = Mapping[str, Profile]


class Author(NamedTuple):
    name: str
    id: str | None = None
    url: str | None = None
    biography: str | None = None
    picture_id: str | None = None

    @property
    def slug(self) -> str:
        """Names their page on the site. It is empty for a name without letters."""
        return slugify(self.name)


def picture_path(author: Author) -> str | None:
    return author.picture_id and f"{ROUTE}/{author.picture_id}?width=320&crop=square"


def public_names(settings: RenderingConfig, profiles: Profiles) -> dict[str, str]:
    """By id. A public profile goes before the settings."""
    return settings.people | {id: profile.name for id, profile in profiles.items()}


def imported_names(original_author: str | None) -> list[str]:
    """Importers join several names with commas. A suffix such as Jr. stays with its name."""
    names: list[str] = []
    for part in filter(None, (original_author or "").split(", ")):
        if names and part.rstrip(".") in {"Jr", "Sr", "II", "III", "PhD", "MD", "Inc", "Ltd"}:
            part = f"{names.pop()}, {part}"
        names.append(part)
    return names


def authors(
    authorship: Mapping[str, Any], settings: RenderingConfig, profiles: Profiles
) -> list[Author]:
    """The people whose names the product has made public, and then the imported names."""
    people = [
        Author(known.name, id, fill(settings.person_url, id), known.biography, known.picture_id)
        for id in authorship.get("authors", ())
        if (known := profiles.get(id) or Profile(settings.people.get(id, ""), None, None)).name
    ]
    named = {each.name for each in people}
    imported = imported_names(authorship.get("original_author"))
    return people + [Author(name) for name in imported if name not in named]


def byline(
    authorship: Mapping[str, Any], settings: RenderingConfig, profiles: Profiles
) -> list[Author]:
    """People whose names are not public show as the team."""
    team = [Author(settings.team)] if authorship.get("authors") else []
    return authors(authorship, settings, profiles) or team
