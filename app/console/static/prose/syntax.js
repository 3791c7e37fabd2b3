// Reading and writing small pieces of Markdown.

import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";

/** A line that opens or closes a block, with the name and the attributes. */
export const FENCE = /^:{3,}(\w*)(\{.*\})?(?::{3,})?\s*$/;

/** Plain text, written so that it stays plain within a line. */
export const escaped = (text) => text.replace(/[\\[\]<>*_`&~$]|:(?=::)/g, "\\$&");

export const unescaped = (text) => text.replace(/\\([!-/:-@[-`{-~])/g, "$1");

/** An address as a link's destination. */
export const destination = (address) =>
  address.replace(
    /[\s()<>\\]/g,
    (each) => ({ "(": "%28", ")": "%29" })[each] ?? encodeURIComponent(each),
  );

/** The innermost node with one of these names that holds the selection. */
export function enclosing(state, ...names) {
  const { from, to } = state.selection.main;
  const tree = ensureSyntaxTree(state, to, 20) ?? syntaxTree(state);
  for (const side of /** @type {const} */ ([1, -1])) {
    for (let node = tree.resolveInner(from, side); node; node = node.parent) {
      if (names.includes(node.name) && node.to >= to) return node;
    }
  }
}

/** The place of a link's or a picture's text, and its address. Nothing for one that has none. */
export function partsOfLink(state, node) {
  const [opening, closing, bracket] = node.getChildren("LinkMark");
  const address = bracket && node.getChildren("URL").find(({ from }) => from >= bracket.to);
  return (
    address && {
      from: opening.to,
      to: closing.from,
      address: state.sliceDoc(address.from, address.to),
    }
  );
}

/** The change that puts a block at a place, with empty lines around it, and where the block starts. */
export function asBlock(state, place, block) {
  const line = state.doc.lineAt(place);
  const from = place === line.from ? place : line.to;
  const before = state.sliceDoc(Math.max(0, from - 2), from).match(/\n*$/)[0].length;
  const after = state.sliceDoc(from, from + 2).match(/^\n*/)[0].length;
  const lead = "\n".repeat(before === from ? 0 : 2 - before);
  return {
    changes: { from, insert: lead + block + "\n".repeat(2 - after) },
    start: from + lead.length,
  };
}
