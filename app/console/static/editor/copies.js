// The browser's copies of text that the server does not have yet.
//
// Each open editor has a slot of its own, so that no tab overwrites another's text.

import { graphql } from "../lib/api.js";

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
  return (await graphql("query($id: ID!) { wasPurged(entryId: $id) }", { id })).wasPurged;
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
  #inherited = {};

  constructor(person, entryId) {
    this.#prefix = `${PREFIX}${person}:${entryId}:`;
    this.#slot = `${this.#prefix}${Date.now()}-${Math.random()}`;
  }

  /** The latest copy that another editor left. It stays until this one has its text safe. */
  inherit() {
    const key = keysFrom(this.#prefix).sort().at(-1);
    this.#inherited = { key, text: key && read(key) };
    return JSON.parse(this.#inherited.text ?? null);
  }

  /** Give whether it will outlast the page. */
  keep(copy) {
    const text = JSON.stringify(copy);
    try {
      localStorage.setItem(this.#slot, text);
    } catch {
      unkept.set(this.#slot, text);
      return false;
    }
    unkept.delete(this.#slot);
    this.#dropInherited();
    return true;
  }

  drop() {
    remove(this.#slot);
    this.#dropInherited();
  }

  #dropInherited() {
    const { key, text } = this.#inherited;
    if (key && read(key) === text) remove(key); // else its tab is open, and has typed on
    this.#inherited = {};
  }
}

function remove(key) {
  unkept.delete(key);
  localStorage.removeItem(key);
}

// Leaving would lose what only this page holds.
addEventListener("beforeunload", (event) => unkept.size > 0 && event.preventDefault());
