// Each entry with its translations: which exist, and which have fallen behind.

import { useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { useCurrent, usePages, useSettled } from "../lib/hooks.js";
import { can, session } from "../lib/session.js";
import { Badge, Button, EntryLink, Field, html, Pages, Screen, StateBadges } from "../lib/ui.js";
import { languageName } from "../lib/wording.js";

const TRANSLATED = `query Translated($language: String, $behind: Boolean!, $text: String, $after: String) {
  page: entries(language: $language, behind: $behind, text: $text, first: 30, after: $after) {
    nodes { ...Sibling head { title } translations { ...Sibling head { title } } }
    pageInfo { ...Page }
  }
}`;
const PUBLISHED = `query Translatable($language: String, $filter: Filter, $after: String) {
  page: feed(language: $language, filter: $filter, first: 30, after: $after) {
    nodes { id title url translations { language } }
    pageInfo { ...Page }
  }
}`;
const FOUND = `query TranslatableFound($text: String!, $language: String, $filter: Filter, $after: String) {
  page: search(text: $text, language: $language, filter: $filter, first: 30, after: $after) {
    nodes { id title url translations { language } }
    pageInfo { ...Page }
  }
}`;
const CREATE = `mutation CreateTranslation($entryId: ID!, $language: String!) {
  createTranslation(entryId: $entryId, language: $language) { id }
}`;

export const ownLanguages = () => session.viewer.scope?.languages ?? session.languages;

/** Start a translation and open it. If one has been started meanwhile, open that. */
export async function translate(entryId, language) {
  const id = await graphql(CREATE, { entryId, language }).then(
    (data) => data.createTranslation.id,
    (error) => (error.code === "translation.exists" ? error.entryId : Promise.reject(error)),
  );
  location.hash = `#/entries/${id}`;
}

/** What is published in a language outside the viewer's scope, of the types and terms within it. */
function Published({ language, text }) {
  const { types, sections } = session.viewer.scope;
  const lists = [
    types?.map((type) => ({ type })),
    sections?.map(({ slug, vocabulary }) => ({ term: slug, vocabulary })),
  ];
  const and = lists.filter((list) => list?.length).map((or) => ({ or }));
  const variables = { language, filter: and.length ? { and } : null, ...(text && { text }) };
  const query = useCurrent(usePages(text ? FOUND : PUBLISHED, variables));
  const cell = (into) => (page) => {
    const isDone = page.translations.some((each) => each.language === into);
    return html`<${Button} onClick=${() => translate(page.id, into)}>${isDone ? "Open in" : "Translate into"} ${languageName(into)}<//>`;
  };
  const columns = {
    [languageName(language)]: ({ title, url }) =>
      html`<a href=${url} lang=${language} dir="auto">${title || "Untitled"}</a>`,
    ...Object.fromEntries(ownLanguages().map((each) => [languageName(each), cell(each)])),
  };
  return html`<${Pages} query=${query} columns=${columns} empty="Nothing published here." />`;
}

export function Translations() {
  const sources = can("EDITOR") ? session.languages : ownLanguages();
  const [from, setFrom] = useState(sources[0]);
  const [behind, setBehind] = useState(false);
  const [text, setText] = useState("");
  const variables = {
    language: behind ? null : from,
    behind,
    text: useSettled(text).trim() || null,
  };
  const query = useCurrent(usePages(TRANSLATED, variables));

  const cell = (language) => (entry) => {
    const found = [entry, ...entry.translations].find((each) => each.language === language);
    if (!found)
      return html`<${Button} onClick=${() => translate(entry.id, language)}>Translate into ${languageName(language)}<//>`;
    return html`<span lang=${language}><${EntryLink} entry=${found} /></span>
      <div class="row"><small>${languageName(language)}</small><${StateBadges} entry=${found} />${found.behind && html`<${Badge} of="BEHIND" />`}</div>`;
  };
  const columns = Object.fromEntries(
    ownLanguages().map((each) => [languageName(each), cell(each)]),
  );
  const isOwn = behind || ownLanguages().includes(from);
  return html`<${Screen} title="Translations" lead="Open one to write it beside its source.">
    <div class="filters" role="search">
      <${Field} label="Search" type="search" onValue=${setText} />
      <${Field} label="Written in" value=${from} onValue=${setFrom} disabled=${behind}
        options=${sources.map((each) => [each, languageName(each)])} />
      <${Field} label="Only those behind" type="checkbox" onValue=${setBehind} />
    </div>
    ${
      isOwn
        ? html`<${Pages} query=${query} columns=${columns} empty=${behind ? "No translation is behind its source." : "No entries here."} />`
        : html`<${Published} language=${from} text=${variables.text} />`
    }
  <//>`;
}
