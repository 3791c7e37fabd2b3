// What the editor takes from CodeMirror. The page's import map leads each package's name here.

export { defaultKeymap, history, historyKeymap, redo, undo } from "@codemirror/commands";
export {
  deleteMarkupBackward,
  insertNewlineContinueMarkup,
  markdownLanguage,
} from "@codemirror/lang-markdown";
export { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
export { diff } from "@codemirror/merge";
export {
  Compartment,
  EditorSelection,
  EditorState,
  StateEffect,
  StateField,
  Transaction,
} from "@codemirror/state";
export {
  Decoration,
  EditorView,
  keymap,
  placeholder,
  ViewPlugin,
  WidgetType,
} from "@codemirror/view";
