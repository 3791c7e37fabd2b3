"""Calling a field, route or command, and noting how long it took. Any error is fatal."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from graphql import GraphQLField, get_named_type, is_leaf_type, is_required_argument

from app.graphql.schema import build_schema
from tests.support.processes import Masthead

SCHEMA = build_schema()
FIELDS = SCHEMA.query_type.fields | SCHEMA.mutation_type.fields
Times = defaultdict[str, list[float]]


def needs_nothing(field: GraphQLField) -> bool:
    return not any(map(is_required_argument, field.args.values()))


def selection(type: Any, depth: int) -> str:
    """Every field that needs no argument, this many relations deep. Counts are timed apart."""
    if is_leaf_type(type := get_named_type(type)):
        return ""
    fields = [
        name + selection(field.type, depth - (name != "nodes"))
        for name, field in type.fields.items()
        if needs_nothing(field) and name not in {"totalCount", "edges"}
        if depth or name == "nodes" or is_leaf_type(get_named_type(field.type))
    ]
    return f"{{ __typename {' '.join(fields)} }}"


class Stopwatch:
    def __init__(self, http: httpx.AsyncClient, times: Times) -> None:
        self.http = http
        self.times = times

    @contextmanager
    def timing(self, label: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.times[label].append((time.perf_counter() - start) * 1000)

    async def __call__(self, name: str, case: str = "", /, **arguments: object) -> Any:
        """Time a field, and apart from it the count of a list."""
        type = FIELDS[name].type
        label = f"{name}({case or ', '.join(arguments)})"
        if "totalCount" in getattr(get_named_type(type), "fields", ()):
            await self._post(f"{label}.totalCount", name, "{ totalCount }", arguments)
        return await self._post(label, name, selection(type, 1), arguments)

    async def _post(self, label: str, name: str, selected: str, arguments: dict[str, Any]) -> Any:
        root = "query" if name in SCHEMA.query_type.fields else "mutation"
        declared = ", ".join(f"${key}: {FIELDS[name].args[key].type}" for key in arguments)
        passed = ", ".join(f"{key}: ${key}" for key in arguments)
        query = (
            f"{root}{declared and f'({declared})'} {{ {name}{passed and f'({passed})'}{selected} }}"
        )
        with self.timing(label):
            response = await self.http.post(
                "/graphql", json={"query": query, "variables": arguments}
            )
        result = response.json()
        assert "errors" not in result, (label, result["errors"])
        return result["data"][name]

    async def get(self, label: str, path: str = "") -> None:
        with self.timing(f"GET {label}"):
            response = await self.http.get(path or label)
        assert response.is_success, (path, response)

    async def post(self, path: str, **request: Any) -> httpx.Response:
        with self.timing(f"POST {path}"):
            response = await self.http.post(path, **request)
        assert response.is_success, (path, response.text)
        return response

    async def command(self, command: Masthead, *arguments: object) -> None:
        with self.timing(" ".join(["masthead", *(a for a in arguments[:2] if isinstance(a, str))])):
            await asyncio.to_thread(command.run, *arguments)
