import { useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask, confirm } from "../lib/dialogs.js";
import { useCurrent, usePages, useSettled } from "../lib/hooks.js";
import { Button, EntryLink, Field, html, Pages, Screen, Time, toast, words } from "../lib/ui.js";
import { readable } from "../lib/wording.js";

const REDIRECTS = `query Redirects($text: String, $dormant: Boolean!, $after: String) {
  page: redirects(text: $text, dormant: $dormant, first: 30, after: $after) {
    nodes {
      id: path path location reason createdAt
      entry { id visibility head { title } publication { path } }
    }
    pageInfo { ...Page }
  }
}`;
const SET_REDIRECT = `mutation SetRedirect($path: String!, $to: String) {
  setRedirect(path: $path, to: $to) { entry { id visibility head { title } publication { path } } }
}`;
const REMOVE_REDIRECT = `mutation RemoveRedirect($path: String!) {
  removeRedirect(path: $path)
}`;

const isOpen = ({ publication, visibility }) =>
  publication && ["PUBLIC", "UNLISTED"].includes(visibility);

function Target({ entry, location }) {
  return html`<${EntryLink} entry=${entry} />
    ${
      isOpen(entry)
        ? html`<small>${readable(entry.publication.path + (location ?? ""))}</small>`
        : html`<small>Not public, so readers are not redirected.</small>`
    }`;
}

export function Redirects() {
  const [text, setText] = useState("");
  const [dormant, setDormant] = useState(false);
  const query = useCurrent(usePages(REDIRECTS, { text: useSettled(text).trim() || null, dormant }));

  const create = () =>
    ask({
      title: "New redirect",
      action: "Add",
      body: html`
        <${Field} label="From" name="path" required autocomplete="off" autocapitalize="off"
          help="A path, such as /old-page. A redirect that it already has is replaced." />
        <${Field} label="To" name="to" required autocomplete="off" autocapitalize="off"
          help="A path or a URL. An entry's path follows that entry when it moves." />
      `,
      async run({ path, to }) {
        const values = { path: path.trim(), to: to.trim() };
        if (values.path.includes("*"))
          throw new Error(
            "A redirect is for one path, and * is no wildcard. Write %2A for a real one.",
          );
        const {
          setRedirect: { entry },
        } = await graphql(SET_REDIRECT, values);
        const when =
          entry && !isOpen(entry) ? "will redirect once its target is public" : "now redirects";
        toast(`${values.path} ${when}.`);
        await query.reload();
      },
    });
  const remove = ({ path }) =>
    confirm("Remove", `Links to ${readable(path)} will find nothing.`, () =>
      graphql(REMOVE_REDIRECT, { path }).then(query.reload),
    );

  const columns = {
    From: ({ path, reason, createdAt }) => html`<strong>${readable(path)}</strong>
      <small>${words(reason)} · <${Time} at=${createdAt} /></small>`,
    To: (row) => (row.entry ? html`<${Target} ...${row} />` : readable(row.location)),
    Actions: (row) => html`<${Button} onClick=${() => remove(row)}>Remove<//>`,
  };
  return html`<${Screen} title="Redirects" lead="Paths that lead elsewhere. Renaming a live entry adds one."
    actions=${html`<${Button} kind="primary" onClick=${create}>New redirect<//>`}
  >
    <div class="filters" role="search">
      <${Field} label="Search" type="search" onValue=${setText} />
      <${Field} label="Also paths kept for offline entries" type="checkbox" onValue=${setDormant} />
    </div>
    <div class="redirects"><${Pages} query=${query} columns=${columns} empty=${text ? "No redirect matches." : "No redirects yet."} /></div>
  <//>`;
}
