// Two versions of the same place, side by side, and the choice between them.

import { ask } from "../lib/dialogs.js";
import { html, words } from "../lib/ui.js";
import { changes } from "./manuscript.js";

export const asText = (value) =>
  typeof value === "string" ? value : value === null ? "" : JSON.stringify(value, null, 1);

function choose({ title, lead, labels, conflicts, run }) {
  const side = (value) => html`<pre dir="auto" tabindex="0">${asText(value)}</pre>`;
  const option = (value, index) =>
    html`<label class="field box"><input type="radio" name="keep" value=${value} required />${labels[index]}</label>`;
  const body = html`<p>${lead}</p>
    <div class="sides">
      ${["OURS", "THEIRS"].map(option)}
      ${conflicts.map(({ field, ours, theirs }) => html`<h3>${words(field)}</h3>${side(ours)}${side(theirs)}`)}
    </div>`;
  return ask({
    title,
    body,
    wide: true,
    action: "Keep the chosen side",
    run: ({ keep }) => run(keep),
  });
}

/** Save, and give the revision's number. After a conflict it gives none: read the result first. */
export async function saveOrSettle(manuscript) {
  try {
    return await manuscript.save();
  } catch (error) {
    if (error.code !== "revision.merge_conflict") throw error;
    await choose({
      title: "You both changed the same place",
      lead: "Choose a side for the places below. All other changes, yours and theirs, are kept.",
      labels: ["Keep mine", `Keep theirs, from revision ${error.current}`],
      conflicts: error.conflicts,
      run: (keep) => manuscript.save({ revision: error.current, keep }),
    });
  }
}

export function chooseDraft(manuscript) {
  const { rival, content } = manuscript;
  const differences = Object.entries(changes(rival, content));
  return choose({
    title: "You have two drafts",
    lead: "The one that you do not choose is lost, so first copy what you want from it.",
    labels: ["Keep this tab's", "Keep the other"],
    conflicts: differences.map(([field, ours]) => ({ field, ours, theirs: rival[field] })),
    run: (keep) => (keep === "OURS" ? manuscript.keepOwn() : manuscript.takeRival()),
  });
}
