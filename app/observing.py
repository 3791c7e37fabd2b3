"""What is noted of each HTTP request: its id, its log line and its metrics."""

import time
from collections.abc import Awaitable
from functools import cache

import structlog
from prometheus_client import Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.graphql.admission import Admission
from app.metrics import Metrics
from app.runtime import Runtime
from services.core import tracing

_BUCKETS = (0.005, 0.025, 0.1, 0.5, 2.5, 10)
log = structlog.get_logger()


class Observer:
    def __init__(self, runtime: Runtime, admission: Admission) -> None:
        self._runtime = runtime
        self.metrics = Metrics(runtime)
        registry, worker = self.metrics.registry, self.metrics.worker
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
