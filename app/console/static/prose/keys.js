// Keys that do what they do in a word processor, where plain Markdown would surprise.

import { deleteMarkupBackward, insertNewlineContinueMarkup } from "@codemirror/lang-markdown";
import { EditorView, keymap } from "@codemirror/view";
import { enclosing, FENCE } from "./syntax.js";

const TYPING = { userEvent: "input.type", scrollIntoView: true };
const NOT_PROSE = ["ListItem", "Blockquote", "FencedCode", "CodeBlock", "Table", "CommentBlock"];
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

/** Texts in which Enter has just started a paragraph. A second one, from habit, adds nothing. */
const justParted = new WeakSet();

function newParagraph(view) {
  const { state } = view;
  const { from, to, text } = state.doc.lineAt(state.selection.main.from);
  if (state.readOnly) return false;
  if (justParted.delete(state.doc) && state.selection.main.to === from) return true;
  const isEmptyItem = /^([-+*]|\d+[.)]|>) $/.test(text) && !enclosing(state, "FencedCode");
  if (isEmptyItem) {
    view.dispatch({ changes: { from, to, insert: "\n" }, selection: { anchor: from + 1 } }, TYPING);
  } else if (isInProse(state)) view.dispatch(state.replaceSelection("\n\n"), TYPING);
  else return insertNewlineContinueMarkup(view);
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
    { key: "Backspace", run: (view) => deletePicture("to")(view) || deleteMarkupBackward(view) },
    { key: "Delete", run: deletePicture("from") },
  ]),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
];
