"""Last touches to the schema that Strawberry builds."""

from collections.abc import Callable
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLObjectType,
    GraphQLSchema,
    Undefined,
    get_named_type,
    is_leaf_type,
)


def finish(schema: GraphQLSchema) -> GraphQLSchema:
    for type in schema.type_map.values():
        for field in type.fields.values() if isinstance(type, GraphQLObjectType) else ():
            for argument in field.args.values():
                # Show an optional argument as `after: String`, not `after: String = null`.
                if argument.default_value is None:
                    argument.default_value = Undefined
            field.resolve = _direct(field) or field.resolve
    return schema


def _direct(field: GraphQLField) -> Callable[..., Any] | None:
    """Skip Strawberry's wrappers where they have no input object to build.

    They cost a tenth of a remembered read. A resolver uses nothing of `info` but its context.
    """
    declared = field.extensions.get("strawberry-definition")
    resolver = declared and declared.base_resolver
    plain = all(is_leaf_type(get_named_type(each.type)) for each in field.args.values())
    if not resolver or not plain or field.subscribe:
        return None
    function, wants_root, wants_info = (
        resolver.wrapped_func,
        resolver.root_parameter,
        resolver.info_parameter,
    )
    names = {
        key: each.extensions["strawberry-definition"].python_name
        for key, each in field.args.items()
    }

    def resolve(source: Any, info: Any, /, **given: Any) -> Any:
        arguments = {names[key]: value for key, value in given.items()}
        if wants_root:
            arguments["root"] = source
        if wants_info:
            arguments["info"] = info
        return function(**arguments)

    return resolve
