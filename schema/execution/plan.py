"""Planning: everything about an operation that does not depend on the data."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    GraphQLField,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLSchema,
    IntValueNode,
    OperationDefinitionNode,
    VariableNode,
    get_argument_values,
    get_named_type,
    get_nullable_type,
    is_abstract_type,
)
from graphql.execution.collect_fields import (
    FragmentDetails,
    GroupedFieldSet,
    collect_fields,
    collect_subfields,
)
from graphql.execution.values import VariableValues

from domain.core.config import ApiConfig
from domain.core.errors import Invalid, TooLarge

MAX_STEPS = 5000
"""Fragments can multiply a short document into a vast selection."""
UNPAGED_LENGTH = 10
"""What a list is taken to hold when no `first` bounds it."""
_AS_IS = {"String", "Boolean", "JSON"}


@dataclass(frozen=True, slots=True)
class Traits:
    """What a field tells the executor. It is the `metadata` of a Strawberry field."""

    attribute: str | None = None
    """The value is this attribute of the source, and needs no call."""
    usually: str | None = None
    """The same, where the field is given no arguments."""
    batched: bool = False
    """The resolver takes all sources of a level at once, and returns a value for each."""
    stable: bool = False
    """The value depends only on the source's version: not on the clock or on another row.
    On a root field or a connection: on nothing but the publications and the epoch."""
    cost: int = 1
    checks_input: bool = False
    """The resolver takes arguments that could not be stored, to refuse them one by one."""
    needs: tuple[str, ...] = ()
    """What the loader of a cached type must fetch for this field."""
    cache_keys: Callable[[dict[str, Any]], Iterable[str]] | None = None
    """From its arguments, what it depends on beside the publications that it gives."""


def traits_of(field: GraphQLField) -> Traits:
    declared = field.extensions.get("strawberry-definition")
    traits: Traits = (
        declared.metadata.get(Traits) if declared else field.extensions.get("traits")
    ) or Traits()
    if declared and declared.is_basic_field and not traits.attribute:
        return replace(traits, attribute=declared.python_name, stable=True)
    return traits


@dataclass(slots=True)
class Step:
    """One key of the response."""

    key: str
    nodes: list[FieldNode]
    parent: GraphQLObjectType
    field: GraphQLField
    traits: Traits
    read: Callable[[Any], Any] | None
    as_is: bool
    """Whether what `read` gives is already its JSON."""
    required: bool
    selections: dict[str, "Selection"]
    """What is selected of each object type that it may return. Empty for a leaf."""
    is_list: bool
    page_size: int | str | None
    """Its `first`, or the variable that gives it."""
    shortcut: tuple[dict[str, Any], dict[str, str]] | None
    """If all its arguments are variables: the defaults, and the variable of each argument."""

    def arguments(self, variables: VariableValues) -> dict[str, Any]:
        if self.shortcut:
            defaults, sources = self.shortcut
            given = {name: variables.coerced.get(source) for name, source in sources.items()}
            if None not in given.values():  # else the rules on null and absence come in
                return defaults | given
        return get_argument_values(self.field, self.nodes[0], variables)


@dataclass(slots=True)
class Selection:
    steps: list[Step]
    keys: list[str]
    bytes: int
    """About what one object takes up, bulky values aside."""
    needs: frozenset[str]
    signature: Hashable | None
    """The same for selections that give the same JSON. None if that JSON may not be kept."""

    def cost(self, variables: dict[str, Any], page: int | None = None) -> int:
        """`page` is the length of its lists, if it is a connection."""
        total = 0
        for step in self.steps:
            total += step.traits.cost
            if step.selections:
                size = step.page_size
                if isinstance(size, str):
                    size = variables.get(size, _default_page(step.field)) or 0
                times = (UNPAGED_LENGTH if page is None else max(page, 1)) if step.is_list else 1
                if step.is_list and size is not None:
                    times, size = max(size, 1), None
                total += times * max(
                    each.cost(variables, size) for each in step.selections.values()
                )
        return total


@dataclass(slots=True)
class Plan:
    operation: OperationDefinitionNode
    fragments: dict[str, FragmentDefinitionNode]
    root: Selection
    steps: int
    fixed_cost: int | None
    """Its cost, unless a variable gives a page's size."""
    stable: bool
    """Whether all its fields are."""


def make_plan(
    schema: GraphQLSchema,
    document: DocumentNode,
    operation: OperationDefinitionNode,
    variables: VariableValues,
    limits: ApiConfig,
) -> Plan:
    fragments = {
        node.name.value: node
        for node in document.definitions
        if isinstance(node, FragmentDefinitionNode)
    }
    details = {name: FragmentDetails(node) for name, node in fragments.items()}
    planned, varies, stable = 0, False, True

    def select(parent: GraphQLObjectType, fields: GroupedFieldSet, depth: int) -> Selection:
        nonlocal planned, varies, stable
        planned += len(fields)
        if planned > MAX_STEPS:
            raise TooLarge("the fields of an operation", MAX_STEPS)
        if depth > limits.max_depth:
            raise TooLarge("the depth of an operation", limits.max_depth)
        steps = []
        for key, group in fields.items():
            step = _step(schema, parent, key, [each.node for each in group])
            for type in _object_types(schema, step.field):
                below = collect_subfields(schema, details, variables, operation, type, group)
                step.selections[type.name] = select(type, below.grouped_field_set, depth + 1)
            steps.append(step)
            varies |= isinstance(step.page_size, str)
            stable &= step.traits.stable
        needs = frozenset(need for step in steps for need in step.traits.needs)
        return Selection(
            steps,
            list(fields),
            200 + sum(len(key) + 50 for key in fields),
            needs,
            _signature(parent, steps),
        )

    root = schema.get_root_type(operation.operation)
    if root is None:
        raise Invalid("query", f"This schema has no {operation.operation.value}.")
    top = collect_fields(schema, details, variables, root, operation).grouped_field_set
    selection = select(root, top, 1)
    cost = None if varies else selection.cost({})
    return Plan(operation, fragments, selection, planned, cost, stable)


def _step(
    schema: GraphQLSchema, parent: GraphQLObjectType, key: str, nodes: list[FieldNode]
) -> Step:
    name = nodes[0].name.value
    field = schema.get_field(parent, name)
    assert field is not None, "validation has checked every field"
    traits = traits_of(field)
    attribute = traits.attribute or (None if nodes[0].arguments else traits.usually)
    read: Callable[[Any], Any] | None = attrgetter(attribute) if attribute else None
    if name == "__typename":
        traits, read = Traits(stable=True), lambda _: parent.name
    as_is = read is not None and str(get_nullable_type(field.type)) in _AS_IS
    required = isinstance(field.type, GraphQLNonNull)
    is_list, size = (
        isinstance(get_nullable_type(field.type), GraphQLList),
        _page_size(field, nodes[0]),
    )
    return Step(
        key,
        nodes,
        parent,
        field,
        traits,
        read,
        as_is,
        required,
        {},
        is_list,
        size,
        _shortcut(field, nodes[0]),
    )


def _shortcut(field: GraphQLField, node: FieldNode) -> tuple[dict[str, Any], dict[str, str]] | None:
    given = {argument.name.value: argument.value for argument in node.arguments or ()}
    sources = {name: v.name.value for name, v in given.items() if isinstance(v, VariableNode)}
    if len(sources) < len(given):
        return None
    others = GraphQLField(field.type, {k: v for k, v in field.args.items() if k not in given})
    return get_argument_values(others, FieldNode(name=node.name)), sources


def _object_types(schema: GraphQLSchema, field: GraphQLField) -> list[GraphQLObjectType]:
    type = get_named_type(field.type)
    if is_abstract_type(type):
        return schema.get_possible_types(type)
    return [type] if isinstance(type, GraphQLObjectType) else []


def _page_size(field: GraphQLField, node: FieldNode) -> int | str | None:
    if "first" not in field.args:
        return None
    first = next((a.value for a in node.arguments or () if a.name.value == "first"), None)
    if isinstance(first, VariableNode):
        return first.name.value
    return int(first.value) if isinstance(first, IntValueNode) else _default_page(field)


def _default_page(field: GraphQLField) -> int:
    return int(field.args["first"].default_value)


def _signature(parent: GraphQLObjectType, steps: list[Step]) -> bytes | None:
    digest = blake2b(parent.name.encode(), digest_size=16)
    for step in steps:
        below = [selection.signature for selection in step.selections.values()]
        if not step.traits.stable or step.nodes[0].arguments or None in below:
            return None
        digest.update(repr((step.key, step.nodes[0].name.value, below)).encode())
    return digest.digest()
