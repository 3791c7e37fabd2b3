// What a dialog that publishes or withdraws says: what readers then get, where, and what waits.

import { graphql } from "../lib/api.js";
import { can, session } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import { count, html, titleOf, words } from "../lib/ui.js";
import { readable } from "../lib/wording.js";
import { nameIn } from "../screens/entries.js";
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

export const describeAction = ({ action, revision }) =>
  words(action) + (revision ? ` revision ${revision}` : "");

export const describeJob = (job) => `${describeAction(job)} on ${fullTime(job.runAt)}`;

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

/** Where a revision would be. The entry knows its head's address, which differs only in the slug. */
export function addressOf({ headUrl, head, publication }, revision) {
  if (!revision) return publication?.url ?? headUrl;
  const place = headUrl?.lastIndexOf(encodeURI(head.slug)) ?? -1;
  if (place < 0) return headUrl;
  return (
    headUrl.slice(0, place) +
    headUrl.slice(place).replace(encodeURI(head.slug), () => encodeURI(revision.slug))
  );
}

export const Address = ({ url }) =>
  url
    ? html`<small>At <code>${readable(url)}</code></small>`
    : html`<small>It has no page of its own.</small>`;

const jobsWaitingIn = ({ scheduled }) =>
  scheduled
    .filter(({ action }) => action !== "RELEASE")
    .map((job) => `Already waiting: ${describeJob(job)}.`);

function waitingIn(entry, isGoingOffline) {
  const others = entry.drafts.filter(({ owner }) => owner !== session.viewer.id);
  const { totalCount, nodes } = entry.referencedBy;
  const release = ({ name, scheduled: [job] }) =>
    `It is in the release “${name}”${job ? `, which goes out on ${fullTime(job.runAt)}` : ""}.`;
  return [
    ...jobsWaitingIn(entry),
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

/** What readers get of each entry of a release, once its `revision` is live. */
export function Outcomes({ members }) {
  const outcome = ({ entry, revision }) => html`<li key=${entry.id}>
    <strong dir="auto">${(revision ?? entry.head).title || "Untitled"}</strong>${" "}
    ${readersGet(entry, revision)}
    <${Address} url=${addressOf(entry, revision)} />
    ${jobsWaitingIn(entry).map((text) => html`<small class="info">${text}</small>`)}
  </li>`;
  return html`<section class="afterwards shelf" aria-label="Afterwards" tabindex="0"><ul class="list">${members.map(outcome)}</ul></section>`;
}
