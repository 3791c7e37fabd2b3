"""How the subjects are put together: every store, and what is plugged into each hook."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import lru_cache

from app.integrations import INTEGRATIONS
from domain.content.config import Config
from services.accounts.links import LINK_TO_MAIL
from services.accounts.people import DEACTIVATED, PROFILE_CHANGED
from services.content.references import TAKEN_VALUES
from services.content.taxonomy import TERM_CHANGING, TREE_CHANGED
from services.core.product import Product
from services.core.redis_client import open_redis
from services.deliveries import announcing, indexes, mailing, reindexing
from services.deliveries.destination import DESTINATIONS
from services.editing import files as library
from services.editing import preview_links
from services.editing.notifying import NOTIFIED
from services.editing.reviewing import REVIEW_STEP
from services.media.access import PUBLIC_FILES
from services.publishing import projection
from services.publishing.hooks import (
    BLOCKERS,
    DERIVED_DATA,
    HEAD_CHANGED,
    PUBLICATION_CHANGED,
    PURGED,
    REDIRECT_CHANGED,
)
from services.reading import events, files
from services.routing import router
from services.search import indexing, links
from stores.accounts.credentials import AccountLinkStore, AttemptStore, SessionStore
from stores.accounts.people import PeopleStore
from stores.accounts.tokens import TokenStore
from stores.content.discussions import DiscussionStore
from stores.content.entries import EntryStore
from stores.content.revisions import RevisionStore
from stores.content.terms import TermStore
from stores.content.translations import TranslationStore
from stores.core.audit import AuditStore
from stores.core.counts import CountStore
from stores.core.database import Connection, Database
from stores.core.idempotency import IdempotencyStore
from stores.core.pool import Pool
from stores.core.registry import StoreClass, Stores
from stores.core.replica import Replica
from stores.core.settings import SettingsStore
from stores.core.state import StateStore
from stores.deliveries.backlog import BacklogStore
from stores.deliveries.operating import DeliveryAdminStore
from stores.deliveries.queue import DeliveryStore
from stores.deliveries.sequencer import SequencerStore
from stores.deliveries.webhooks import WebhookStore
from stores.editing.ai_drafts import AiDraftStore
from stores.editing.comments import CommentStore, PresenceStore
from stores.editing.drafts import DraftStore
from stores.editing.file_uses import FileUseStore
from stores.editing.intents import IntentStore
from stores.editing.jobs import JobStore
from stores.editing.notifications import NotificationStore
from stores.editing.preview_links import PreviewStore
from stores.editing.releases import ReleaseStore
from stores.editing.submissions import SubmissionStore
from stores.importing.origins import OriginStore
from stores.importing.snapshots import SnapshotStore
from stores.media.attachments import MediaStore
from stores.media.files import FileStore
from stores.media.originals import OriginalStore
from stores.publishing.listings import ListingStore
from stores.publishing.paths import PathStore
from stores.publishing.preloading import PreloadStore
from stores.publishing.publications import PublicationStore
from stores.publishing.rebuilds import RebuildStore
from stores.reading.events import EventStore
from stores.reading.neighbours import NeighbourStore
from stores.reading.site import SiteStore
from stores.routing.channel_history import ChannelHistoryStore
from stores.routing.channel_log import ChannelLogStore
from stores.routing.channels import ChannelStore
from stores.routing.items import ItemStore
from stores.routing.rejections import RejectionStore
from stores.routing.tallies import TallyStore
from stores.search.finder import FinderStore
from stores.search.index import SearchIndexStore
from stores.search.links import LinkStore

PLUGS = [
    # Handlers run in this order, within the transaction of the change.
    PUBLICATION_CHANGED.plug(
        indexing.index_publication,
        indexes.follow_publication,
        announcing.queue_webhooks,
        router.follow_publication,
        events.follow_publication,
    ),
    HEAD_CHANGED.plug(indexing.index_head),
    TREE_CHANGED.plug(router.follow_terms, projection.relist),
    TERM_CHANGING.plug(announcing.announce_term, events.follow_term),
    REDIRECT_CHANGED.plug(announcing.announce_redirect),
    TAKEN_VALUES.plug(links.taken_values),
    PURGED.plug(announcing.scrub, library.erase_with_entry),
    PUBLIC_FILES.plug(files.of_site),
    BLOCKERS.plug(indexes.audience_blockers),
    DERIVED_DATA.plug(indexing.SearchIndex()),
    DESTINATIONS.plug(reindexing.destinations),
    DESTINATIONS.plug(mailing.destinations),
    LINK_TO_MAIL.plug(mailing.queue_link),
    NOTIFIED.plug(mailing.queue_notification),
    REVIEW_STEP.plug(announcing.announce_review),
    DEACTIVATED.plug(preview_links.revoke_made_by),
    PROFILE_CHANGED.plug(announcing.announce_profile, events.follow_profile),
    *(plug for each in INTEGRATIONS for plug in each.plugs),
]

STORES: list[StoreClass] = [
    *(StateStore, SettingsStore, CountStore, AuditStore, IdempotencyStore),  # core
    *(TokenStore, PeopleStore, SessionStore, AccountLinkStore, AttemptStore),  # accounts
    *(EntryStore, RevisionStore, TermStore, DiscussionStore),  # content
    TranslationStore,
    *(MediaStore, OriginalStore, FileStore),  # media
    *(PathStore, PublicationStore, ListingStore, PreloadStore),  # publishing
    RebuildStore,
    *(DraftStore, SubmissionStore, PreviewStore, ReleaseStore, JobStore, IntentStore),  # editing
    *(FileUseStore, AiDraftStore),
    *(CommentStore, PresenceStore, NotificationStore),
    *(SearchIndexStore, FinderStore, LinkStore),  # search
    SiteStore,  # reading
    *(NeighbourStore, EventStore),
    *(ChannelStore, ChannelLogStore, ChannelHistoryStore),  # routing
    *(ItemStore, RejectionStore, TallyStore),
    *(WebhookStore, DeliveryStore, DeliveryAdminStore, SequencerStore, BacklogStore),  # deliveries
    *(OriginStore, SnapshotStore),  # importing
    *(store for each in INTEGRATIONS for store in each.stores),
]


@lru_cache(4)
def stores_of(prefix: str) -> Stores:
    return Stores(prefix, STORES)


@asynccontextmanager
async def open_product(config: Config, database_url: str) -> AsyncIterator[Product[Config]]:
    async with AsyncExitStack() as stack:
        options = config.pool_size, config.statement_timeout_seconds, Connection
        db = Database(await stack.enter_async_context(Pool(database_url, *options)))
        redis = replica = None
        if config.database_read_url:
            pool = Pool(config.database_read_url.get_secret_value(), *options, is_needed=False)
            replica = Replica(await stack.enter_async_context(pool))
        if config.redis_url:
            redis = await stack.enter_async_context(open_redis(config.redis_url.get_secret_value()))
        yield Product(config, db, redis, stores_of(config.prefix), PLUGS, replica)
