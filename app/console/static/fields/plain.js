// A control for each kind of single value. An empty one gives null.

import { useState } from "preact/hooks";
import { EntryPicker } from "../editor/picker.js";
import { toInstant, toLocal } from "../lib/times.js";
import { Field, html, useId } from "../lib/ui.js";
import { MediaField } from "../media/choosing.js";
import { TextEditor } from "../prose/text-editor.js";

const INPUT_TYPES = { DATE: "date", URL: "url" };
const TRUTHS = [
  ["", "Not set"],
  ["true", "Yes"],
  ["false", "No"],
];

export function PlainField({ declaration, type, value, onValue, ...rest }) {
  const { min, max, choices } = declaration;
  const text = { ...rest, value: String(value ?? ""), onValue: (next) => onValue(next || null) };
  switch (type) {
    case "REFERENCE":
      return html`<${EntryPicker} type=${declaration.to} ...${text} />`;
    case "MEDIA":
      return html`<${MediaField} ...${text} />`;
    case "MARKDOWN":
      return html`<${MarkdownField} ...${text} />`;
    case "DATETIME":
      return html`<${TimeField} ...${text} />`;
    case "CHOICE": {
      // A stored value that is no longer a choice must not show as None.
      const all = [...new Set([...choices, text.value])].filter(Boolean);
      return html`<${Field} options=${[["", "None"], ...all.map((each) => [each, each])]} ...${text} />`;
    }
    case "BOOLEAN":
      return html`<${Field} options=${TRUTHS} ...${text} onValue=${(next) => onValue(next ? next === "true" : null)} />`;
    case "NUMBER":
    case "INTEGER":
      return html`<${NumberField} step=${type === "NUMBER" ? "any" : 1} ...${{ min, max, value, onValue }} ...${rest} />`;
    default:
      return html`<${Field} type=${INPUT_TYPES[type] ?? "text"} dir="auto"
        inputmode=${type === "DECIMAL" ? "decimal" : null} ...${{ min, max }} ...${text} />`;
  }
}

function MarkdownField({ label, help, error, ...rest }) {
  const id = useId();
  return html`<div class="field">
    <span class="label" aria-hidden="true">${label}</span>
    <${TextEditor} label=${label} describedBy=${id} ...${rest} />
    <small id=${id} class=${error && "bad"}>${error ?? help}</small>
  </div>`;
}

/** An instant. A time that does not exist stays in the control, and changes nothing. */
export function TimeField({ value, onValue, error, ...rest }) {
  const [refused, setRefused] = useState(null);
  function change(local) {
    try {
      onValue(toInstant(local));
      setRefused(null);
    } catch ({ message }) {
      setRefused({ local, message });
    }
  }
  const stored = Number.isNaN(Date.parse(value)) ? "" : toLocal(value);
  return html`<${Field} type="datetime-local" value=${refused?.local ?? stored} onValue=${change}
    error=${refused?.message ?? error} ...${rest} />`;
}

/** Keeps the spelling while it is typed: "1.0" is on its way to "1.05". */
export function NumberField({ value, onValue, ...rest }) {
  const [typed, setTyped] = useState("");
  const parse = (text) => (text === "" ? null : Number(text));
  function change(text) {
    setTyped(text);
    onValue(parse(text));
  }
  const shown = parse(typed) === (value ?? null) ? typed : (value ?? "");
  return html`<${Field} type="number" value=${shown} onValue=${change} ...${rest} />`;
}

/** Text that is not JSON yet stays in the control and changes nothing. */
export function JsonField({ value, onValue, help, ...rest }) {
  const spell = (each) => (each == null ? "" : JSON.stringify(each, null, 2));
  const [typed, setTyped] = useState(null);
  function change(text) {
    try {
      const next = text.trim() ? JSON.parse(text) : null;
      setTyped({ text, stands: spell(next) });
      onValue(next);
    } catch {
      setTyped({ text, stands: spell(value), broken: true });
    }
  }
  const own = typed?.stands === spell(value) ? typed : null;
  return html`<${Field} rows="8" spellcheck="false" value=${own?.text ?? spell(value)} onValue=${change} ...${rest}
    help=${own?.broken ? "This is not valid JSON, so the last valid value stands." : help} />`;
}
