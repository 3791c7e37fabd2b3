// The dialogs that move an entry on. Those that send text out save it first, and then act on
// that very revision, so that a colleague's later save never goes out unseen.

import { graphql, mutate } from "../lib/api.js";
import { ask, confirm, reveal } from "../lib/dialogs.js";
import { toFutureInstant } from "../lib/times.js";
import { Field, html, toast } from "../lib/ui.js";
import { createRelease, updateRelease } from "../screens/releases.js";
import { Reach, Verdict } from "./checks.js";
import { saveOrSettle } from "./conflicts.js";
import { OUTLOOK } from "./fragments.js";

const DAY_MS = 86_400_000;

/** Wrap a step that takes `entryId` and `revision`. */
const onceSaved =
  (step) =>
  async (manuscript, ...more) => {
    const { isBehind, isEdited, base } = manuscript;
    const revision = await saveOrSettle(manuscript);
    if (!revision) return;
    if (isBehind || revision > base.number + Number(isEdited)) {
      return toast("Merged with your colleague's changes. Read them, then go on.");
    }
    await step({ entryId: manuscript.id, revision }, ...more);
    await manuscript.refresh();
  };

export const publish = onceSaved(async (target) => {
  const { entry } = await graphql(
    `query($entryId: ID, $revision: Int!) {
      entry(id: $entryId) { takedown live { number } revision(number: $revision) { ${OUTLOOK} } }
    }`,
    target,
  );
  async function run({ at }) {
    if (at) {
      const signature = "schedulePublish(entryId: ID!, revision: Int!, at: DateTime!) { id }";
      await mutate(signature, { ...target, at: toFutureInstant(at) });
    } else {
      const signature = "publish(entryId: ID!, revision: Int!, expectedLive: Int) { id }";
      await mutate(signature, { ...target, expectedLive: entry.live?.number });
    }
    toast(`${at ? "Scheduled" : "Published"}${entry.takedown ? ", but still taken down" : ""}.`);
  }
  const isBlocked = entry.revision.blockers.length > 0;
  await ask({
    title: `Publish revision ${target.revision}`,
    action: ({ at }) => (at ? "Schedule" : "Publish"),
    body: html`<${Verdict} ...${entry.revision} /><${Reach} ...${entry.revision} />
      ${!isBlocked && html`<${When} />`}`,
    run: isBlocked ? null : run,
  });
});

const When = () =>
  html`<${Field} label="When" name="at" type="datetime-local" help="Leave it empty for now." />`;

export const unpublish = ({ id: entryId, refresh }) =>
  ask({
    title: "Unpublish",
    action: ({ at }) => (at ? "Schedule" : "Unpublish"),
    danger: true,
    body: html`<p>Readers will no longer find it. Its revisions stay.</p><${When} />`,
    run: ({ at }) =>
      (at
        ? mutate("scheduleUnpublish(entryId: ID!, at: DateTime!) { id }", {
            entryId,
            at: toFutureInstant(at),
          })
        : mutate("unpublish(entryId: ID!) { id }", { entryId })
      ).then(refresh),
  });

export const submitForReview = onceSaved((target) =>
  ask({
    title: `Submit revision ${target.revision} for review`,
    action: "Submit",
    body: html`<${Field} label="Note for the reviewer" name="note" rows="3" />`,
    run: ({ note }) =>
      mutate("submitForReview(entryId: ID!, revision: Int!, note: String) { id }", {
        ...target,
        note,
      }),
  }),
);

export const review = onceSaved((target, approve) => {
  const action = approve ? "Approve" : "Ask for changes";
  const signature = "review(entryId: ID!, revision: Int!, approve: Boolean!, note: String) { id }";
  return ask({
    title: `Review revision ${target.revision}`,
    action,
    body: html`<${Field} label="Note for the author" name="note" rows="3" required=${!approve} />`,
    run: ({ note }) => mutate(signature, { ...target, approve, note }),
  });
});

export const sharePreview = onceSaved((target) =>
  ask({
    title: `Share revision ${target.revision}`,
    action: "Make the link",
    body: html`<${Field} label="It works for" name="days"
      options=${[
        ["7", "A week"],
        ["1", "A day"],
        ["30", "30 days"],
      ]} />`,
    async run({ days }) {
      const { url } = await mutate(
        "createPreviewLink(entryId: ID!, revision: Int!, expiresAt: DateTime) { url }",
        { ...target, expiresAt: new Date(Date.now() + days * DAY_MS) },
      );
      reveal("Preview link", url, "Anyone who has it can read this revision.");
    },
  }),
);

export const addToRelease = onceSaved(async (target) => {
  const { releases } = await graphql("{ releases(state: OPEN, first: 100) { nodes { id name } } }");
  const options = [...releases.nodes.map(({ id, name }) => [id, name]), ["", "A new one"]];
  await ask({
    title: `Add revision ${target.revision} to a release`,
    action: "Add",
    body: html`<${Field} label="Release" name="id" options=${options} />
      <${Field} label="Name, for a new one" name="name" autocomplete="off" />`,
    async run({ id, name }) {
      await (id && !name ? updateRelease(id, { add: [target] }) : createRelease(name, [target]));
      toast("Added to the release.");
    },
  });
});

export const remove = ({ id: entryId, refresh }) =>
  confirm("Delete", "It goes offline and leaves the list. An editor can restore it.", () =>
    mutate("deleteEntry(entryId: ID!) { id }", { entryId }).then(refresh),
  );
