"""The background loops of ingest, AI drafts and media."""

from collections.abc import Iterator
from functools import partial

from app.background.loops import Loop
from services.ai import drafting, requests, runs
from services.ingest import pulling, sources
from services.media import showing, verifying
from services.product import Product


def content_loops(product: Product) -> Iterator[Loop]:
    config = product.config
    yield Loop("media pages", partial(verifying.refresh_outdated, product), showing.TOPIC, 10)
    if verifying.MEDIA.is_configured(product):
        poll = min(config.media.retry_seconds, config.media.verify_seconds, 30)
        yield Loop("verify media", partial(verifying.verify_due, product), showing.TOPIC, poll)
    if sources.SOURCES.is_configured(product):
        ingest = config.ingest
        yield Loop("ingest", partial(pulling.step, product), pulling.TOPIC, ingest.interval_seconds)
        yield Loop("ingest retries", partial(pulling.retry_due, product), poll=ingest.retry_seconds)
    if config.ingest.event_secrets:
        yield Loop("prune event inbox", partial(pulling.prune_inbox, product), poll=3600)
    if runs.AI.is_configured(product):
        step = partial(drafting.advance_due, product)
        yield Loop("ai drafts", step, requests.TOPIC, config.ai.poll_seconds)
