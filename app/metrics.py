"""`/metrics`: what a process has done itself, and what the database knows of the whole product."""

import os
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response

from app.runtime import Runtime
from domain.core.errors import Unavailable
from stores.deliveries.backlog import BacklogStore
from stores.publishing.rebuilds import RebuildStore
from stores.routing.tallies import TallyStore

_OF_TASKS = {
    "steps": "Rounds of a background task that ended well.",
    "failures": "Rounds that failed.",
    "seconds": "Time in rounds that have ended.",
}


class Metrics(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.worker = str(os.getpid())
        """Workers share a port, so each scrape reaches one of them: this label keeps them apart."""
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        product, worker = self._runtime.product, self.worker
        for name, about in _OF_TASKS.items():
            family = CounterMetricFamily(f"masthead_task_{name}", about, labels=["worker", "task"])
            for task, record in product.tasks.items():
                family.add_metric([worker, task], getattr(record, name))
            yield family
        if replica := product.replica:
            about = "Queries of public requests, by who answered."
            family = CounterMetricFamily("masthead_public_reads", about, labels=["worker", "on"])
            for server in ("replica", "primary"):
                family.add_metric([worker, server], replica.reads[server])
            yield family
            about = "0 from when the replica is passed over until it answers again."
            usable = GaugeMetricFamily("masthead_replica_usable", about, labels=["worker"])
            usable.add_metric([worker], not replica.problem)
            yield usable

    async def answer(self, _: Request) -> Response:
        body = generate_latest(self.registry) + generate_latest(await self._shared())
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
