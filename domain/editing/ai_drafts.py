"""Requests for drafts that a model writes, and how a finished run becomes content."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import PositiveFloat

from domain.content.authorship import Label, Mode
from domain.core.config import Section
from domain.core.errors import Unavailable
from domain.core.json_values import dig
from domain.core.urls import HttpUrl, web_url
from domain.core.validation import Model, require_storable


class OutputPaths(Model):
    """Where each part may be in a run's output. The first path that holds text is taken."""

    title: tuple[str, ...] = ("title", "headline", "question")
    summary: tuple[str, ...] = ("summary", "dek")
    body: tuple[str, ...] = ("body_markdown", "body")


class AiConfig(Section):
    table = "ai"

    url: HttpUrl | None = None
    """A service that runs workflows."""
    poll_seconds: PositiveFloat = 2
    give_up_seconds: PositiveFloat = 1800
    output: OutputPaths = OutputPaths()


class DraftStatus(StrEnum):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


@dataclass(slots=True)
class DraftRequest:
    id: str
    entry_id: str | None
    type: str
    base_revision: int
    workflow: str
    input: Any
    actor: str
    actor_name: str
    actor_role: int
    traceparent: str | None
    created_at: datetime
    next_at: datetime
    give_up_at: datetime
    status: DraftStatus = DraftStatus.PENDING
    run_id: str | None = None
    faults: int = 0
    """The calls in a row that failed."""
    revision: int | None = None
    code: str | None = None
    reason: str | None = None
    options: dict[str, Any] | None = None
    """The `version` of the workflow and the `attribution`, if they were given."""
    output: Any = None
    """What the model gave, for as long as it has not become a revision."""
    actor_scope: dict[str, Any] | None = None


class Attribution(Model):
    """What a run is for, in the records of the service."""

    service: Label
    type: Label
    id: Label


@dataclass(slots=True)
class Written:
    """A finished run."""

    run_id: str
    output: Any
    citations: list[dict[str, Any]]
    model: str | None = None
    version: str | None = None
    is_stub: bool = False
    body: str = ""
    """What the output's parts make, for one that has no body in a single text."""
    note: str | None = None
    """For the reviewer."""


def content_of(paths: OutputPaths, workflow: str, run: Written) -> dict[str, Any]:
    changes: dict[str, Any] = {"body": run.body}
    for name, choices in paths:
        found = (dig(run.output, path) for path in choices)
        if text := next((t for t in found if isinstance(t, str) and t.strip()), None):
            changes[name] = text
    if not changes["body"]:
        message = f"The run's output has no text at {' or '.join(paths.body)}."
        raise Unavailable("ai.bad_answer", message)
    changes["authorship"] = {
        "mode": Mode.AI,
        "workflow_id": workflow,
        "workflow_version": run.version,
        "run_id": run.run_id,
        "model": run.model,
        "stub_provider": run.is_stub,
    }
    changes["citations"] = [_citation(each, run) for each in run.citations]
    require_storable(changes, "output")
    return changes


def _citation(given: dict[str, Any], run: Written) -> dict[str, Any]:
    """One that names no source of its own is kept under its id, so that a reviewer sees it."""
    url = str(given.get("url")) if web_url(str(given.get("url"))) else None
    source = given.get("source_id") or (None if url else given.get("id") or run.run_id)
    return {
        "url": url,
        "source_item_id": str(source or "")[:128],
        "title": str(given.get("title") or "")[:500],
        "quote": str(given.get("snippet") or "")[:5000],
        "retrieved_at": given.get("retrieved_at"),
    }
