// Takedown, retraction and purge. They belong to the entry, so none of them saves the text first.

import { graphql } from "../lib/api.js";
import { ask, confirm } from "../lib/dialogs.js";
import { can } from "../lib/session.js";
import { Button, Field, html } from "../lib/ui.js";

const TAKE_DOWN = `mutation TakeDown($entryId: ID!, $reason: String!) {
  takeDown(entryId: $entryId, reason: $reason) { id }
}`;
const RETRACT = `mutation Retract($entryId: ID!, $notice: String!) {
  retract(entryId: $entryId, notice: $notice) { id }
}`;
const LIFT_TAKEDOWN = `mutation LiftTakedown($entryId: ID!) {
  liftTakedown(entryId: $entryId) { id }
}`;
const LIFT_RETRACTION = `mutation LiftRetraction($entryId: ID!) {
  liftRetraction(entryId: $entryId) { id }
}`;

const Reason = ({ help }) =>
  html`<${Field} label="Reason" name="reason" rows="3" dir="auto" required help=${help} />`;

export const takeDown = ({ id: entryId, refresh }) =>
  ask({
    title: "Take down",
    action: "Take down",
    danger: true,
    body: html`<p>No reader can see it until the takedown is lifted, whatever is published.</p>
      <${Reason} help="Its author and the editors see it. Readers do not." />`,
    run: ({ reason }) => graphql(TAKE_DOWN, { entryId, reason }).then(refresh),
  });

export const retract = ({ id: entryId, entry, refresh }) =>
  ask({
    title: entry.retraction ? "Change the notice" : "Retract",
    action: entry.retraction ? "Change" : "Retract",
    danger: true,
    body: html`<p>It stays readable, under your notice, and is kept out of search engines.</p>
      <${Field} label="Notice" name="notice" rows="3" dir="auto" required
        defaultValue=${entry.retraction} help="Readers see it." />`,
    run: ({ notice }) => graphql(RETRACT, { entryId, notice }).then(refresh),
  });

export const purge = (manuscript) =>
  ask({
    title: `Purge “${manuscript.content.title || "Untitled"}”?`,
    action: "Purge",
    danger: true,
    body: html`<p>It goes offline, and every revision and draft of it is erased.</p>
      <${Reason} help="It stays in the audit log, so do not quote the text." />
      <${Field} label="I understand that this cannot be undone" type="checkbox" required />`,
    run: ({ reason }) => manuscript.purge(reason),
  });

/** The takedown and the retraction in force, each with the way to end it. */
export function Standing({ manuscript: { entry, refresh } }) {
  function banner(text, action, outcome, mutation) {
    const run = () => graphql(mutation, { entryId: entry.id });
    const lift = () => confirm(action, outcome, () => run().then(refresh));
    return html`<div class="notice bad" role="alert">
      <span>${text}</span>
      ${can("EDITOR") && entry.state !== "DELETED" && html`<${Button} onClick=${lift}>${action}<//>`}
    </div>`;
  }
  return [
    entry.takedown &&
      banner(
        html`<strong>Taken down:</strong> <bdi>${entry.takedown}</bdi>`,
        "Lift the takedown",
        entry.live ? `Readers get revision ${entry.live.number} at once.` : "It stays offline.",
        LIFT_TAKEDOWN,
      ),
    entry.retraction &&
      banner(
        html`<strong>Retracted:</strong> <bdi>${entry.retraction}</bdi>`,
        "Lift the retraction",
        "Readers no longer see the notice.",
        LIFT_RETRACTION,
      ),
  ];
}
