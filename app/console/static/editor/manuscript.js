// The text of one entry as it is being written.
//
// Each edit goes to the browser's storage at once, and after a pause to the person's draft on the
// server. The browser's copy is dropped when the server has all of it. Saving commits the draft.

import { graphql, subscribe } from "../lib/api.js";
import { isSignedIn, session } from "../lib/session.js";
import { cameFrom, changes, contentOf, differ, rebased } from "./changes.js";
import { Copies, dropCopy, eraseCopies, senders, wasPurged } from "./copies.js";
import { Refusals } from "./refusals.js";
import { slugFor } from "./slugs.js";

const PAUSE_MS = 700;
const RETRY_MS = 3000;
const OPEN = `query OpenEntry($id: ID) {
  entry(id: $id) { ...Status newest: head { number ...Text } drafts { ...WholeDraft } }
}`;
const STATUS = `query EntryStatus($id: ID) {
  entry(id: $id) { ...Status drafts { owner version ...DraftOutlook } }
}`;
const DRAFTS = `query Drafts($id: ID) { entry(id: $id) { drafts { ...WholeDraft } } }`;
const REVISION = `query RevisionText($id: ID, $number: Int!) {
  entry(id: $id) { revision(number: $number) { number ...Text } }
}`;
const CHANGED = `subscription EntryChanged($id: ID!) { entryChanged(entryId: $id) { id } }`;
const COMMIT_DRAFT = `mutation CommitDraft($entryId: ID!, $expectedVersion: Int!, $merge: Boolean!, $settle: Settlement) {
  commitDraft(entryId: $entryId, expectedVersion: $expectedVersion, merge: $merge, settle: $settle) { head { number author ...Text } }
}`;
const PURGE_ENTRY = `mutation PurgeEntry($entryId: ID!, $reason: String!) {
  purgeEntry(entryId: $entryId, reason: $reason)
}`;
const DISCARD_DRAFT = `mutation DiscardDraft($entryId: ID!, $expectedVersion: Int!) {
  discardDraft(entryId: $entryId, expectedVersion: $expectedVersion) { id }
}`;
const SAVE_DRAFT = `mutation SaveDraft($entryId: ID!, $baseRevision: Int!, $expectedVersion: Int!, $content: ContentInput!) {
  saveDraft(entryId: $entryId, baseRevision: $baseRevision, expectedVersion: $expectedVersion, content: $content) { version ...DraftOutlook }
}`;

export class Manuscript {
  /** The entry's STATUS. */
  entry;
  /** What the form shows. */
  content;
  /** The revision that the content builds on, as `number` and `content`. */
  base;
  /** The server's draft, as `version`, `content` and `outlook`. Version 0 is none. */
  draft;
  /** Why the latest edits are not on the server. */
  problem;
  /** A draft that the same person wrote in another tab or browser. */
  rival;
  /** Copies in this browser that the server's text has moved on from, the latest first. */
  leftovers = [];
  /** Whether the browser's storage took the latest edit. */
  isKeptHere = true;
  /** Whether the entry has been erased, here or by someone else. */
  isPurged = false;

  #queue = Promise.resolve();
  #timer;
  #unsubscribe;
  #isClosed = false;
  #unanswered = [];
  #owner = session.viewer.id;
  #copies;
  #refusals = new Refusals();

  constructor(id, onChange) {
    this.id = id;
    this.onChange = onChange;
    this.#copies = new Copies(this.#owner, id);
  }

  get isUnsent() {
    return differ(this.draft.content, this.content);
  }

  get isEdited() {
    return this.isUnsent || differ(this.base.content, this.content);
  }

  get refusals() {
    return this.#refusals.in(this.content);
  }

  get isBehind() {
    return this.entry.head.number > this.base.number;
  }

  get outlook() {
    return (this.isEdited && this.draft.outlook) || this.entry.head;
  }

  open = () => this.#inTurn(() => this.#open());

  async #open() {
    await senders
      .get(this.id)
      ?.flush()
      .catch(() => {});
    const entry = await this.#read(OPEN);
    const draft = ownDraft(entry);
    await this.#startFromDraft(draft, entry.newest);
    this.entry = entry;
    const copies = this.#copies.others();
    const copy = copies.find(
      ({ base, version }) => base === this.base.number && version === this.draft.version,
    );
    if (copy) {
      this.#copies.inherit(copy);
      this.content = copy.content;
    }
    for (const each of copies.filter((each) => each !== copy)) {
      if (cameFrom(this.content, each.content)) dropCopy(each);
      else this.leftovers.push(each);
    }
    if (this.#isClosed) return;
    senders.set(this.id, this);
    this.#sendLater(0);
    this.#follow();
  }

  close() {
    this.#isClosed = true;
    this.#unsubscribe?.();
    if (this.entry) this.#sendLater(0);
  }

  edit(values) {
    if ("title" in values) values = { slug: slugFor(values.title, this), ...values };
    this.content = { ...this.content, ...values };
    this.#keep();
    this.#sendLater(PAUSE_MS);
    this.onChange();
  }

  /** Send what waits, without the pause. */
  flush = () => this.#inTurn(() => this.#send());

  /** Read the status again. With nothing unsaved, also move on to the newest revision. */
  refresh = () => this.#inTurn(() => this.#refresh());

  /** Make the edits a revision, merged with any newer one, and give its number. */
  save = (settlement) =>
    this.#inTurn(async () => {
      this.#refusals.clear();
      if (!this.isUnsent && this.draft.version) await this.#checkDraft();
      await this.#send();
      const [refusal] = this.refusals;
      if (refusal) throw new Error(`${refusal.label}: ${refusal.message}`);
      const sent = this.draft.content;
      if (this.rival) throw new Error("First choose between this text and your other draft.");
      if (!this.draft.version) return this.base.number;
      const {
        commitDraft: { head },
      } = await graphql(COMMIT_DRAFT, {
        entryId: this.id,
        expectedVersion: this.draft.version,
        merge: true,
        settle: settlement,
      });
      const wasMerged = head.number > this.base.number + Number(head.author === this.#owner);
      const content = rebased(sent, this.content, contentOf(head), wasMerged);
      // Typing that touches the colleague's part keeps the old base, and is merged in its turn.
      if (content) this.#startFrom(head);
      else this.#forgetDraft();
      this.content = content ?? this.content;
      this.#keep();
      await this.#refresh();
      return head.number;
    });

  /** Throw the edits away. */
  discard = () =>
    this.#inTurn(async () => {
      const { version } = this.draft;
      if (version) await this.#discardDraft(version);
      this.#forgetDraft();
      this.content = this.base.content;
      this.problem = null;
      this.#keep();
      await this.#refresh();
    });

  /** Erase the entry, on the server and in this browser. */
  purge = (reason) =>
    this.#inTurn(async () => {
      await graphql(PURGE_ENTRY, { entryId: this.id, reason });
      this.#erase();
    });

  /** Of two drafts by the same person, keep this one. */
  keepOwn = () =>
    this.#inTurn(async () => {
      await this.#discardDraft(this.rival.version);
      this.#forgetDraft();
      this.rival = null;
      await this.#send();
    });

  /** Of two drafts by the same person, keep the other. */
  takeRival = () =>
    this.#inTurn(async () => {
      await this.#startFromDraft(this.rival);
      this.rival = null;
      this.#keep();
    });

  /** Go on from a leftover copy in place of the present text, or drop it. */
  settleLeftover = (copy, isTaken) =>
    this.#inTurn(async () => {
      if (isTaken) {
        const base = await this.#revision(copy.base);
        if (this.draft.version) await this.#discardDraft(this.draft.version);
        this.#startFrom(base);
        this.#copies.inherit(copy);
        this.edit(copy.content);
      } else dropCopy(copy);
      this.leftovers = this.leftovers.filter((each) => each !== copy);
    });

  /** Steps that talk to the server run one at a time, since each needs the last one's version. */
  #inTurn(step) {
    const result = this.#queue
      .then(() => (this.isPurged ? null : step()))
      .catch((error) => {
        if (error.code === "entity.purged") this.#erase();
        throw error;
      })
      .finally(this.onChange);
    this.#queue = result.catch(() => {});
    return result;
  }

  #erase() {
    this.isPurged = true;
    this.close();
    eraseCopies(this.id);
  }

  /** @param {any} query @returns {Promise<any>} */
  async #read(query, variables = {}) {
    const { entry } = /** @type {any} */ (await graphql(query, { id: this.id, ...variables }));
    if (entry) return entry;
    if (await wasPurged(this.id)) this.#erase();
    const absent = "There is no such entry, or it is another author's.";
    throw new Error(this.isPurged ? "This entry was purged." : absent);
  }

  async #revision(number) {
    return (await this.#read(REVISION, { number })).revision;
  }

  /** A draft that is already gone needs no discarding. */
  async #discardDraft(expectedVersion) {
    await graphql(DISCARD_DRAFT, { entryId: this.id, expectedVersion }).catch(async (error) => {
      if (error.code === "draft.conflict") this.rival = ownDraft(await this.#read(DRAFTS));
      if (error.code !== "draft.not_found") throw error;
    });
  }

  #startFrom(revision) {
    this.base = { number: revision.number, content: contentOf(revision) };
    this.#forgetDraft();
  }

  async #startFromDraft(draft, newest) {
    const isOnNewest = !draft || draft.baseRevision === newest?.number;
    this.#startFrom(isOnNewest ? newest : await this.#revision(draft.baseRevision));
    if (draft) this.#adopt(draft);
    this.content = this.draft.content;
  }

  #forgetDraft() {
    this.draft = { version: 0, content: this.base.content };
  }

  #adopt(draft, content = contentOf(draft)) {
    this.draft = { version: draft.version, content, outlook: draft };
  }

  async #refresh() {
    const entry = await this.#read(STATUS);
    const draft = ownDraft(entry);
    if (draft?.version === this.draft.version) this.draft.outlook = draft;
    if (entry.head.number > this.base.number) {
      const head = await this.#revision(entry.head.number);
      const wasSavedElsewhere = !draft && cameFrom(contentOf(head), this.content);
      if (wasSavedElsewhere || (!this.isEdited && !this.draft.version)) {
        this.#startFrom(head);
        this.content = this.base.content;
        this.#keep();
      }
    }
    const wasRestored = this.entry.state === "DELETED" && entry.state !== "DELETED";
    this.entry = entry;
    if (this.#notice(draft) || wasRestored) this.#sendLater(0);
  }

  async #checkDraft() {
    this.#notice(ownDraft(await this.#read(STATUS)));
  }

  /** If another tab changed or ended the draft, the server no longer has this text. */
  #notice(draft) {
    if (!this.draft.version || draft?.version === this.draft.version) return false;
    this.#forgetDraft();
    this.#keep();
    return true;
  }

  #follow() {
    // A refresh that fails is made up for by the one that follows the next connection.
    const refresh = () => this.refresh().catch(() => {});
    this.#unsubscribe = subscribe(() => ({ query: CHANGED, variables: { id: this.id } }), {
      onResult: refresh,
      onConnection: (isUp) => isUp && refresh(),
    });
  }

  #keep() {
    if (this.isPurged || !this.isUnsent) return this.#copies.drop();
    const copy = { base: this.base.number, version: this.draft.version, content: this.content };
    this.isKeptHere = this.#copies.keep(copy);
  }

  #sendLater(ms) {
    clearTimeout(this.#timer);
    const retry = (error) =>
      error.isTemporary && senders.get(this.id) === this && this.#sendLater(RETRY_MS);
    this.#timer = setTimeout(() => this.flush().catch(retry), ms);
  }

  async #send() {
    // After a sign-out the copy waits for its owner.
    if (!this.entry || !isSignedIn() || session.viewer.id !== this.#owner) return;
    this.problem = null;
    try {
      if (!this.rival) await this.#sendAccepted();
    } catch (error) {
      throw (this.problem = error);
    }
    if (!this.rival && !(this.#isClosed && this.isUnsent)) this.#keep();
    if (this.#isClosed && senders.get(this.id) === this) senders.delete(this.id);
  }

  async #sendAccepted() {
    const content = this.#refusals.without(this.content, this.draft.content);
    if (this.draft.version && !differ(this.base.content, content)) {
      // A draft that changes nothing would hold its owner to an old revision.
      await this.#discardDraft(this.draft.version).catch((error) => {
        if (error.code !== "draft.conflict") throw error;
      });
      this.#forgetDraft();
      if (this.isBehind) await this.#refresh();
    } else if (differ(this.draft.content, content)) {
      try {
        await this.#putDraft(content).catch((error) => this.#recover(error, content));
      } catch (error) {
        if (!this.#refusals.note(error, changes(this.draft.content, content))) throw error;
        await this.#sendAccepted();
      }
    }
  }

  async #putDraft(content) {
    this.#unanswered = [content, ...this.#unanswered].slice(0, 10);
    const { saveDraft: draft } = await graphql(SAVE_DRAFT, {
      entryId: this.id,
      baseRevision: this.base.number,
      expectedVersion: this.draft.version,
      content: changes(this.base.content, content),
    });
    this.#unanswered = [];
    this.#adopt(draft, content);
  }

  /** The draft is not the one last seen: it is gone, is ours with its answer lost, or is a rival. */
  async #recover(error, content) {
    if (error.code !== "draft.conflict") throw error;
    const draft = ownDraft(await this.#read(DRAFTS));
    const isOurs =
      draft?.baseRevision === this.base.number &&
      this.#unanswered.some((sent) => cameFrom(contentOf(draft), sent));
    if (draft && !isOurs) {
      this.rival = draft;
      return;
    }
    this.draft.version = draft?.version ?? 0;
    await this.#putDraft(content);
  }
}

const ownDraft = (entry) => entry.drafts.find(({ owner }) => owner === session.viewer.id);
