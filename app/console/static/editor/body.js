// The text area. A change from elsewhere arrives as an edit, so the writer keeps their place.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../lib/ui.js";
import { Pictures, usePictures } from "./pictures.js";
import { carried, spliceOf } from "./places.js";

export function Body({ manuscript, readonly }) {
  const area = useRef(null);
  const shown = useRef();
  const isArriving = useRef(false);
  const { body } = manuscript.content;
  const pictures = usePictures(manuscript, area);

  useLayoutEffect(() => {
    if (body === shown.current) return;
    isArriving.current = true;
    if (shown.current === undefined) area.current.value = body;
    else change(area.current, body.replace(/\r\n?/g, "\n"));
    isArriving.current = false;
    shown.current = body;
  }, [body]);

  function onInput({ target }) {
    if (isArriving.current) return;
    shown.current = target.value;
    manuscript.edit({ body: target.value });
  }
  function take(event, { files, types }) {
    // A word processor puts a picture of the copied text beside the text itself.
    const isText =
      event.type === "paste" && types.includes("text/plain") && types.includes("text/html");
    if (readonly || !files.length || isText) return;
    event.preventDefault();
    pictures.add([...files]);
  }
  return html`
    <textarea ref=${area} aria-label="Body" placeholder="Write in Markdown…" dir="auto"
      readonly=${readonly} onInput=${onInput}
      onPaste=${(event) => take(event, event.clipboardData)}
      onDrop=${(event) => take(event, event.dataTransfer)}
      onDragOver=${(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
    ></textarea>
    ${!readonly && html`<${Pictures} ...${pictures} />`}
  `;
}

function change(area, next) {
  const { value: old, selectionStart, selectionEnd, selectionDirection, scrollTop } = area;
  if (old === next) return;
  const { start, end, text } = spliceOf(old, next);
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  area.focus({ preventScroll: true });
  // Only this command keeps the browser's undo history, and it acts on whatever has the focus.
  if (document.activeElement === area) {
    area.setSelectionRange(start, end);
    document.execCommand(text ? "insertText" : "delete", false, text);
  }
  if (area.value !== next) area.value = next;
  const [from, to] = [selectionStart, selectionEnd].map((place) => carried(old, next, place));
  area.setSelectionRange(from, to, selectionDirection);
  area.scrollTop = scrollTop;
  if (focused === document.body) area.blur();
  else focused.focus({ preventScroll: true });
}
