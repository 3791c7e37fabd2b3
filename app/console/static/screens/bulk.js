// What can be done to many entries at once. Each way ends as a release, which can be rolled back.

import { useState } from "preact/hooks";
import { Address } from "../editor/afterwards.js";
import { Diff } from "../editor/differences.js";
import { Terms } from "../editor/terms.js";
import { useDeclarations } from "../fields/declarations.js";
import { Form, labelOf } from "../fields/forms.js";
import { graphql } from "../lib/api.js";
import { ask, STAY_OPEN } from "../lib/dialogs.js";
import { session } from "../lib/session.js";
import { count, Field, html, More, titleOf, toast } from "../lib/ui.js";
import { createRelease } from "./releases.js";

const DRY_RUN = `mutation TryBulkEdit($filter: Filter!, $text: String, $ids: [ID!], $change: BulkChange!) {
  bulkEdit(filter: $filter, text: $text, ids: $ids, change: $change) {
    matched checksum
    items {
      entry { id live { title } head { title } publication { url } }
      blocker { code message } diff(mode: WORD) { ...Changes }
    }
  }
}`;
const EDIT = `mutation BulkEdit(
  $filter: Filter!, $text: String, $ids: [ID!], $change: BulkChange!, $name: String!, $confirm: String
) {
  bulkEdit(filter: $filter, text: $text, ids: $ids, change: $change, name: $name, confirm: $confirm) { release { id } }
}`;
const PAGE = 30;
const BLOCKERS = {
  "entry.has_plans": "A job or a release is waiting for it.",
  "revision.merge_conflict": "Its unpublished work changes the same place.",
  "review.approval_required": "It would need an approval.",
  ai_generated_unreviewed: "It would need an approval.",
};

const entries = (number) => count(number, "entry", "entries");

function ChangeForm({ types, onChange }) {
  const [{ addTerms, removeTerms, field, values }, setAll] = useState({
    addTerms: [],
    removeTerms: [],
    field: "",
    values: {},
  });
  const set = (name) => (value) => setAll((all) => ({ ...all, [name]: value }));
  // A field that one of the types lacks would be stored there as an undeclared one.
  const [first = [], ...others] = Object.entries(useDeclarations().data ?? {})
    .filter(([type]) => types.includes(type))
    .map(([, each]) => each);
  const fields = first.filter(({ name, type }) =>
    others.every((own) => own.some((each) => each.name === name && each.type === type)),
  );
  const chosen = fields.filter(({ name }) => name === field);
  onChange({
    addTerms,
    removeTerms,
    patchFields: chosen.length ? { [field]: values[field] ?? null } : null,
  });
  const terms = (legend, name, own) => html`<fieldset class="stack">
    <legend>${legend}</legend>
    ${session.vocabularies.map((vocabulary) => html`<${Terms} vocabulary=${vocabulary} terms=${own} onValue=${set(name)} />`)}
  </fieldset>`;
  return html`
    <div class="pair">
      <${Field} label="Find" name="find" dir="auto" autocomplete="off" help="Exact text, with its capitals." />
      <${Field} label="Replace with" name="replaceWith" dir="auto" autocomplete="off" />
      ${terms("Add terms", "addTerms", addTerms)}${terms("Take off terms", "removeTerms", removeTerms)}
    </div>
    ${
      fields.length > 0 &&
      html`<${Field} label="Set a field" value=${field} onValue=${set("field")}
      help=${field && "Left empty, it is cleared."}
      options=${[["", "None"], ...fields.map((each) => [each.name, labelOf(each)])]} />`
    }
    <${Form} declarations=${chosen} path="fields" value=${values} onValue=${set("values")} errorAt=${() => null} />`;
}

function DryRun({ items, matched, selected }) {
  const [limit, setLimit] = useState(PAGE);
  const blocked = items.filter(({ blocker }) => blocker);
  const left = [
    blocked.length && `${entries(blocked.length)} cannot be changed`,
    matched > items.length && `${entries(matched - items.length)} would not change`,
    selected > matched && `${entries(selected - matched)} not live, and so left out`,
  ];
  const item = ({ entry, blocker, diff }) => html`<li key=${entry.id} class="card">
    <strong dir="auto">${entry.live?.title || titleOf(entry)}</strong>
    <${Address} url=${entry.publication?.url} />
    ${blocker ? html`<p class="bad">It stays as it is. ${BLOCKERS[blocker.code] ?? blocker.message}</p>` : html`<${Diff} ...${diff} isBrief />`}
  </li>`;
  const ordered = [...blocked, ...items.filter(({ blocker }) => !blocker)];
  return html`
    <p>Nothing has changed yet. Once you confirm, readers get these changes at once; unpublished work stays unpublished.</p>
    <small>${left.filter(Boolean).join(" · ")}</small>
    <div class="shelf" tabindex="0" role="region" aria-label="Changes">
      <ul class="list">${ordered.slice(0, limit).map(item)}</ul>
      <${More} more=${limit < items.length && (() => setLimit(limit + PAGE))} />
    </div>`;
}

/** Show the dry run, and make the edit if the person confirms it. */
async function confirmEdit(request, selected) {
  const { bulkEdit: trial } = await graphql(DRY_RUN, request);
  const changed = trial.items.filter(({ blocker }) => !blocker).length;
  async function run({ name }) {
    const { release } = (await graphql(EDIT, { ...request, name, confirm: trial.checksum }))
      .bulkEdit;
    toast(`Changed ${entries(changed)}. Roll back undoes it.`);
    location.hash = `#/releases/${release.id}`;
  }
  await ask({
    title: `${entries(changed)} would change`,
    wide: true,
    action: `Change ${entries(changed)}`,
    dismiss: "Back",
    body: html`<${DryRun} ...${trial} selected=${selected} />
      ${changed > 0 && html`<${Field} label="Name, for History" name="name" required defaultValue="Bulk edit" />`}`,
    run: changed ? run : null,
  });
}

/** `target` has the `filter`, `text` and `ids` of `selected` entries, which are of these `types`. */
export function editMany(target, selected, types) {
  let chosen;
  return ask({
    title: `Edit ${entries(selected)}`,
    wide: true,
    action: "Preview the changes",
    body: html`<${ChangeForm} types=${types} onChange=${(values) => (chosen = values)} />`,
    async run({ find, replaceWith }) {
      if (!find && replaceWith)
        throw Object.assign(new Error("Say what to replace."), { field: "find" });
      if (!find && !chosen.addTerms.length && !chosen.removeTerms.length && !chosen.patchFields) {
        throw new Error("Say what to change.");
      }
      await confirmEdit(
        { ...target, change: { ...chosen, replace: find ? { find, replaceWith } : null } },
        selected,
      );
      return STAY_OPEN; // for Back. A confirmed edit leaves this screen, which closes the dialog
    },
  });
}

export const releaseMany = (selected) =>
  ask({
    title: `A release of ${entries(selected.length)}`,
    action: "Make the release",
    body: html`<p>Nothing goes out yet. You then see what readers would get, and publish or schedule it.</p>
      <${Field} label="Name" name="name" required autocomplete="off" />
      <${Field} label="The release will" name="intent"
        options=${[["publish", "Publish their newest revisions"], ["unpublish", "Unpublish them"]]} />`,
    async run({ name, intent }) {
      const members = selected.map(({ id, head }) => ({
        entryId: id,
        revision: intent === "publish" ? head.number : null,
      }));
      location.hash = `#/releases/${(await createRelease(name, members)).id}`;
    },
  });
