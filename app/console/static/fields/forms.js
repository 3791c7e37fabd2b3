// The form for declared fields: objects, shapes and lists, within each other.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Field, html, words } from "../lib/ui.js";
import { JsonField, PlainField } from "./plain.js";

const isObject = (value) => Boolean(value) && typeof value === "object" && !Array.isArray(value);

export const labelOf = ({ label, name }) => label ?? words(name);

const blank = (declarations) =>
  Object.fromEntries(
    declarations.filter((each) => each.default !== null).map((each) => [each.name, each.default]),
  );

const blankShape = ({ name, fields }) => ({ _shape: name, ...blank(fields) });

/** Keys that are not declared stay as they are. `errorAt` gives the error at a path. */
export function Form({ declarations, value, onValue, path, ...rest }) {
  function set(name, next) {
    const all = { ...value, [name]: next };
    if (next === null) delete all[name];
    onValue(all);
  }
  return declarations.map(
    (
      each,
    ) => html`<${Value} key=${each.name} declaration=${each} type=${each.type} help=${each.help}
      label=${labelOf(each) + (each.required ? " (required)" : "")} path="${path}.${each.name}"
      value=${value?.[each.name] ?? null} onValue=${(next) => set(each.name, next)} ...${rest} />`,
  );
}

function Value({ type, path, errorAt, actions = null, ...props }) {
  const { value, label, help, onValue } = props;
  const error = errorAt(path);
  const Parts = { LIST: List, OBJECT: Members, SHAPE: Shape }[type];
  // A stored value may be from before its declaration changed.
  const fits =
    value === null ||
    (type === "LIST" ? Array.isArray(value) : Parts ? isObject(value) : typeof value !== "object");
  if (!fits)
    return html`<div class="item"><${JsonField} ...${{ label, help, error, value, onValue }} />${actions}</div>`;
  if (!Parts)
    return html`<div class="item"><${PlainField} type=${type} error=${error} ...${props} />${actions}</div>`;
  const { readonly, ...own } = props;
  return html`<fieldset class="stack group">
    <legend>${label}</legend>
    ${actions}
    <small>${help}</small>
    <${Parts} ...${own} ...${{ path, errorAt, readonly }} isItem=${Boolean(actions)} />
    <small class="bad">${error}</small>
  </fieldset>`;
}

function Members({ declaration, value, onValue, isItem, path, errorAt, readonly }) {
  const set = (next) => onValue(isItem || Object.keys(next).length ? next : null);
  return html`<${Form} declarations=${declaration.fields} value=${value ?? blank(declaration.fields)}
    onValue=${set} ...${{ path, errorAt, readonly }} />`;
}

function Shape({ declaration: { shapes }, value, onValue, isItem, path, errorAt, readonly }) {
  const shape = shapes.find(({ name }) => name === value?._shape);
  // Changing the kind back brings back what was typed.
  const earlier = useRef({}).current;
  function choose(name) {
    if (value) earlier[value._shape] = value;
    onValue(name ? (earlier[name] ?? blankShape(shapes.find((each) => each.name === name))) : null);
  }
  const names = [...new Set([...shapes.map(({ name }) => name), value?._shape])].filter(Boolean);
  return html`
    ${!isItem && html`<${Field} label="Kind" options=${[["", "None"], ...names]} value=${value?._shape ?? ""} onValue=${choose} />`}
    ${shape && html`<${Form} key=${shape.name} declarations=${shape.fields} ...${{ value, onValue, path, errorAt, readonly }} />`}
    ${value && !shape && html`<${JsonField} label="Its kind is no longer declared" ...${{ value, onValue }} />`}`;
}

let lastKey = 0;

function List({ declaration, value, onValue, path, errorAt, readonly }) {
  const { of, shapes, fields, maxItems } = declaration;
  const items = value ?? [];
  const isNested = of === "OBJECT" || of === "SHAPE";
  const hasRoom = maxItems === null || items.length < maxItems;
  // An item keeps its controls, and so its undo history, as it moves.
  const keys = useRef([]).current;
  while (keys.length <= items.length) keys.push(++lastKey);
  const [list, toFocus] = [useRef(null), useRef(null)];
  useLayoutEffect(() => {
    if (toFocus.current) list.current.querySelector(toFocus.current)?.focus();
    toFocus.current = null;
  });

  const put = (index, item) => {
    if (item === null && index < items.length - 1) keys.splice(index, 1);
    const next = item === null ? items.toSpliced(index, 1) : items.toSpliced(index, 1, item);
    onValue(next.length ? next : null);
  };
  function move(from, to, action) {
    if (to < 0 || to >= items.length) return;
    toFocus.current = `[data-action="${action}-${keys[from]}"]`;
    [keys[from], keys[to]] = [keys[to], keys[from]];
    onValue(items.with(from, items[to]).with(to, items[from]));
  }
  function add(item) {
    toFocus.current = `[data-key="${keys[items.length]}"] :is(input, select, [contenteditable])`;
    put(items.length, item);
  }
  function remove(index) {
    toFocus.current = ":scope > :last-child :is(button, input, select)";
    put(index, null);
  }

  function row(item, index) {
    const kind = typeof item?._shape === "string" && item._shape ? `: ${words(item._shape)}` : "";
    const name = `Item ${index + 1}${kind}`;
    const mover = (
      action,
      sign,
      to,
    ) => html`<button type="button" class="quiet" aria-label="Move ${name} ${action}"
      data-action="${action}-${keys[index]}" aria-disabled=${to < 0 || to >= items.length}
      onClick=${() => move(index, to, action)}>${sign}</button>`;
    const actions = html`<span class="item-actions">
      ${mover("up", "↑", index - 1)}${mover("down", "↓", index + 1)}
      <button type="button" class="quiet" aria-label="Remove ${name}" onClick=${() => remove(index)}>×</button>
    </span>`;
    const isNew = index === items.length;
    // Emptying a text is a step towards another, so the item stays until it is removed.
    const emptied = ["TEXT", "MARKDOWN"].includes(of) && index < items.length - 1 ? "" : null;
    return html`<div key=${keys[index]} data-key=${keys[index]}>
      <${Value} type=${of} label=${isNew ? "Add an item" : name} value=${item} path="${path}[${index}]"
        onValue=${(next) => put(index, next ?? emptied)} actions=${!isNew && actions}
        ...${{ declaration, errorAt, readonly }} />
    </div>`;
  }
  const adder = (label, item) =>
    html`<button type="button" onClick=${() => add(item)}>Add ${label}</button>`;
  const adders = () =>
    of === "OBJECT"
      ? adder("an item", blank(fields))
      : shapes.map((each) => adder(words(each.name).toLowerCase(), blankShape(each)));
  return html`<div class="stack" ref=${list}>
    ${(hasRoom && !isNested ? [...items, null] : items).map(row)}
    ${isNested && html`<div class="row">${hasRoom ? adders() : html`<small>It holds at most ${maxItems}.</small>`}</div>`}
  </div>`;
}
