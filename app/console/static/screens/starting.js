// Starting an entry, and opening the only one of a singleton type.

import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { session } from "../lib/session.js";
import { Button, Field, html, words } from "../lib/ui.js";
import { languageName } from "../lib/wording.js";

const CREATE = `mutation CreateEntry($type: String, $language: String, $content: ContentInput!) {
  createEntry(type: $type, language: $language, content: $content) { id }
}`;
const SINGLETON = `query Singleton($type: String) { entries(type: $type) { nodes { id language } } }`;

const open = ({ id }) => void (location.hash = `#/entries/${id}`);

function Language() {
  const options = (session.viewer.scope?.languages ?? session.languages).map((each) => [
    each,
    languageName(each),
  ]);
  return (
    session.languages.length > 1 &&
    html`<${Field} label="Language" name="language" options=${options} />`
  );
}

/** Someone who is limited to sections can start an entry only within one. */
function Section() {
  const { scope } = session.viewer;
  return (
    scope?.terms &&
    html`<${Field} label="Section" name="term" options=${scope.sections.map(({ id, name }) => [id, name])} />`
  );
}

async function create({ type, language, title, term = null }) {
  const content = { title, terms: term ? [{ id: term }] : undefined };
  open((await graphql(CREATE, { type, language, content })).createEntry);
}

function newEntry(types) {
  const names = types.toSorted((a, b) => b.isDefault - a.isDefault).map(({ name }) => name);
  return ask({
    title: "New entry",
    action: "Start writing",
    body: html`
      <${Field} label="Title" name="title" required autocomplete="off" dir="auto" />
      <${Field} label="Type" name="type" options=${names} />
      <${Section} /><${Language} />`,
    run: create,
  });
}

/** Its other languages are listed in the editor. */
async function openSingleton(type) {
  const { nodes } = (await graphql(SINGLETON, { type })).entries;
  if (nodes.length)
    return open(nodes.find(({ language }) => language === session.languages[0]) ?? nodes[0]);
  await ask({
    title: `Start “${words(type)}”?`,
    action: "Start",
    body: html`<p>There is none yet. Readers get it once you publish it.</p><${Language} />`,
    run: ({ language }) => create({ type, language, title: words(type) }),
  });
}

export function Starters() {
  const allowed = session.types.filter(
    ({ name }) => session.viewer.scope?.types?.includes(name) ?? true,
  );
  const { true: singletons = [], false: others } = Object.groupBy(
    allowed,
    ({ singleton }) => singleton,
  );
  return [
    singletons.map(
      ({ name }) => html`<${Button} onClick=${() => openSingleton(name)}>${words(name)}<//>`,
    ),
    others && html`<${Button} kind="primary" onClick=${() => newEntry(others)}>New entry<//>`,
  ];
}
