// The tree of a vocabulary's terms.

import { useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, useQuery } from "../lib/hooks.js";
import { session } from "../lib/session.js";
import { Button, count, Empty, Field, html, Loaded, More, Screen, toast } from "../lib/ui.js";
import { languageName } from "../lib/wording.js";

const TREE = `query TermTree($vocabulary: String!) {
  termTree(vocabulary: $vocabulary) { id vocabulary slug name description parent { id } }
}`;
const NAME_IN = `query TermNameIn($vocabulary: String!, $slug: String!, $language: String) {
  term(vocabulary: $vocabulary, slug: $slug) { name(language: $language) }
}`;
const USES = `query TermUses($vocabulary: String, $slug: String) {
  entries(vocabulary: $vocabulary, term: $slug, first: 1) { totalCount }
}`;
const CREATE = `mutation CreateTerm($vocabulary: String!, $name: String!, $parentId: ID) {
  createTerm(vocabulary: $vocabulary, name: $name, parentId: $parentId) { id }
}`;
const RENAME = `mutation RenameTerm($id: ID!, $name: String!, $description: String, $language: String) {
  renameTerm(id: $id, name: $name, description: $description, language: $language) { id }
}`;
const MOVE = `mutation MoveTerm($id: ID!, $parentId: ID) { moveTerm(id: $id, parentId: $parentId) { id } }`;
const MERGE = `mutation MergeTerms($id: ID!, $intoId: ID!) { mergeTerms(id: $id, intoId: $intoId) { id } }`;
const REMOVE = `mutation RemoveTerm($id: ID!) { removeTerm(id: $id) }`;
const PAGE = 200;
const POLL_MS = 10_000;

/** Each term after its parent, with `above`: its ancestors from the top. */
function inOrder(terms) {
  const children = Map.groupBy(terms, ({ parent }) => parent?.id ?? null);
  const below = (id, above) =>
    (children.get(id) ?? []).flatMap((term) => [
      { ...term, above },
      ...below(term.id, [...above, term]),
    ]);
  return below(null, []);
}

const pathOf = (term) => [...term.above, term].map(({ name }) => name).join(" › ");

/** A term cannot go under itself. */
const optionsBeside = (terms, own) =>
  terms
    .filter((term) => ![term, ...term.above].some(({ id }) => id === own?.id))
    .map((term) => [term.id, pathOf(term)]);

const Parent = ({ terms, own }) =>
  html`<${Field} label="Under" name="parentId" options=${[["", "The top"], ...optionsBeside(terms, own)]}
    defaultChoice=${own?.parent?.id} />`;

async function usesOf({ vocabulary, slug }) {
  return count((await graphql(USES, { vocabulary, slug })).entries.totalCount, "entry", "entries");
}

const create = (vocabulary, terms) =>
  ask({
    title: "New term",
    action: "Create",
    body: html`<${Field} label="Name" name="name" required dir="auto" autocomplete="off" /><${Parent} terms=${terms} />`,
    run: ({ name, parentId }) => graphql(CREATE, { vocabulary, name, parentId: parentId || null }),
  });

async function rename({ id, vocabulary, slug, name, description }) {
  const others = await Promise.all(
    session.languages.slice(1).map(async (language) => ({
      language,
      old: (await graphql(NAME_IN, { vocabulary, slug, language })).term?.name,
    })),
  );
  await ask({
    title: `Rename “${name}”`,
    action: "Rename",
    body: html`<p>Readers get the new name at once, on every entry that has the term. Its address stays.</p>
      <${Field} label="Name" name="name" required dir="auto" autocomplete="off" defaultValue=${name} />
      ${others.map(
        ({
          language,
          old,
        }) => html`<${Field} label="Name in ${languageName(language)}" name="in-${language}"
          required dir="auto" autocomplete="off" defaultValue=${old} />`,
      )}
      <${Field} label="Description" name="description" rows="3" dir="auto" defaultValue=${description} />`,
    async run(values) {
      await graphql(RENAME, { id, name: values.name, description: values.description });
      for (const { language, old } of others) {
        const own = values[`in-${language}`];
        if (own !== old) await graphql(RENAME, { id, name: own, language });
      }
    },
  });
}

const move = (term, terms) =>
  ask({
    title: `Move “${term.name}”`,
    action: "Move",
    body: html`<p>The terms below it move too. Readers then find its entries in the new parent's list.</p>
      <${Parent} terms=${terms} own=${term} />`,
    run: ({ parentId }) => graphql(MOVE, { id: term.id, parentId: parentId || null }),
  });

const merge = async (term, terms) =>
  ask({
    title: `Merge “${term.name}”`,
    action: "Merge",
    danger: true,
    body: html`<p>
        Its ${await usesOf(term)} and the terms below it go to the term that you choose, and its list
        redirects there. This cannot be undone.
      </p>
      <${Field} label="Into" name="intoId" required options=${[["", "Choose…"], ...optionsBeside(terms, term)]} />`,
    async run({ intoId }) {
      await graphql(MERGE, { id: term.id, intoId });
      toast(`“${term.name}” is merged.`);
    },
  });

const remove = async (term) =>
  ask({
    title: `Remove “${term.name}”?`,
    action: "Remove",
    danger: true,
    body: html`<p>
      It covers ${await usesOf(term)}, and is taken off each at once. The terms below it move up, and
      readers get “not found” for its list. This cannot be undone.
    </p>`,
    run: () => graphql(REMOVE, { id: term.id }),
  });

export function Terms() {
  const [vocabulary, setVocabulary] = useState(session.vocabularies[0]);
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const query = useCurrent(
    useQuery(TREE, { vocabulary }, { pick: (data) => inOrder(data.termTree) }),
    POLL_MS,
  );

  /** The tree on the screen may be some seconds old, and a dialog's choices must not be. */
  async function act({ id }, action) {
    const terms = inOrder((await graphql(TREE, { vocabulary })).termTree);
    const term = terms.find((each) => each.id === id);
    if (term) await action(term, terms);
    else toast("That term has just been merged or removed.", "bad");
    await query.reload();
  }

  function tree(terms) {
    const sought = text.trim().toLowerCase();
    const matches = terms
      .filter(({ name }) => name.toLowerCase().includes(sought))
      .slice(0, limit + 1);
    const shown = new Set(
      matches.slice(0, limit).flatMap((term) => [...term.above, term].map(({ id }) => id)),
    );
    const children = Map.groupBy(
      terms.filter(({ id }) => shown.has(id)),
      ({ parent }) => parent?.id ?? null,
    );
    const button = (
      term,
      label,
      action,
    ) => html`<${Button} kind="quiet" aria-label="${label} ${term.name}"
      onClick=${() => act(term, action)}>${label}<//>`;
    const branch = (term) => html`<li key=${term.id}>
      <div class="row spread">
        <span>
          <a class="name" dir="auto" href="#/entries?${new URLSearchParams({ term: term.name })}">${term.name}</a>
          <small>${term.description}</small>
        </span>
        <span class="row">
          ${Object.entries({ Rename: rename, Move: move, Merge: merge, Remove: remove }).map((each) => button(term, ...each))}
        </span>
      </div>
      ${children.has(term.id) && html`<ul>${children.get(term.id).map(branch)}</ul>`}
    </li>`;
    if (!shown.size) return html`<${Empty}>${sought ? "No term matches." : "No terms yet."}<//>`;
    return html`<ul class="tree card" aria-label="Terms">${children.get(null).map(branch)}</ul>
      <${More} more=${matches.length > limit && (() => setLimit(limit + PAGE))} />`;
  }
  const add = () => create(vocabulary, query.data ?? []).then(query.reload);
  return html`<${Screen} title="Terms" lead="A term's list also has the entries of the terms below it."
    actions=${html`<${Button} kind="primary" onClick=${add}>New term<//>`}
  >
    <div class="filters" role="search">
      <${Field} label="Search" type="search" onValue=${setText} />
      <${Field} label="Vocabulary" options=${session.vocabularies} value=${vocabulary} onValue=${setVocabulary} />
    </div>
    <${Loaded} query=${query}>${tree}<//>
  <//>`;
}
