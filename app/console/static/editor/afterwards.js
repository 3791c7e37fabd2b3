// What a dialog that publishes or withdraws says: what readers then get, where, and what waits.

import { graphql } from "../lib/api.js";
import { can, session } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import { count, html, titleOf } from "../lib/ui.js";
import { readable } from "../lib/wording.js";
import { nameIn } from "../screens/entries.js";
import { describeJob } from "../screens/jobs.js";
import { isHeld } from "./checks.js";

const SITUATION = `query Situation($id: ID!, $isEditor: Boolean!) {
  entry(id: $id) {
    ...Standing
    gate { reasons { code } }
    people { id name }
    drafts { owner }
    submission { revision }
    referencedBy(first: 3) { totalCount nodes { head { title } } }
  }
  releases(state: OPEN, entryId: $id) @include(if: $isEditor) { nodes { name scheduled { runAt } } }
}`;

/** The entry as it stands at this moment, with the open `releases` that hold it. */
export async function situationOf(id) {
  const { entry, releases } = await graphql(SITUATION, { id, isEditor: can("EDITOR") });
  if (!entry) throw new Error("This entry is gone.");
  return { ...entry, releases: releases?.nodes ?? [] };
}

/** What readers get while a revision, with its `gate`, is live in this entry. */
export function readersGet({ takedown, retraction, visibility }, revision) {
  if (!revision) return "Readers get “not found”.";
  if (takedown) return "Readers get “not found” until the takedown is lifted.";
  if (revision.gate && isHeld(revision.gate))
    return "Readers get “not found” until it is approved.";
  const who = { PUBLIC: "Readers", UNLISTED: "Only readers who have the address" }[visibility];
  return `${who ?? "Only readers who sign in"} get revision ${revision.number}${retraction ? ", under the retraction notice" : ""}.`;
}

/** The revision that is live, for `readersGet`. */
export const liveIn = ({ live, gate }) => live && { ...live, gate };

export const Address = ({ url }) =>
  url
    ? html`<small>At <code>${readable(url)}</code></small>`
    : html`<small>It has no page of its own.</small>`;

function waitingIn(entry, isGoingOffline) {
  const others = entry.drafts.filter(({ owner }) => owner !== session.viewer.id);
  const { totalCount, nodes } = entry.referencedBy;
  const release = ({ name, scheduled: [job] }) =>
    `It is in the release “${name}”${job ? `, which goes out on ${fullTime(job.runAt)}` : ""}.`;
  return [
    ...entry.scheduled
      .filter(({ action }) => action !== "RELEASE")
      .map((job) => `Already waiting: ${describeJob(job)}.`),
    ...entry.releases.map(release),
    entry.submission && `Revision ${entry.submission.revision} waits for review.`,
    ...others.map(
      ({ owner }) => `${nameIn(entry, owner)} has unsaved text, which does not go out.`,
    ),
    isGoingOffline &&
      totalCount > 0 &&
      `It is referred to by ${count(totalCount, "entry", "entries")}, such as ${nodes.map((each) => `“${titleOf(each)}”`).join(", ")}.`,
  ].filter(Boolean);
}

/** `entry` is from `situationOf`, and the children say what readers get. */
export function Afterwards({
  entry,
  url = entry.publication?.url ?? entry.headUrl,
  isGoingOffline,
  children,
}) {
  const waiting = waitingIn(entry, isGoingOffline);
  return html`<section class="afterwards stack" aria-label="Afterwards">
    <p>${children}<${Address} url=${url} /></p>
    ${waiting.length ? waiting.map((text) => html`<p class="notice info">${text}</p>`) : html`<small>Nothing else is waiting.</small>`}
  </section>`;
}
