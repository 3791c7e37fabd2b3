// The middle of the editor: the text or the fields, with the preview or the source beside them.

import { useMemo } from "preact/hooks";
import { Form } from "../fields/forms.js";
import { count, html } from "../lib/ui.js";
import { TextEditor, useSelection } from "../prose/text-editor.js";

export function Writing({ manuscript, rendering, prose, onProse, readonly }) {
  const { title, body } = manuscript.content;
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    prose.view.focus();
  }
  return html`
    <input class="title" aria-label="Title" placeholder="Title" dir="auto" value=${title} readonly=${readonly}
      onInput=${({ target }) => manuscript.edit({ title: target.value })} onKeyDown=${onKeyDown} />
    <${TextEditor} label="Body" hint="Start writing…" isBody value=${body} readonly=${readonly}
      onValue=${(body) => manuscript.edit({ body })} onProse=${onProse} />
    ${prose && html`<${Footer} prose=${prose} body=${body} rendered=${rendering.data?.renderPreview} />`}`;
}

function Footer({ prose, body, rendered }) {
  const { text } = useSelection(prose);
  const selected = useMemo(() => text.match(/\S+/g)?.length, [text]);
  const goTo = (line) =>
    prose.select(body.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0));
  const problem = ({ line, message }) =>
    html`<li><button class="link bad" onClick=${() => goTo(line)}>Line ${line}: ${message}</button></li>`;
  return html`<footer>
    <ul>${rendered?.blocks.problems.map(problem)}</ul>
    <small>${selected ? `${count(selected, "word")} selected` : count(rendered?.wordCount ?? 0, "word")}</small>
  </footer>`;
}

export function Fields({ manuscript, declarations, readonly }) {
  const errorAt = (path) => manuscript.refusals.find((each) => each.path === path)?.message;
  return html`<section class="form" aria-label="Fields">
    <fieldset class="stack" disabled=${readonly}>
      <${Form} declarations=${declarations} path="fields" value=${manuscript.content.fields}
        onValue=${(fields) => manuscript.edit({ fields })} errorAt=${errorAt} readonly=${readonly} />
    </fieldset>
  </section>`;
}
