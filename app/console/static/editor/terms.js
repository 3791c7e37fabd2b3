// Choosing terms by name. A name that is new becomes a term when the draft is saved.

import { useQuery } from "../lib/hooks.js";
import { Field, html, useId, words } from "../lib/ui.js";

const TERMS =
  "query($vocabulary: String) { terms(vocabulary: $vocabulary) { nodes { name slug } } }";

/** Suggestions for an input whose `list` is `id`. `value` is "name" or "slug". */
export function TermOptions({ id, vocabulary, value }) {
  const terms = useQuery(TERMS, { vocabulary }).data?.terms.nodes ?? [];
  return html`<datalist id=${id}>
    ${terms.map((term) => html`<option value=${term[value]}>${term.name}</option>`)}
  </datalist>`;
}

export function Terms({ vocabulary, terms, onValue }) {
  const list = useId();
  const own = terms.filter((term) => term.vocabulary === vocabulary);
  function add({ target }) {
    const name = target.value.trim();
    target.value = "";
    if (name && !own.some((term) => term.name.toLowerCase() === name.toLowerCase())) {
      onValue([...terms, { vocabulary, name }]);
    }
  }
  const chip = (term) => html`<li>
    ${term.name}
    <button aria-label="Remove ${term.name}" onClick=${() => onValue(terms.filter((each) => each !== term))}>×</button>
  </li>`;
  return html`
    <${Field} label=${words(vocabulary)} list=${list} placeholder="Type a name, then Enter"
      onBlur=${add} onKeyDown=${(event) => event.key === "Enter" && !event.isComposing && add(event)} />
    <${TermOptions} id=${list} vocabulary=${vocabulary} value="name" />
    <ul class="chips">${own.map(chip)}</ul>
  `;
}
