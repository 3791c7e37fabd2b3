// Selecting entries in the list.

import { useEffect, useRef, useState } from "preact/hooks";
import { session } from "../lib/session.js";
import { Button, Field, html, titleOf } from "../lib/ui.js";

/** The `chosen` entries by id, which outlast a change of filters, or else all that match `search`. */
export function useSelection(search) {
  const [chosen, setChosen] = useState(new Map());
  const [isAll, setAll] = useState(false);
  useEffect(() => setAll(false), [search]);
  function set(entries, isOn) {
    const next = new Map(chosen);
    for (const entry of entries) isOn ? next.set(entry.id, entry) : next.delete(entry.id);
    setChosen(next);
    setAll(false);
  }
  return { chosen, set, isAll, setAll, last: useRef(null) };
}

/** With Shift, it also takes the rows since the last one picked. */
export function Pick({ entry, rows, selection: { chosen, set, isAll, last } }) {
  function onClick({ shiftKey, target }) {
    const [own, other] = [entry.id, last.current].map((id) =>
      rows.findIndex((each) => each.id === id),
    );
    const isRange = shiftKey && other >= 0;
    set(
      isRange ? rows.slice(Math.min(own, other), Math.max(own, other) + 1) : [entry],
      target.checked,
    );
    last.current = entry.id;
  }
  return html`<input type="checkbox" aria-label="Select ${titleOf(entry)}" checked=${isAll || chosen.has(entry.id)} onClick=${onClick} />`;
}

export function SelectionBar({ selection: { chosen, set, isAll, setAll }, rows, total, filters }) {
  const { text, type, term, state, mark, language } = filters;
  const selected = [...chosen.values()].map(
    (entry) => rows.find(({ id }) => id === entry.id) ?? entry,
  );
  const size = isAll ? total : selected.length;
  const hasPage = rows.every(({ id }) => chosen.has(id));
  // A bulk edit's own filter has no test for the others, and takes only what is live.
  const canTakeAll =
    hasPage &&
    !isAll &&
    total > rows.length &&
    !mark &&
    !language &&
    (!state || state === "PUBLISHED");

  async function edit() {
    const { editMany } = await import("./bulk.js");
    const types = isAll
      ? session.types.map(({ name }) => name).filter((name) => !type || name === type)
      : selected.map((each) => each.type);
    await editMany(
      isAll ? { filter: { type, term }, text } : { filter: {}, ids: [...chosen.keys()] },
      size,
      types,
    );
  }
  const release = async () => (await import("./bulk.js")).releaseMany(selected);
  return html`<div class="selection row ${size ? "active" : ""}" role="group" aria-label="Selection">
    <${Field} label="Select all shown" type="checkbox" checked=${isAll || hasPage} onValue=${(isOn) => set(rows, isOn)} />
    <strong role="status">${size > 0 && `${size.toLocaleString()} selected`}</strong>
    ${canTakeAll && html`<${Button} onClick=${() => setAll(true)}>Select all ${total.toLocaleString()}<//>`}
    ${
      size > 0 &&
      html`
      <${Button} onClick=${edit}>Edit what is live<//>
      ${!isAll && html`<${Button} onClick=${release}>Publish or unpublish<//>`}
      <${Button} kind="quiet" onClick=${() => set(selected, false)}>Clear<//>`
    }
  </div>`;
}
