// The library: every stored file.

import { useState } from "preact/hooks";
import { sizeOf } from "../lib/files.js";
import { useCurrent } from "../lib/hooks.js";
import { Empty, Field, html, Loaded, More, Screen } from "../lib/ui.js";
import { FileInput, isPicture, Thumbnail, useLibrary, useUploader } from "./parts.js";

const KINDS = [
  ["", "Any"],
  ["image/", "Pictures"],
  ["video/", "Video"],
  ["audio/", "Audio"],
  ["application/", "Documents"],
];

const tile = (file) => html`<li key=${file.id}>
  <a href="#/media/${file.id}">
    <${Thumbnail} file=${file} />
    <strong dir="auto">${file.name}</strong>
    <small>${sizeOf(file.bytes)} · ${file.isPublic ? "Public" : "Not public"}</small>
    ${isPicture(file) && !file.alt && html`<small class="warn">No alt text</small>`}
  </a>
</li>`;

export function Library() {
  const [filters, setFilters] = useState({});
  const library = useCurrent(useLibrary(filters));
  const uploader = useUploader(library.reload);
  const set = (name) => (value) => setFilters({ ...filters, [name]: value });
  function onDrop(event) {
    event.preventDefault();
    uploader.add(event.dataTransfer.files);
  }
  const isNarrowed = Object.values(filters).some(Boolean);
  return html`<div class="drop" onDrop=${onDrop} onDragOver=${(event) => event.preventDefault()}>
    <${Screen} title="Media" lead="Drop files here to store them. Readers get one only while an entry that uses it is live."
      actions=${html`<${FileInput} label="Upload" multiple onFiles=${uploader.add} />`}
    >
      <div class="filters" role="search">
        <${Field} label="Search" type="search" onValue=${set("text")} />
        <${Field} label="Kind" options=${KINDS} onValue=${set("type")} />
        <${Field} label="Only unused" type="checkbox" onValue=${set("unused")} />
      </div>
      ${uploader.state}
      <${Loaded} query=${library}>
        ${({ page }) =>
          page.nodes.length
            ? html`<ul class="files">${page.nodes.map(tile)}</ul><${More} more=${library.more} />`
            : html`<${Empty}>${isNarrowed ? "No file matches these filters." : "No files yet."}<//>`}
      <//>
    <//>
  </div>`;
}
