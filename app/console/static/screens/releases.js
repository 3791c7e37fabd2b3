// Releases: sets of entries that go live, or offline, together.

import { Outcomes } from "../editor/afterwards.js";
import { Reach, Verdict } from "../editor/checks.js";
import { EntryPicker } from "../editor/picker.js";
import { graphql } from "../lib/api.js";
import { ask, confirm } from "../lib/dialogs.js";
import { useCurrent, usePages, useQuery } from "../lib/hooks.js";
import { session } from "../lib/session.js";
import { fullTime, isPast } from "../lib/times.js";
import {
  Badge,
  Button,
  count,
  Empty,
  EntryLink,
  Field,
  html,
  Loaded,
  Pages,
  Screen,
  Table,
  Time,
} from "../lib/ui.js";
import { nameIn } from "./entries.js";
import { cancelJob, schedule } from "./jobs.js";

const RELEASES = `query Releases($after: String) {
  failed: scheduledJobs(status: FAILED, first: 100) { nodes { releaseId } }
  page: releases(first: 30, after: $after) {
    nodes { id name state createdAt publishedAt scheduled { runAt } members { previous } }
    pageInfo { ...Page }
  }
}`;
const RELEASE = `query Release($id: ID!) {
  failed: scheduledJobs(status: FAILED, first: 100) { nodes { releaseId runAt lastError } }
  release(id: $id) {
    id name state version scheduled { id action runAt }
    members {
      previousRevision { ...Outcome }
      entry { ...Standing drafts { owner } people { id name } }
      blockers { code message }
      revision { ...Outcome wordCount routing { ...Routing } }
    }
  }
}`;
const HEAD = `query HeadNumber($id: ID) { entry(id: $id) { head { number } } }`;
const CREATE_RELEASE = `mutation CreateRelease($name: String!, $members: [ReleaseMemberInput!]) {
  createRelease(name: $name, members: $members) { id }
}`;
const UPDATE_RELEASE = `mutation UpdateRelease($id: ID!, $add: [ReleaseMemberInput!], $remove: [ID!]) {
  updateRelease(id: $id, add: $add, remove: $remove) { id }
}`;
const PUBLISH_RELEASE = `mutation PublishRelease($id: ID!, $expectedVersion: Int) {
  publishRelease(id: $id, expectedVersion: $expectedVersion) { id }
}`;
const ROLL_BACK_RELEASE = `mutation RollBackRelease($id: ID!) {
  rollBackRelease(id: $id) { id }
}`;
const DELETE_RELEASE = `mutation DeleteRelease($id: ID!) {
  deleteRelease(id: $id)
}`;

export const createRelease = async (name, members) =>
  (await graphql(CREATE_RELEASE, { name, members })).createRelease;

export const updateRelease = (id, changes) =>
  graphql(UPDATE_RELEASE, {
    id,
    ...changes,
  });

const newRelease = () =>
  ask({
    title: "New release",
    action: "Create",
    body: html`<${Field} label="Name" name="name" required autocomplete="off" />`,
    run: async ({ name }) => (location.hash = `#/releases/${(await createRelease(name)).id}`),
  });

export function Releases() {
  const query = useCurrent(usePages(RELEASES));
  const hasFailed = (id) => query.data.failed.nodes.some(({ releaseId }) => releaseId === id);
  const columns = {
    Name: ({ id, name }) => html`<a class="name" href="#/releases/${id}">${name}</a>`,
    State({ id, state, scheduled }) {
      const resting = state === "OPEN" && hasFailed(id) ? "FAILED" : state;
      return html`<${Badge} of=${scheduled.length ? "SCHEDULED" : resting} />`;
    },
    Holds: ({ members }) => count(members.length, "entry", "entries"),
    Created: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
    Published: ({ publishedAt }) => html`<${Time} at=${publishedAt} />`,
  };
  return html`<${Screen} title="Releases" lead="Entries that go live together, or not at all."
    actions=${html`<${Button} kind="primary" onClick=${newRelease}>New release<//>`}
  >
    <${Pages} query=${query} columns=${columns} empty="No releases yet." />
  <//>`;
}

export function Release({ id }) {
  const query = useQuery(RELEASE, { id });
  useCurrent(query);
  return html`<${Loaded} query=${query}>
    ${({ release, failed }) =>
      release
        ? html`<${Assembly} release=${release} failed=${failed.nodes} reload=${query.reload} />`
        : html`<${Empty}>There is no such release.<//>`}
  <//>`;
}

/** What a member's revision lacks. A release takes revisions, and an autosave is none. */
function Omissions({ entry, revision }) {
  if (!revision) return null;
  const names = entry.drafts.map(({ owner }) =>
    owner === session.viewer.id ? "you" : nameIn(entry, owner),
  );
  return html`
    ${!revision.wordCount && html`<small class="bad">“${revision.title}” has no text in revision ${revision.number}.</small>`}
    ${
      names.length > 0 &&
      html`<small class="bad">
        “${revision.title}” has unsaved text by ${names.join(" and ")}, which this release leaves out.
        Save it in the entry, then use that revision here.
      </small>`
    }`;
}

function Assembly({ release, failed, reload }) {
  const { id, name, state, members, scheduled, version: expectedVersion } = release;
  const isOpen = state === "OPEN";
  const isBlocked = !members.length || members.some(({ blockers }) => blockers.length);
  const update = (changes) => updateRelease(id, changes).then(reload);

  function takeOut(entry) {
    if (scheduled.length && members.length === 1)
      throw new Error("A scheduled release needs an entry. Cancel its time first.");
    return update({ remove: [entry.id] });
  }
  const failures = isOpen ? failed.filter(({ releaseId }) => releaseId === id) : [];
  const omissions = members.map((member) => html`<${Omissions} ...${member} />`);

  const add = () =>
    ask({
      title: "Add an entry",
      action: "Add",
      body: html`<${EntryPicker} label="Entry" name="entryId" required />
        <${Field} label="The release will" name="intent"
          options=${[
            ["publish", "Publish its newest revision"],
            ["unpublish", "Unpublish it"],
          ]} />`,
      async run({ entryId, intent }) {
        const { entry } = await graphql(HEAD, {
          id: entryId,
        });
        await update({
          add: [{ entryId, revision: intent === "publish" ? entry.head.number : null }],
        });
      },
    });
  const plan = () =>
    ask({
      title: "Schedule the release",
      action: "Schedule",
      body: html`<${Field} label="When" name="at" type="datetime-local" required />
        <${Outcomes} members=${members} />${omissions}
        ${isBlocked && html`<p class="notice warn">It is blocked, and will fail unless that is mended in time.</p>`}`,
      run: ({ at }) => schedule(at, { releaseId: id, expectedVersion }).finally(reload),
    });
  const publish = () =>
    ask({
      title: "Publish the release?",
      action: "Publish",
      body: html`<p>This changes ${count(members.length, "entry", "entries")} at once.</p>
        <${Outcomes} members=${members} />${omissions}`,
      run: () =>
        graphql(PUBLISH_RELEASE, {
          id,
          expectedVersion,
        }).finally(reload),
    });
  const rollBack = () =>
    ask({
      title: "Roll back?",
      action: "Roll back",
      danger: true,
      body: html`<p>What was live before the release goes live again.</p>
        <${Outcomes} members=${members.map(({ entry, previousRevision }) => ({ entry, revision: previousRevision }))} />`,
      run: () => graphql(ROLL_BACK_RELEASE, { id }).then(reload),
    });
  async function copy() {
    const same = members.map(({ entry, revision }) => ({
      entryId: entry.id,
      revision: revision?.number,
    }));
    location.hash = `#/releases/${(await createRelease(name, same)).id}`;
  }
  const remove = () =>
    confirm("Delete", "The release goes. Its entries stay as they are.", async () => {
      await graphql(DELETE_RELEASE, { id });
      location.hash = "#/releases";
    });

  const columns = {
    Entry: ({
      entry,
      revision,
    }) => html`<${EntryLink} entry=${{ id: entry.id, head: revision ?? entry.head }} />
      <small>${revision ? `Publishes revision ${revision.number}` : "Goes offline"}</small>
      ${isOpen && html`<${Omissions} entry=${entry} revision=${revision} />`}`,
  };
  if (isOpen) {
    columns.Gate = ({ revision, blockers }) =>
      html`<${Verdict} gate=${revision?.gate} blockers=${blockers} />`;
    columns.Channels = ({ revision }) => revision && html`<${Reach} routing=${revision.routing} />`;
    columns.Actions = ({ entry, revision }) => html`
      ${
        revision?.number < entry.head.number &&
        html`<${Button} onClick=${() => update({ add: [{ entryId: entry.id, revision: entry.head.number }] })}>
        Use revision ${entry.head.number}
      <//>`
      }
      <${Button} onClick=${() => takeOut(entry)}>Remove<//>`;
  }
  const actions = isOpen
    ? html`<${Button} onClick=${remove}>Delete<//>
        <${Button} onClick=${add}>Add an entry<//>
        <${Button} onClick=${plan} disabled=${!members.length}>Schedule<//>
        <${Button} kind="primary" onClick=${publish} disabled=${isBlocked}>Publish<//>`
    : html`<${Button} onClick=${copy}>Copy to a new release<//>
        ${
          state === "PUBLISHED"
            ? html`<${Button} onClick=${rollBack}>Roll back<//>`
            : html`<${Button} onClick=${remove}>Delete<//>`
        }`;

  return html`<${Screen} title=${name} lead=${html`<${Badge} of=${state} />`} actions=${actions}>
    ${scheduled.map(
      (job) => html`<div class="notice info">
        <span>
          ${isPast(job.runAt) ? "Overdue since" : "Scheduled for"} ${fullTime(job.runAt)}.
          ${isBlocked && " It cannot go live as it stands."}
        </span>
        <${Button} onClick=${() => cancelJob(job).then(reload)}>Cancel<//>
      </div>`,
    )}
    ${failures.map(
      ({ runAt, lastError }) =>
        html`<p class="notice bad">It failed to go live on ${fullTime(runAt)}. ${lastError}</p>`,
    )}
    <${Table} rows=${members} columns=${columns} empty="This release holds no entries yet." />
  <//>`;
}
