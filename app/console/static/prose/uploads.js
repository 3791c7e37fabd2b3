// Files on their way into the text. Each holds its place there while the writer goes on.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { useState } from "preact/hooks";
import { upload } from "../lib/api.js";
import { Button, Field, html } from "../lib/ui.js";
import { ALT_HELP, element, shareAlt } from "./picture.js";
import { asBlock, escaped } from "./syntax.js";

class Arriving extends WidgetType {
  constructor(file) {
    super();
    this.file = file;
    this.bar = element("progress", { ariaLabel: `Uploading ${file.name}` });
    this.address = /^image\/(?!svg)/.test(file.type) ? URL.createObjectURL(file) : null;
  }

  toDOM(view) {
    const figure = element("div", { className: "md-picture arriving" });
    if (this.address)
      figure.append(
        element("img", { src: this.address, alt: "", onload: () => view.requestMeasure() }),
      );
    figure.append(element("small", { textContent: this.file.name }), this.bar);
    return figure;
  }
}

/** @type {import("@codemirror/state").StateEffectType<{ widget: Arriving, place: number }>} */
const began = StateEffect.define();
/** @type {import("@codemirror/state").StateEffectType<Arriving>} */
const ended = StateEffect.define();

/** What is typed at a file's place goes below it, and a file that came earlier goes above. */
export const uploadPlaces = StateField.define({
  create: () => [],
  update(places, { changes, effects }) {
    if (!places.length && !effects.length) return places;
    const done = places.findIndex(({ widget }) =>
      effects.some((each) => each.is(ended) && each.value === widget),
    );
    const moved = places.map(({ widget, place }, index) => ({
      widget,
      place: changes.mapPos(place, done >= 0 && index > done ? 1 : -1),
    }));
    return [
      ...moved.filter((_, index) => index !== done),
      ...effects.filter((each) => each.is(began)).map(({ value }) => value),
    ];
  },
  provide: (field) =>
    EditorView.decorations.compute([field], (state) => {
      const shown = state.field(field).map(({ widget, place }) => {
        const line = state.doc.lineAt(place);
        const [side, at] = place === line.from ? [-1, place] : [1, line.to];
        return Decoration.widget({ widget, block: true, side }).range(at);
      });
      return Decoration.set(shown, true);
    }),
});

/** At the end of a paragraph, the writer goes on below the file. Within one, they go on there. */
function makeRoom(view) {
  const { to } = view.state.selection.main;
  const line = view.state.doc.lineAt(to);
  if (to === line.to && line.length) {
    view.dispatch({ changes: { from: to, insert: "\n\n" }, selection: { anchor: to + 2 } });
  }
  return view.state.selection.main.to;
}

function arrive(view, widget, markdown) {
  const { state } = view;
  const { place } = state.field(uploadPlaces).find((each) => each.widget === widget);
  const block = markdown && asBlock(state, place, markdown);
  const { main } = state.selection;
  const isBelow = main.empty && main.from === state.doc.lineAt(place).from && main.from === place;
  // An empty line that was there already stands between the file and the cursor.
  const anchor = block ? block.start + markdown.length + 2 : place;
  view.dispatch({
    changes: block?.changes,
    effects: ended.of(widget),
    selection: isBelow ? { anchor } : undefined,
  });
  URL.revokeObjectURL(widget.address);
}

/** Gives `add(view, files)`, and the questions and failures that uploads have left. */
export function useUploads() {
  const [items, setItems] = useState([]);
  const note = (item) => setItems((all) => [...all, item]);

  async function add(view, files) {
    const place = makeRoom(view);
    const widgets = files.map((file) => new Arriving(file));
    view.dispatch({
      effects: widgets.map((widget) => began.of({ widget, place })),
      scrollIntoView: true,
    });
    view.focus();
    for (const widget of widgets) {
      const { file, bar } = widget;
      try {
        const { id, type, name } = await upload(file, (part) => (bar.value = part));
        const isPicture = type.startsWith("image/");
        arrive(view, widget, `${isPicture ? "![]" : `[${escaped(name)}]`}(media:${id})`);
        if (isPicture) note({ file, id });
      } catch (error) {
        arrive(view, widget, null);
        note({ file, error });
      }
    }
  }
  return { items, add, dismiss: (item) => setItems((all) => all.filter((each) => each !== item)) };
}

export function Uploads({ view, items, dismiss }) {
  function describe(event, item) {
    event.preventDefault();
    const alt = event.target.elements.alt.value.trim();
    const insert = escaped(alt);
    shareAlt(item.id, alt);
    const found = view.state.doc
      .toString()
      .matchAll(new RegExp(`!\\[\\]\\(media:${item.id}\\)`, "g"));
    view.dispatch({ changes: [...found].map(({ index }) => ({ from: index + 2, insert })) });
    dismiss(item);
    view.focus();
  }
  const row = (item) =>
    item.error
      ? html`<div key=${item} class="notice bad" role="alert">
          <span>${item.file.name} was not added. ${item.error.message}</span>
          <${Button} onClick=${() => dismiss(item)}>Dismiss<//>
        </div>`
      : html`<form key=${item} class="row" onSubmit=${(event) => describe(event, item)}>
          <${Field} label="Alt text for ${item.file.name}" name="alt" required autocomplete="off" dir="auto"
            placeholder=${ALT_HELP} />
          <button class="primary">Describe</button>
          <${Button} kind="quiet" onClick=${() => dismiss(item)}>Later<//>
        </form>`;
  return html`<div class="uploads stack" aria-live="polite">${items.map(row)}</div>`;
}
