// A Markdown text in CodeMirror. The text is the truth: styling only changes how it looks.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { diff } from "@codemirror/merge";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { writersKeys } from "./keys.js";
import { edited, plain, plainPlace, storedPlace } from "./line-ends.js";
import { styling } from "./styling.js";

export class Prose {
  #stored;
  #settings = new Compartment();
  #watchers = new Set();

  /** @param {{ text: string, onText: (text: string) => void, hint: string, extensions: any[] }} options */
  constructor({ text, onText, hint, extensions }) {
    this.#stored = text;
    this.view = new EditorView({
      doc: plain(text),
      extensions: [
        extensions,
        markdownLanguage,
        styling,
        history(),
        placeholder(hint),
        writersKeys,
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.perLineTextDirection.of(true),
        this.#settings.of([]),
      ],
      dispatchTransactions: (transactions, view) => {
        view.update(transactions);
        for (const each of transactions) {
          if (each.docChanged && !each.annotation(Transaction.remote))
            onText(this.#apply(each.changes));
        }
        for (const watcher of this.#watchers) watcher();
      },
    });
  }

  /** What is selected. `from` and `to` count UTF-16 units of the stored text. */
  get selection() {
    const { main } = this.view.state.selection;
    const [from, to] = [main.from, main.to].map((place) => storedPlace(this.#stored, place));
    return { from, to, text: this.#stored.slice(from, to) };
  }

  /** Select a passage, given as `selection` gives it, and bring it into view. */
  select(from, to = from) {
    const [anchor, head] = [from, to].map((place) => plainPlace(this.#stored, place));
    this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.view.focus();
  }

  /** Call `watcher` after each change of the text or the selection. Returns a way to stop. */
  watch(watcher) {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** Take a text from elsewhere as small edits, which keep the cursor and are not undone by Undo. */
  show(text) {
    if (text === this.#stored) return;
    const next = plain(text);
    const changes = diff(plain(this.#stored), next, { timeout: 200 }).map((each) => ({
      from: each.fromA,
      to: each.toA,
      insert: next.slice(each.fromB, each.toB),
    }));
    this.#stored = text;
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    this.view.dispatch({ changes, annotations });
  }

  configure({ label, readonly, describedBy }) {
    const attributes = { "aria-label": label, "aria-describedby": describedBy, tabindex: "0" };
    const asInProse = { spellcheck: "true", autocorrect: "on", autocapitalize: "sentences" };
    this.view.dispatch({
      effects: this.#settings.reconfigure([
        EditorState.readOnly.of(readonly),
        EditorView.editable.of(!readonly),
        EditorView.contentAttributes.of({ ...attributes, ...asInProse }),
      ]),
    });
  }

  #apply(changes) {
    const edits = [];
    changes.iterChanges((from, to, _from, _to, text) =>
      edits.push({ from, to, insert: text.toString() }),
    );
    this.#stored = edited(this.#stored, edits);
    return this.#stored;
  }
}
