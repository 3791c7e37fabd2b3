// What the library and its chooser share.

import { useState } from "preact/hooks";
import { upload } from "../lib/api.js";
import { local } from "../lib/files.js";
import { usePages, useSettled } from "../lib/hooks.js";
import { Field, html, Problem } from "../lib/ui.js";

const LIBRARY = `query Library($text: String, $type: String, $unused: Boolean, $after: String) {
  page: mediaLibrary(text: $text, type: $type, unused: $unused, first: 36, after: $after) {
    nodes { id name type bytes alt isPublic previewUrl(width: 320) }
    pageInfo { ...Page }
  }
}`;

export function useLibrary({ text = "", type = "", unused = false }) {
  return usePages(LIBRARY, {
    text: useSettled(text).trim() || null,
    type: type || null,
    unused: unused || null,
  });
}

export const isPicture = ({ type }) => Boolean(type?.startsWith("image/"));

export const Thumbnail = ({ file }) =>
  isPicture(file)
    ? html`<img class="thumbnail" src=${local(file.previewUrl)} alt="" loading="lazy" />`
    : html`<span class="thumbnail" aria-hidden="true">${file.name?.split(".").at(-1).slice(0, 5)}</span>`;

/** Gives `add(files)`, which stores them one by one, and `state`, which shows how that goes. */
export function useUploader(onStored) {
  const [sending, setSending] = useState(null);
  const [failures, setFailures] = useState([]);
  async function add(files) {
    setFailures([]);
    for (const file of [...files]) {
      setSending({ file, part: 0 });
      try {
        await onStored(await upload(file, (part) => setSending({ file, part })));
      } catch ({ message }) {
        setFailures((all) => [...all, { message: `${file.name} was not added. ${message}` }]);
      }
    }
    setSending(null);
  }
  const state = [
    sending &&
      html`<label class="row">Uploading ${sending.file.name}<progress value=${sending.part} /></label>`,
    failures.map((error) => html`<${Problem} error=${error} />`),
  ];
  return { add, state };
}

export function FileInput({ onFiles, ...rest }) {
  function choose({ target }) {
    onFiles([...target.files]);
    target.value = "";
  }
  return html`<${Field} type="file" onChange=${choose} ...${rest} />`;
}
