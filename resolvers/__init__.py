"""The Query, Mutation and Subscription roots. Each resolver translates and calls one service."""

from functools import cache

import strawberry
from graphql import GraphQLSchema
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import create_type

from domain.config import Config
from resolvers import (
    channels,
    collaboration,
    deliveries,
    desk,
    finding,
    ingest,
    media,
    product,
    publishing,
    reading,
    releases,
    routing,
    scheduling,
    site,
    taxonomy,
    writing,
)
from schema.execution.executor import Executor
from schema.finishing import finish
from schema.publications import load_publications
from schema.scalars import SCALARS
from schema.typed_fields import add_typed_fields

SUBJECTS = [
    reading.roots,
    site.roots,
    desk.roots,
    finding.roots,
    product.roots,
    writing.roots,
    collaboration.roots,
    scheduling.roots,
    releases.roots,
    publishing.roots,
    taxonomy.roots,
    media.roots,
    ingest.roots,
    channels.roots,
    deliveries.roots,
    routing.roots,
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
