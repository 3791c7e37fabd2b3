// A Markdown text with its toolbar: an entry's body, or a field.

import { EditorView, keymap } from "@codemirror/view";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, html, toast } from "../lib/ui.js";
import { fromHtml } from "./paste.js";
import { Prose } from "./prose.js";
import { asBlock, destination, enclosing } from "./syntax.js";
import { shortcuts, Toolbar } from "./toolbar.js";
import { uploadPlaces, Uploads, useUploads } from "./uploads.js";

/** The selection of a `Prose`, kept current. */
export function useSelection(prose) {
  const [selection, setSelection] = useState(prose.selection);
  useEffect(() => prose.watch(() => setSelection(prose.selection)), [prose]);
  return selection;
}

function pasteText(view, clipboard) {
  const { state } = view;
  const { from, to } = state.selection.main;
  const isFromCode = clipboard.types.includes("vscode-editor-data");
  if (isFromCode || enclosing(state, "FencedCode", "CodeBlock", "InlineCode")) return false;
  const [text, selected] = [clipboard.getData("text/plain").trim(), state.sliceDoc(from, to)];
  const isOnWords = /^[^\n]+$/.test(selected) && !enclosing(state, "Link", "Image", "URL");
  const { markdown, lost } =
    isOnWords && /^https?:\/\/\S+$/.test(text)
      ? { markdown: `[${selected}](${destination(text)})`, lost: 0 }
      : fromHtml(clipboard.getData("text/html"));
  if (lost)
    toast(
      `${count(lost, "picture")} could not be pasted with the text. Add each as a file.`,
      "bad",
    );
  if (!markdown) return false;
  const options = { userEvent: "input.paste", scrollIntoView: true };
  // A heading or a list is one only at the start of a line.
  if (
    from === to &&
    from > state.doc.lineAt(from).from &&
    /^(#|[->|] |\d+\. |```)/.test(markdown)
  ) {
    const { changes, start } = asBlock(state, from, markdown);
    view.dispatch({ changes, selection: { anchor: start + markdown.length }, ...options });
  } else view.dispatch(state.replaceSelection(markdown), options);
  return true;
}

/** `addFiles` is absent where the text takes none. */
function clipboardHandlers(addFiles) {
  function takeFiles(view, files) {
    if (addFiles) addFiles(view, [...files]);
    else toast("Only the body takes files.", "bad");
    return true;
  }
  return EditorView.domEventHandlers({
    paste({ clipboardData: data }, view) {
      if (view.state.readOnly) return false;
      // A word processor puts a picture of the copied text beside the text itself.
      const isText = data.types.includes("text/plain") && data.types.includes("text/html");
      return data.files.length && !isText ? takeFiles(view, data.files) : pasteText(view, data);
    },
    drop({ dataTransfer: { files }, clientX: x, clientY: y }, view) {
      if (view.state.readOnly || !files.length) return false;
      view.dispatch({ selection: { anchor: view.posAtCoords({ x, y }, false) } });
      return takeFiles(view, files);
    },
  });
}

/** `onProse` gets the `Prose`, through which others read and set the selection. */
export function TextEditor({
  label,
  value,
  onValue,
  hint = "",
  readonly = false,
  isBody = false,
  describedBy = "",
  onProse = null,
}) {
  const [host, chooser, latest] = [useRef(null), useRef(null), useRef(null)];
  latest.current = onValue;
  const uploads = useUploads();
  const prose = useMemo(() => {
    const extensions = [
      keymap.of(shortcuts(isBody)),
      clipboardHandlers(isBody && uploads.add),
      uploadPlaces,
    ];
    return new Prose({ text: value, hint, extensions, onText: (text) => latest.current(text) });
  }, []);
  useLayoutEffect(() => {
    host.current.append(prose.view.dom);
    onProse?.(prose);
    return () => prose.view.destroy();
  }, []);
  useLayoutEffect(
    () => prose.configure({ label, readonly, describedBy }),
    [label, readonly, describedBy],
  );
  useLayoutEffect(() => prose.show(value), [value]);

  function choose({ target }) {
    uploads.add(prose.view, [...target.files]);
    target.value = "";
  }
  const toolbar = useMemo(
    () =>
      html`<${Toolbar} prose=${prose} label=${label} isBody=${isBody} onPicture=${() => chooser.current.click()} />`,
    [label],
  );
  return html`<div class="prose">
    ${!readonly && toolbar}
    <div class="text" ref=${host}></div>
    ${isBody && html`<input ref=${chooser} type="file" multiple hidden aria-label="Add pictures" onChange=${choose} />`}
    <${Uploads} view=${prose.view} ...${uploads} />
  </div>`;
}
