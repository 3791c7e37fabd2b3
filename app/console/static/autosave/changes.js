// Comparing the contents of an entry, value by value.

import { combined } from "./splices.js";

/** The fields of the fragment `Text`. */
const KEYS = [
  "title",
  "slug",
  "summary",
  "body",
  "fields",
  "terms",
  "citations",
  "canonicalUrl",
  "category",
  "sensitive",
  "noindex",
  "expiresAt",
  "unsupportedClaims",
];

export const contentOf = (source) => Object.fromEntries(KEYS.map((key) => [key, source[key]]));

export const same = (a, b) =>
  a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));

/** The values of `content` that differ from those of `base`. */
export const changes = (base, content) =>
  Object.fromEntries(Object.entries(content).filter(([key, value]) => !same(value, base[key])));

export const differ = (a, b) => Object.keys(changes(a, b)).length > 0;

/** Whether the server's content is what was sent, where an empty slug asks it for one. */
export const cameFrom = (stored, sent) =>
  !differ(stored, { ...sent, slug: sent.slug ?? stored.slug });

/**
 * What was typed during a save, on top of the revision that the save made. Without a merge, that
 * differs from `sent` only by the server's spelling. Undefined if the typing touches a merged part.
 */
export function rebased(sent, typed, saved, wasMerged) {
  const result = { ...saved };
  for (const [key, value] of Object.entries(changes(sent, typed))) {
    if (!wasMerged || same(sent[key], saved[key])) result[key] = value;
    else result[key] = key === "body" ? combined(sent.body, value, saved.body) : undefined;
    if (result[key] === undefined) return;
  }
  return result;
}
