// Shows Markdown as styled text. Its marks appear only while the cursor is at them.

import { syntaxTree } from "@codemirror/language";
import { Decoration, ViewPlugin, WidgetType } from "@codemirror/view";
import { words } from "../lib/ui.js";
import { element, Picture } from "./picture.js";
import { FENCE, partsOfLink, unescaped } from "./syntax.js";

const SPANS = { StrongEmphasis: "strong", Emphasis: "em", Strikethrough: "s", InlineCode: "code" };
const LINES = {
  Blockquote: "md-quote",
  FencedCode: "md-code",
  CodeBlock: "md-code",
  Table: "md-code",
  CommentBlock: "md-note",
  HorizontalRule: "md-rule",
};
const HIDDEN = Decoration.replace({});
const FAINT = Decoration.mark({ class: "md-mark" });
const LINK = Decoration.mark({ class: "md-link" });
const OWN_DIRECTION = Decoration.line({ attributes: { dir: "auto" } });

/** Plain words in place of marks. */
class Label extends WidgetType {
  constructor(text) {
    super();
    this.text = text;
  }

  eq(other) {
    return other.text === this.text;
  }

  ignoreEvent() {
    return false;
  }

  toDOM() {
    return element("span", { className: "md-label", textContent: this.text });
  }
}

const label = (text) => Decoration.replace({ widget: new Label(text) });
const BULLET = label("•");

/** `:::callout{tone=tip title="Look up"}` reads "Callout · tip · Look up". */
function fenceInWords(name, attributes = "") {
  const values = [...attributes.matchAll(/=(?:"((?:\\.|[^"\\])*)"|([^\s}]+))/g)]
    .map(([, quoted, bare]) => unescaped(quoted ?? bare))
    .filter((value) => !value.startsWith("med_"));
  return name ? [words(name), ...values].join(" · ") : "End";
}

/** @param {import("@codemirror/view").EditorView} view */
function decorations(view) {
  const { state, viewport } = view;
  const { doc, selection } = state;
  const found = [];
  const isAt = ({ from, to }) =>
    view.hasFocus && selection.main.from <= to && selection.main.to >= from;
  const add = (decoration, from, to) => from < to && found.push(decoration.range(from, to));
  // Hiding a line break would change the layout, which only a state field may do.
  const mark = (from, to, owner) =>
    add(isAt(owner) || doc.lineAt(from).to < to ? FAINT : HIDDEN, from, to);
  function* linesOf({ from, to }) {
    for (let at = Math.max(from, viewport.from); at <= Math.min(to, viewport.to); ) {
      const line = doc.lineAt(at);
      yield line;
      at = line.to + 1;
    }
  }
  function styleLines(range, name) {
    for (const { from } of linesOf(range)) found.push(Decoration.line({ class: name }).range(from));
  }

  function link(node) {
    const parts = partsOfLink(state, node);
    if (!parts) return;
    if (node.name === "Image") {
      const widget = new Picture(parts.address, unescaped(state.sliceDoc(parts.from, parts.to)));
      mark(node.from, node.to, { from: node.from + 1, to: node.to - 1 });
      found.push(Decoration.widget({ widget, side: -1 }).range(node.to));
      return false;
    }
    if (parts.from === parts.to) return;
    mark(node.from, parts.from, node);
    add(LINK, parts.from, parts.to);
    mark(parts.to, node.to, node);
  }

  /** @param {import("@lezer/common").SyntaxNodeRef} reference */
  function enter({ name, from, to, node }) {
    const level = name.match(/Heading(\d)$/)?.[1];
    const withSpace = to + Number(state.sliceDoc(to, to + 1) === " ");
    if (name === "Link" || name === "Image") return link(node);
    if (level) styleLines(node, `md-heading md-h${level}`);
    else if (name in LINES) styleLines(node, LINES[name]);
    else if (name in SPANS) add(Decoration.mark({ tagName: SPANS[name] }), from, to);
    else if (name.endsWith("Mark") && node.parent.name in SPANS) mark(from, to, node.parent);
    else if (name === "Escape") mark(from, from + 1, node);
    else if (name === "QuoteMark" || (name === "HeaderMark" && node.parent.name.startsWith("ATX")))
      mark(from, withSpace, doc.lineAt(from));
    else if (name === "ListMark")
      add(node.matchContext(["BulletList", "ListItem"]) ? BULLET : FAINT, from, to);
    else if (name === "URL" && node.parent.name !== "Link") add(LINK, from, to);
    else if (["CodeMark", "HeaderMark", "TableDelimiter", "Comment"].includes(name))
      add(FAINT, from, to);
  }

  syntaxTree(state).iterate({ ...viewport, enter });
  for (const line of linesOf(viewport)) {
    found.push(OWN_DIRECTION.range(line.from));
    const fence = line.text.match(FENCE);
    if (!fence || syntaxTree(state).resolveInner(line.from, 1).name === "CodeText") continue;
    styleLines(line, "md-block");
    if (!isAt(line)) add(label(fenceInWords(fence[1], fence[2])), line.from, line.to);
  }
  return Decoration.set(found, true);
}

export const styling = ViewPlugin.define(
  (view) => ({
    decorations: decorations(view),
    update(change) {
      const isParsed = syntaxTree(change.state) !== syntaxTree(change.startState);
      if (
        isParsed ||
        change.docChanged ||
        change.viewportChanged ||
        change.selectionSet ||
        change.focusChanged
      ) {
        this.decorations = decorations(change.view);
      }
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);
