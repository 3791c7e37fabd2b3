// A role and its scope: the controls that choose them, and the words that describe them.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { session } from "../lib/session.js";
import { Field, html, toast, words } from "../lib/ui.js";

const ROLES = ["READER", "AUTHOR", "EDITOR", "ADMIN"];
const HELP = {
  READER: "Reads what is published, members' pages included.",
  AUTHOR: "Writes their own and assigned entries, and cannot publish.",
  EDITOR: "Edits, reviews and publishes.",
  ADMIN: "Can do everything, and manages the team.",
};
const TERMS = `query ScopeTerms($after: String) {
  terms(first: 1000, after: $after) { nodes { id name vocabulary } pageInfo { ...Page } }
}`;

export function Rights({ role, scope }) {
  const sections =
    scope?.terms && (scope.sections.map(({ name }) => name).join(", ") || "a removed term");
  const limits = [scope?.types?.map(words).join(", "), sections, scope?.languages?.join(", ")];
  return html`${role ? words(role) : "None"}<small dir="auto">${limits.filter(Boolean).join(" · ")}</small>`;
}

/** The `role` and `scope` that a form with `RightsFields` holds. */
export function rightsIn(form) {
  const some = (name) => (form.has(name) ? form.getAll(name) : null);
  const scope = { types: some("types"), terms: some("terms"), languages: some("languages") };
  if (form.has("isLimited") && !Object.values(scope).some(Boolean))
    throw new Error("Choose what the role is limited to, or switch the limit off.");
  return { role: form.get("role"), scope };
}

export function RightsFields({ role: first = "AUTHOR", scope = null }) {
  const [role, setRole] = useState(first);
  const [isLimited, setLimited] = useState(Boolean(scope));
  const boxes = (name, all, label) => html`<fieldset class="choices">
    <legend>${words(name)}</legend>
    ${all.map(
      (value) => html`<${Field} type="checkbox" name=${name} value=${value} label=${label(value)}
        defaultChecked=${scope?.[name]?.includes(value)} />`,
    )}
  </fieldset>`;
  return html`
    <${Field} label="Role" name="role" options=${ROLES} value=${role} onValue=${setRole} help=${HELP[role]} />
    ${
      ["AUTHOR", "EDITOR"].includes(role) && [
        html`<${Field} type="checkbox" name="isLimited" label="Only for some entries"
          checked=${isLimited} onValue=${setLimited} />`,
        isLimited && [
          html`<small>An entry must match each group in which you choose something.</small>`,
          boxes(
            "types",
            session.types.map(({ name }) => name),
            words,
          ),
          (session.languages.length > 1 || scope?.languages) &&
            boxes("languages", session.languages, String),
          html`<${Sections} first=${scope?.sections ?? []} />`,
        ],
      ]
    }
  `;
}

function Sections({ first }) {
  const [chosen, setChosen] = useState(first);
  const [terms, setTerms] = useState([]);
  useEffect(() => {
    async function load(known, after) {
      const { nodes, pageInfo } = (await graphql(TERMS, { after })).terms;
      setTerms([...known, ...nodes]);
      if (pageInfo.hasNextPage) await load([...known, ...nodes], pageInfo.endCursor);
    }
    load([]).catch(({ message }) => toast(`Terms were not loaded. ${message}`, "bad"));
  }, []);
  const [picked, setPicked] = useState("");
  const rest = terms.filter(({ id }) => !chosen.some((each) => each.id === id));
  const options = [
    ["", "Choose…"],
    ...rest.map(({ id, name, vocabulary }) => [id, `${name} (${vocabulary})`]),
  ];
  function add() {
    setChosen([...chosen, ...rest.filter(({ id }) => id === picked)]);
    setPicked("");
  }
  // The term that is picked counts too, so that no one is left unlimited for want of a click.
  return html`<fieldset class="stack">
    <legend>Terms, with all below them</legend>
    <ul class="chips">
      ${chosen.map(
        (term) => html`<li key=${term.id}>
          ${term.name}<input type="hidden" name="terms" value=${term.id} />
          <button type="button" aria-label="Remove ${term.name}"
            onClick=${() => setChosen(chosen.filter((each) => each !== term))}>×</button>
        </li>`,
      )}
    </ul>
    <div class="row last-line">
      <${Field} label="Term" name=${picked ? "terms" : ""} options=${options} value=${picked} onValue=${setPicked} />
      <button type="button" onClick=${add}>Add another</button>
    </div>
  </fieldset>`;
}
