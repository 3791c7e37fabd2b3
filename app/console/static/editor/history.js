// An entry's revisions, each compared word by word with an earlier one.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { usePages, useQuery } from "../lib/hooks.js";
import { Badge, Button, count, Field, html, Loaded, Time, words } from "../lib/ui.js";
import { nameIn } from "../screens/entries.js";
import { EntryName } from "./picker.js";
import { asText } from "./conflicts.js";

const REVISIONS = `query Revisions($id: ID, $after: String) {
  entry(id: $id) {
    page: revisions(first: 30, after: $after) { nodes { number author createdAt message reviews { reviewer approved note } } pageInfo { ...Page } }
  }
}`;
const DIFF = `query Diff($id: ID, $from: Int!, $to: Int!) {
  entry(id: $id) {
    diff(from: $from, to: $to, mode: WORD) { added removed ops { op text } changes { name before after } }
  }
}`;
const REVERT = `mutation Revert($entryId: ID!, $toRevision: Int!, $expectedRevision: Int!) {
  revert(entryId: $entryId, toRevision: $toRevision, expectedRevision: $expectedRevision) { id }
}`;
const TAGS = { EQUAL: "span", INSERT: "ins", DELETE: "del" };

export function History({ manuscript }) {
  const { id, entry } = manuscript;
  const head = entry.head.number;
  const revisions = usePages(REVISIONS, { id }, { pick: (data) => data.entry, key: head });
  const [[from, to], setRange] = useState([Math.max(1, head - 1), head]);
  const select = (number) => setRange([Math.max(1, number - 1), number]);
  useEffect(() => select(head), [head]);
  const diff = useQuery(DIFF, { id, from, to });

  const revert = () =>
    ask({
      title: `Revert to revision ${to}?`,
      action: "Revert",
      body: html`<p>It is copied as a new revision. What is live stays live until you publish.</p>`,
      run: () =>
        graphql(REVERT, {
          entryId: id,
          toRevision: to,
          expectedRevision: head,
        }).then(manuscript.refresh),
    });
  const item = ({ number, author, createdAt, message, reviews }) => html`<li>
    <button aria-pressed=${number === to} onClick=${() => select(number)}>
      <strong>Revision ${number}</strong> ${number === entry.live?.number && html`<${Badge} of=${entry.takedown ? "TAKEN_DOWN" : "LIVE"} />`}
      <small>${nameIn(entry, author)} · <${Time} at=${createdAt} /></small>
      <small>${message}</small>
      ${reviews.map((review) => html`<${ReviewNote} entry=${entry} ...${review} />`)}
    </button>
  </li>`;

  return html`<div class="history">
    <${Loaded} query=${revisions}>
      ${({ page }) => html`
        <ol aria-label="Revisions">
          ${page.nodes.map(item)}
          ${revisions.more && html`<li><${Button} onClick=${revisions.more}>Show more<//></li>`}
        </ol>
        <section class="stack" aria-label="Changes" tabindex="0">
          <div class="row spread">
            <${Field} label="Revision ${to}, compared with" value=${from}
              onValue=${(number) => setRange([Number(number), to])}
              options=${page.nodes.map(({ number }) => [number, `Revision ${number}`])} />
            ${
              to < head &&
              entry.state !== "DELETED" &&
              (manuscript.isEdited
                ? html`<small>To revert, first save or discard your changes.</small>`
                : html`<${Button} onClick=${revert}>Revert to revision ${to}<//>`)
            }
          </div>
          <${Loaded} query=${diff}>${(data) => html`<${Diff} ...${data.entry.diff} />`}<//>
        </section>`}
    <//>
  </div>`;
}

export const ReviewNote = ({ entry, reviewer, approved, note }) => html`
  <${Badge} of=${approved ? "APPROVED" : "CHANGES_ASKED"} /> by ${nameIn(entry, reviewer)}
  <small class="note">${note}</small>`;

function shown(name, value) {
  if (name === "terms")
    return (value ?? []).map(({ vocabulary, slug }) => `${vocabulary}: ${slug}`).join(", ");
  const ids = [value].flat();
  if (!ids.length || !ids.every((id) => /^ent_\w{26}$/.test(id))) return asText(value);
  return ids.map((id, index) => html`${index > 0 && ", "}<${EntryName} id=${id} />`);
}

const Diff = ({ added, removed, ops, changes }) => html`
  <p class="muted">${count(added, "word")} added, ${removed.toLocaleString()} removed</p>
  <ul class="list">
    ${changes.map(
      ({ name, before, after }) =>
        html`<li><small>${words(name)}</small><del>${shown(name, before)}</del> <ins>${shown(name, after)}</ins></li>`,
    )}
  </ul>
  <pre dir="auto">${ops.map(({ op, text }) => html`<${TAGS[op]}>${text}<//>`)}</pre>
`;
