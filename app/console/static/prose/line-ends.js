// The editor knows one line end. The stored text keeps its own, wherever no one has typed.

export const plain = (stored) => stored.replace(/\r\n?/g, "\n");

/** Where a place in the plain text is in the stored one. */
export function storedPlace(stored, place) {
  for (const { index } of stored.matchAll(/\r\n/g)) {
    if (index >= place) break;
    place++;
  }
  return place;
}

export const plainPlace = (stored, place) => plain(stored.slice(0, place)).length;

/**
 * The stored text after edits of the plain one. A new line ends as the first line does.
 * @param {string} stored
 * @param {{ from: number, to: number, insert: string }[]} edits In order, and apart.
 */
export function edited(stored, edits) {
  const lineEnd = stored.match(/\r\n?|\n/)?.[0] ?? "\n";
  // A lone CR must not join the LF that an edit brings next to it.
  const join = (a, b) => (b[0] === "\n" && a.at(-1) === "\r" ? `${a}\n${b}` : a + b);
  let [result, done] = ["", 0];
  for (const { from, to, insert } of edits) {
    result = join(result, stored.slice(done, storedPlace(stored, from)));
    result = join(result, insert.replaceAll("\n", lineEnd));
    done = storedPlace(stored, to);
  }
  return join(result, stored.slice(done));
}
