// An entry's revisions, each compared word by word with an earlier one.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, usePages, useQuery } from "../lib/hooks.js";
import { Badge, Button, Field, html, Loaded, Time } from "../lib/ui.js";
import { nameIn } from "../screens/entries.js";
import { Diff } from "./differences.js";

const REVISIONS = `query Revisions($id: ID, $after: String) {
  entry(id: $id) {
    page: revisions(first: 30, after: $after) { nodes { number author createdAt message reviews { reviewer approved note } } pageInfo { ...Page } }
  }
}`;
const DIFF = `query Diff($id: ID, $from: Int!, $to: Int!) {
  entry(id: $id) {
    diff(from: $from, to: $to, mode: WORD) { ...Changes }
  }
}`;
const REVERT = `mutation Revert($entryId: ID!, $toRevision: Int!, $expectedRevision: Int!) {
  revert(entryId: $entryId, toRevision: $toRevision, expectedRevision: $expectedRevision) { id }
}`;

export function History({ manuscript, declarations }) {
  const { id, entry } = manuscript;
  const head = entry.head.number;
  const revisions = usePages(REVISIONS, { id }, { pick: (data) => data.entry, key: head });
  useCurrent(revisions); // for reviews, which make no revision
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
          <${Loaded} query=${diff}>${(data) => html`<${Diff} ...${data.entry.diff} declarations=${declarations} />`}<//>
        </section>`}
    <//>
  </div>`;
}

export const ReviewNote = ({ entry, reviewer, approved, note }) => html`
  <${Badge} of=${approved ? "APPROVED" : "CHANGES_ASKED"} /> by ${nameIn(entry, reviewer)}
  <small class="note">${note}</small>`;
