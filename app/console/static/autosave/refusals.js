// Values that the server will not take. They wait in their fields while the rest is saved.

import { same } from "./changes.js";

/** `fields.steps[1].text` is `["fields", "steps", "1", "text"]`. */
export const partsOf = (path) => path.split(/[.[\]]+/).filter(Boolean);

const valueAt = (content, parts) => parts.reduce((value, part) => value?.[part], content);

export class Refusals {
  #byPath = new Map();

  /**
   * Give whether the error is about values that were `sent`. Those that even a draft may not hold
   * are `withheld` from it.
   */
  note(error, sent, withheld) {
    const own = (error.problems ?? [error]).flatMap(({ field, message, advice }) => {
      const path = field?.replace(/^content\./, "") ?? "";
      const parts = partsOf(path);
      if (!(parts[0] in sent)) return [];
      const value = valueAt(sent, parts);
      return [{ path, parts, value, withheld, message: advice ?? message }];
    });
    for (const refusal of own) this.#byPath.set(refusal.path, refusal);
    return own.length > 0;
  }

  /** Those that still stand in `content`. */
  in(content) {
    return [...this.#byPath.values()].filter(({ parts, value }) =>
      same(value, valueAt(content, parts)),
    );
  }

  /** `content`, with the values of `accepted` for those that are withheld. */
  without(content, accepted) {
    const keys = this.in(content).flatMap(({ parts, withheld }) => (withheld ? [parts[0]] : []));
    return { ...content, ...Object.fromEntries(keys.map((key) => [key, accepted[key]])) };
  }

  /** The server may take a value later, as when a slug has become free. */
  clear() {
    this.#byPath.clear();
  }
}
