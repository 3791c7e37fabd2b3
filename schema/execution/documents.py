"""Reading a document, within limits."""

from dataclasses import dataclass
from typing import Any

from graphql import (
    DirectiveNode,
    DocumentNode,
    FieldNode,
    GraphQLSchema,
    GraphQLSyntaxError,
    VariableNode,
    Visitor,
    parse,
    validate,
    visit,
)

from domain.config import ApiConfig
from domain.errors import TooLarge
from schema.execution.errors import RequestError

_BYTES_PER_TOKEN = 500


@dataclass(slots=True)
class Document:
    ast: DocumentNode
    conditions: tuple[str, ...]
    """The variables that @skip and @include read: each mix of their values has its own plan."""
    size: int
    """About how many bytes it takes up."""


class _Survey(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.aliases = 0
        self.conditions: set[str] = set()

    def enter_field(self, node: FieldNode, *_: Any) -> None:
        self.aliases += node.alias is not None

    def enter_directive(self, node: DirectiveNode, *_: Any) -> None:
        values = (argument.value for argument in node.arguments or ())
        self.conditions.update(v.name.value for v in values if isinstance(v, VariableNode))


def read_document(schema: GraphQLSchema, text: str, limits: ApiConfig) -> Document:
    try:
        ast = parse(text, max_lexical_tokens=limits.max_tokens)
    except GraphQLSyntaxError as error:
        if f"more than {limits.max_tokens} " in error.message:
            raise TooLarge("the tokens of a document", limits.max_tokens) from None
        raise RequestError.invalid([error]) from None
    visit(ast, survey := _Survey())
    if survey.aliases > limits.max_aliases:
        raise TooLarge("the aliases of a document", limits.max_aliases)
    if errors := validate(schema, ast, max_errors=20):
        raise RequestError.invalid(errors)
    size = 4 * len(text) + _BYTES_PER_TOKEN * ast.token_count
    return Document(ast, tuple(survey.conditions), size)
