"""The tools. Each translates and calls the services that GraphQL calls, and none publishes."""

import json
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from app.runtime import Runtime
from domain.content.entries import Entry, no_such_entry, no_such_revision
from domain.core.actors import Actor, Role
from domain.core.errors import Invalid, Refusal
from domain.core.json_values import without_none
from domain.core.paging import Window
from domain.core.validation import require_storable
from services.content import scopes
from services.content.product import Product
from services.editing import lookups, proposals, reviewing
from services.reading import reading
from services.search import finding

AUTHORIZATION = ContextVar[str]("authorization")
"""The caller's credentials. They are checked again for each call."""
Answer = dict[str, Any]
Number = Annotated[int, Field(ge=1, lt=2**31)]
_INSTRUCTIONS = (
    "Search and read this publication's entries, and propose edits. What you write is labelled "
    "as AI text, and goes live only after a person has approved it."
)


def build_server(runtime: Runtime) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "masthead", instructions=_INSTRUCTIONS, version=version("masthead"), log_level=None
    )
    tools = _Tools(runtime)
    for reader in (tools.content_types, tools.search, tools.read):
        server.add_tool(reader, annotations=ToolAnnotations(read_only_hint=True))
    for writer in (tools.propose_edit, tools.submit_for_review):
        server.add_tool(writer, annotations=ToolAnnotations(destructive_hint=False))
    return server


class _Tools:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def content_types(self) -> Answer:
        """List the types of entry with their declared fields, and the vocabularies of terms."""

        async def describe(product: Product, _: Actor) -> Answer:
            config, shown = product.config, {"fields", "singleton"}
            types = {
                name: type.model_dump(mode="json", include=shown, exclude_defaults=True)
                for name, type in config.types.items()
            }
            return {"types": types, "vocabularies": config.vocabularies}

        return await self._call(describe)

    async def search(
        self,
        text: str | None = None,
        type: str | None = None,
        term: Annotated[str | None, Field(description="A term's slug.")] = None,
        first: int = 20,
        after: Annotated[str | None, Field(description="The `next` of an earlier call.")] = None,
    ) -> Answer:
        """Find the entries that you may edit, drafts included, last changed first."""

        async def find(product: Product, actor: Actor) -> Answer:
            window = Window(first, after)
            page = await finding.entries(product, actor, window, text=text, type=type, term=term)
            heads = await lookups.revisions(product, page.nodes, lambda entry: entry.head, {})
            found = [
                _summary(entry) | head.content.model_dump(include={"title", "summary"})
                for entry, head in zip(page.nodes, heads, strict=True)
                if head
            ]
            return {"entries": found, "next": page.end_cursor if page.has_next_page else None}

        return await self._call(find, text=text, type=type, term=term)

    async def read(self, entry_id: str, revision: Number | None = None) -> Answer:
        """Read one revision of an entry: by default its head, which is the newest."""

        async def load(product: Product, actor: Actor) -> Answer:
            if not (entry := await lookups.find(product, actor, entry_id, None, None, None)):
                raise no_such_entry(entry_id)
            number = revision or entry.head
            (found,) = await lookups.revisions(product, [entry], lambda _: number, {})
            if found is None:
                raise no_such_revision(entry_id, number)
            (terms,) = await reading.terms_by_id(product, [[t.id for t in found.content.terms]])
            shown = {"title", "slug", "summary", "body", "fields", "citations"}
            return _summary(entry) | {
                **found.content.model_dump(mode="json", include=shown),
                "revision": number,
                "terms": [{"vocabulary": term.vocabulary, "name": term.name} for term in terms],
                "hold": found.hold,
            }

        return await self._call(load, entry_id=entry_id)

    async def propose_edit(
        self,
        entry_id: Annotated[str | None, Field(description="Left out, a new entry.")] = None,
        expected_revision: Annotated[Number | None, Field(description="The head you read.")] = None,
        type: Annotated[str | None, Field(description="For a new entry.")] = None,
        title: str | None = None,
        summary: str | None = None,
        body: Annotated[str | None, Field(description="The whole body, as Markdown.")] = None,
        fields: Annotated[
            Answer | None, Field(description="The keys to change. Null removes one.")
        ] = None,
        terms: Annotated[
            list[dict[str, str]] | None, Field(description="All of them, as `read` gives them.")
        ] = None,
        message: Annotated[str | None, Field(description="Why you made the change.")] = None,
        model: Annotated[str | None, Field(description="The name of your model.")] = None,
    ) -> Answer:
        """Save an unpublished revision. What you leave out is kept. Then submit it for review."""
        texts = {"title": title, "summary": summary, "body": body, "message": message}
        changes = without_none({**texts, "patch_fields": fields, "terms": terms})

        async def save(product: Product, actor: Actor) -> Answer:
            if (entry_id is None) != (expected_revision is None):
                raise Invalid("expected_revision", "Give it with entry_id, and only then.")
            onto = (
                (entry_id, expected_revision)
                if entry_id is not None and expected_revision
                else None
            )
            return _summary(await proposals.propose(product, actor, changes, model, type, onto))

        return await self._call(save, **changes, entry_id=entry_id, model=model)

    async def submit_for_review(
        self, entry_id: str, revision: Number, note: str | None = None
    ) -> Answer:
        """Put a revision in the queue from which a person approves it or asks for changes."""

        async def submit(product: Product, actor: Actor) -> Answer:
            return _summary(await reviewing.submit(product, actor, entry_id, revision, note))

        return await self._call(submit, entry_id=entry_id, note=note)

    async def _call(
        self, action: Callable[[Product, Actor], Awaitable[Answer]], /, **given: object
    ) -> Answer:
        async def as_caller(product: Product) -> Answer:
            actor = await scopes.authenticate(product, AUTHORIZATION.get())
            actor.require(Role.AUTHOR)
            return await action(product, actor)

        try:
            require_storable(given, "")
            return await self._runtime.attempt(as_caller)
        except Refusal as refusal:
            raise ToolError(json.dumps({"message": str(refusal), **refusal.extensions})) from None


def _summary(entry: Entry) -> Answer:
    return {name: getattr(entry, name) for name in ("id", "type", "slug", "state", "head", "live")}
