// One entry as it is being written: runs the autosave's steps against the server and the browser.
//
// Each edit goes to the browser's storage at once, and after a pause to the person's draft on the
// server. The browser's copy is dropped when the server has all of it. Saving commits the draft.

import { Autosave } from "../autosave/machine.js";
import { graphql, subscribe } from "../lib/api.js";
import { isSignedIn, session } from "../lib/session.js";
import { Copies, dropCopy, eraseCopies, senders, wasPurged } from "./copies.js";

const PAUSE_MS = 700;
const RETRY_MS = 3000;
const WHOLE = `query WholeEntry($id: ID) {
  entry(id: $id) { ...Status newest: head { number ...Text } drafts { ...WholeDraft } }
}`;
const STATUS = `query EntryStatus($id: ID) {
  entry(id: $id) { ...Status drafts { owner version ...DraftOutlook } }
}`;
const DRAFTS = `query Drafts($id: ID) { entry(id: $id) { drafts { ...WholeDraft } } }`;
const REVISION = `query RevisionText($id: ID, $number: Int!) {
  entry(id: $id) { revision(number: $number) { number ...Text } }
}`;
const SAVE = `mutation SaveDraft($id: ID!, $baseRevision: Int!, $expectedVersion: Int!, $content: ContentInput!) {
  saveDraft(entryId: $id, baseRevision: $baseRevision, expectedVersion: $expectedVersion, content: $content) {
    version ...DraftOutlook
  }
}`;
const COMMIT = `mutation CommitDraft($id: ID!, $expectedVersion: Int!, $settle: Settlement) {
  commitDraft(entryId: $id, expectedVersion: $expectedVersion, merge: true, settle: $settle) {
    head { number author ...Text }
  }
}`;
const DISCARD = `mutation DiscardDraft($id: ID!, $expectedVersion: Int!) {
  discardDraft(entryId: $id, expectedVersion: $expectedVersion) { id }
}`;
const PURGE = `mutation PurgeEntry($id: ID!, $reason: String!) { purgeEntry(entryId: $id, reason: $reason) }`;
const CHANGED = `subscription EntryChanged($id: ID!) { entryChanged(entryId: $id) { id } }`;

export class Manuscript extends Autosave {
  /** Whether the browser's storage took the latest edit. */
  isKeptHere = true;
  /** Whether the entry has been erased, here or by someone else. */
  isPurged = false;

  #queue = Promise.resolve();
  #timer;
  #unsubscribe;
  #isClosed = false;
  #copies;
  #kept = null;

  #answers = {
    whole: () => this.#found(graphql(WHOLE, { id: this.id })),
    status: () => this.#found(graphql(STATUS, { id: this.id })),
    drafts: () => this.#found(graphql(DRAFTS, { id: this.id })),
    revision: async (number) =>
      (await this.#found(graphql(REVISION, { id: this.id, number }))).revision,
    saveDraft: async (draft) => (await graphql(SAVE, { id: this.id, ...draft })).saveDraft,
    commitDraft: async (draft) =>
      (await graphql(COMMIT, { id: this.id, ...draft })).commitDraft.head,
    discardDraft: (expectedVersion) => graphql(DISCARD, { id: this.id, expectedVersion }),
    copies: () => this.#copies.others(),
    takeOver: (copy) => this.isKeptHere && dropCopy(copy),
    dropCopy,
  };

  constructor(id, onChange) {
    super(id, session.viewer.id);
    this.onChange = onChange;
    this.#copies = new Copies(this.owner, id);
  }

  async open() {
    await senders
      .get(this.id)
      ?.flush()
      .catch(() => {});
    await this.#inTurn(this.opening());
    this.#enlist();
    this.#sendLater(0);
    if (!this.#isClosed) this.#follow();
  }

  close() {
    this.#isClosed = true;
    this.#unsubscribe?.();
    if (this.entry) this.#sendLater(0);
  }

  edit(values) {
    super.edit(values);
    this.#enlist();
    this.#keep();
    this.#sendLater(PAUSE_MS);
    this.onChange();
  }

  /** Send what waits, without the pause. */
  flush = async () => {
    // After a sign-out the copy waits for its owner, and a newer editor takes it over.
    const isOwners = isSignedIn() && session.viewer.id === this.owner;
    if (!isOwners || (this.#isClosed && senders.get(this.id) !== this)) return;
    await this.#inTurn(this.sending());
    if (this.#isClosed && !this.isUnsent && senders.get(this.id) === this) senders.delete(this.id);
  };

  refresh = () => this.#thenSend(this.refreshing());
  save = (settlement) => this.#thenSend(this.saving(settlement));
  discard = () => this.#thenSend(this.discarding());
  keepOwn = () => this.#thenSend(this.keepingOwn());
  takeRival = () => this.#thenSend(this.takingRival());
  settleLeftover = (copy, isTaken) => this.#thenSend(this.settlingLeftover(copy, isTaken));

  /** Erase the entry, on the server and in this browser. */
  async purge(reason) {
    await graphql(PURGE, { id: this.id, reason });
    this.#erase();
  }

  /** A closed editor, which an upload can outlast, gives way to any other. */
  #enlist() {
    if (!this.#isClosed || !senders.has(this.id)) senders.set(this.id, this);
  }

  /** A step may leave text that the server lacks. */
  #thenSend(step) {
    return this.#inTurn(step).finally(() => this.isUnsent && this.#sendLater(PAUSE_MS));
  }

  /** Steps run one at a time, since each needs the last one's version. */
  #inTurn(step) {
    const result = this.#queue.then(() => this.#run(step)).finally(this.onChange);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #run(step) {
    let resume = () => step.next();
    while (!this.isPurged) {
      const shown = this.content;
      let turn;
      try {
        turn = resume();
      } finally {
        this.#keep();
        // The next key edits what the editor shows, so that cannot wait for the step to end.
        if (this.content !== shown) this.onChange();
      }
      if (turn.done) return turn.value;
      try {
        const [name, argument] = turn.value;
        const answer = await this.#answers[name](argument);
        resume = () => step.next(answer);
      } catch (error) {
        if (error.code === "entity.purged") this.#erase();
        resume = () => step.throw(error);
      }
    }
    throw new Error("This entry was purged.");
  }

  async #found(request) {
    const { entry } = await request;
    if (entry) return entry;
    if (await wasPurged(this.id)) this.#erase();
    throw new Error("There is no such entry, or it is another author's.");
  }

  #erase() {
    this.isPurged = true;
    this.close();
    senders.delete(this.id);
    eraseCopies(this.id);
    this.onChange();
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
    const copy = this.isPurged ? null : this.copy;
    if (["base", "version", "content"].every((key) => copy?.[key] === this.#kept?.[key])) return;
    this.#kept = copy;
    if (copy) this.isKeptHere = this.#copies.keep(copy);
    else this.#copies.drop();
  }

  #sendLater(ms) {
    clearTimeout(this.#timer);
    const retry = (error) => error.isTemporary && this.#sendLater(RETRY_MS);
    this.#timer = setTimeout(() => this.flush().catch(retry), ms);
  }
}
