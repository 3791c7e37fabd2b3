// The editor: the text beside its preview, and the panels around them.

import { useEffect, useMemo, useReducer, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { closeDialogs, confirm } from "../lib/dialogs.js";
import { can } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import {
  Button,
  Empty,
  html,
  Loaded,
  Problem,
  Screen,
  StateBadges,
  toast,
  useTitle,
  words,
} from "../lib/ui.js";
import { nameIn } from "../screens/entries.js";
import { Body } from "./body.js";
import { chooseDraft, chooseLeftover, saveOrSettle } from "./conflicts.js";
import { Details } from "./details.js";
import { History } from "./history.js";
import { Manuscript } from "./manuscript.js";
import { Preview } from "./preview.js";
import { Publishing } from "./publishing.js";
import { purge, Standing } from "./withdrawing.js";
import { publish, submitForReview } from "./workflow.js";

const RESTORE_ENTRY = `mutation RestoreEntry($entryId: ID!) {
  restoreEntry(entryId: $entryId) { id }
}`;

const PANELS = { Publishing, Details };

export function Editor({ id }) {
  const [, redraw] = useReducer((turn) => turn + 1, 0);
  const [error, setError] = useState(null);
  const manuscript = useMemo(() => new Manuscript(id, redraw), []);
  const open = () => manuscript.open().then(() => setError(null), setError);
  useEffect(() => {
    open();
    return () => manuscript.close();
  }, []);
  if (manuscript.isPurged) return html`<${Purged} />`;
  const query = { data: manuscript.entry, error, reload: open };
  return html`<${Loaded} query=${query}>${() => html`<${Desk} manuscript=${manuscript} />`}<//>`;
}

function Purged() {
  useEffect(closeDialogs, []); // one may be showing the text
  return html`<${Screen} title="Purged">
    <${Empty}>This entry was purged. Its text is erased from the server and from this browser.<//>
  <//>`;
}

function Desk({ manuscript }) {
  const { entry, content } = manuscript;
  const [view, setView] = useState("Write");
  const [panel, setPanel] = useState("Publishing");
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
  const bound = (name) => ({
    value: content[name],
    readonly: isDeleted,
    dir: "auto",
    onInput: ({ target }) => manuscript.edit({ [name]: target.value }),
  });
  const [send, sendLabel] = can("EDITOR")
    ? [publish, "Publish"]
    : [submitForReview, "Submit for review"];

  return html`<div class="editor">
    <header>
      <h1 class="unseen">${content.title || "Untitled"}</h1>
      <${Switch} label="View" names=${["Write", "History"]} value=${view} onValue=${setView} />
      <span class="muted">${words(entry.type)}</span>
      <${StateBadges} entry=${entry} />
      <span class="save-state" role="status">${saveState(manuscript)}</span>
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
      <${Notices} manuscript=${manuscript} save=${save} />
    </div>
    <div class="writing" hidden=${view !== "Write"}>
      <div class="source">
        <input class="title" aria-label="Title" placeholder="Title" ...${bound("title")} />
        <${Body} manuscript=${manuscript} readonly=${isDeleted} />
      </div>
      <${Preview} content=${content} />
    </div>
    ${view === "History" && html`<${History} manuscript=${manuscript} />`}
    <aside aria-label="About this entry">
      <${Switch} label="Panel" names=${Object.keys(PANELS)} value=${panel} onValue=${setPanel} />
      <fieldset class="panel" disabled=${isDeleted}><${PANELS[panel]} manuscript=${manuscript} /></fieldset>
    </aside>
  </div>`;
}

const Switch = ({ label, names, value, onValue }) =>
  html`<div class="switch" role="group" aria-label=${label}>
    ${names.map(
      (name) =>
        html`<button aria-pressed=${name === value} onClick=${() => onValue(name)}>${name}</button>`,
    )}
  </div>`;

function saveState({ isUnsent, isEdited, isKeptHere, problem, rival, refusals, base }) {
  if (!isUnsent) return isEdited ? "Draft autosaved" : `Revision ${base.number}`;
  if (!problem && !rival && refusals.length) return `Autosaved, except ${refusals[0].label}`;
  if (!problem && !rival) return "Autosaving…";
  return isKeptHere ? "Kept in this browser only" : "Not saved anywhere: keep this tab open";
}

function Notices({ manuscript, save }) {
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
  if (refusals.length)
    return refusals.map(
      ({ label, message }) => html`<${Problem} error=${{ message: `${label}: ${message}` }} />`,
    );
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
