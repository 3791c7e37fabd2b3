import { useState } from "preact/hooks";
import { useQuery, useSettled } from "../lib/hooks.js";
import { can } from "../lib/session.js";
import { Field, html, Problem, titleOf } from "../lib/ui.js";

const FOUND = `query FoundEntries($text: String, $type: String) {
  entries(text: $text, type: $type, first: 30) { nodes { id head { title } } }
}`;
const CHOSEN = `query ChosenEntry($id: ID) { entry(id: $id) { id head { title } } }`;

/** Choose an entry among the latest, or among those that a search finds. */
export function EntryPicker({ value, onValue, ...rest }) {
  const [own, setOwn] = useState("");
  const props = onValue ? { value, onValue, ...rest } : { value: own, onValue: setOwn, ...rest };
  return html`<${WithChosen} ...${props} />`;
}

/** An entry's title, or its id for someone who may not see the entry. */
export function EntryName({ id }) {
  const isWanted = can("AUTHOR") && id.startsWith("ent_");
  const entry = useQuery(CHOSEN, { id }, { isWanted }).data?.entry;
  return entry?.id === id ? titleOf(entry) : html`<code>${id}</code>`;
}

function WithChosen(props) {
  const entry = useQuery(CHOSEN, { id: props.value }, { isWanted: Boolean(props.value) }).data
    ?.entry;
  const title = entry?.id === props.value ? titleOf(entry) : props.value;
  return html`<${Picker} chosen=${props.value && [props.value, title]} ...${props} />`;
}

function Picker({ label, type, chosen, ...rest }) {
  const [text, setText] = useState("");
  const found = useQuery(FOUND, { type, text: useSettled(text).trim() || null });
  const others = (found.data?.entries.nodes ?? []).filter(({ id }) => id !== chosen?.[0]);
  const options = [["", "None"], chosen, ...others.map((entry) => [entry.id, titleOf(entry)])];
  return html`<div class="picker">
    <${Field} label=${label} options=${options.filter(Boolean)} ...${rest} />
    <input type="search" aria-label="Search the choices" placeholder="Search the choices"
      onInput=${({ target }) => setText(target.value)} />
    <${Problem} error=${found.error} />
  </div>`;
}
