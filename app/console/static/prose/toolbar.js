// The buttons above a text, and their shortcuts.

import { redo, undo } from "@codemirror/commands";
import { useEffect, useState } from "preact/hooks";
import { html } from "../lib/ui.js";
import { chooseBlock } from "./blocks.js";
import * as formats from "./formats.js";
import { editLink } from "./links.js";
import { describePicture } from "./picture.js";
import { enclosing } from "./syntax.js";

const IS_APPLE = /Mac|iP/.test(navigator.platform);
const linkOrPicture = (view) =>
  enclosing(view.state, "Image") ? describePicture(view) : editLink(view);

/**
 * `icon` is a path in a square of 16. Only a body has the tools that are `forBody`.
 * @type {{ label: string, key?: string, icon: string, forBody?: boolean,
 *   run?: (view: any) => unknown, isOn?: (state: any) => boolean }[]}
 */
const TOOLS = [
  {
    label: "Bold",
    key: "Mod-b",
    icon: "M4.5 8h4a2.5 2.5 0 0 0 0-5h-4v10h4.5a2.5 2.5 0 0 0 0-5",
    ...formats.bold,
  },
  { label: "Italic", key: "Mod-i", icon: "M7 3h5M4 13h5M9.5 3l-3 10", ...formats.italic },
  {
    label: "Strikethrough",
    key: "Mod-Shift-x",
    icon: "M2 8h12M11 4C9 2 4 3 5 6M5 12c2 2 7 1 6-2",
    ...formats.struck,
  },
  {
    label: "Code",
    key: "Mod-e",
    icon: "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5",
    ...formats.code,
  },
  {
    label: "Link",
    key: "Mod-k",
    icon: "M6.5 5H5a3 3 0 0 0 0 6h1.5M9.5 5H11a3 3 0 0 1 0 6H9.5M5.5 8h5",
    run: linkOrPicture,
  },
  { label: "Heading", key: "Mod-Alt-1", icon: "M4 3v10M12 3v10M4 8h8", ...formats.heading },
  {
    label: "Subheading",
    key: "Mod-Alt-2",
    icon: "M2 5v8M7.5 5v8M2 9h5.5M11 9.5c1-1.5 3-.5 2.5 1L11 13h3",
    ...formats.subheading,
  },
  {
    label: "Bulleted list",
    key: "Mod-Shift-8",
    icon: "M6 4h8M6 8h8M6 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
    ...formats.bullets,
  },
  {
    label: "Numbered list",
    key: "Mod-Shift-7",
    icon: "M7 4.5h7M7 11.5h7M2 3l1.2-.7V6.5M2 10c1-1 2.5 0 1.5 1.2L2 13.5h2.3",
    ...formats.numbers,
  },
  { label: "Quote", key: "Mod-Shift-9", icon: "M3 3v10M7 5h7M7 8h7M7 11h4", ...formats.quote },
  { label: "Picture", icon: "M2 3h12v10H2zM2 11l3.5-3.5L11 13M10.5 6.5h.1", forBody: true },
  {
    label: "Insert a block",
    key: "Mod-/",
    icon: "M2.5 2.5h11v11h-11zM8 5.5v5M5.5 8h5",
    run: chooseBlock,
    forBody: true,
  },
  { label: "Undo", icon: "M5 3 2 6l3 3M2 6h8a3.5 3.5 0 0 1 0 7H7", run: undo, forBody: true },
  { label: "Redo", icon: "m11 3 3 3-3 3M14 6H6a3.5 3.5 0 0 0 0 7h3", run: redo, forBody: true },
];

const toolsFor = (isBody) => TOOLS.filter(({ forBody }) => isBody || !forBody);

export const shortcuts = (isBody) =>
  toolsFor(isBody)
    .filter(({ key }) => key)
    .map(({ key, run }) => ({
      key,
      run(view) {
        if (!view.state.readOnly) run(view);
        return true;
      },
    }));

const spelled = (key) =>
  key.replace("Mod", IS_APPLE ? "⌘" : "Ctrl").replace(/.$/, (last) => last.toUpperCase());

/** It is one stop for the Tab key, and the arrow keys move within it. */
export function Toolbar({ prose, label, isBody, onPicture }) {
  const tools = toolsFor(isBody);
  const [current, setCurrent] = useState(0);
  const [pressed, setPressed] = useState("");
  useEffect(
    () =>
      prose.watch(() =>
        setPressed(tools.map(({ isOn }) => Number(isOn?.(prose.view.state) ?? 0)).join("")),
      ),
    [],
  );
  function onKeyDown(event) {
    const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    [...event.currentTarget.children].at(next % tools.length).focus();
  }
  function use({ run = onPicture }) {
    prose.view.focus();
    run(prose.view);
  }
  const button = (tool, index) => html`<button type="button" aria-label=${tool.label}
    title=${tool.key ? `${tool.label} (${spelled(tool.key)})` : tool.label}
    aria-pressed=${tool.isOn && pressed[index] === "1"} tabindex=${index === current ? 0 : -1}
    onFocus=${() => setCurrent(index)} onMouseDown=${(event) => event.preventDefault()}
    onClick=${() => use(tool)}
  ><svg viewBox="0 0 16 16" aria-hidden="true"><path d=${tool.icon} /></svg></button>`;
  return html`<div class="toolbar" role="toolbar" aria-label="Formatting of ${label}" onKeyDown=${onKeyDown}>
    ${tools.map(button)}
  </div>`;
}
