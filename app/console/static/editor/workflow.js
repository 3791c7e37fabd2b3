// The dialogs that move an entry on. Those that send text out save it, and then act on that very
// revision, so that a colleague's later save never goes out unseen.

import { graphql, isUploading } from "../lib/api.js";
import { ask, reveal } from "../lib/dialogs.js";
import { Field, html, toast } from "../lib/ui.js";
import { schedule } from "../screens/jobs.js";
import { createRelease, updateRelease } from "../screens/releases.js";
import { Afterwards, readersGet, situationOf } from "./afterwards.js";
import { isHeld, Reach, Verdict } from "./checks.js";
import { saveOrSettle } from "./conflicts.js";

const PROSPECT = `query Prospect($entryId: ID, $revision: Int!) {
  entry(id: $entryId) {
    revision(number: $revision) { number title reviews { approved note reviewedAt } ...RevisionOutlook }
  }
}`;
const OPEN_RELEASES = `query OpenReleases { releases(state: OPEN, first: 100) { nodes { id name } } }`;
const PUBLISH = `mutation Publish($entryId: ID!, $revision: Int!, $expectedLive: Int) {
  publish(entryId: $entryId, revision: $revision, expectedLive: $expectedLive) { id }
}`;
const UNPUBLISH = `mutation Unpublish($entryId: ID!) {
  unpublish(entryId: $entryId) { id }
}`;
const SUBMIT_FOR_REVIEW = `mutation SubmitForReview($entryId: ID!, $revision: Int!, $note: String) {
  submitForReview(entryId: $entryId, revision: $revision, note: $note) { id }
}`;
const REVIEW = `mutation Review($entryId: ID!, $revision: Int!, $approve: Boolean!, $note: String) {
  review(entryId: $entryId, revision: $revision, approve: $approve, note: $note) { id }
}`;
const CREATE_PREVIEW_LINK = `mutation CreatePreviewLink($entryId: ID!, $revision: Int!, $expiresAt: DateTime) {
  createPreviewLink(entryId: $entryId, revision: $revision, expiresAt: $expiresAt) { url }
}`;
const DAY_MS = 86_400_000;
const MERGED = "Merged with your colleague's changes. Read them, then go on.";

/** Save, and give `entryId` and `revision`. After a merge it gives none: read the result first. */
async function saved(manuscript) {
  if (isUploading()) throw new Error("A file is still uploading. Go on once it is in the text.");
  const { isBehind, isEdited, base } = manuscript;
  const revision = await saveOrSettle(manuscript);
  if (!revision) return;
  if (isBehind || revision > base.number + Number(isEdited)) return void toast(MERGED);
  return { entryId: manuscript.id, revision };
}

/** A dialog that saves only when it is confirmed. `run` gets the saved revision and the values. */
async function askThenSave(manuscript, { title, body, run, ...rest }) {
  const { isEdited, base } = manuscript;
  await ask({
    title: title(isEdited ? "your text" : `revision ${base.number}`),
    body: html`${isEdited && html`<p>Your unsaved changes become a revision when you confirm.</p>`}${body}`,
    async run(values) {
      const target = await saved(manuscript);
      if (!target) throw new Error("Nothing was sent, since the text has changed. Read it first.");
      if (!isEdited && target.revision !== base.number) throw new Error(MERGED);
      await run(target, values);
    },
    ...rest,
  });
  await manuscript.refresh();
}

export async function publish(manuscript) {
  const target = await saved(manuscript);
  if (!target) return;
  const [
    entry,
    {
      entry: { revision },
    },
  ] = await Promise.all([situationOf(manuscript.id), graphql(PROSPECT, target)]);
  if (entry.head.number !== target.revision)
    return toast("A colleague has just saved. Read it, then go on.");
  async function run({ at }) {
    if (at) await schedule(at, target);
    else await graphql(PUBLISH, { ...target, expectedLive: entry.live?.number ?? 0 });
    toast(`${at ? "Scheduled" : "Published"}${entry.takedown ? ", but still taken down" : ""}.`);
  }
  const isBlocked = revision.blockers.length > 0;
  const moves = entry.publication && entry.publication.url !== entry.headUrl;
  await ask({
    title: `Publish revision ${target.revision}`,
    action: ({ at }) => (at ? "Schedule" : "Publish"),
    body: html`<${Verdict} ...${revision} /><${Warnings} live=${entry.live} revision=${revision} />
      ${
        !isBlocked &&
        html`
        <${Afterwards} entry=${entry} url=${entry.headUrl}>
          ${readersGet(entry, revision)}${entry.live && ` It replaces revision ${entry.live.number}.`}
          ${moves && " The old address will redirect."}
        <//>
        <${Reach} ...${revision} /><${When} />`
      }`,
    run: isBlocked ? null : run,
  });
  await manuscript.refresh();
}

function Warnings({ live, revision: { title, reviews, gate } }) {
  const asked = reviews
    .toSorted((a, b) => a.reviewedAt.localeCompare(b.reviewedAt))
    .slice(-1)
    .filter(({ approved }) => !approved);
  const warnings = [
    !title.trim() && "It has no title.",
    live && isHeld(gate) && "The live page goes offline until this revision is approved.",
    ...asked.map(({ note }) => `Changes were asked of this revision. ${note ?? ""}`),
  ];
  return warnings.filter(Boolean).map((text) => html`<p class="notice warn">${text}</p>`);
}

const When = () =>
  html`<${Field} label="When" name="at" type="datetime-local" help="Leave it empty for now." />`;

export async function unpublish({ id: entryId, refresh }) {
  const entry = await situationOf(entryId);
  const fate = entry.live
    ? "Its revisions stay."
    : "Unpublishing it now cancels its waiting publishes.";
  await ask({
    title: "Unpublish",
    action: ({ at }) => (at ? "Schedule" : "Unpublish"),
    danger: true,
    body: html`<${Afterwards} entry=${entry} isGoingOffline>${readersGet(entry, null)} ${fate}<//><${When} />`,
    run: ({ at }) =>
      (at ? schedule(at, { entryId }) : graphql(UNPUBLISH, { entryId })).then(refresh),
  });
}

export const submitForReview = (manuscript) =>
  askThenSave(manuscript, {
    title: (what) => `Submit ${what} for review`,
    action: "Submit",
    body: html`<${Field} label="Note for the reviewer" name="note" rows="3" />`,
    async run(target, { note }) {
      await graphql(SUBMIT_FOR_REVIEW, { ...target, note });
      toast("Submitted for review.");
    },
  });

/** A verdict on what is live can show or hide its page. */
async function effectOfVerdict({ id, base, isEdited }, approve) {
  const entry = await situationOf(id);
  if (isEdited || entry.live?.number !== base.number || isHeld(entry.gate) !== approve) return;
  const warning =
    " If it needs an approval, as sensitive or AI text does, they get “not found” instead.";
  return html`<${Afterwards} entry=${entry}>${readersGet(entry, entry.live)}${!approve && warning}<//>`;
}

export async function review(manuscript, approve) {
  const action = approve ? "Approve" : "Ask for changes";
  return askThenSave(manuscript, {
    title: (what) => `Review ${what}`,
    action,
    body: html`${await effectOfVerdict(manuscript, approve)}
      <${Field} label="Note for the author" name="note" rows="3" required=${!approve} />`,
    run: (target, { note }) => graphql(REVIEW, { ...target, approve, note }),
  });
}

export const sharePreview = (manuscript) =>
  askThenSave(manuscript, {
    title: (what) => `Share ${what}`,
    action: "Make the link",
    body: html`<${Field} label="It works for" name="days"
      options=${[["7", "A week"], ["1", "A day"], ["30", "30 days"]]} />`,
    async run(target, { days }) {
      const {
        createPreviewLink: { url },
      } = await graphql(CREATE_PREVIEW_LINK, {
        ...target,
        expiresAt: new Date(Date.now() + days * DAY_MS),
      });
      reveal("Preview link", url, "Anyone who has it can read this revision.");
    },
  });

export async function addToRelease(manuscript) {
  const { releases } = await graphql(OPEN_RELEASES);
  const options = [...releases.nodes.map(({ id, name }) => [id, name]), ["", "A new one"]];
  await askThenSave(manuscript, {
    title: (what) => `Add ${what} to a release`,
    action: "Add",
    body: html`<${Field} label="Release" name="id" options=${options} />
      <${Field} label="Name, for a new one" name="name" autocomplete="off" />`,
    async run(target, { id, name }) {
      await (id && !name ? updateRelease(id, { add: [target] }) : createRelease(name, [target]));
      toast("Added to the release.");
    },
  });
}
