// Scheduled jobs: their list, and the dialogs that cancel and move one.

import { useState } from "preact/hooks";
import {
  Afterwards,
  addressOf,
  describeAction,
  describeJob,
  Outcomes,
  readersGet,
  situationOf,
} from "../editor/afterwards.js";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, usePages, useQuery } from "../lib/hooks.js";
import { isPast, toFutureInstant, toLocal, ZONE } from "../lib/times.js";
import { Button, EntryLink, Field, html, Pages, Screen, Time, titleOf, toast } from "../lib/ui.js";

export const JOBS = `query Jobs($status: JobStatus!, $since: DateTime, $before: DateTime, $first: Int, $after: String) {
  page: scheduledJobs(status: $status, since: $since, before: $before, first: $first, after: $after) {
    nodes { id runAt action revision releaseId status lastError actorName entry { id head { title } } }
    pageInfo { ...Page }
  }
}`;
const RELEASE = `query ReleaseName($id: ID!) { release(id: $id) { name } }`;
const MEMBERS = `query JobMembers($id: ID!) {
  release(id: $id) { members { entry { ...Standing } revision { ...Outcome } } }
}`;
const REVISION = `query JobRevision($id: ID, $number: Int!) {
  entry(id: $id) { revision(number: $number) { ...Outcome } }
}`;
const CANCEL = `mutation CancelJob($id: ID!) { cancelJob(id: $id) { id } }`;
const PUBLISH = `mutation SchedulePublish($entryId: ID!, $revision: Int!, $at: DateTime!) {
  job: schedulePublish(entryId: $entryId, revision: $revision, at: $at) { id }
}`;
const UNPUBLISH = `mutation ScheduleUnpublish($entryId: ID!, $at: DateTime!) {
  job: scheduleUnpublish(entryId: $entryId, at: $at) { id }
}`;
const PUT_OUT = `mutation ScheduleRelease($id: ID!, $at: DateTime!, $expectedVersion: Int) {
  job: scheduleRelease(id: $id, at: $at, expectedVersion: $expectedVersion) { id }
}`;

/** Schedule a release, a revision, or with neither, an entry's going offline. `local` is a form's time. */
export async function schedule(
  local,
  { entryId = null, revision = null, releaseId = null, expectedVersion = null },
) {
  const at = toFutureInstant(local);
  if (releaseId) return (await graphql(PUT_OUT, { id: releaseId, at, expectedVersion })).job;
  return (
    await (revision
      ? graphql(PUBLISH, { entryId, revision, at })
      : graphql(UNPUBLISH, { entryId, at }))
  ).job;
}

const ReleaseName = ({ id }) => useQuery(RELEASE, { id }).data?.release?.name ?? "A release";

export const JobName = ({ job }) =>
  job.releaseId
    ? html`<${ReleaseName} id=${job.releaseId} />`
    : job.entry
      ? titleOf(job.entry)
      : "";

export const JobLink = ({ job }) =>
  job.releaseId
    ? html`<a class="name" href="#/releases/${job.releaseId}"><${JobName} job=${job} /></a>`
    : job.entry && html`<${EntryLink} entry=${job.entry} />`;

export const cancelJob = (job) =>
  ask({
    title: "Cancel this job?",
    body: html`<p><strong><${JobName} job=${job} /></strong> ${describeJob(job)}.</p>`,
    action: "Cancel the job",
    dismiss: "Keep it",
    danger: true,
    async run() {
      await graphql(CANCEL, { id: job.id });
      toast("Cancelled. To bring it back, see the cancelled jobs under Schedule.");
    },
  });

/** What readers get once the job has run. */
async function outcomeOf(job) {
  if (job.releaseId) {
    const { release } = await graphql(MEMBERS, { id: job.releaseId });
    if (!release) throw new Error("This release is gone.");
    return html`<${Outcomes} members=${release.members} />`;
  }
  const entry = await situationOf(job.entry?.id);
  const found = job.revision && (await graphql(REVISION, { id: entry.id, number: job.revision }));
  const revision = found?.entry.revision;
  const scheduled = entry.scheduled.filter(({ id }) => id !== job.id);
  return html`<${Afterwards} entry=${{ ...entry, scheduled }} url=${addressOf(entry, revision)} isGoingOffline=${!revision}>
    ${readersGet(entry, revision)}${revision?.number < entry.live?.number && ` It replaces the newer revision ${entry.live.number}.`}
  <//>`;
}

/** Give a waiting job another time, or bring back one that was cancelled or has failed. */
export async function moveJob(job) {
  const isWaiting = job.status === "PENDING";
  return ask({
    title: isWaiting ? "Move this job" : "Schedule it again",
    action: "Schedule",
    body: html`<p><strong><${JobName} job=${job} /></strong> ${describeAction(job)}.</p>
      ${await outcomeOf(job)}
      <${Field} label="When" name="at" type="datetime-local" required
        defaultValue=${isPast(job.runAt) ? "" : toLocal(job.runAt)} />`,
    async run({ at }) {
      // The new job comes first, so that a failure leaves the old one.
      const { id } = await schedule(at, { ...job, entryId: job.entry?.id });
      if (isWaiting && id !== job.id) await graphql(CANCEL, { id: job.id });
      toast("Scheduled.");
    },
  });
}

export function JobActions({ job, onDone }) {
  const button = (label, action) =>
    html`<${Button} onClick=${() => action(job).then(onDone)}>${label}<//>`;
  if (job.status === "PENDING") return [button("Move", moveJob), button("Cancel", cancelJob)];
  return ["CANCELLED", "FAILED"].includes(job.status) && button("Schedule again", moveJob);
}

export function Schedule({ params }) {
  const [status, setStatus] = useState(params.status ?? "PENDING");
  const jobs = useCurrent(usePages(JOBS, { status, first: 30 }));
  const columns = {
    What: (job) => html`<${JobLink} job=${job} /><small class="bad">${job.lastError}</small>`,
    When: (job) => html`<${Time} at=${job.runAt} />`,
    Does: describeAction,
    By: (job) => job.actorName,
    Actions: (job) => html`<${JobActions} job=${job} onDone=${jobs.reload} />`,
  };
  return html`<${Screen} title="Schedule" lead="Times are in ${ZONE}."
    actions=${html`<a class="button" href="#/schedule/calendar">Calendar</a>`}
  >
    <div class="filters">
      <${Field} label="Status" value=${status} onValue=${setStatus}
        options=${["PENDING", "FAILED", "DONE", "SKIPPED", "CANCELLED"]} />
    </div>
    <${Pages} query=${jobs} columns=${columns} empty="No job is ${status.toLowerCase()}." />
  <//>`;
}
