// A picture as it shows within the text, and the dialog for its alt text.

import { WidgetType } from "@codemirror/view";
import { ask } from "../lib/dialogs.js";
import { describeFile, fileOf, local } from "../lib/files.js";
import { Field, html, toast } from "../lib/ui.js";
import { enclosing, escaped, partsOfLink, unescaped } from "./syntax.js";

export const ALT_HELP = "Say what it shows, for those who cannot see it.";

export const element = (name, properties) =>
  Object.assign(document.createElement(name), properties);

export class Picture extends WidgetType {
  constructor(address, alt) {
    super();
    this.address = address;
    this.alt = alt;
  }

  eq(other) {
    return other.address === this.address && other.alt === this.alt;
  }

  toDOM(view) {
    const image = element("img", { alt: "", onload: () => view.requestMeasure() });
    const caption = element("small", {
      textContent: this.alt || "No alt text. Click to describe it.",
    });
    const figure = element("span", { className: "md-picture" });
    figure.append(image, caption);
    figure.onclick = () => {
      view.dispatch({ selection: { anchor: view.posAtDOM(figure) } });
      if (!view.state.readOnly) describePicture(view);
    };
    if (this.address.startsWith("https:")) image.src = this.address;
    if (this.address.startsWith("media:")) {
      fileOf(this.address.slice("media:".length)).then(
        ({ type, previewUrl, alt }) => {
          if (type?.startsWith("image/")) image.src = local(previewUrl);
          if (alt && !this.alt) caption.textContent = alt;
        },
        ({ message }) => (caption.textContent = message),
      );
    }
    return figure;
  }
}

/** The text has it either way. Someone else's file may not be the writer's to change. */
export const shareAlt = (id, alt) =>
  describeFile(id, alt).catch(({ code, message }) => {
    if (code !== "auth.forbidden") toast(`The library did not get the alt text. ${message}`, "bad");
  });

/** Ask for the alt text of the picture at the cursor. */
export async function describePicture(view) {
  function atCursor() {
    const node = enclosing(view.state, "Image");
    const parts = node && partsOfLink(view.state, node);
    if (!parts) throw new Error("The picture is no longer in the text.");
    return parts;
  }
  const { from, to } = atCursor();
  await ask({
    title: "Describe the picture",
    action: "Describe",
    body: html`<${Field} label="Alt text" name="alt" dir="auto" autocomplete="off" help=${ALT_HELP}
      defaultValue=${unescaped(view.state.sliceDoc(from, to))} />`,
    run({ alt }) {
      const { from, to, address } = atCursor(); // a colleague's change may have moved it
      view.dispatch({ changes: { from, to, insert: escaped(alt.trim()) } });
      if (address.startsWith("media:")) shareAlt(address.slice("media:".length), alt.trim());
    },
  });
  view.focus();
}
