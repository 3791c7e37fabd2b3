import { graphql } from "../lib/api.js";
import { ask, confirm } from "../lib/dialogs.js";
import { usePages } from "../lib/hooks.js";
import { Button, EntryLink, Field, html, Pages, Screen, Time, toast, words } from "../lib/ui.js";

const REDIRECTS = `query Redirects($after: String) {
  page: redirects(first: 30, after: $after) {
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

/** An address in its own script, unless its escapes are not UTF-8. */
function readable(address) {
  try {
    return decodeURI(address);
  } catch {
    return address;
  }
}

const isOpen = ({ publication, visibility }) =>
  publication && ["PUBLIC", "UNLISTED"].includes(visibility);

function Target({ entry, location }) {
  return html`<${EntryLink} entry=${entry} />
    ${
      isOpen(entry)
        ? html`<small>${readable(entry.publication.path + (location ?? ""))}</small>`
        : html`<small class="bad">Not public, so readers are not redirected.</small>`
    }`;
}

export function Redirects() {
  const query = usePages(REDIRECTS);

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
    <div class="redirects"><${Pages} query=${query} columns=${columns} empty="No redirects yet." /></div>
  <//>`;
}
