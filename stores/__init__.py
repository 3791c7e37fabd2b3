"""SQL only. A store's methods take the connection first and never commit."""

from stores.ai_drafts import AiDraftStore
from stores.audit import AuditStore
from stores.backlog import BacklogStore
from stores.channel_history import ChannelHistoryStore
from stores.channel_log import ChannelLogStore
from stores.channels import ChannelStore
from stores.deliveries import DeliveryStore
from stores.delivery_desk import DeliveryDeskStore
from stores.discussions import DiscussionStore
from stores.drafts import DraftStore
from stores.entries import EntryStore
from stores.finder import FinderStore
from stores.ingest import IngestStore
from stores.items import ItemStore
from stores.jobs import JobStore
from stores.listings import ListingStore
from stores.media import MediaStore
from stores.origins import OriginStore
from stores.paths import PathStore
from stores.preview_links import PreviewStore
from stores.publications import PublicationStore
from stores.receipts import ReceiptStore
from stores.releases import ReleaseStore
from stores.revisions import RevisionStore
from stores.sequencer import SequencerStore
from stores.site import SiteStore
from stores.snapshots import SnapshotStore
from stores.state import StateStore
from stores.submissions import SubmissionStore
from stores.tables import Tables
from stores.terms import TermStore
from stores.tokens import TokenStore
from stores.webhooks import WebhookStore


class Stores:
    """Every store of one product. Each declares its own tables."""

    def __init__(self, prefix: str) -> None:
        self.tables = tables = Tables(prefix)
        self.state = StateStore(tables)
        self.tokens = TokenStore(tables)
        self.audit = AuditStore(tables)
        self.entries = EntryStore(tables)
        self.origins = OriginStore(tables)
        self.snapshots = SnapshotStore(tables)
        self.revisions = RevisionStore(tables)
        self.drafts = DraftStore(tables)
        self.paths = PathStore(tables)
        self.publications = PublicationStore(tables)
        self.terms = TermStore(tables)
        self.listings = ListingStore(tables)
        self.site = SiteStore(tables)
        self.finder = FinderStore(tables)
        self.releases = ReleaseStore(tables)
        self.jobs = JobStore(tables)
        self.submissions = SubmissionStore(tables)
        self.previews = PreviewStore(tables)
        self.media = MediaStore(tables)
        self.discussions = DiscussionStore(tables)
        self.ingest = IngestStore(tables)
        self.ai_drafts = AiDraftStore(tables)
        self.channels = ChannelStore(tables)
        self.channel_log = ChannelLogStore(tables)
        self.channel_history = ChannelHistoryStore(tables)
        self.items = ItemStore(tables)
        self.webhooks = WebhookStore(tables)
        self.deliveries = DeliveryStore(tables)
        self.delivery_desk = DeliveryDeskStore(tables)
        self.sequencer = SequencerStore(tables)
        self.receipts = ReceiptStore(tables)
        self.backlog = BacklogStore(tables)
