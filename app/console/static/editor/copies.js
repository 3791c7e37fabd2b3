// The browser's copies of text that the server does not have yet.
//
// Each open editor has a slot of its own, so that no tab overwrites another's text.

/** Copies that storage had no room for. They last as long as the page. */
const unkept = new Map();

const read = (key) => unkept.get(key) ?? localStorage.getItem(key);

export class Copies {
  #prefix;
  #slot;
  #inherited = {};

  constructor(person, entryId) {
    this.#prefix = `masthead:copy:${person}:${entryId}:`;
    this.#slot = `${this.#prefix}${Date.now()}-${Math.random()}`;
  }

  /** The latest copy that another editor left. It stays until this one has its text safe. */
  inherit() {
    const keys = [...Object.keys(localStorage), ...unkept.keys()];
    const key = keys.filter((each) => each.startsWith(this.#prefix)).sort().at(-1);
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
