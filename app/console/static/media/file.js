// One stored file: its words, its focal point, and where it is used.

import { useState } from "preact/hooks";
import { graphql, upload } from "../lib/api.js";
import { ask, copy } from "../lib/dialogs.js";
import { forgetFile, local, sizeOf } from "../lib/files.js";
import { useCurrent, usePages, useQuery } from "../lib/hooks.js";
import {
  Button,
  Empty,
  EntryLink,
  Field,
  html,
  Loaded,
  Pages,
  Problem,
  Screen,
  StateBadges,
  toast,
} from "../lib/ui.js";
import { isPicture } from "./parts.js";

const FILE = `query File($id: ID!) {
  media(id: $id) {
    id version name type bytes width height alt caption credit focalX focalY isPublic
    url previewUrl(width: 1200)
  }
}`;
const USES = `query FileUses($id: ID!, $after: String) {
  page: entriesUsing(mediaId: $id, after: $after) {
    nodes { id state visibility takedown retraction head { title } publication { media { id } } }
    pageInfo { ...Page }
  }
}`;
const UPDATE = `mutation UpdateFile($id: ID!, $input: MediaInput!, $expectedVersion: Int) {
  updateMedia(id: $id, input: $input, expectedVersion: $expectedVersion) { version }
}`;
const DELETE = `mutation DeleteFile($id: ID!, $fromHistory: Boolean!) { deleteMedia(id: $id, fromHistory: $fromHistory) }`;
const CROPS = { Square: 1, Portrait: 4 / 5, Landscape: 3 / 2, Wide: 16 / 9 };

const within = (share) => Math.min(1, Math.max(0, share));
const percent = (share) => `${Math.round(100 * share)}%`;

/** The `object-position` that centres a crop on the focal point as far as the edges allow. */
function positionOf({ width, height, focalX, focalY }, ratio) {
  const along = (focus, seen) => percent(seen < 1 ? within((focus - seen / 2) / (1 - seen)) : 0.5);
  return `${along(focalX, (ratio * height) / width)} ${along(focalY, width / ratio / height)}`;
}

function FocalPoint({ file, onChange }) {
  const [focalX, focalY] = [file.focalX ?? 0.5, file.focalY ?? 0.5];
  const source = local(file.previewUrl);
  function point({ currentTarget, clientX, clientY }) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const share = (offset, length) => Math.round(100 * within(offset / length)) / 100;
    onChange({ focalX: share(clientX - left, width), focalY: share(clientY - top, height) });
  }
  const slider = (
    label,
    name,
    share,
  ) => html`<${Field} label=${label} type="range" min="0" max="100"
    value=${Math.round(100 * share)} onValue=${(value) => onChange({ focalX, focalY, [name]: value / 100 })} />`;
  const crop = ([name, ratio]) => html`<li>
    <img src=${source} alt="" style=${{ aspectRatio: `${ratio}`, objectPosition: positionOf({ ...file, focalX, focalY }, ratio) }} />
    <small>${name}</small>
  </li>`;
  return html`<section class="card stack" aria-label="Focal point">
    <div class="focal" onClick=${point}>
      <img src=${source} alt=${file.alt ?? ""} draggable=${false} />
      <i style=${{ left: percent(focalX), top: percent(focalY) }}></i>
    </div>
    <small>Click what every crop must keep.</small>
    <div class="pair tight">${slider("From the left", "focalX", focalX)}${slider("From the top", "focalY", focalY)}</div>
    <ul class="crops">${Object.entries(CROPS).map(crop)}</ul>
  </section>`;
}

function Shown({ file }) {
  const [kind, source] = [file.type.split("/")[0], local(file.previewUrl)];
  return html`<section class="card stack" aria-label="The file">
    ${["audio", "video"].includes(kind) && html`<${kind} controls preload="metadata" src=${source} />`}
    ${kind === "image" && html`<img src=${source} alt=${file.alt ?? ""} />`}
    <a href=${source} target="_blank">Open ${file.name}</a>
  </section>`;
}

function Details({ stored, reload }) {
  // Only what was changed here is sent, with the version that the first change was made on.
  const [{ input, version }, setEdit] = useState({ input: {}, version: null });
  const [error, setError] = useState(null);
  const file = { ...stored, ...input };
  const change = (values) =>
    setEdit({ input: { ...input, ...values }, version: version ?? stored.version });
  async function save(event) {
    event.preventDefault();
    try {
      await graphql(UPDATE, { id: file.id, input, expectedVersion: version });
      forgetFile(file.id);
      await reload();
      setEdit({ input: {}, version: null });
      setError(null);
      toast(stored.isPublic ? "Saved. Readers get it at once." : "Saved.");
    } catch (failure) {
      if (!failure.current) return setError(failure);
      await reload();
      setEdit({ input, version: failure.current });
      setError({
        message: "Someone else has changed this file. Save again to put your changes over theirs.",
      });
    }
  }
  const isAbout = (name) => error?.field?.endsWith(name);
  const text = (
    label,
    name,
    more,
  ) => html`<${Field} label=${label} dir="auto" value=${file[name] ?? ""}
    onValue=${(value) => change({ [name]: value })} error=${isAbout(name) ? error.advice : null} ...${more} />`;
  return html`<div class="pair">
    ${
      isPicture(file) && file.width && file.type !== "image/svg+xml"
        ? html`<${FocalPoint} file=${file} onChange=${change} />`
        : html`<${Shown} file=${file} />`
    }
    <form class="card stack" onSubmit=${save}>
      ${isPicture(file) && text("Alt text", "alt", { rows: 2, help: "Used wherever an entry gives none of its own." })}
      ${text("Caption", "caption", { rows: 2 })}
      ${text("Credit", "credit")}
      <${Problem} error=${!["alt", "caption", "credit"].some(isAbout) && error} />
      <div class="row">
        <button class="primary" disabled=${version === null}>Save</button>
        ${version !== null && html`<small>Not saved yet.</small>`}
      </div>
    </form>
  </div>`;
}

const replace = ({ id, url, isPublic }) =>
  ask({
    title: "Replace the file",
    action: "Replace",
    body: html`<p>
        Every entry that uses it gets the new one${isPublic ? ", and so do readers, at once" : ""}. The old one is not kept.
        <small>At <code>${url}</code></small>
      </p>
      <${Field} label="New file" name="file" type="file" required />`,
    run: ({ file }) => upload(file, () => {}, id).then(() => forgetFile(id)),
  });

const remove = ({ id, name }, isUsed) =>
  ask({
    title: `Delete ${name}?`,
    action: "Delete",
    danger: true,
    body: html`<p>This cannot be undone.${isUsed && " Earlier revisions that have it will show it as missing."}</p>`,
    async run() {
      await graphql(DELETE, { id, fromHistory: isUsed }).catch((error) => {
        if (error.code !== "media.in_use") throw error;
        throw new Error("An entry or the site still uses it. Take it out there first.");
      });
      forgetFile(id);
      location.hash = "#/media";
    },
  });

export function File({ id }) {
  const query = useCurrent(useQuery(FILE, { id }));
  const uses = useCurrent(usePages(USES, { id }));
  const columns = {
    Entry: (entry) => html`<${EntryLink} entry=${entry} />`,
    State: (entry) => html`<div class="row"><${StateBadges} entry=${entry} /></div>`,
    Where: ({ publication }) =>
      publication?.media.some((each) => each.id === id)
        ? "In what is live"
        : "In a draft or another revision",
  };
  function show({ media: file }) {
    if (!file.name) return html`<${Empty}>Masthead does not hold this file.<//>`;
    const facts = [
      file.width && `${file.width} × ${file.height}`,
      sizeOf(file.bytes),
      file.isPublic ? "Public" : "Not public",
    ];
    const actions = html`
      <${Button} onClick=${() => copy(file.url)}>Copy its address<//>
      <${Button} onClick=${() => replace(file).then(query.reload)}>Replace<//>
      <${Button} onClick=${() => remove(file, uses.data?.page.nodes.length > 0)}>Delete<//>`;
    return html`<${Screen} title=${file.name} lead=${facts.filter(Boolean).join(" · ")} actions=${actions}>
      <${Details} stored=${file} reload=${query.reload} />
      <h2>Used in</h2>
      <${Pages} query=${uses} columns=${columns} empty="No entry uses it." />
    <//>`;
  }
  return html`<${Loaded} query=${query}>${show}<//>`;
}
