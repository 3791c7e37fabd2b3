// The parts that every screen is made of.

import htm from "htm";
import { createContext, h } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { session } from "./session.js";
import { briefTime, fullTime, ZONE } from "./times.js";

export const html = htm.bind(h);

const TOAST_MS = 6000;
const TONES = {
  good: ["PUBLISHED", "DONE", "ON", "LIVE", "APPROVED", "ACTIVE"],
  info: ["SCHEDULED", "PENDING", "OPEN", "IN_REVIEW", "INVITED", "NEW"],
  warn: ["RETRACTED", "CHANGES_ASKED", "BEHIND"],
  bad: ["FAILED", "FAILING", "DELETED", "TAKEN_DOWN", "WITHDRAWN", "EXPIRED"],
};

/** `ROLLED_BACK` and `shelf_life` become "Rolled back" and "Shelf life". */
export const words = (name) =>
  name[0].toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString()} ${number === 1 ? one : many}`;

export const commaList = (text) =>
  text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

export const titleOf = (entry) => entry.head.title || "Untitled";

let lastId = 0;

/** Preact's own ids repeat between render roots, and each dialog is one. */
export const useId = () => useMemo(() => `id${++lastId}`, []);

export function toast(message, tone = "") {
  const note = Object.assign(document.createElement("p"), {
    textContent: message,
    className: tone,
  });
  const area = document.getElementById("toasts");
  area.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** A button that waits for its action, and reports a failure. It keeps the focus meanwhile. */
export function Button({ onClick, kind, children, ...rest }) {
  const [busy, setBusy] = useState(false);
  async function run({ detail: clicks }) {
    if (busy || clicks > 1) return; // by the second click, another row may be under the pointer
    setBusy(true);
    try {
      await onClick();
    } catch (error) {
      toast(error.message, "bad");
    }
    setBusy(false);
  }
  return html`<button type="button" class=${kind} aria-busy=${busy} onClick=${run} ...${rest}>
    ${children}
  </button>`;
}

/** What a form's last submission got wrong, by the name of each control. */
export const FormErrors = createContext({});

/** A labelled control. `options` are values or [value, label] pairs; `onValue` gets each edit. */
export function Field({ label, help, error, options, defaultChoice, onValue, ...rest }) {
  const id = useId();
  const submitted = useContext(FormErrors)[rest.name];
  error ??= submitted;
  const isBox = rest.type === "checkbox";
  if (rest.type === "datetime-local") help = `In your time zone, ${ZONE}. ${help ?? ""}`;
  const Control = options ? "select" : rest.rows ? "textarea" : "input";
  const choices = options?.map((each) => (Array.isArray(each) ? each : [each, words(each)]));
  return html`<div class=${isBox ? "field box" : "field"}>
    <label for=${id}>${label}</label>
    <${Control}
      id=${id}
      aria-describedby=${error ? `${id}-error` : help ? `${id}-help` : null}
      aria-invalid=${error ? "true" : null}
      onInput=${({ target }) => onValue?.(isBox ? target.checked : target.value)}
      ...${rest}
    >
      ${choices?.map(([value, text]) => html`<option key=${value} value=${value} defaultSelected=${value === defaultChoice}>${text}</option>`)}
    <//>
    ${help && html`<small id=${`${id}-help`}>${help}</small>`}
    ${error && html`<small id=${`${id}-error`} class="bad" role=${submitted && "alert"}>${error}</small>`}
  </div>`;
}

export function Badge({ of }) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(of)) ?? "";
  return html`<span class="badge ${tone}">${words(of)}</span>`;
}

/** An entry's state. One that is taken down is not called published. */
export function StateBadges({ entry: { state, visibility, takedown, retraction } }) {
  const isHidden = takedown && state === "PUBLISHED";
  const names = [
    !isHidden && state,
    visibility !== "PUBLIC" && visibility,
    takedown && "TAKEN_DOWN",
    retraction && "RETRACTED",
  ];
  return names.filter(Boolean).map((name) => html`<${Badge} of=${name} />`);
}

export const Time = ({ at }) =>
  at ? html`<time datetime=${at} title=${fullTime(at)}>${briefTime(at)}</time>` : "—";

export const EntryLink = ({ entry }) =>
  html`<a class="name" dir="auto" href="#/entries/${entry.id}">${titleOf(entry)}</a>`;

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

export const Problem = ({ error, retry }) =>
  error &&
  html`<div class="notice bad" role="alert">
    <span>${error.message}</span>
    ${retry && html`<${Button} onClick=${retry}>Try again<//>`}
  </div>`;

export function useTitle(title) {
  useEffect(() => void (document.title = `${title} · ${session.name}`), [title]);
}

export function Screen({ title, lead, actions, children }) {
  useTitle(title);
  return html`<div class="screen">
    <header>
      <div>
        <h1 dir="auto">${title}</h1>
        ${lead && html`<p class="muted">${lead}</p>`}
      </div>
      <div class="row">${actions}</div>
    </header>
    ${children}
  </div>`;
}

/** Shows a query's error or its wait, and then what the child function makes of its data. */
export function Loaded({ query, children }) {
  const { data, error, reload } = query;
  if (!data && !error) return html`<p class="loading" role="status">Loading…</p>`;
  return html`<${Problem} error=${error} retry=${reload} />${data && children(data)}`;
}

export const More = ({ more }) =>
  more && html`<p class="more"><${Button} onClick=${more}>Show more<//></p>`;

/** Buttons of which one is pressed. */
export const Switch = ({ label, names, value, onValue }) =>
  html`<div class="switch" role="group" aria-label=${label}>
    ${names.map(
      (name) =>
        html`<button type="button" aria-pressed=${name === value} onClick=${() => onValue(name)}>${name}</button>`,
    )}
  </div>`;

/** `columns` maps each heading to a function that gives a row's cell. */
export function Table({ rows, columns, empty, more }) {
  if (!rows.length) return html`<${Empty}>${empty}<//>`;
  const cell =
    (row) =>
    ([name, show]) =>
      html`<td class=${name === "Actions" ? "actions" : null}>${show(row)}</td>`;
  const heading = (name) =>
    html`<th scope="col"><span class=${name === "Actions" ? "unseen" : null}>${name}</span></th>`;
  return html`<div class="table">
      <table>
        <thead><tr>${Object.keys(columns).map(heading)}</tr></thead>
        <tbody>
          ${rows.map((row) => html`<tr key=${row.id}>${Object.entries(columns).map(cell(row))}</tr>`)}
        </tbody>
      </table>
    </div>
    <${More} more=${more} />`;
}

/** The table of a `usePages` query. */
export const Pages = ({ query, ...table }) =>
  html`<${Loaded} query=${query}>
    ${({ page }) => html`<${Table} rows=${page.nodes} more=${query.more} ...${table} />`}
  <//>`;
