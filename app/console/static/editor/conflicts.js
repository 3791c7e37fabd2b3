// Two versions of the same place, side by side, and the choice between them.

import { ask } from "../lib/dialogs.js";
import { fullTime } from "../lib/times.js";
import { html } from "../lib/ui.js";
import { changes } from "../autosave/changes.js";
import { placeOf } from "../fields/declarations.js";
import { shown } from "./differences.js";

const version = (value) =>
  html`<pre dir="auto" tabindex="0">${shown(typeof value === "string" ? value.replace(/^\n+/, "") : value)}</pre>`;

const option = (name, value, label) =>
  html`<label class="field box"><input type="radio" name=${name} value=${value} required />${label}</label>`;

/** Where a move left the order of lines in doubt: the stretch of each side that differs. */
function orders({ ours, theirs, both }) {
  if (both !== null || typeof ours !== "string" || typeof theirs !== "string") return;
  const [one, other] = [ours.split("\n"), theirs.split("\n")];
  if (one.toSorted().join("\n") !== other.toSorted().join("\n")) return;
  const differs = (line, n) => line !== other[n];
  const [first, last] = [one.findIndex(differs), one.findLastIndex(differs)];
  return [one, other].map((lines) => lines.slice(first, last + 1).join("\n\n"));
}

function sides(conflict, index) {
  const reordered = orders(conflict);
  const labels = reordered ? ["In this order", "In the other order"] : ["Keep mine", "Keep theirs"];
  return html`${option(index, "OURS", labels[0])}${option(index, "THEIRS", labels[1])}
    ${(reordered ?? [conflict.ours, conflict.theirs]).map(version)}`;
}

function settle(manuscript, { conflicts, current }) {
  const place = ({ field, both }, index) => html`<fieldset class="sides">
    <legend>${placeOf(field)}: place ${index + 1} of ${conflicts.length}</legend>
    ${sides(conflicts[index], index)}
    ${both !== null && html`<div class="both">${option(index, "BOTH", "Keep both")}${version(both)}</div>`}
  </fieldset>`;
  return ask({
    title: "You both changed the same place",
    body: html`<p>
        Choose for each place. All other changes, yours and those of revision ${current}, are kept.
        What you do not choose stays in History.
      </p>
      ${conflicts.map(place)}`,
    wide: true,
    action: "Save these choices",
    run: (chosen) =>
      manuscript.save({ revision: current, each: conflicts.map((_, n) => chosen[n]) }),
  });
}

/** Choose between the text in the editor and another. `run` gets whether the other won. */
function chooseText({ title, labels, content, other, run }) {
  const difference = ([field, ours]) =>
    html`<h3>${placeOf(field)}</h3>${version(ours)}${version(other[field])}`;
  return ask({
    title,
    body: html`<p>The one that you do not choose is lost, so first copy what you want from it.</p>
      <div class="sides">
        ${option("keep", "this", labels[0])}${option("keep", "other", labels[1])}
        ${Object.entries(changes(other, content)).map(difference)}
      </div>`,
    wide: true,
    action: "Keep the chosen side",
    run: ({ keep }) => run(keep === "other"),
  });
}

/** Save, and give the revision's number. After a conflict it gives none: read the result first. */
export async function saveOrSettle(manuscript) {
  try {
    return await manuscript.save();
  } catch (error) {
    if (error.refusal)
      throw new Error(`Not saved. ${placeOf(error.refusal.path)}: ${error.refusal.message}`);
    if (error.code !== "revision.merge_conflict") throw error;
    await settle(manuscript, error);
  }
}

export const chooseDraft = (manuscript) =>
  chooseText({
    title: "You have two drafts",
    labels: ["Keep this tab's", "Keep the other"],
    content: manuscript.content,
    other: manuscript.rival,
    run: (isOther) => (isOther ? manuscript.takeRival() : manuscript.keepOwn()),
  });

export const chooseLeftover = (manuscript, copy) =>
  chooseText({
    title: `Unsent text from ${fullTime(copy.at)}`,
    labels: ["Keep the present text", "Go back to the unsent text"],
    content: manuscript.content,
    other: copy.content,
    run: (isOther) => manuscript.settleLeftover(copy, isOther),
  });
