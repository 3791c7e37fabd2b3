// Keys that do what they do in a word processor, where plain Markdown would surprise.

import { deleteMarkupBackward, insertNewlineContinueMarkup } from "@codemirror/lang-markdown";
import { EditorView, keymap } from "@codemirror/view";
import { enclosing, FENCE } from "./syntax.js";

const TYPING = { userEvent: "input.type", scrollIntoView: true };
const NOT_PROSE = ["ListItem", "Blockquote", "FencedCode", "CodeBlock", "Table", "CommentBlock"];
const SPANS = ["StrongEmphasis", "Emphasis", "Strikethrough", "InlineCode", "Link"];
/** In other blocks, each line is an item. */
const BLOCKS_OF_PROSE = ["", "callout", "quote"];

/** Whether the cursor is in running text, where readers get a single line end as a space. */
function isInProse(state) {
  const { number, text } = state.doc.lineAt(state.selection.main.from);
  if (!/^\s*[^\s|]/.test(text) || /^(:::|\$\$)/.test(text) || enclosing(state, ...NOT_PROSE))
    return false;
  for (let above = number - 1; above > 0; above--) {
    const fence = state.doc.line(above).text.match(FENCE);
    if (fence) return BLOCKS_OF_PROSE.includes(fence[1]) || /[^:]:{3,}\s*$/.test(fence[0]);
  }
  return true;
}

/** Bold and its like cannot reach across paragraphs, so they end at the cursor and start again. */
function partMarks(view) {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const [before, after] = [state.sliceDoc(line.from, head), state.sliceDoc(head, line.to)];
  const from = line.from + before.trimEnd().length;
  if (!empty || enclosing(state, "FencedCode", "CodeBlock")) return;
  // After a space, marks that are still being typed within do not parse.
  if (/^[*~`]+$/.test(after) && /[*~`][^*~`\s]/.test(before)) {
    const anchor = from + after.length;
    return view.dispatch({ changes: { from, to: head }, selection: { anchor } });
  }
  let [place, closing, opening] = [head, "", ""];
  for (let node = enclosing(state, ...SPANS); node; node = node.parent) {
    if (!SPANS.includes(node.name) || place <= node.from || place >= node.to) continue;
    const mark = state.sliceDoc(node.from, node.firstChild.to);
    if (place <= node.firstChild.to) place = node.from;
    else if (node.name === "Link" || place >= node.lastChild.from) place = node.to;
    else [closing, opening] = [closing + mark, mark + opening];
  }
  if (!closing) return view.dispatch({ selection: { anchor: place } });
  const [start, to] = place === head ? [from, line.to - after.trimStart().length] : [place, place];
  const changes = { from: start, to, insert: closing + opening };
  view.dispatch({ changes, selection: { anchor: start + closing.length } });
}

/** An empty item ends its list or quote. What follows needs an empty line. */
function endList(view) {
  const { state } = view;
  const { from, to, text } = state.doc.lineAt(state.selection.main.from);
  const isEmptyItem = /^([-+*]|\d+[.)]|>) $/.test(text) && state.selection.main.from === to;
  if (state.readOnly || !isEmptyItem || enclosing(state, "FencedCode")) return false;
  const insert = from && state.doc.lineAt(from - 1).length ? "\n" : "";
  const selection = { anchor: from + insert.length };
  view.dispatch({ changes: { from, to, insert }, selection }, TYPING);
  return true;
}

/** Texts in which Enter has just started a paragraph. A second one, from habit, adds nothing. */
const justParted = new WeakSet();

function newParagraph(view) {
  const { doc, selection, readOnly } = view.state;
  if (readOnly) return false;
  if (justParted.delete(doc) && selection.main.to === doc.lineAt(selection.main.from).from)
    return true;
  if (!endList(view)) {
    partMarks(view);
    if (!isInProse(view.state)) return insertNewlineContinueMarkup(view);
    view.dispatch(view.state.replaceSelection("\n\n"), TYPING);
  }
  justParted.add(view.state.doc);
  return true;
}

function newLine(view) {
  if (view.state.readOnly || !isInProse(view.state)) return false;
  view.dispatch(view.state.replaceSelection("  \n"), TYPING);
  return true;
}

/** A picture goes whole, since its marks are hidden. `edge` is where the cursor must be. */
const deletePicture = (edge) => (view) => {
  const { main } = view.state.selection;
  const node = enclosing(view.state, "Image");
  if (view.state.readOnly || !main.empty || node?.[edge] !== main.from) return false;
  view.dispatch({ changes: { from: node.from, to: node.to }, userEvent: "delete" });
  return true;
};

/** Left to itself, the browser carries the selection's look over as a style, which is forbidden. */
function typeOverSelection({ inputType, data, isComposing }, view) {
  const { state } = view;
  if (inputType !== "insertText" || !data || isComposing || state.selection.main.empty)
    return false;
  view.dispatch(state.replaceSelection(data), TYPING);
  return true;
}

export const writersKeys = [
  keymap.of([
    { key: "Enter", run: newParagraph, shift: newLine },
    ...[deletePicture("to"), endList, deleteMarkupBackward].map((run) => ({
      key: "Backspace",
      run,
    })),
    { key: "Delete", run: deletePicture("from") },
  ]),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
];
