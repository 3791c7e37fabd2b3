// The lists of entries: all of them, those that wait for review, and those that wait for a time.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, usePages, useQuery, useSettled } from "../lib/hooks.js";
import { session } from "../lib/session.js";
import { fullTime, ZONE } from "../lib/times.js";
import {
  Badge,
  Button,
  count,
  EntryLink,
  Field,
  html,
  Pages,
  Screen,
  StateBadges,
  Time,
  titleOf,
  words,
} from "../lib/ui.js";
import { slugOf, TermOptions, useTerms } from "../editor/terms.js";

const STATES = ["DRAFT", "SCHEDULED", "PUBLISHED", "UNPUBLISHED", "DELETED"];
const ENTRIES = `query Entries($text: String, $state: EntryState, $type: String, $term: String, $after: String) {
  page: entries(text: $text, state: $state, type: $type, term: $term, first: 30, after: $after) {
    nodes {
      id type slug state visibility updatedAt takedown retraction drafts { owner }
      head { number title terms { name } reviews { approved reviewedAt } } live { number } submission { revision }
    }
    pageInfo { ...Page }
  }
}`;
const TOTAL = `query EntryCount($text: String, $state: EntryState, $type: String, $term: String) {
  entries(text: $text, state: $state, type: $type, term: $term, first: 1) { totalCount }
}`;
const QUEUE = `query ReviewQueue($after: String) {
  page: reviewQueue(first: 30, after: $after) {
    nodes { revision note submittedAt submittedBy entry { id head { title } people { id name } } }
    pageInfo { ...Page }
  }
}`;
const JOBS = `query Jobs($status: JobStatus!, $after: String) {
  page: scheduledJobs(status: $status, first: 30, after: $after) {
    nodes { id runAt action revision releaseId status lastError actorName entry { id head { title } } }
    pageInfo { ...Page }
  }
}`;
const RELEASE = `query ReleaseName($id: ID!) { release(id: $id) { name } }`;
const CANCEL_JOB = `mutation CancelJob($id: ID!) {
  cancelJob(id: $id) { id }
}`;
const CREATE_ENTRY = `mutation CreateEntry($type: String, $language: String, $content: ContentInput!) {
  createEntry(type: $type, language: $language, content: $content) { id }
}`;

export const nameIn = (entry, id) => entry.people.find((person) => person.id === id)?.name ?? id;

export const describeJob = ({ action, revision, runAt }) =>
  `${words(action)}${revision ? ` revision ${revision}` : ""} on ${fullTime(runAt)}`;

export const cancelJob = (job) =>
  ask({
    title: "Cancel this job?",
    body: html`<p>${job.entry && `${titleOf(job.entry)}: `}${describeJob(job)}.</p>`,
    action: "Cancel the job",
    dismiss: "Keep it",
    danger: true,
    run: () => graphql(CANCEL_JOB, { id: job.id }),
  });

function newEntry() {
  const { scope } = session.viewer;
  const types = session.types
    .filter(({ name }) => scope?.types?.includes(name) ?? true)
    .toSorted((a, b) => b.isDefault - a.isDefault);
  return ask({
    title: "New entry",
    action: "Start writing",
    body: html`
      <${Field} label="Title" name="title" required autocomplete="off" dir="auto" />
      <${Field} label="Type" name="type" options=${types.map(({ name }) => name)} />
      ${scope?.terms && html`<${Field} label="Section" name="term" options=${scope.sections.map(({ id, name }) => [id, name])} />`}
      ${scope?.languages && html`<${Field} label="Language" name="language" options=${scope.languages.map((tag) => [tag, tag])} />`}
    `,
    async run({ type, title, term, language }) {
      const content = { title, terms: term && [{ id: term }] };
      const { id } = (await graphql(CREATE_ENTRY, { type, language, content })).createEntry;
      location.hash = `#/entries/${id}`;
    },
  });
}

function verdictBadge(reviews) {
  const last = reviews.toSorted((a, b) => a.reviewedAt.localeCompare(b.reviewedAt)).at(-1);
  return last && html`<${Badge} of=${last.approved ? "APPROVED" : "CHANGES_ASKED"} />`;
}

function ReleaseLink({ id }) {
  const release = useQuery(RELEASE, { id }).data?.release;
  return html`<a class="name" href="#/releases/${id}">${release?.name ?? "A release"}</a>`;
}

const COLUMNS = {
  Title: (entry) => html`<${EntryLink} entry=${entry} /><small>${entry.slug}</small>`,
  State: (entry) => html`<div class="row">
    <${StateBadges} entry=${entry} />
    ${entry.submission && html`<${Badge} of="IN_REVIEW" />`}
    ${entry.live?.number !== entry.head.number && verdictBadge(entry.head.reviews)}
    ${entry.drafts.length > 0 && html`<${Badge} of="UNSAVED_TEXT" />`}
    ${entry.live && entry.live.number !== entry.head.number && html`<${Badge} of="EDITED" />`}
  </div>`,
  Type: (entry) => words(entry.type),
  Terms: (entry) => html`<small>${entry.head.terms.map(({ name }) => name).join(", ")}</small>`,
  Changed: (entry) => html`<${Time} at=${entry.updatedAt} />`,
};

/** After Back, load as many rows as the list had. */
function useRowsAgain(query, search) {
  const { data, more } = query;
  const rows = data?.page.nodes.length;
  useEffect(() => {
    if (!rows) return;
    const had = history.state?.search === search ? history.state.rows : 0;
    if (more && rows < had) more();
    else history.replaceState({ search, rows }, "");
  }, [data]);
}

export function Entries({ params }) {
  const [filters, setFilters] = useState(params);
  const given = Object.entries(useSettled(filters, 200)).filter(([, value]) => value.trim());
  const search = new URLSearchParams(given).toString();
  useEffect(() => {
    // Back then returns to the same list.
    if (/^(#\/entries(\?.*)?)?$/.test(location.hash)) {
      history.replaceState(history.state, "", `#/entries${search && "?"}${search}`);
    }
  }, [search]);

  const variables = Object.fromEntries(given);
  const [wantsTerms, setWantsTerms] = useState(Boolean(params.term));
  const terms = useTerms(null, wantsTerms);
  variables.term &&= slugOf(terms, variables.term.trim()).toLowerCase().replace(/\s+/g, "-");
  const entries = usePages(ENTRIES, variables);
  useRowsAgain(entries, search);
  const total = useQuery(TOTAL, variables).data?.entries.totalCount;
  const bound = (name) => ({
    value: filters[name] ?? "",
    onValue: (value) => setFilters({ ...filters, [name]: value }),
  });
  const types = session.types.map(({ name }) => name);

  return html`<${Screen} title="Entries"
    lead=${total === undefined ? "…" : count(total, "entry", "entries")}
    actions=${html`<${Button} kind="primary" onClick=${newEntry}>New entry<//>`}
  >
    <div class="filters" role="search">
      <${Field} label="Search" type="search" placeholder='Words or "a phrase"' ...${bound("text")} />
      <${Field} label="State" options=${[["", "Any"], ...STATES]} ...${bound("state")} />
      <${Field} label="Type" options=${[["", "Any"], ...types]} ...${bound("type")} />
      <${Field} label="Term" type="search" list="terms" placeholder="Any"
        onFocus=${() => setWantsTerms(true)} ...${bound("term")} />
      <${TermOptions} id="terms" terms=${terms} />
    </div>
    <${Pages} query=${entries} columns=${COLUMNS}
      empty=${search ? "No entry matches these filters." : "No entries yet. Start with New entry."} />
  <//>`;
}

export function Review() {
  const columns = {
    Title: ({ entry, note }) =>
      html`<${EntryLink} entry=${entry} /><small class="note">${note}</small>`,
    Revision: ({ revision }) => revision,
    From: ({ entry, submittedBy }) => nameIn(entry, submittedBy),
    Since: ({ submittedAt }) => html`<${Time} at=${submittedAt} />`,
  };
  return html`<${Screen} title="Review" lead="What waits for an editor, oldest first.">
    <${Pages} query=${useCurrent(usePages(QUEUE))} columns=${columns} empty="Nothing waits for review." />
  <//>`;
}

export function Schedule({ params }) {
  const [status, setStatus] = useState(params.status ?? "PENDING");
  const jobs = useCurrent(usePages(JOBS, { status }));
  const columns = {
    When: (job) => html`<${Time} at=${job.runAt} />`,
    What: (job) => html`${job.entry && html`<${EntryLink} entry=${job.entry} />`}
      ${job.releaseId && html`<${ReleaseLink} id=${job.releaseId} />`}
      <small class="bad">${job.lastError}</small>`,
    Does: (job) => words(job.action) + (job.revision ? ` revision ${job.revision}` : ""),
    By: (job) => job.actorName,
    Actions: (job) =>
      job.status === "PENDING" &&
      html`<${Button} onClick=${() => cancelJob(job).then(jobs.reload)}>Cancel<//>`,
  };
  return html`<${Screen} title="Schedule" lead="Times are in ${ZONE}.">
    <div class="filters">
      <${Field} label="Status" value=${status} onValue=${setStatus}
        options=${["PENDING", "FAILED", "DONE", "SKIPPED", "CANCELLED"]} />
    </div>
    <${Pages} query=${jobs} columns=${columns} empty="No job is ${status.toLowerCase()}." />
  <//>`;
}
