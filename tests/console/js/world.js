// A server, browsers and a network for the autosave to run in, one event at a time.
//
// A body is a list of unique words, so that a test can tell where each one is.

import { contentOf } from "../../../app/console/static/autosave/changes.js";
import { Autosave } from "../../../app/console/static/autosave/machine.js";

export const wordsOf = ({ body }) => body.split(" ").filter(Boolean);

const refusal = (code) => Object.assign(new Error(code), { code });
const OFFLINE = Object.assign(new Error("offline"), { isTemporary: true });

/** Follows services/editing/drafts.py. Its merge takes both sides' additions and removals. */
export class Server {
  revisions = [{ number: 1, author: "founder", ...contentOf({ body: "start", slug: "a" }) }];
  drafts = new Map();
  merges = 0;
  #versions = new Map();

  get head() {
    return this.revisions.at(-1);
  }

  status() {
    const [recent, drafts] = [{ nodes: this.revisions.toReversed() }, [...this.drafts.values()]];
    return { head: this.head, newest: this.head, recent, drafts };
  }

  answer(owner, [name, argument]) {
    if (["whole", "status", "drafts"].includes(name)) return this.status();
    return name === "revision" ? this.revisions[argument - 1] : this[name](owner, argument);
  }

  saveDraft(owner, { baseRevision, expectedVersion, content }) {
    if ((this.drafts.get(owner)?.version ?? 0) !== expectedVersion) throw refusal("draft.conflict");
    const version = (this.#versions.get(owner) ?? 0) + 1;
    const base = contentOf(this.revisions[baseRevision - 1]);
    this.#versions.set(owner, version);
    this.drafts.set(owner, { ...base, ...content, owner, version, baseRevision });
    return { version };
  }

  discardDraft(owner, expectedVersion) {
    const draft = this.drafts.get(owner);
    if (!draft) throw refusal("draft.not_found");
    if (draft.version !== expectedVersion) throw refusal("draft.conflict");
    this.drafts.delete(owner);
    return draft;
  }

  commitDraft(owner, { expectedVersion }) {
    const draft = this.discardDraft(owner, expectedVersion);
    let { body } = draft;
    if (draft.baseRevision !== this.head.number) {
      this.merges++;
      const [base, ours, theirs] = [this.revisions[draft.baseRevision - 1], draft, this.head].map(
        wordsOf,
      );
      const stays = (word) =>
        !base.includes(word) || (ours.includes(word) && theirs.includes(word));
      body = [...new Set([...theirs, ...ours])].filter(stays).join(" ");
    }
    if (body !== this.head.body) {
      this.revisions.push({
        ...contentOf(draft),
        body,
        author: owner,
        number: this.head.number + 1,
      });
    }
    return this.head;
  }
}

/** An open editor. `storage` is its browser's, and is shared with the person's other tabs. */
export class Tab {
  #steps = [];
  /** The request that is on its way, and then the answer that is. */
  #request;
  #reply;

  constructor(server, storage, owner) {
    Object.assign(this, { server, storage, owner, state: new Autosave("ent_1", owner) });
    this.start(this.state.opening());
  }

  get isIdle() {
    return !this.#steps.length;
  }

  write(words) {
    this.state.edit({ body: words.join(" ") });
    this.#keep();
  }

  start(step) {
    if (this.#steps.push(step) === 1) this.#resume(() => step.next());
  }

  /** Move the request to the server, or its answer back. Either may be lost. */
  advance(isLost = false) {
    const [step] = this.#steps;
    if (!step) return;
    if (isLost) this.#resume(() => step.throw(OFFLINE));
    else if (this.#reply) this.#resume(this.#reply);
    else {
      try {
        const answer = structuredClone(this.server.answer(this.owner, this.#request));
        this.#reply = () => step.next(answer);
      } catch (error) {
        if (!error.code) throw error;
        this.#reply = () => step.throw(error);
      }
    }
  }

  /** Give up on the request, and return a function that delivers it after all. */
  abandon() {
    const request = !this.isIdle && !this.#reply && this.#request;
    this.advance(true);
    return () => {
      try {
        if (request) this.server.answer(this.owner, request);
      } catch (error) {
        if (!error.code) throw error;
      }
    };
  }

  finish(step) {
    if (step) this.start(step);
    for (let turns = 0; !this.isIdle; turns++) {
      if (turns > 1000) throw new Error("The autosave does not come to rest.");
      this.advance();
    }
  }

  #resume(go) {
    this.#reply = null;
    let turn = { done: true };
    try {
      turn = go();
    } catch (error) {
      if (error.constructor !== Error) throw error;
    }
    this.#keep();
    if (turn.done) this.#steps.shift();
    const [step] = this.#steps;
    if (turn.done) return step && this.#resume(() => step.next());
    const [name, copy] = (this.#request = turn.value);
    if (name === "copies") {
      const others = [...this.storage].filter(([tab]) => tab !== this);
      this.#resume(() => step.next(others.map(([tab, each]) => ({ ...each, tab })).reverse()));
    } else if (name === "takeOver" || name === "dropCopy") {
      if (this.storage.get(copy.tab)?.content === copy.content) this.storage.delete(copy.tab);
      this.#resume(() => step.next());
    }
  }

  #keep() {
    if (this.state.copy) this.storage.set(this, this.state.copy);
    else this.storage.delete(this);
  }
}
