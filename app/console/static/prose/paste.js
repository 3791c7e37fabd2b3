// Turns what a word processor or a web page put on the clipboard into Markdown.

import Turndown from "turndown";
import { destination, escaped } from "./syntax.js";

const STRUCTURE = "h1,h2,h3,h4,h5,h6,li,a[href],b,strong,i,em,s,del,table,blockquote,pre,code,img";
const STYLES = {
  strong: /(?<!-)font-weight:\s*(bold|[6-9]00)/,
  em: /(?<!-)font-style:\s*italic/,
  del: /text-decoration[^;]*line-through/,
};
/** Margin comments, tracked deletions and hidden text: none of them is meant for readers. */
const UNSEEN = '.MsoCommentReference, .msocomanchor, .msoDel, [hidden], a[href^="#cmnt"]';
const UNSEEN_STYLE = /mso-element:\s*comment|mso-hide:\s*all|(?<!-)display:\s*none/;

const converter = new Turndown({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  emDelimiter: "*",
  hr: "---",
  br: "\\",
});
converter.escape = (text) =>
  escaped(text)
    .replace(/\\&(?!#?\w+;)/g, "&")
    .replace(/^[-+=#]|\||(?<=^\d+)[.)]/g, "\\$&");
converter.remove(["script", "title", "button", "select"]);
converter.addRule("struck", { filter: ["del", "s"], replacement: (text) => `~~${text}~~` });
converter.addRule("link", {
  filter: "a",
  replacement(text, link) {
    const address = link.getAttribute("href") ?? "";
    if (!/^(https?|mailto|tel):/i.test(address) || !text.trim()) return text;
    return `[${text.trim().replace(/\s*\\?\n\s*/g, " ")}](${destination(address)})`;
  },
});
converter.addRule("picture", {
  filter: "img",
  replacement: (_, image) =>
    `![${escaped(image.alt).replace(/\s+/g, " ")}](${destination(image.getAttribute("src"))})`,
});
converter.addRule("item", {
  filter: "li",
  replacement(text, item) {
    const list = item.parentNode;
    const mark =
      list.nodeName === "OL" ? `${list.start + [...list.children].indexOf(item)}. ` : "- ";
    return `${mark}${text.trim().replace(/\n(?=.)/g, `\n${" ".repeat(mark.length)}`)}\n`;
  },
});
converter.addRule("table", {
  // One with a single row or with tables inside is a page's layout.
  filter: (node) =>
    node.nodeName === "TABLE" && node.rows.length > 1 && !node.querySelector("table"),
  replacement(_, table) {
    const text = (cell) => converter.turndown(cell).replace(/\\?\n+/g, "<br>");
    // Markdown has no merged cells, so the places that one covers are left empty.
    const rows = [...table.rows].map(() => []);
    for (const [y, { cells }] of [...table.rows].entries()) {
      let x = 0;
      for (const cell of cells) {
        while (x in rows[y]) x++;
        for (const row of rows.slice(y, y + cell.rowSpan))
          for (let n = 0; n < cell.colSpan; n++) row[x + n] = "";
        rows[y][x] = text(cell);
      }
    }
    const width = Math.max(...rows.map(({ length }) => length));
    const line = (cells) =>
      `| ${Array.from({ length: width }, (_, n) => cells[n] ?? "").join(" | ")} |`;
    const lines = rows.toSpliced(1, 0, Array(width).fill("---")).map(line);
    return `\n\n${table.caption ? `${text(table.caption)}\n\n` : ""}${lines.join("\n")}\n\n`;
  },
});

const styleOf = (node) => node.getAttribute("data-style") ?? "";
const isBullet = (span) => /mso-list:\s*Ignore/.test(styleOf(span));
const unwrap = (node) => node.replaceWith(...node.childNodes);

function dropUnseen(page) {
  for (const each of page.body.querySelectorAll("*"))
    if (each.matches(UNSEEN) || UNSEEN_STYLE.test(styleOf(each))) each.remove();
}

/** Word's title is a paragraph with a class, and Word on the web writes all headings with a role. */
function mendHeadings(page) {
  for (const paragraph of page.querySelectorAll("p:is(.MsoTitle, [role=heading])")) {
    const level = paragraph.getAttribute("aria-level")?.match(/^[1-6]$/) ?? 1;
    const heading = page.createElement(`h${level}`);
    heading.append(...paragraph.childNodes);
    paragraph.replaceWith(heading);
  }
  for (const span of page.querySelectorAll(":is(h1,h2,h3,h4,h5,h6) span"))
    if (isBullet(span)) span.textContent = `${span.textContent.match(/\w\S*/)?.[0] ?? ""} `;
  for (const each of page.querySelectorAll(":is(h1,h2,h3,h4,h5,h6) br")) each.replaceWith(" ");
}

/** Word writes a list as paragraphs, each with its level in a style and its bullet as text. */
function mendWordLists(page) {
  let open = [];
  for (const paragraph of page.querySelectorAll("p")) {
    const level = Number(styleOf(paragraph).match(/mso-list:\s*\w+ level(\d+)/)?.[1]);
    if (!level) continue;
    const bullet = [...paragraph.querySelectorAll("span")].find(isBullet);
    const mark = bullet?.textContent.trim() ?? "";
    const kind = /^(\d|\(?\w+[.)])/.test(mark) ? "OL" : "UL";
    bullet?.remove();
    if (paragraph.previousElementSibling !== open[0]) open = [];
    open = open.slice(0, open[level - 1]?.nodeName === kind ? level : level - 1);
    if (open.length < level) {
      const list = page.createElement(kind);
      list.setAttribute("start", mark.match(/^\d+(?=[.)]?$)/)?.[0] ?? "1");
      if (open.length) open.at(-1).lastChild.append(list);
      else paragraph.before(list);
      open.push(list);
    }
    open
      .at(-1)
      .appendChild(page.createElement("li"))
      .append(...paragraph.childNodes);
    paragraph.remove();
  }
}

/** Google Docs styles spans, wraps all in a `b` that is not bold, and puts lists straight in lists. */
function mendStyledText(page) {
  for (const each of page.querySelectorAll("b"))
    if (/(?<!-)font-weight:\s*normal/.test(styleOf(each))) unwrap(each);
  for (const span of page.querySelectorAll("span")) {
    for (const [name, style] of Object.entries(STYLES)) {
      if (!style.test(styleOf(span))) continue;
      const wrapper = page.createElement(name);
      wrapper.append(...span.childNodes);
      span.append(wrapper);
    }
  }
  const doubled =
    ":is(b,strong,h1,h2,h3,h4,h5,h6) :is(b,strong), :is(i,em) :is(i,em), li > p:only-of-type";
  for (const each of page.querySelectorAll(doubled)) unwrap(each);
  for (const list of page.querySelectorAll(":is(ul,ol) > :is(ul,ol)"))
    list.previousElementSibling?.append(list);
}

/** Marks that meet, as in `**a****b**`, would show as they are. */
function joinRuns(page) {
  for (const span of page.querySelectorAll("span, font")) unwrap(span);
  for (const run of page.querySelectorAll("b, strong, i, em, del, s")) {
    const before = run.previousSibling;
    if (before?.nodeName !== run.nodeName) continue;
    before.append(...run.childNodes);
    run.remove();
  }
}

/** Gives `markdown` unless plain text says as much, and how many pictures could not come along. */
export function fromHtml(markup) {
  // The browser would report each style as a breach of the content security policy.
  const unstyled = markup
    .replace(/<style\b.*?<\/style>|<(link|base)\b[^>]*>/gis, "")
    .replace(/<[a-z][^>]*>/gi, (tag) => tag.replace(/\sstyle=/i, " data-style="));
  const page = new DOMParser().parseFromString(unstyled, "text/html");
  for (const mend of [dropUnseen, mendHeadings, mendWordLists, mendStyledText, joinRuns])
    mend(page);
  const lost = page.querySelectorAll('img:not([src^="https:"], [src^="http:"])');
  for (const image of lost) image.remove();
  for (const each of page.querySelectorAll("p, h1, h2, h3, h4, h5, h6"))
    if (!each.textContent.trim() && !each.querySelector("img")) each.remove();
  for (const each of page.querySelectorAll(":is(p, li, body) > br:last-child, body > br")) {
    if (!each.nextSibling?.textContent.trim() || each.previousSibling?.nodeName === "P")
      each.remove();
  }
  const isRich = page.body.querySelector(`${STRUCTURE}, p + p`);
  return { markdown: isRich ? converter.turndown(page.body) : null, lost: lost.length };
}
