// Values, and the differences between two revisions, as a person reads them.

import { useEffect, useState } from "preact/hooks";
import { placeOf } from "../fields/declarations.js";
import { graphql } from "../lib/api.js";
import { briefTime } from "../lib/times.js";
import { count, html, words } from "../lib/ui.js";
import { nameOfField } from "../lib/wording.js";
import { fileOf } from "../lib/files.js";
import { EntryName } from "./picker.js";

const TERM = `query TermName($vocabulary: String!, $slug: String!) { term(vocabulary: $vocabulary, slug: $slug) { name } }`;
const TAGS = { EQUAL: "span", INSERT: "ins", DELETE: "del" };
const CONTEXT = 80;

/** Shows `known` until the name has come, and if none does. */
function Name({ known, find }) {
  const [found, setFound] = useState({});
  useEffect(
    () =>
      void find().then(
        (named) => setFound({ [known]: named?.name }),
        () => {},
      ),
    [known],
  );
  return found[known] ?? known;
}

const joined = (parts, separator) =>
  parts.flatMap((each, index) => (index ? [separator, each] : [each]));

/** Any stored value. Ids show as the names of what they stand for. */
export function shown(value) {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) {
    const isNested = value.some((each) => typeof each === "object" && !each?.vocabulary);
    return joined(
      value.map((each) => shown(each)),
      isNested ? "; " : ", ",
    );
  }
  if (value.vocabulary && (value.slug || value.name)) {
    const { vocabulary, slug } = value;
    const find = async () => (await graphql(TERM, { vocabulary, slug })).term;
    return html`${vocabulary}: ${value.name ?? html`<${Name} known=${slug} find=${find} />`}`;
  }
  if (typeof value === "object") {
    const pairs = Object.entries(value).filter(([, each]) => each !== null && each !== "");
    const pair = ([key, each]) =>
      key === "_shape" ? words(each) : [`${nameOfField(key)}: `, shown(each)];
    return joined(pairs.map(pair), ", ");
  }
  if (/^ent_\w{26}$/.test(value)) return html`<${EntryName} id=${value} />`;
  if (/^med_\w{26}$/.test(value))
    return html`<${Name} known=${value} find=${() => fileOf(value)} />`;
  return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[-+][\d:]+)$/.test(value) && Date.parse(value)
    ? briefTime(value)
    : String(value);
}

export const Values = ({ value, declarations }) => html`<ul class="list">
  ${Object.entries(value).map(
    ([name, each]) =>
      html`<li><small>${placeOf(`fields.${name}`, declarations)}</small>${shown(each)}</li>`,
  )}
</ul>`;

/** With `isBrief`, long stretches that did not change are left out. */
export function Diff({ added, removed, ops, changes, declarations, isBrief }) {
  function part({ op, text }, index) {
    if (isBrief && op === "EQUAL" && text.length > 2 * CONTEXT) {
      text = `${index ? text.slice(0, CONTEXT) : ""} … ${index < ops.length - 1 ? text.slice(-CONTEXT) : ""}`;
    }
    return html`<${TAGS[op]}>${text}<//>`;
  }
  const change = ({ name, before, after }) => html`<li>
    <small>${placeOf(name, declarations)}</small><del>${shown(before)}</del> <ins>${shown(after)}</ins>
  </li>`;
  return html`
    ${!isBrief && html`<p class="muted">${count(added, "word")} added, ${removed.toLocaleString()} removed</p>`}
    <ul class="list">${changes.map(change)}</ul>
    ${(!isBrief || added + removed > 0) && html`<pre dir="auto">${ops.map(part)}</pre>`}`;
}
