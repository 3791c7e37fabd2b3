"""A product's schema, from the root fields of every subject and integration."""

from functools import cache

import strawberry
from graphql import GraphQLSchema
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import create_type

from app.integrations import exported
from domain.content.config import Config
from resolvers.accounts import people, tokens
from resolvers.content import taxonomy
from resolvers.deliveries import queue
from resolvers.editing import (
    ai_drafts,
    collaboration,
    decisions,
    live_edits,
    lookups,
    releases,
    scheduling,
    teamwork,
    translating,
    writing,
)
from resolvers.media import attachments, files
from resolvers.publishing import paths
from resolvers.reading import publications
from resolvers.routing import channels, routes
from resolvers.search import facets, finding
from schema.content.typed_fields import add_typed_fields
from schema.core.finishing import finish
from schema.core.scalars import SCALARS
from schema.execution.executor import Executor
from schema.reading.publications import load_publications

SUBJECTS = [
    publications.roots,
    paths.roots,
    lookups.roots,
    finding.roots,
    facets.roots,
    tokens.roots,
    people.roots,
    writing.roots,
    translating.roots,
    collaboration.roots,
    teamwork.roots,
    scheduling.roots,
    releases.roots,
    live_edits.roots,
    decisions.roots,
    taxonomy.roots,
    attachments.roots,
    files.roots,
    *(roots for each in exported("resolvers", "ROOTS") for roots in each),
    ai_drafts.roots,
    channels.roots,
    queue.roots,
    routes.roots,
]
_DESCRIPTIONS = {
    "Query": "Fields that name no role need no token, and give only what the caller may see.",
    "Mutation": "Each mutation is one transaction. A refused one changes nothing.",
    "Subscription": "Served over graphql-transport-ws and server-sent events.",
}


def build_schema(config: Config | None = None) -> GraphQLSchema:
    """The schema of a product: the common one, with types for any fields that it declares."""
    declared = (
        {name: type.fields for name, type in config.types.items() if type.fields} if config else {}
    )
    return add_typed_fields(_new_schema(), declared) if declared else _common_schema()


def _new_schema() -> GraphQLSchema:
    query, mutation, subscription = (
        create_type(name, [f for roots in SUBJECTS for f in roots.fields[name]], description=text)
        for name, text in _DESCRIPTIONS.items()
    )
    config = StrawberryConfig(scalar_map=SCALARS)
    return finish(strawberry.Schema(query, mutation, subscription, config=config)._schema)


_common_schema = cache(_new_schema)


def build_executor(config: Config) -> Executor:
    return Executor(build_schema(config), config.api, {"Publication": load_publications})
