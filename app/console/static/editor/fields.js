// A control for each kind of declared field. An empty one gives null.

import { useState } from "preact/hooks";
import { Field, html, words } from "../lib/ui.js";
import { EntryPicker } from "./picker.js";

const INPUT_TYPES = { DATE: "date", URL: "url" };

export function TypedField({ declaration, value, onValue, error }) {
  const { name, type, of, required, help } = declaration;
  const label = `${declaration.label ?? words(name)}${required ? " (required)" : ""}`;
  if (["OBJECT", "SHAPE"].includes(of ?? type))
    return html`<${JsonField} ...${{ label, help, error, value, onValue }} />`;
  if (type !== "LIST")
    return html`<${Single} ...${{ declaration, type, label, help, error, value, onValue }} />`;

  const items = Array.isArray(value) ? value : [];
  function put(index, item) {
    const next = item === null ? items.toSpliced(index, 1) : items.toSpliced(index, 1, item);
    onValue(next.length ? next : null);
  }
  return html`<fieldset class="stack">
    <legend>${label}</legend>
    ${[...items, null].map(
      (item, index) => html`<${Single} declaration=${declaration} type=${of} value=${item}
        label=${index < items.length ? `Item ${index + 1}` : "Add an item"} onValue=${(next) => put(index, next)} />`,
    )}
    <small>${help}</small>
    <small class="bad">${error}</small>
  </fieldset>`;
}

function Single({ declaration, type, value, onValue, ...rest }) {
  const text = { ...rest, value: String(value ?? ""), onValue: (next) => onValue(next || null) };
  switch (type) {
    case "REFERENCE":
      return html`<${EntryPicker} type=${declaration.to} ...${text} />`;
    case "CHOICE":
      return html`<${Field} options=${[["", "None"], ...declaration.choices.map((c) => [c, c])]} ...${text} />`;
    case "BOOLEAN":
      return html`<${Field} options=${[
        ["", "Not set"],
        ["true", "Yes"],
        ["false", "No"],
      ]} ...${text}
        onValue=${(next) => onValue(next ? next === "true" : null)} />`;
    case "NUMBER":
      return html`<${NumberField} value=${value} onValue=${onValue} step="any" ...${rest} />`;
    case "INTEGER":
      return html`<${NumberField} value=${value} onValue=${onValue} ...${rest} />`;
    case "MARKDOWN":
      return html`<${Field} rows="6" dir="auto" ...${text} />`;
    default:
      return html`<${Field} type=${INPUT_TYPES[type] ?? "text"} dir="auto" ...${text} />`;
  }
}

/** Nested values, as JSON. Text that is not JSON yet stays in the control and changes nothing. */
function JsonField({ value, onValue, help, ...rest }) {
  const spell = (each) => (each == null ? "" : JSON.stringify(each, null, 2));
  const [typed, setTyped] = useState(/** @type {any} */ ({}));
  function change(text) {
    try {
      const next = text.trim() ? JSON.parse(text) : null;
      setTyped({ text, stands: spell(next) });
      onValue(next);
    } catch {
      setTyped({ text, stands: spell(value), broken: true });
    }
  }
  const { text = spell(value), broken } = typed.stands === spell(value) ? typed : {};
  return html`<${Field} rows="8" spellcheck="false" value=${text} onValue=${change} ...${rest}
    help=${broken ? "This is not valid JSON, so the last valid value stands." : help} />`;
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
