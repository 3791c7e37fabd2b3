// Choosing files from the library, for a body or a field.

import { useEffect, useState } from "preact/hooks";
import { ask } from "../lib/dialogs.js";
import { fileOf } from "../lib/files.js";
import { Button, count, Empty, Field, html, Loaded, More } from "../lib/ui.js";
import { FileInput, Thumbnail, useLibrary, useUploader } from "./parts.js";

function Chooser({ type, several, onChosen }) {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState([]);
  onChosen(chosen);
  const library = useLibrary({ text, type });
  const isChosen = (file) => chosen.some(({ id }) => id === file.id);
  const add = (file) => setChosen((all) => (several ? [...all, file] : [file]));
  const toggle = (file) =>
    isChosen(file) ? setChosen(chosen.filter(({ id }) => id !== file.id)) : add(file);
  const uploader = useUploader(async (file) => {
    add(file);
    await library.reload();
  });
  const tile = (file) => html`<li key=${file.id}>
    <button type="button" aria-pressed=${isChosen(file)} onClick=${() => toggle(file)}>
      <${Thumbnail} file=${file} /><span dir="auto">${file.name}</span>
    </button>
  </li>`;
  return html`
    <div class="filters" role="search">
      <${Field} label="Search" type="search" onValue=${setText} />
      <${FileInput} label="Upload" multiple=${several} accept=${type && `${type}*`} onFiles=${uploader.add} />
    </div>
    ${uploader.state}
    <${Loaded} query=${library}>
      ${({ page }) =>
        page.nodes.length
          ? html`<div class="shelf"><ul class="files">${page.nodes.map(tile)}</ul><${More} more=${library.more} /></div>`
          : html`<${Empty}>No files here.<//>`}
    <//>
    <small role="status">
      ${chosen.length > 0 && `${count(chosen.length, "file")} chosen: ${chosen.map(({ name }) => name).join(", ")}`}
    </small>`;
}

/** @param {{ type?: string, several?: boolean }} wanted */
export function chooseFiles(wanted, onFiles) {
  let chosen = [];
  return ask({
    title: wanted.several ? "Choose files" : "Choose a file",
    wide: true,
    action: "Choose",
    body: html`<${Chooser} ...${wanted} onChosen=${(files) => (chosen = files)} />`,
    run() {
      if (!chosen.length) throw new Error("First pick a file, or upload one.");
      return onFiles(chosen);
    },
  });
}

export function MediaField({ label, help, error, value, onValue }) {
  const [file, setFile] = useState(null);
  useEffect(() => {
    let isCurrent = true;
    setFile(null);
    if (value)
      fileOf(String(value)).then(
        (found) => isCurrent && setFile(found),
        () => {},
      );
    return () => (isCurrent = false);
  }, [value]);
  const choose = () => chooseFiles({}, ([{ id }]) => onValue(id));
  return html`<fieldset class="stack media-field">
    <legend>${label}</legend>
    <div class="row">
      ${file?.name && html`<${Thumbnail} file=${file} />`}
      ${value && html`<span dir="auto">${file?.name ?? value}</span>`}
      <${Button} onClick=${choose}>${value ? "Change" : "Choose a file"}<//>
      ${value && html`<${Button} kind="quiet" onClick=${() => onValue(null)}>Clear<//>`}
    </div>
    <small>${help}</small>
    <small class="bad">${error}</small>
  </fieldset>`;
}
