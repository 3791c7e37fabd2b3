"""Sending index documents to Search's owner API, and to OpenSearch or Elasticsearch."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import httpx
import orjson

from domain.deliveries import documents
from domain.deliveries.documents import Document
from domain.deliveries.queue import OPENSEARCH, SEARCH, Delivery, Outcome, Verdict
from domain.deliveries.settings import OpenSearchConfig, SearchConfig
from services.deliveries.destination import Destination, answered, doubling
from services.network.oauth import ServiceClient
from services.network.outbound import Answer, call
from services.product import Product

MAX_DOCUMENT = 255 * 1024
SUPERSEDED = Outcome(Verdict.SKIPPED, "superseded")


async def keep_current(product: Product, rows: list[Delivery]) -> dict[int, Outcome]:
    """Leave each row's stamped document in its `text`, and skip those that are out of date."""
    stamps = await product.read(product.sequencer.get, [row.key for row in rows])
    last = {row.key: row for row in rows}
    skipped = {}
    for row in rows:
        document, stamp = row.payload.get("tombstone") or row.text, stamps[row.key]
        if row is not last[row.key] or not document or documents.digest(document) != stamp.hash:
            skipped[row.id] = SUPERSEDED
        else:
            row.text = document | {"revision": stamp.revision}
    return skipped


def _verdict(status: int) -> Verdict:
    if status == 429:
        return Verdict.DEFERRED
    return Verdict.RETRY if status in {401, 408} or status >= 500 else Verdict.FAILED


class _IndexRelay(Destination):
    async def check(self, rows: list[Delivery]) -> dict[int, Outcome]:
        return await keep_current(self.product, rows)

    def backoff(self, failures: int) -> float:
        return doubling(failures)

    async def _raise_sequencer(self, key: str, revision: int) -> None:
        await self.product.read(self.product.sequencer.raise_to, key, revision)


class SearchRelay(_IndexRelay):
    name = SEARCH
    batch = 100

    def __init__(self, product: Product, settings: SearchConfig) -> None:
        super().__init__(product)
        grant = "openvibe.search", "search.document.write"
        self._search = ServiceClient(
            product.config.network, settings.url or "", *grant, settings.timeout_seconds
        )
        self.timeout = self._search.seconds_for(calls=2)

    @property
    def secrets(self) -> Iterable[str]:
        return self._search.secrets

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        (row,) = rows
        document = documents.fit(row.text or {}, MAX_DOCUMENT)
        if document["owner"] != self.product.config.network.client_id:
            return [Outcome(Verdict.FAILED, f"rejected: it belongs to {document['owner']}")]
        answer = await self._write(http, document)
        stored = answer.json.get("stored_revision")
        conflict = answer.summary == "409 search.revision_conflict" and not document["deleted"]
        if conflict and isinstance(stored, int):
            await self._raise_sequencer(row.key, stored + 1)
            answer = await self._write(http, document | {"revision": stored + 1})
        if answer.summary == "409 search.stale_revision":
            return [await self._stale(row.key, document, answer)]
        return [answered(Verdict.DONE if answer.ok else _verdict(answer.status), answer)]

    async def _stale(self, key: str, document: Document, answer: Answer) -> Outcome:
        """Search is ahead, as after a restore from a backup. Catch up, for the next change."""
        stored = answer.json.get("stored_revision")
        outcome = answered(Verdict.DONE, answer, f"stale: Search holds revision {stored}")
        if not isinstance(stored, int) or stored < document["revision"]:
            return outcome
        # What is hidden here must not stay live there, so its tombstone goes again.
        again = document["deleted"] and answer.json.get("deleted") is False
        await self._raise_sequencer(key, stored + 1 if again else stored)
        return replace(outcome, verdict=Verdict.DEFERRED) if again else outcome

    async def _write(self, http: httpx.AsyncClient, document: Document) -> Answer:
        path = "/api/v1/documents/{owner}/{type}/{id}".format_map(document)
        if document["deleted"]:
            path += f"?revision={document['revision']}"
            return await self._search.call(http, "DELETE", path)
        return await self._search.call(http, "PUT", path, json=document)


class OpenSearchRelay(_IndexRelay):
    """The index knows no audiences, so it gets only what is public."""

    name = OPENSEARCH
    batch = 100
    bulk = True

    def __init__(self, product: Product, settings: OpenSearchConfig) -> None:
        super().__init__(product)
        self.timeout = settings.timeout_seconds
        self._url = f"{settings.url.rstrip('/')}/_bulk"
        self._index = settings.index or product.config.prefix
        self._password = settings.password.get_secret_value()
        self._api_key = settings.api_key.get_secret_value()
        self._options: dict[str, Any] = {"headers": {"Content-Type": "application/x-ndjson"}}
        if self._api_key:
            self._options["headers"]["Authorization"] = f"ApiKey {self._api_key}"
        elif settings.username:
            self._options["auth"] = settings.username, self._password

    @property
    def secrets(self) -> Iterable[str]:
        return self._password, self._api_key

    async def send(self, http: httpx.AsyncClient, rows: list[Delivery]) -> list[Outcome]:
        body = b"".join(orjson.dumps(line) + b"\n" for row in rows for line in self._lines(row))
        answer = await call(
            http, "POST", self._url, timeout=self.timeout, content=body, **self._options
        )
        if answer.status == 413 and len(rows) > 1:
            return await self.send(http, rows[: len(rows) // 2])
        items = answer.json.get("items", ())
        if not answer.ok:
            return [answered(_verdict(answer.status), answer)] * len(rows)
        if len(items) != len(rows):
            note = f"{answer.status}, but not from a bulk API: check opensearch.url"
            return [answered(Verdict.RETRY, answer, note)] * len(rows)
        return [await self._outcome(row, item) for row, item in zip(rows, items, strict=True)]

    def _lines(self, row: Delivery) -> list[dict[str, Any]]:
        document = row.text or {}
        target = {"_index": self._index, "_id": f"{document['type']}:{document['id']}"}
        target |= {"version": document["revision"], "version_type": "external"}
        return (
            [{"index": target}, document] if documents.is_public(document) else [{"delete": target}]
        )

    async def _outcome(self, row: Delivery, item: dict[str, Any]) -> Outcome:
        ((action, result),) = item.items()
        status, error = result["status"], result.get("error") or {}
        outcome = Outcome(Verdict.DONE, status=status, answer=orjson.dumps(result).decode())
        if status < 300 or (action, status) == ("delete", 404):
            return outcome
        if status == 409:
            held = re.search(r"current version \[(\d+)\]", error.get("reason", ""))
            if not held or int(held[1]) <= (row.text or {})["revision"]:
                return replace(outcome, note="the index has this revision")
            # The index is ahead of the database, as after a restore from a backup.
            await self._raise_sequencer(row.key, int(held[1]) + 1)
            return replace(outcome, verdict=Verdict.DEFERRED, note=f"the index holds {held[1]}")
        verdict = Verdict.RETRY if status == 429 else _verdict(status)
        return replace(outcome, verdict=verdict, note=f"{status} {error.get('type', '')}".strip())
