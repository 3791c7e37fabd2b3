// What to do with the text of one entry as it is written. It has no I/O and no clock.
//
// A step is a generator. It yields requests as `[name, argument]`, and is resumed with each answer
// or failure. Whoever runs steps runs one at a time, and stores `copy` whenever one pauses or
// ends, and after each `edit`. An edit may come at any moment.

import { cameFrom, changes, contentOf, differ, rebased } from "./changes.js";
import { Refusals } from "./refusals.js";
import { slugFor } from "./slugs.js";

/** @typedef {Generator<[string, any?], any, any>} Step */

export class Autosave {
  /** The entry's `Status`. */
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

  #refusals = new Refusals();
  /** What the server's draft may hold instead, since requests that got no answer. */
  #doubts = [];
  /** A save that got no answer: the content `sent`, and the `head` that it would follow. */
  #lostSave;

  constructor(id, owner) {
    this.id = id;
    this.owner = owner;
  }

  get isUnsent() {
    return (
      this.#doubts.length > 0 || Boolean(this.#lostSave) || differ(this.draft.content, this.content)
    );
  }

  get isEdited() {
    return this.isUnsent || differ(this.base.content, this.content);
  }

  get isBehind() {
    return this.entry.head.number > this.base.number;
  }

  get refusals() {
    return this.#refusals.in(this.content);
  }

  get outlook() {
    return (this.isEdited && this.draft.outlook) || this.entry.head;
  }

  /** What the browser must hold for no text to be lost, if anything. */
  get copy() {
    if (!this.content || !this.isUnsent) return null;
    return { base: this.base.number, version: this.draft.version, content: this.content };
  }

  edit(values) {
    if ("title" in values) values = { slug: slugFor(values.title, this), ...values };
    this.content = { ...this.content, ...values };
  }

  /** Start from the person's draft, and from what an earlier tab left unsent. @returns {Step} */
  *opening() {
    const entry = yield ["whole"];
    yield* this.#startFromDraft(this.#own(entry), entry.newest);
    const copies = yield ["copies"];
    const resumed = copies.find(
      ({ base, version }) => base === this.base.number && version === this.draft.version,
    );
    if (resumed) this.content = resumed.content;
    this.leftovers = copies.filter(({ content }) => !cameFrom(this.content, content));
    for (const copy of copies) if (!this.leftovers.includes(copy)) yield ["takeOver", copy];
    this.entry = entry;
  }

  /** Bring the server's draft up to date. @returns {Step} */
  *sending() {
    this.problem = null;
    try {
      yield* this.#send();
    } catch (error) {
      throw (this.problem = error);
    }
  }

  /** Read the status again. With nothing unsaved, move on to the newest revision. @returns {Step} */
  *refreshing() {
    const entry = yield ["status"];
    const draft = this.#own(entry);
    if (draft?.version === this.draft.version) this.draft.outlook = draft;
    else if (this.#lostSave) yield* this.#findLostSave(entry);
    if (entry.head.number > this.base.number) {
      const head = yield ["revision", entry.head.number];
      const wasSavedElsewhere = !draft && cameFrom(contentOf(head), this.content);
      if (wasSavedElsewhere || (!this.isEdited && !this.draft.version)) {
        this.#startFrom(head);
        this.content = this.base.content;
      }
    }
    this.entry = entry;
    // If another tab changed or ended the draft, the server no longer has this text.
    if (this.draft.version && draft?.version !== this.draft.version) this.#forgetDraft();
  }

  /** Make the edits a revision, merged with any newer one, and give its number. @returns {Step} */
  *saving(settle) {
    this.#refusals.clear();
    if (!this.isUnsent && this.draft.version) yield* this.refreshing();
    yield* this.sending();
    const [refusal] = this.refusals;
    if (refusal) throw Object.assign(new Error(refusal.message), { refusal });
    if (this.rival) throw new Error("First choose between this text and your other draft.");
    if (!this.draft.version) return this.base.number;
    const sent = this.draft.content;
    let head;
    try {
      head = yield ["commitDraft", { expectedVersion: this.draft.version, settle }];
    } catch (error) {
      if (error.isTemporary) this.#lostSave = { sent, head: this.entry.head.number };
      else if (this.#refusals.note(error, sent, false)) error.refusal = this.refusals[0];
      throw error;
    }
    this.entry = { ...this.entry, head: { ...this.entry.head, ...head } };
    this.#goOnFrom(head, sent, head.number > this.base.number + Number(head.author === this.owner));
    yield* this.refreshing();
    return head.number;
  }

  /** Throw the edits away. @returns {Step} */
  *discarding() {
    this.content = this.base.content;
    yield* this.sending();
    yield* this.refreshing();
  }

  /** Of two drafts by the same person, keep this one. @returns {Step} */
  *keepingOwn() {
    yield* this.#replaceDraft(this.rival.version);
    yield* this.sending();
  }

  /** Of two drafts by the same person, keep the other. @returns {Step} */
  *takingRival() {
    yield* this.#startFromDraft(this.rival);
    this.rival = null;
  }

  /** Go on from a leftover copy in place of the present text, or drop it. @returns {Step} */
  *settlingLeftover(copy, isTaken) {
    if (isTaken) {
      const base = yield ["revision", copy.base];
      if (this.draft.version) yield* this.#replaceDraft(this.draft.version);
      this.#startFrom(base);
      this.content = copy.content;
    }
    this.leftovers = this.leftovers.filter((each) => each !== copy);
    yield [isTaken ? "takeOver" : "dropCopy", copy];
  }

  #own(entry) {
    return entry.drafts.find(({ owner }) => owner === this.owner);
  }

  #startFrom(revision) {
    this.base = { number: revision.number, content: contentOf(revision) };
    this.#doubts = [];
    this.#lostSave = null;
    this.#forgetDraft();
  }

  /** @returns {Step} */
  *#startFromDraft(draft, newest = null) {
    const isOnNewest = !draft || draft.baseRevision === newest?.number;
    this.#startFrom(isOnNewest ? newest : yield ["revision", draft.baseRevision]);
    if (draft) this.draft = { version: draft.version, content: contentOf(draft), outlook: draft };
    this.content = this.draft.content;
  }

  #forgetDraft() {
    this.draft = { version: 0, content: this.base.content };
  }

  /** Typing that touches a colleague's part keeps the old base, and is merged in its turn. */
  #goOnFrom(saved, sent, wasMerged) {
    const content = rebased(sent, this.content, contentOf(saved), wasMerged);
    if (content) this.#startFrom(saved);
    else this.#forgetDraft();
    this.content = content ?? this.content;
  }

  /** The draft has gone since a save without an answer, so that may have been made. @returns {Step} */
  *#findLostSave(entry) {
    const { sent, head } = this.#lostSave;
    const made = entry.recent.nodes.findLast(
      ({ number, author }) => number > head && author === this.owner,
    );
    if (made) this.#goOnFrom(yield ["revision", made.number], sent, true);
    this.#lostSave = null;
  }

  /** End the server's draft. If another tab has changed it, it is a rival. @returns {Step} */
  *#replaceDraft(version) {
    this.#doubts.unshift(this.draft.content);
    try {
      yield ["discardDraft", version];
    } catch (error) {
      if (error.code === "draft.conflict") this.rival = this.#own(yield ["drafts"]);
      if (error.code !== "draft.not_found") throw error;
    }
    this.#doubts = [];
    this.rival = null;
    this.#forgetDraft();
  }

  /** @returns {Step} */
  *#send() {
    if (this.#lostSave) yield* this.refreshing();
    if (this.rival) return;
    const content = this.#refusals.without(this.content, this.draft.content);
    const isSpent = !differ(this.base.content, content);
    if (
      this.#doubts.length ||
      this.#lostSave ||
      (!isSpent && differ(this.draft.content, content))
    ) {
      try {
        yield* this.#put(content);
      } catch (error) {
        if (error.code === "draft.conflict") yield* this.#recover();
        else if (!this.#refusals.note(error, changes(this.draft.content, content), true))
          throw error;
        return yield* this.#send();
      }
    }
    if (isSpent && this.draft.version) {
      // A draft that changes nothing would hold its owner to an old revision.
      try {
        yield* this.#replaceDraft(this.draft.version);
      } catch (error) {
        if (error.code !== "draft.conflict") throw error;
      }
      if (this.isBehind) yield* this.refreshing();
    }
  }

  /** @returns {Step} */
  *#put(content) {
    const earlier = this.#doubts;
    this.#doubts = [content, ...earlier.filter((each) => differ(each, content))];
    const request = {
      baseRevision: this.base.number,
      expectedVersion: this.draft.version,
      content: changes(this.base.content, content),
    };
    try {
      const draft = yield ["saveDraft", request];
      this.draft = { version: draft.version, content, outlook: draft };
    } catch (error) {
      if (!error.isTemporary) this.#doubts = earlier;
      throw error;
    }
    this.#doubts = [];
    this.#lostSave = null;
  }

  /** The draft is not the one last seen: it is gone, is ours, or is a rival. @returns {Step} */
  *#recover() {
    if (this.#lostSave) return yield* this.refreshing();
    const draft = this.#own(yield ["drafts"]);
    const isOurs =
      draft?.baseRevision === this.base.number &&
      [this.content, ...this.#doubts].some((sent) => cameFrom(contentOf(draft), sent));
    this.#doubts = [];
    if (isOurs) this.draft = { version: draft.version, content: contentOf(draft) };
    else this.#forgetDraft();
    if (draft && !isOurs) this.rival = draft;
  }
}
