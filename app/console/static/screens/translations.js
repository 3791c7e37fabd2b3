// Each entry with its translations: which exist, and which have fallen behind.

import { useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { useCurrent, usePages, useSettled } from "../lib/hooks.js";
import { session } from "../lib/session.js";
import { Badge, Button, EntryLink, Field, html, Pages, Screen, StateBadges } from "../lib/ui.js";
import { languageName } from "../lib/wording.js";

const TRANSLATED = `query Translated($language: String, $behind: Boolean!, $text: String, $after: String) {
  page: entries(language: $language, behind: $behind, text: $text, first: 30, after: $after) {
    nodes { ...Sibling head { title } translations { ...Sibling head { title } } }
    pageInfo { ...Page }
  }
}`;
const CREATE = `mutation CreateTranslation($entryId: ID!, $language: String!) {
  createTranslation(entryId: $entryId, language: $language) { id }
}`;

/** Start a translation and open it. If one has been started meanwhile, open that. */
export async function translate(entryId, language) {
  const id = await graphql(CREATE, { entryId, language }).then(
    (data) => data.createTranslation.id,
    (error) => (error.code === "translation.exists" ? error.entryId : Promise.reject(error)),
  );
  location.hash = `#/entries/${id}`;
}

export function Translations() {
  const [from, setFrom] = useState(session.languages[0]);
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
    session.languages.map((each) => [languageName(each), cell(each)]),
  );
  return html`<${Screen} title="Translations" lead="Open one to write it beside its source.">
    <div class="filters" role="search">
      <${Field} label="Search" type="search" onValue=${setText} />
      <${Field} label="Written in" value=${from} onValue=${setFrom} disabled=${behind}
        options=${session.languages.map((each) => [each, languageName(each)])} />
      <${Field} label="Only those behind" type="checkbox" onValue=${setBehind} />
    </div>
    <${Pages} query=${query} columns=${columns} empty=${behind ? "No translation is behind its source." : "No entries here."} />
  <//>`;
}
