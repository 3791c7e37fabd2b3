// The body as the server renders it, in the site's own styles.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useInterval, useQuery, useSettled } from "../lib/hooks.js";
import { BASE } from "../lib/session.js";
import { html } from "../lib/ui.js";

const RENDER = `query RenderPreview($body: String!, $fields: JSON) {
  renderPreview(body: $body, fields: $fields) { html wordCount blocks { problems { line message } } }
}`;
const SHEETS = [`${BASE}/_theme/site.css`, `${BASE}/console/editor/preview.css`];

export function useRendering(content) {
  const { body, fields } = useSettled(content, 300);
  const rendering = useQuery(RENDER, { body, fields });
  useInterval(() => rendering.error?.isTemporary && rendering.poll(), 3000);
  return rendering;
}

export function Preview({ title, rendering: { data, error } }) {
  const rendered = data?.renderPreview;
  const host = useRef(null);
  const article = useRef(null);

  useLayoutEffect(() => {
    // A shadow root keeps the theme's styles, and the body's ids, away from the console's.
    const link = (href) =>
      Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    article.current = document.createElement("article");
    article.current.dir = "auto";
    article.current.onclick = followLink;
    host.current.attachShadow({ mode: "open" }).append(...SHEETS.map(link), article.current);
  }, []);
  useLayoutEffect(() => {
    if (rendered) patch(article.current, rendered.html);
  }, [rendered?.html]);

  return html`<section class="beside" aria-label="Preview" tabindex="0">
    <small>Preview</small>
    ${error && html`<small class="bad">It is out of date. ${error.message}</small>`}
    <h2 dir="auto">${title}</h2>
    <div ref=${host}></div>
  </section>`;
}

/** Replace only the stretch that changed, so that a long body is not laid out again. */
function patch(article, markup) {
  const template = document.createElement("template");
  template.innerHTML = markup; // safe: the server shows a body's own HTML as text
  const [old, fresh] = [[...article.childNodes], [...template.content.childNodes]];
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start].isEqualNode(fresh[start])) start++;
  while (end < most - start && old.at(-1 - end).isEqualNode(fresh.at(-1 - end))) end++;
  const next = old[old.length - end] ?? null;
  for (const node of old.slice(start, old.length - end)) node.remove();
  for (const node of fresh.slice(start, fresh.length - end)) article.insertBefore(node, next);
}

/** No link leads away from the editor. */
function followLink(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href) return;
  event.preventDefault();
  if (href.startsWith("#"))
    event.target.getRootNode().getElementById(href.slice(1))?.scrollIntoView();
  else open(href, "_blank", "noopener");
}
