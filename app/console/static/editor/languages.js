// An entry's translations, and its source beside it.

import { graphql } from "../lib/api.js";
import { useCurrent, useQuery } from "../lib/hooks.js";
import { Badge, Button, html, Loaded, StateBadges, toast } from "../lib/ui.js";
import { languageName } from "../lib/wording.js";
import { ownLanguages, translate } from "../screens/translations.js";
import { Diff, Values } from "./differences.js";

const SOURCE = `query Source($id: ID) {
  entry(id: $id) {
    behind sourceRevision
    source { id }
    sourceText { language revision title summary body fields }
    sourceDiff(mode: WORD) { ...Changes }
  }
}`;
const FOLLOW = `mutation FollowSource($id: ID!, $sourceRevision: Int!) {
  followSource(entryId: $id, sourceRevision: $sourceRevision) { id }
}`;

export function Languages({ manuscript: { id, entry, isEdited } }) {
  if (ownLanguages().length < 2) return null;
  function row(language) {
    const sibling = entry.translations.find((each) => each.language === language);
    const name = languageName(language);
    if (!sibling)
      return html`<li class="row"><${Button} onClick=${() => translate(id, language)}>Translate into ${name}<//></li>`;
    return html`<li class="row">
      <a href="#/entries/${sibling.id}">${name}</a><${StateBadges} entry=${sibling} />
      ${sibling.behind && html`<${Badge} of="BEHIND" />`}
    </li>`;
  }
  return html`<section aria-label="Languages">
    <h2>Languages</h2>
    <ul class="list">${ownLanguages().filter((each) => each !== entry.language).map(row)}</ul>
    ${isEdited && html`<small>A new translation starts from revision ${entry.head.number}, without your unsaved text.</small>`}
  </section>`;
}

export function Source({ manuscript, declarations }) {
  const query = useCurrent(useQuery(SOURCE, { id: manuscript.id }));
  function show({ entry: { source, sourceText, behind, sourceRevision, sourceDiff } }) {
    if (!sourceText) return html`<p class="muted">The source is gone.</p>`;
    const { language, revision: number, title, summary, body, fields } = sourceText;
    const name = languageName(language);
    async function follow() {
      await graphql(FOLLOW, { id: manuscript.id, sourceRevision: number });
      toast(`It now follows revision ${number}.`);
      await Promise.all([query.reload(), manuscript.refresh()]);
    }
    return html`
      <small>${source ? html`<a href="#/entries/${source.id}">${name}</a>` : name}, revision ${number}</small>
      ${
        behind &&
        html`<div class="notice warn">
        <span>It has changed since revision ${sourceRevision}, which this translates.</span>
        <${Button} onClick=${follow}>Mark as caught up<//>
      </div>`
      }
      <div class="stack" lang=${language}>
        <h2 dir="auto">${title}</h2>
        ${summary && html`<p class="muted" dir="auto">${summary}</p>`}
        ${behind ? html`<${Diff} ...${sourceDiff} declarations=${declarations} />` : html`<pre dir="auto">${body}</pre>`}
        <${Values} value=${fields} declarations=${declarations} />
      </div>`;
  }
  return html`<section class="beside stack" aria-label="Source" tabindex="0"><${Loaded} query=${query}>${show}<//></section>`;
}
