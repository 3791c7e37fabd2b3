// Hiding, marking and erasing. These belong to the entry, so none of them saves the text first.

import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { can } from "../lib/session.js";
import { Button, Field, html } from "../lib/ui.js";
import { Afterwards, liveIn, readersGet, situationOf } from "./afterwards.js";

const TAKE_DOWN = `mutation TakeDown($entryId: ID!, $reason: String!) { takeDown(entryId: $entryId, reason: $reason) { id } }`;
const RETRACT = `mutation Retract($entryId: ID!, $notice: String!) { retract(entryId: $entryId, notice: $notice) { id } }`;
const LIFT_TAKEDOWN = `mutation LiftTakedown($entryId: ID!) { liftTakedown(entryId: $entryId) { id } }`;
const LIFT_RETRACTION = `mutation LiftRetraction($entryId: ID!) { liftRetraction(entryId: $entryId) { id } }`;
const SET_VISIBILITY = `mutation SetVisibility($entryId: ID!, $visibility: Visibility!) {
  setVisibility(entryId: $entryId, visibility: $visibility) { id }
}`;
const DELETE = `mutation DeleteEntry($entryId: ID!) { deleteEntry(entryId: $entryId) { id } }`;

const Reason = ({ help }) =>
  html`<${Field} label="Reason" name="reason" rows="3" dir="auto" required help=${help} />`;

/** Ask before a `change` of the entry's values. `run` gets its `entryId` with the form's values. */
async function askToChange({ id: entryId, refresh }, { change, body = null, run, ...form }) {
  const entry = await situationOf(entryId);
  const after = { ...entry, ...change };
  const isGoingOffline = Boolean(entry.live && (!after.live || after.takedown));
  await ask({
    title: form.action,
    danger: true,
    ...form,
    body: html`<${Afterwards} entry=${entry} isGoingOffline=${isGoingOffline}>${readersGet(after, liveIn(after))}<//>${body}`,
    run: (values) => run({ entryId, ...values }).then(() => refresh().catch(() => {})),
  });
}

export const takeDown = (manuscript) =>
  askToChange(manuscript, {
    action: "Take down",
    change: { takedown: true },
    body: html`<${Reason} help="Its author and the editors see it. Readers do not." />`,
    run: (values) => graphql(TAKE_DOWN, values),
  });

export function retract(manuscript) {
  const { retraction } = manuscript.entry;
  return askToChange(manuscript, {
    title: retraction ? "Change the notice" : "Retract",
    action: retraction ? "Change" : "Retract",
    change: { retraction: true },
    body: html`<${Field} label="Notice" name="notice" rows="3" dir="auto" required defaultValue=${retraction}
      help="Readers see it, and search engines are asked to drop the page." />`,
    run: (values) => graphql(RETRACT, values),
  });
}

export const purge = (manuscript) =>
  askToChange(manuscript, {
    title: `Purge “${manuscript.content.title || "Untitled"}”?`,
    action: "Purge",
    change: { live: null },
    body: html`<p>Every revision and draft of it is erased.</p>
      <${Reason} help="It stays in the audit log, so do not quote the text." />
      <${Field} label="I understand that this cannot be undone" type="checkbox" required />`,
    run: ({ reason }) => manuscript.purge(reason),
  });

export const remove = (manuscript) =>
  askToChange(manuscript, {
    title: "Delete?",
    action: "Delete",
    change: { live: null },
    body: html`<p>It leaves the list, and its waiting jobs are cancelled. An editor can restore it.</p>`,
    run: (values) => graphql(DELETE, values),
  });

/** Of an entry that is offline, it changes nothing for readers, and so needs no question. */
export async function setVisibility(manuscript, visibility) {
  const run = ({ entryId }) => graphql(SET_VISIBILITY, { entryId, visibility });
  if (!manuscript.entry.live) return run({ entryId: manuscript.id });
  await askToChange(manuscript, {
    action: `Make it ${visibility.toLowerCase()}`,
    change: { visibility },
    run,
  });
}

/** The takedown and the retraction in force, each with the way to end it. */
export function Standing({ manuscript }) {
  const { takedown, retraction, state } = manuscript.entry;
  const banner = (name, text, form) => html`<div class="notice bad" role="alert">
    <span><strong>${name}:</strong> <bdi>${text}</bdi></span>
    ${can("EDITOR") && state !== "DELETED" && html`<${Button} onClick=${() => askToChange(manuscript, form)}>${form.action}<//>`}
  </div>`;
  return [
    takedown &&
      banner("Taken down", takedown, {
        action: "Lift the takedown",
        change: { takedown: null },
        run: (values) => graphql(LIFT_TAKEDOWN, values),
      }),
    retraction &&
      banner("Retracted", retraction, {
        action: "Lift the retraction",
        change: { retraction: null },
        run: (values) => graphql(LIFT_RETRACTION, values),
      }),
  ];
}
