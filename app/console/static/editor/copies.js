// The browser's copies of text that the server does not have yet.
//
// Each open editor has a slot of its own, so that no tab overwrites another's text.

import { graphql } from "../lib/api.js";

const PATIENCE_MS = 3000;
const WAS_PURGED = `query WasPurged($id: ID!) { wasPurged(entryId: $id) }`;
const PREFIX = "masthead:copy:";

/** Copies that storage had no room for. They last as long as the page. */
const unkept = new Map();

const read = (key) => unkept.get(key) ?? localStorage.getItem(key);

const keysFrom = (prefix) =>
  [...Object.keys(localStorage), ...unkept.keys()].filter((key) => key.startsWith(prefix));

/** A person's id may hold colons, so count from the end. */
const entryOf = (key) => key.split(":").at(-2);

/** Remove every copy of an entry, whoever wrote it and in whichever tab. */
export function eraseCopies(entryId) {
  for (const key of keysFrom(PREFIX)) if (entryOf(key) === entryId) remove(key);
}

export async function wasPurged(id) {
  return (await graphql(WAS_PURGED, { id })).wasPurged;
}

/** No one opens a purged entry again, so its copies would otherwise stay for ever. */
export async function erasePurgedCopies() {
  for (const id of new Set(keysFrom(PREFIX).map(entryOf))) {
    if (await wasPurged(id).catch(() => false)) eraseCopies(id);
  }
}

export class Copies {
  #prefix;
  #slot;

  constructor(person, entryId) {
    this.#prefix = `${PREFIX}${person}:${entryId}:`;
    this.#slot = `${this.#prefix}${Date.now()}-${Math.random()}`;
  }

  /** The copies that other editors left, the latest first. */
  others() {
    return keysFrom(this.#prefix)
      .filter((key) => key !== this.#slot)
      .map((key) => ({
        at: parseInt(key.split(":").at(-1)),
        ...JSON.parse(read(key)),
        key,
        text: read(key),
      }))
      .sort((a, b) => b.at - a.at);
  }

  /** Give whether it will outlast the page. */
  keep(copy) {
    const text = JSON.stringify({ ...copy, at: Date.now() });
    try {
      localStorage.setItem(this.#slot, text);
    } catch {
      unkept.set(this.#slot, text);
      return false;
    }
    unkept.delete(this.#slot);
    return true;
  }

  drop() {
    remove(this.#slot);
  }
}

export function dropCopy({ key, text }) {
  if (read(key) === text) remove(key); // else its tab is open, and has typed on
}

/** The manuscripts of this page that are open, or closed with text still to send, by entry. */
export const senders = new Map();

/** Send what waits. What has not gone in time stays in its copy. */
export function sendAll() {
  const sent = Promise.allSettled([...senders.values()].map((each) => each.flush()));
  return Promise.race([sent, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}

function remove(key) {
  unkept.delete(key);
  localStorage.removeItem(key);
}

addEventListener("online", sendAll);
// Leaving would lose what only this page holds.
addEventListener("beforeunload", (event) => unkept.size > 0 && event.preventDefault());
