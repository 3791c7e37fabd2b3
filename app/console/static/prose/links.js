// The dialog that links text to an address, or to an entry that a search finds.

import { useState } from "preact/hooks";
import { ask } from "../lib/dialogs.js";
import { local } from "../lib/files.js";
import { useQuery, useSettled } from "../lib/hooks.js";
import { Field, html, Problem, titleOf } from "../lib/ui.js";
import { destination, enclosing, escaped, partsOfLink, unescaped } from "./syntax.js";

// An author's `entries` are their own, so `search` adds what others have published.
const TARGETS = `query LinkTargets($text: String!) {
  entries(text: $text, first: 6) { nodes { id headUrl head { title } publication { url } } }
  search(text: $text, first: 6) { nodes { id title url } }
}`;

function Targets({ text, onChoice }) {
  const { data, error } = useQuery(TARGETS, { text });
  if (!data) return html`<${Problem} error=${error} />`;
  const own = data.entries.nodes.map((entry) => ({
    id: entry.id,
    title: titleOf(entry),
    url: entry.publication?.url ?? entry.headUrl,
    isOffline: !entry.publication,
  }));
  const others = data.search.nodes.filter(({ id }) => !own.some((each) => each.id === id));
  const found = [...own, ...others].filter(({ url }) => url);
  const choice = ({ title, url, isOffline = false }) => html`<li>
    <button type="button" onClick=${({ currentTarget }) => onChoice(title, local(url), currentTarget.form)}>
      <strong dir="auto">${title}</strong>
      <small>${local(url)}${isOffline && " · Not live: the link leads nowhere until it is"}</small>
    </button>
  </li>`;
  if (!found.length) return html`<small role="status">No entry matches.</small>`;
  return html`<ul class="menu" aria-label="Entries found">${found.map(choice)}</ul>`;
}

function LinkForm(first) {
  const [text, setText] = useState(first.text);
  const [address, setAddress] = useState(first.address);
  const [search, setSearch] = useState("");
  const settled = useSettled(search).trim();
  const sought = search && settled;
  function choose(title, path, form) {
    setText(text || title);
    setAddress(path);
    setSearch("");
    form.elements.address.focus();
  }
  return html`
    <${Field} label="Text" name="text" dir="auto" autocomplete="off" value=${text} onValue=${setText} />
    <${Field} label="Address" name="address" autocomplete="off" autocapitalize="off" autofocus
      required=${!first.address} value=${address} onValue=${setAddress}
      help=${first.address && "Empty it to remove the link."} />
    <${Field} label="Or find an entry" type="search" value=${search} onValue=${setSearch}
      onKeyDown=${(event) => event.key === "Enter" && event.preventDefault()} />
    ${sought && html`<${Targets} text=${sought} onChoice=${choose} />`}
  `;
}

/** People leave out the scheme, and the link would then lead into their own site. */
function completed(address) {
  if (/^(https?:|mailto:|tel:|media:|[/#?.])/i.test(address)) return address;
  if (/^[^\s@/:]+@[^\s@/]+$/.test(address)) return `mailto:${address}`;
  if (/^[^\s/:]+\.\p{L}{2,}(:\d+)?([/?#]|$)/u.test(address)) return `https://${address}`;
  const message =
    "Give a web address such as example.org, a mail address, or a path that starts with /.";
  throw Object.assign(new Error(message), { field: "address" });
}

/** The link at the cursor, or else the selection. */
function target(state) {
  const node = enclosing(state, "Link");
  const parts = node && partsOfLink(state, node);
  const [{ from, to }, inner] = parts
    ? [node, parts]
    : [state.selection.main, state.selection.main];
  return { from, to, source: state.sliceDoc(inner.from, inner.to), address: parts?.address ?? "" };
}

export async function editLink(view) {
  const first = target(view.state);
  const shown = unescaped(first.source).replace(/\s+/g, " ");
  await ask({
    title: first.address ? "Change the link" : "Add a link",
    action: first.address ? "Change" : "Add",
    body: html`<${LinkForm} text=${shown} address=${first.address} />`,
    run({ text, address }) {
      const { from, to, source } = target(view.state); // a colleague's change may have moved it
      const label = text && text === shown ? source : escaped(text || address);
      const insert = address.trim()
        ? `[${label}](${destination(completed(address.trim()))})`
        : label;
      view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
    },
  });
  view.focus();
}
