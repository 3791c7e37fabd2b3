// Choosing terms by name. A name that is new becomes a term when the draft is saved.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { commaList, Field, html, toast, useId, words } from "../lib/ui.js";

const TERMS = `query TermNames($vocabulary: String, $after: String) {
  terms(vocabulary: $vocabulary, after: $after) { nodes { name slug } pageInfo { ...Page } }
}`;

/** Every term, page by page, from when they are wanted. */
export function useTerms(vocabulary, isWanted = true) {
  const [terms, setTerms] = useState([]);
  useEffect(() => {
    let isCurrent = isWanted;
    async function load(known, after) {
      const { nodes, pageInfo } = (await graphql(TERMS, { vocabulary, after })).terms;
      if (!isCurrent) return;
      setTerms([...known, ...nodes]);
      if (pageInfo.hasNextPage) await load([...known, ...nodes], pageInfo.endCursor);
    }
    if (isWanted)
      load([]).catch(({ message }) => toast(`Terms were not loaded. ${message}`, "bad"));
    return () => (isCurrent = false);
  }, [vocabulary, isWanted]);
  return terms;
}

const isNamed = (name) => (term) => term.name.toLowerCase() === name.toLowerCase();

/** The slug of the term that has this name, or else the text itself. */
export const slugOf = (terms, text) => terms.find(isNamed(text))?.slug ?? text;

/** Suggestions for an input whose `list` is `id`. */
export const TermOptions = ({ id, terms }) =>
  html`<datalist id=${id}>${terms.map(({ name }) => html`<option value=${name} />`)}</datalist>`;

export function Terms({ vocabulary, terms, onValue }) {
  const list = useId();
  const known = useTerms(vocabulary);
  const own = terms.filter((term) => term.vocabulary === vocabulary);
  function add({ target }) {
    const typed = target.value.trim();
    target.value = "";
    const added = [];
    for (const name of known.some(isNamed(typed)) ? [typed] : commaList(typed)) {
      if (![...own, ...added].some(isNamed(name))) added.push({ vocabulary, name });
    }
    if (added.length) onValue([...terms, ...added]);
  }
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    add(event);
  }
  const chip = (term) => html`<li>
    ${term.name}
    <button type="button" aria-label="Remove ${term.name}" onClick=${() => onValue(terms.filter((each) => each !== term))}>×</button>
  </li>`;
  return html`
    <${Field} label=${words(vocabulary)} list=${list} placeholder="Names, with commas, then Enter"
      onBlur=${add} onKeyDown=${onKeyDown} />
    <${TermOptions} id=${list} terms=${known} />
    <ul class="chips">${own.map(chip)}</ul>
  `;
}
