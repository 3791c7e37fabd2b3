// The panel for all of an entry's content but its title, body and fields.

import { NumberField, TimeField } from "../fields/plain.js";
import { ask } from "../lib/dialogs.js";
import { session } from "../lib/session.js";
import { Button, Field, html } from "../lib/ui.js";
import { Terms } from "./terms.js";

const BLANK_CITATION = {
  url: null,
  sourceItemId: null,
  title: null,
  retrievedAt: null,
  anchor: null,
  quote: null,
  quoteStart: null,
  quoteEnd: null,
  licenseNote: null,
};

export function Details({ manuscript }) {
  const { content } = manuscript;
  const set = (name) => (value) => manuscript.edit({ [name]: value });
  const errorOf = (key) => manuscript.refusals.find(({ parts }) => parts[0] === key)?.message;
  const text = (name) => ({
    error: errorOf(name),
    value: content[name] ?? "",
    onValue: (value) => set(name)(value || null),
  });
  const box = (name) => ({ type: "checkbox", checked: content[name], onValue: set(name) });

  return html`
    <section>
      <${Field} label="Slug" help="Leave it empty to make one from the title." ...${text("slug")} />
      <${Field} label="Summary" rows="3" dir="auto" ...${text("summary")} />
    </section>
    <section>
      <h2>Terms</h2>
      ${session.vocabularies.map(
        (name) =>
          html`<${Terms} vocabulary=${name} terms=${content.terms} onValue=${set("terms")} />`,
      )}
      <small class="bad">${errorOf("terms")}</small>
    </section>
    <${Citations} manuscript=${manuscript} error=${errorOf("citations")} />
    <section>
      <h2>For the gate</h2>
      <${Field} label="Sensitive: needs an approval" ...${box("sensitive")} />
      <${Field} label="Keep out of search engines" ...${box("noindex")} />
      <${Field} label="Canonical URL" type="url" help="If the original is elsewhere." ...${text("canonicalUrl")} />
      <${TimeField} label="Expires" ...${text("expiresAt")} />
      <${NumberField} label="Unsupported claims" min="0" value=${content.unsupportedClaims}
        onValue=${(number) => set("unsupportedClaims")(number ?? 0)} error=${errorOf("unsupportedClaims")} />
    </section>
  `;
}

function Citations({ manuscript, error }) {
  const current = () => manuscript.content.citations;
  const edit = (old) =>
    ask({
      title: old ? "Edit the citation" : "Add a citation",
      action: old ? "Change" : "Add",
      body: html`
        <${Field} label="URL" name="url" type="url" required=${!old?.sourceItemId} defaultValue=${old?.url} />
        <${Field} label="Title" name="title" maxlength="500" defaultValue=${old?.title} />
        <${Field} label="Quote" name="quote" maxlength="5000" rows="3" defaultValue=${old?.quote} />
      `,
      run(values) {
        const citation = { ...BLANK_CITATION, ...old };
        for (const [name, value] of Object.entries(values)) citation[name] = value || null;
        const place = current().indexOf(old);
        manuscript.edit({
          citations: place < 0 ? [...current(), citation] : current().with(place, citation),
        });
      },
    });
  const remove = (old) => manuscript.edit({ citations: current().filter((each) => each !== old) });
  const item = (citation) => html`<li>
    ${citation.title}<small>${citation.url ?? citation.sourceItemId}</small>
    ${citation.quote && html`<small><q>${citation.quote}</q></small>`}
    <div class="row">
      <${Button} kind="quiet" onClick=${() => edit(citation)}>Edit<//>
      <${Button} kind="quiet" onClick=${() => remove(citation)}>Remove<//>
    </div>
  </li>`;
  return html`<section>
    <h2>Citations</h2>
    <ul class="list">${current().map(item)}</ul>
    <small class="bad">${error}</small>
    <div class="row"><${Button} onClick=${() => edit()}>Add a citation<//></div>
  </section>`;
}
