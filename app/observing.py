"""What is noted of each HTTP request: its id, its log line and its metrics."""

import os
import time
from collections.abc import Awaitable
from functools import cache

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.graphql.admission import Admission
from app.runtime import Runtime
from domain.core.errors import Unavailable
from services.core import tracing
from stores.deliveries.backlog import BacklogStore
from stores.publishing.rebuilds import RebuildStore
from stores.routing.tallies import TallyStore

_BUCKETS = (0.005, 0.025, 0.1, 0.5, 2.5, 10)
log = structlog.get_logger()


class Observer:
    def __init__(self, runtime: Runtime, admission: Admission) -> None:
        self._runtime = runtime
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        # Workers share a port, so each scrape reaches one of them: the label keeps them apart.
        worker = str(os.getpid())
        labels = "worker", "route", "status"
        requests = Histogram(
            "masthead_request_seconds",
            "HTTP requests.",
            labels,
            registry=registry,
            buckets=_BUCKETS,
        )
        self._series = cache(lambda route, status: requests.labels(worker, route, status))
        subscribers = Gauge(
            "masthead_subscribers", "Open subscriptions.", ["worker"], registry=registry
        )
        subscribers.labels(worker).set_function(lambda: len(admission.subscriptions))

    def around(self, application: ASGIApp) -> ASGIApp:
        logged = self._runtime.product.config.log.requests

        async def observed(scope: Scope, receive: Receive, send: Send) -> None:
            headers, start, status = dict(scope["headers"]), time.perf_counter(), 0
            trace = tracing.Trace.of(
                headers.get(b"x-request-id", b"").decode("latin-1"),
                headers.get(b"traceparent", b"").decode("latin-1"),
            )
            tracing.current.set(trace)

            def note(message: Message) -> Awaitable[None]:
                nonlocal status
                if "status" in message:
                    status = message["status"]
                    message["headers"] = [
                        *message["headers"],
                        (b"x-request-id", trace.request_id.encode()),
                    ]
                return send(message)

            await application(scope, receive, note)
            if status:
                seconds, path = time.perf_counter() - start, scope["path"]
                self._series("graphql" if path == "/graphql" else "site", status).observe(seconds)
                if logged:
                    shown = "/preview/…" if path.startswith("/preview/") else path
                    log.info(
                        "request",
                        method=scope.get("method"),
                        path=shown,
                        status=status,
                        ms=round(seconds * 1000, 1),
                    )

        return observed

    async def metrics(self, _: Request) -> Response:
        body = generate_latest(self._registry) + generate_latest(await self._shared())
        return Response(
            body, media_type=CONTENT_TYPE_PLAIN_0_0_4, headers={"Cache-Control": "no-store"}
        )

    async def _shared(self) -> CollectorRegistry:
        """What the database knows, and so every process reports alike."""
        product, registry = self._runtime.product, CollectorRegistry()

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(f"masthead_{name}", about, labels, registry=registry)

        up = gauge("database_up", "Whether PostgreSQL answered.")
        try:
            backlogs = await product.read(product.store(BacklogStore).measure, product.now())
            tallies = await product.read(product.store(TallyStore).all)
            rebuild = await product.read(product.store(RebuildStore).under_way)
            left = await product.read(product.store(RebuildStore).count_left) if rebuild else 0
        except Unavailable:
            return registry
        up.set(1)
        gauge("rebuild_entries", "What the rebuild under way began with.").set(
            rebuild.entries if rebuild else 0
        )
        gauge("rebuild_entries_left", "What it has yet to reach.").set(left)
        depth = gauge("queue_depth", "What waits in each queue.", "queue")
        age = gauge("queue_age_seconds", "How long the oldest has waited.", "queue")
        for each in backlogs:
            if each.queue != "redis" or product.redis:
                depth.labels(each.queue).set(each.depth)
                age.labels(each.queue).set(each.seconds)
        for name, count in tallies.items():
            Counter(f"masthead_router_{name}", "As in routerStatus.", registry=registry).inc(count)
        return registry
