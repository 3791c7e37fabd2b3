// The panel that says where an entry stands, and what would come of publishing it.

import { graphql } from "../lib/api.js";
import { reveal } from "../lib/dialogs.js";
import { can, session } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import { Badge, Button, Field, html, Time, toast, words } from "../lib/ui.js";
import { nameIn } from "../screens/entries.js";
import { cancelJob } from "../screens/jobs.js";
import { isHeld, Reach, Verdict } from "./checks.js";
import { ReviewNote } from "./history.js";
import { Languages } from "./languages.js";
import { purge, remove, retract, setVisibility, takeDown } from "./withdrawing.js";
import * as workflow from "./workflow.js";

const REVOKE_PREVIEW_LINK = `mutation RevokePreviewLink($id: ID!) {
  revokePreviewLink(id: $id)
}`;

function standing({ takedown, gate, visibility }) {
  if (takedown) return "hidden by the takedown";
  if (isHeld(gate)) return "published, but hidden from readers until it is approved";
  return ["PRIVATE", "GATED"].includes(visibility) ? "live only for those who sign in" : "live";
}

export function Publishing({ manuscript }) {
  const { entry, outlook, refresh } = manuscript;
  const { head, live, submission } = entry;
  const isEditor = can("EDITOR");
  const step = (label, action, ...more) =>
    html`<${Button} onClick=${() => action(manuscript, ...more)}>${label}<//>`;
  const changeVisibility = (visibility) =>
    setVisibility(manuscript, visibility)
      .finally(refresh) // also after a failure, or the control would show what was refused
      .catch(({ message }) => toast(message, "bad"));

  const job = (each) => html`<li class="row spread">
    <span>${words(each.action)} ${each.revision && `revision ${each.revision}`}<small>${fullTime(each.runAt)}</small></span>
    ${isEditor && step("Cancel", () => cancelJob(each).then(refresh))}
  </li>`;
  const reviewed = entry.recent.nodes.find(({ reviews }) => reviews.length);
  const verdict = (review) => html`<li>
    Revision ${reviewed.number}: <${ReviewNote} entry=${entry} ...${review} />
  </li>`;
  const isOpen =
    !entry.takedown && !isHeld(entry.gate) && ["PUBLIC", "UNLISTED"].includes(entry.visibility);
  const link = ({ id, revision, url, expiresAt }) => html`<li class="row spread">
    <span>Revision ${revision}<small>Until <${Time} at=${expiresAt} /></small></span>
    <span class="row">
      ${step("Show", () => reveal("Preview link", url))}
      ${step("Revoke", () => graphql(REVOKE_PREVIEW_LINK, { id }).then(refresh))}
    </span>
  </li>`;

  return html`
    <section aria-label="If published">
      <h2>If published</h2>
      <${Verdict} gate=${outlook.gate} blockers=${outlook.blockers} />
      <${Reach} routing=${outlook.routing} />
    </section>
    <section aria-label="Status">
      <h2>Status</h2>
      <p>
        ${live ? `Revision ${live.number} is ${standing(entry)}. ` : "Nothing is live. "}
        ${isOpen && entry.publication && html`<a href=${entry.publication.url} target="_blank">View it</a>`}
      </p>
      <ul class="list">${entry.scheduled.map(job)}</ul>
      <${Field} label="Visibility" value=${entry.visibility} onValue=${changeVisibility} disabled=${!isEditor}
        options=${["PUBLIC", "UNLISTED", "PRIVATE", "GATED"]} />
      <div class="row">
        ${isEditor && (live || entry.scheduled.length > 0) && step("Unpublish", workflow.unpublish)}
        ${isEditor && step("Add to a release", workflow.addToRelease)}
        ${(isEditor || entry.state === "DRAFT") && step("Delete", remove)}
      </div>
      <div class="row">
        ${isEditor && !entry.takedown && step("Take down", takeDown)}
        ${isEditor && step(entry.retraction ? "Change the notice" : "Retract", retract)}
        ${can("ADMIN") && entry.state !== "DELETED" && step("Purge", purge)}
      </div>
    </section>
    <section aria-label="Review">
      <h2>Review</h2>
      ${
        submission &&
        html`<p>
        <${Badge} of="IN_REVIEW" /> Revision ${submission.revision}, from ${nameIn(entry, submission.submittedBy)}
        <small class="note">${submission.note}</small>
      </p>`
      }
      <ul class="list">${reviewed?.reviews.map(verdict)}</ul>
      ${!submission && reviewed?.number !== head.number && html`<p class="muted">No one has reviewed revision ${head.number}.</p>`}
      <div class="row">
        ${
          isEditor &&
          session.viewer.isPerson && [
            step("Approve", workflow.review, true),
            step("Ask for changes", workflow.review, false),
          ]
        }
        ${isEditor && !submission && step("Submit for review", workflow.submitForReview)}
      </div>
    </section>
    <${Languages} manuscript=${manuscript} />
    <section aria-label="Preview links">
      <h2>Preview links</h2>
      <ul class="list">${entry.previewLinks.map(link)}</ul>
      <div class="row">${step("Share a preview", workflow.sharePreview)}</div>
    </section>
  `;
}
