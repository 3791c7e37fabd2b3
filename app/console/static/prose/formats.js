// Bold, headings, lists and their like. Each format has `isOn(state)` and `run(view)`.

import { EditorSelection } from "@codemirror/state";
import { enclosing } from "./syntax.js";

const PREFIX = /^(\s*)((?:#{1,6}|[-+*]|\d+[.)]|>)(?: |$))?/;

function selectedLines({ doc, selection: { main } }) {
  const first = doc.lineAt(main.from).number;
  const last = doc.lineAt(Math.max(main.from, main.to - 1)).number;
  return Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index));
}

/** Marks work only within a line's own text, and with no space on their inner side. */
function wrapped(state, mark, range) {
  return selectedLines(state).flatMap((line) => {
    const start = Math.max(range.from, line.from + line.text.match(PREFIX)[0].length);
    const text = state.sliceDoc(start, Math.max(start, Math.min(range.to, line.to)));
    if (!text.trim()) return [];
    const from = start + text.length - text.trimStart().length;
    return [from, from + text.trim().length].map((place) => ({ from: place, insert: mark }));
  });
}

function toggled(state, name, mark) {
  const { main } = state.selection;
  const node = enclosing(state, name);
  const before = state.sliceDoc(state.doc.lineAt(main.from).from, main.from);
  const isAtClosing = main.empty && state.sliceDoc(main.to, main.to + mark.length) === mark;
  if (isAtClosing && (node ? node.lastChild.from === main.to : before.endsWith(mark))) {
    // As in a word processor, the shortcut ends the format for what is typed next.
    if (node) return { selection: { anchor: node.to } };
    return { changes: { from: main.from - mark.length, to: main.to + mark.length } };
  }
  if (isAtClosing && before.endsWith(" ") && before.includes(mark) && !enclosing(state, name)) {
    const from = main.from - (before.length - before.trimEnd().length);
    const changes = [
      { from, insert: mark },
      { from: main.to, to: main.to + mark.length },
    ];
    return { changes, selection: { anchor: main.to + mark.length } };
  }
  if (node)
    return { changes: [node.firstChild, node.lastChild].map(({ from, to }) => ({ from, to })) };
  const word = main.empty && state.wordAt(main.from);
  if (main.empty && !(word?.from < main.from && main.to < word.to)) {
    return {
      changes: { from: main.from, insert: mark + mark },
      selection: { anchor: main.from + mark.length },
    };
  }
  return { changes: wrapped(state, mark, word || main) };
}

const inline = (name, mark) => ({
  isOn: (state) => Boolean(enclosing(state, name)),
  run: (view) => view.dispatch({ ...toggled(view.state, name, mark), userEvent: "input.format" }),
});

/** A format of whole lines, whose `prefixOf(index)` takes the place of any other. */
function lines(pattern, prefixOf) {
  function written(state) {
    const all = selectedLines(state);
    return all.filter(({ text }) => text.trim() || all.length === 1);
  }
  const isOn = (state) => written(state).every(({ text }) => pattern.test(text.trimStart()));
  function run(view) {
    const { state } = view;
    const wasOn = isOn(state);
    const changes = state.changes(
      written(state).map(({ from, text }, index) => {
        const [whole, indent] = text.match(PREFIX);
        if (!wasOn)
          return { from: from + indent.length, to: from + whole.length, insert: prefixOf(index) };
        // Without an empty line, what was an item would run on from the one above.
        const insert = from && state.doc.lineAt(from - 1).length ? "\n" : "";
        return { from, to: from + whole.length, insert };
      }),
    );
    const [anchor, head] = [state.selection.main.anchor, state.selection.main.head].map((place) =>
      changes.mapPos(place, 1),
    );
    view.dispatch({
      changes,
      selection: EditorSelection.single(anchor, head),
      userEvent: "input.format",
    });
  }
  return { isOn, run };
}

export const bold = inline("StrongEmphasis", "**");
export const italic = inline("Emphasis", "*");
export const struck = inline("Strikethrough", "~~");
export const code = inline("InlineCode", "`");
// The page's title is its only first-level heading, so the renderer moves these down.
export const heading = lines(/^# /, () => "# ");
export const subheading = lines(/^## /, () => "## ");
export const bullets = lines(/^[-+*] /, () => "- ");
export const numbers = lines(/^\d+[.)] /, (index) => `${index + 1}. `);
export const quote = lines(/^>/, () => "> ");
