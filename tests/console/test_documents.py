"""The console's operations, against the schema."""

from graphql import validate

from app.graphql.schema import build_schema
from tests.console.documents import document


def test_every_operation_is_valid_and_every_fragment_is_used():
    whole = document()
    assert len(whole.definitions) > 60
    assert validate(build_schema(), whole) == []
