// The editor: the text beside its preview, and the panels around them.

import { useEffect, useMemo, useReducer, useState } from "preact/hooks";
import { placeOf, useDeclarations } from "../fields/declarations.js";
import { graphql } from "../lib/api.js";
import { closeDialogs, confirm } from "../lib/dialogs.js";
import { can, session } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import {
  Button,
  Empty,
  html,
  Loaded,
  Problem,
  Screen,
  StateBadges,
  Switch,
  toast,
  useTitle,
  words,
} from "../lib/ui.js";
import { languageName } from "../lib/wording.js";
import { nameIn } from "../screens/entries.js";
import { Comments } from "../team/comments.js";
import { Presence } from "../team/presence.js";
import { chooseDraft, chooseLeftover, saveOrSettle } from "./conflicts.js";
import { Fields, Writing } from "./desk.js";
import { Details } from "./details.js";
import { History } from "./history.js";
import { Source } from "./languages.js";
import { Manuscript } from "./manuscript.js";
import { Preview, useRendering } from "./preview.js";
import { Publishing } from "./publishing.js";
import { purge, Standing } from "./withdrawing.js";
import { publish, submitForReview } from "./workflow.js";

const RESTORE_ENTRY = `mutation RestoreEntry($entryId: ID!) { restoreEntry(entryId: $entryId) { id } }`;

/** Each gets the `manuscript`, and the body's `prose` for its selection. */
const PANELS = { Publishing, Details, Comments };
const BESIDE = "masthead:beside";
const IN_DETAILS = /^(?!fields|title|body)/;

export function Editor({ id, params }) {
  const [, redraw] = useReducer((turn) => turn + 1, 0);
  const [error, setError] = useState(null);
  const manuscript = useMemo(() => new Manuscript(id, redraw), []);
  const types = useDeclarations();
  const open = () => manuscript.open().then(() => setError(null), setError);
  useEffect(() => {
    open();
    return () => manuscript.close();
  }, []);
  if (manuscript.isPurged) return html`<${Purged} />`;
  const query = {
    data: manuscript.entry && types.data,
    error: error ?? types.error,
    reload: error ? open : types.reload,
  };
  return html`<${Loaded} query=${query}>
    ${(declared) => html`<${Desk} firstPanel=${params.panel} manuscript=${manuscript} declarations=${declared[manuscript.entry.type] ?? []} />`}
  <//>`;
}

function Purged() {
  useEffect(closeDialogs, []); // one may be showing the text
  return html`<${Screen} title="Purged">
    <${Empty}>This entry was purged. Its text is erased from the server and from this browser.<//>
  <//>`;
}

/** What stands beside the text: a translation's source, or as the person last chose. */
function useBeside({ sourceRevision }) {
  const usual =
    localStorage.getItem(BESIDE) ?? (matchMedia("(width >= 75rem)").matches ? "Preview" : "");
  const [beside, setBeside] = useState(sourceRevision ? "Source" : usual);
  function toggle(name) {
    const next = name === beside ? "" : name;
    setBeside(next);
    if (name === "Preview") localStorage.setItem(BESIDE, next);
  }
  return [beside, toggle];
}

function Desk({ manuscript, declarations, firstPanel }) {
  const { entry, content } = manuscript;
  const hasPage = session.types.find(({ name }) => name === entry.type)?.path;
  const views = ["Write", declarations.length && "Fields", "History"].filter(Boolean);
  const [view, setView] = useState(
    declarations.length && !hasPage && !content.body ? "Fields" : "Write",
  );
  const [beside, toggleBeside] = useBeside(entry);
  const [prose, setProse] = useState(null);
  const rendering = useRendering(content);
  const [panel, setPanel] = useState(Object.hasOwn(PANELS, firstPanel) ? firstPanel : "Publishing");
  const isDeleted = entry.state === "DELETED";
  const isLive = entry.live?.number === entry.head.number && !manuscript.isEdited;
  useTitle(content.title || "Untitled");

  async function save() {
    const number = await saveOrSettle(manuscript);
    if (number) toast(`Saved as revision ${number}.`);
  }
  useEffect(() => {
    function onKey(event) {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!document.querySelector("dialog")) save().catch(({ message }) => toast(message, "bad"));
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const discard = () =>
    confirm(
      "Discard",
      "What you changed since the last revision will be lost.",
      manuscript.discard,
    );
  function showField({ path }) {
    if (IN_DETAILS.test(path)) setPanel("Details");
    else setView(path.startsWith("fields") ? "Fields" : "Write");
    setTimeout(
      () => /** @type {HTMLElement} */ (document.querySelector("[aria-invalid]"))?.focus(),
      50,
    );
  }
  const parts = { manuscript, declarations, prose, rendering, readonly: isDeleted };
  const [send, sendLabel] = can("EDITOR")
    ? [publish, "Publish"]
    : [submitForReview, "Submit for review"];

  return html`<div class="editor">
    <header>
      <h1 class="unseen">${content.title || "Untitled"}</h1>
      <${Switch} label="View" names=${views} value=${view} onValue=${setView} />
      ${
        view !== "History" &&
        html`<${Switch} label="Beside it" value=${beside} onValue=${toggleBeside}
        names=${entry.sourceRevision ? ["Source", "Preview"] : ["Preview"]} />`
      }
      <span class="muted">${words(entry.type)}${session.languages.length > 1 && ` · ${languageName(entry.language)}`}</span>
      <${StateBadges} entry=${entry} />
      <${Presence} entryId=${entry.id} />
      <span class="save-state" role="status">${saveState(manuscript, declarations)}</span>
      ${
        isDeleted
          ? can("ADMIN") && html`<${Button} onClick=${() => purge(manuscript)}>Purge<//>`
          : html`<div class="row">
        ${manuscript.isEdited && html`<${Button} kind="quiet" onClick=${discard}>Discard<//>`}
        <${Button} onClick=${save} disabled=${!manuscript.isEdited} title="Ctrl-S">Save<//>
        <${Button} kind="primary" onClick=${() => send(manuscript)} disabled=${isLive}>${sendLabel}<//>
      </div>`
      }
    </header>
    <div class="notices">
      <${Standing} manuscript=${manuscript} />
      <${Notices} ...${{ manuscript, declarations, save, showField }} />
    </div>
    <div class="writing" hidden=${view === "History"}>
      ${beside === "Source" && html`<${Source} ...${parts} />`}
      <div class="source" lang=${entry.language} hidden=${view !== "Write"}>
        <${Writing} ...${parts} onProse=${setProse} />
      </div>
      ${view === "Fields" && html`<${Fields} ...${parts} />`}
      ${beside === "Preview" && html`<${Preview} title=${content.title} rendering=${rendering} />`}
    </div>
    ${view === "History" && html`<${History} ...${parts} />`}
    <aside aria-label="About this entry">
      <${Switch} label="Panel" names=${Object.keys(PANELS)} value=${panel} onValue=${setPanel} />
      <fieldset class="panel" disabled=${isDeleted}><${PANELS[panel]} ...${parts} /></fieldset>
    </aside>
  </div>`;
}

function saveState(
  { isUnsent, isEdited, isKeptHere, problem, rival, refusals, base },
  declarations,
) {
  if (!isUnsent) return isEdited ? "Draft autosaved" : `Revision ${base.number}`;
  if (!problem && !rival && refusals.length)
    return `Autosaved, except ${placeOf(refusals[0].path, declarations)}`;
  if (!problem && !rival) return "Autosaving…";
  return isKeptHere ? "Kept in this browser only" : "Not saved anywhere: keep this tab open";
}

function Notices({ manuscript, declarations, save, showField }) {
  const { entry, problem, rival, refusals, leftovers } = manuscript;
  const restore = () => graphql(RESTORE_ENTRY, { entryId: entry.id }).then(manuscript.refresh);
  const notice = (text, action, onClick) =>
    html`<div class="notice info" role="alert">
      <span>${text}</span>${action && html`<${Button} onClick=${onClick}>${action}<//>`}
    </div>`;

  if (entry.state === "DELETED")
    return notice("This entry is deleted.", can("EDITOR") && "Restore", restore);
  if (rival) {
    return notice("You have another draft of this, from another tab or browser.", "Compare", () =>
      chooseDraft(manuscript),
    );
  }
  if (problem?.isTemporary)
    return notice(`${problem.message} Keep writing: it is sent when the server is back.`);
  if (problem) return html`<${Problem} error=${problem} />`;
  if (refusals.length) {
    const refused = (each) => html`<div class="notice bad" role="alert">
      <span>${placeOf(each.path, declarations)}: ${each.message}</span>
      <${Button} onClick=${() => showField(each)}>Show<//>
    </div>`;
    return refusals.slice(0, 3).map(refused);
  }
  if (leftovers.length) {
    const [copy] = leftovers;
    return notice(
      `This browser has unsent text from ${fullTime(copy.at)}, written on revision ${copy.base}.`,
      "Compare or drop",
      () => chooseLeftover(manuscript, copy),
    );
  }
  if (manuscript.isBehind) {
    const who = nameIn(entry, entry.head.author);
    return notice(
      `${who} saved revision ${entry.head.number} while you were writing.`,
      "Merge and save",
      save,
    );
  }
}
