"""Which background loops a process runs."""

from collections.abc import Iterator
from functools import partial

from domain.editing.ai_drafts import AiConfig
from domain.media.settings import MediaConfig
from domain.routing.settings import RoutingConfig
from services.accounts import sessions
from services.content.product import Product
from services.core import counting, idempotency
from services.core.loops import WORKER_LOOPS, Loop
from services.deliveries import dispatcher, operating, queueing, reindexing
from services.deliveries.destination import configured
from services.deliveries.indexes import keeps_index
from services.editing import ai_drafting, ai_requests, notifying, scheduling, team
from services.editing.ai_writers import writers_of
from services.media import originals, showing
from services.media.sizes import Sizes
from services.publishing import catching_up, media_states
from services.reading import events
from services.routing import poller, redis_feed, retention, router
from services.routing.tail import Tail


def process_loops(product: Product) -> Iterator[Loop]:
    """Every process watches its database, and carries wake-ups to the others."""
    yield Loop("database watch", product.db.pool.watch, poll=1)
    if redis := product.redis:
        yield Loop("send wake-ups", partial(product.signals.send, redis))
        yield Loop("receive wake-ups", partial(product.signals.receive, redis))


def server_loops(product: Product) -> Iterator[Loop]:
    """A process that answers requests needs these, even with `--no-tasks`."""
    yield Loop("rebuild watch", product.service(catching_up.Progress).watch, poll=1)
    yield Loop("tail", product.service(Tail).advance, router.LOG)
    yield Loop("cached sizes", product.service(Sizes).sweep, originals.ERASED, 30)


def worker_loops(product: Product) -> Iterator[Loop]:
    """Any number of processes may share these."""
    if (progress := product.service(catching_up.Progress)).rebuild:
        yield from [Loop("rebuild", progress.advance, poll=1)] * catching_up.LANES
    yield Loop("scheduler", partial(scheduling.run_due, product))
    yield Loop("prune jobs", partial(scheduling.prune, product), poll=3600)
    yield Loop("prune sessions", partial(sessions.prune, product), poll=3600)
    yield Loop("prune notifications", partial(notifying.prune, product), poll=3600)
    yield Loop("prune presence", partial(team.prune, product), poll=3600)
    yield Loop("counts", partial(counting.fold, product), poll=2)
    yield Loop("idempotency keys", partial(idempotency.prune, product), poll=600)
    yield Loop("media pages", partial(media_states.refresh_outdated, product), showing.TOPIC, 10)
    if product.config.section(MediaConfig).storage:
        yield Loop("stray objects", partial(originals.erase_strays, product), originals.ERASED, 30)
    yield Loop("publication events", partial(events.number_new, product), events.TOPIC)
    yield Loop("prune events", partial(events.prune, product), poll=600)
    if product.service(writers_of):
        poll = product.config.section(AiConfig).poll_seconds
        yield Loop("ai drafts", partial(ai_drafting.advance_due, product), ai_requests.TOPIC, poll)
    yield from _routing_loops(product)
    yield from _delivery_loops(product)
    for loops_of in product.plugged(WORKER_LOOPS):
        yield from loops_of(product)


def _delivery_loops(product: Product) -> Iterator[Loop]:
    alarm = product.signals.listen(queueing.TOPIC)
    yield Loop("deliveries", partial(dispatcher.dispatch, product, configured(product), alarm))
    yield Loop("prune deliveries", partial(operating.prune, product), poll=600)
    yield Loop("discard strays", partial(operating.discard_strays, product), poll=3600)
    if keeps_index(product):
        yield Loop("reindex", partial(reindexing.start_if_due, product), poll=60)


def _routing_loops(product: Product) -> Iterator[Loop]:
    yield Loop("router", partial(router.route_batch, product), router.INBOX)
    if product.config.section(RoutingConfig).retention_days:
        yield Loop("log retention", partial(retention.prune_batch, product), poll=600)
    if source := product.config.section(RoutingConfig).poller:
        poll = poller.Poller(product, source).poll
        yield Loop("poller", poll, poller.POLL, source.interval_seconds)
    if redis := product.redis:
        yield Loop("redis feed", partial(redis_feed.feed_batch, product, redis), router.LOG)
