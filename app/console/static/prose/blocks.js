// The menu of blocks, and the form that fills in each one.

import { ask } from "../lib/dialogs.js";
import { Field, html } from "../lib/ui.js";
import { chooseFiles } from "../media/choosing.js";
import { asBlock, escaped } from "./syntax.js";

/** Marks the words that are selected afterwards, to be typed over. */
const SLOT = "\0";

function block(name, attributes, body = null) {
  const pairs = Object.entries(attributes)
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}="${value.replace(/["\\]/g, "\\$&")}"`);
  const opening = `:::${name}${pairs.length ? `{${pairs.join(" ")}}` : ""}`;
  return body === null ? `${opening}:::` : `${opening}\n${body}\n:::`;
}

const slot = (text) => SLOT + text + SLOT;
const TITLE = { label: "Title", name: "title" };
const TONES = [
  ["info", "Information"],
  ["tip", "Tip"],
  ["warn", "Warning"],
];

/** `fields` are asked for first, and `files` chosen from the library. */
const BLOCKS = [
  {
    name: "From the library",
    about: "A picture or file that is stored",
    files: {},
    write: (_, [{ id, type, name, alt }]) =>
      `${type.startsWith("image/") ? `![${escaped(alt ?? "")}]` : `[${escaped(name)}]`}(media:${id})`,
  },
  {
    name: "Gallery",
    about: "Several pictures in a grid",
    files: { type: "image/", several: true },
    write: (_, files) => block("gallery", { items: files.map(({ id }) => id).join(",") }),
  },
  {
    name: "Callout",
    about: "A note that stands out",
    fields: [{ label: "Tone", name: "tone", options: TONES }, TITLE],
    write: (values) => block("callout", values, slot("The note")),
  },
  {
    name: "Quotation",
    about: "Someone's words, with their name",
    fields: [{ label: "Who said it", name: "by" }],
    write: (values) => block("quote", values, slot("Their words")),
  },
  {
    name: "Embed",
    about: "A video, or a card for a link",
    fields: [{ label: "Address", name: "url", type: "url", required: true }],
    write: (values) => block("embed", values),
  },
  {
    name: "Big number",
    about: "One figure, large",
    fields: [
      { label: "Number", name: "value", required: true, maxlength: 40 },
      { label: "What it counts", name: "label", required: true },
    ],
    write: (values) => block("stat", values),
  },
  {
    name: "Facts",
    about: "A box with one fact a line",
    fields: [TITLE],
    write: (values) => block("infobox", values, `${slot("Name")}: Value`),
  },
  {
    name: "Timeline",
    about: "Dates, and what happened",
    fields: [TITLE],
    write: (values) => block("timeline", values, `${slot("Date")}: Event`),
  },
  {
    name: "Table",
    about: "Rows and columns",
    write: () => `| ${slot("Heading")} | Heading |\n| --- | --- |\n| Cell | Cell |`,
  },
  {
    name: "Code",
    about: "Text exactly as it is typed",
    write: () => `\`\`\`\n${slot("Code")}\n\`\`\``,
  },
  { name: "Divider", about: "A line between parts", write: () => "---" },
];

function insert(view, template) {
  const parts = template.split(SLOT);
  const text = parts.join("");
  const { changes, start } = asBlock(view.state, view.state.selection.main.to, text);
  const anchor = start + (parts.length > 1 ? parts[0].length : text.length + 2);
  const selection = { anchor, head: anchor + (parts[1]?.length ?? 0) };
  view.dispatch({ changes, selection, scrollIntoView: true });
}

export async function chooseBlock(view) {
  let chosen;
  const choice = (each) => html`<li>
    <button type="button" onClick=${({ target }) => {
      chosen = each;
      target.closest("dialog").close();
    }}><strong>${each.name}</strong><small>${each.about}</small></button>
  </li>`;
  await ask({
    title: "Insert a block",
    body: html`<ul class="menu tiles">${BLOCKS.map(choice)}</ul>`,
  });
  if (chosen) await fillIn(view, chosen);
  view.focus();
}

async function fillIn(view, { name, fields, files, write }) {
  if (files) return chooseFiles(files, (found) => insert(view, write({}, found)));
  if (!fields) return insert(view, write());
  await ask({
    title: name,
    action: "Insert",
    body: fields.map((field) => html`<${Field} dir="auto" autocomplete="off" ...${field} />`),
    run: (values) => insert(view, write(values)),
  });
}
