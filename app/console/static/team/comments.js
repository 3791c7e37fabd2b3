// The editor's panel for the team: whom the entry is assigned to, and its threads.

import { useEffect, useRef, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { ask, confirm } from "../lib/dialogs.js";
import { can, session } from "../lib/session.js";
import { Badge, Button, count, Field, html, Loaded, Problem, Time, toast } from "../lib/ui.js";

const DISCUSSION = `query Discussion($id: ID, $after: String) {
  entry(id: $id) {
    assignee { id name }
    colleagues { id name }
    comments(first: 100, after: $after) {
      nodes { id threadId kind author authorName body revision createdAt editedAt resolved quote passage { start text } }
      pageInfo { ...Page }
    }
  }
}`;
const ADD = `mutation AddComment($entryId: ID!, $body: String!, $replyTo: ID, $anchor: AnchorInput) {
  addComment(entryId: $entryId, body: $body, replyTo: $replyTo, anchor: $anchor) { id }
}`;
const RESOLVE = `mutation ResolveComment($commentId: ID!, $resolved: Boolean!) {
  resolveComment(commentId: $commentId, resolved: $resolved) { id }
}`;
const EDIT = `mutation EditComment($commentId: ID!, $body: String!) {
  editComment(commentId: $commentId, body: $body) { id }
}`;
const DELETE = `mutation DeleteComment($commentId: ID!) { deleteComment(commentId: $commentId) }`;
const STAFF = `query Staff { people(first: 1000) { nodes { id name role status } } }`;
const ASSIGN = `mutation AssignEntry($entryId: ID!, $personId: ID) {
  assignEntry(entryId: $entryId, personId: $personId) { id }
}`;

const STEPS = {
  REVIEW_REQUEST: "IN_REVIEW",
  APPROVAL: "APPROVED",
  CHANGE_REQUEST: "CHANGES_ASKED",
};
/** What was typed and not yet sent, which outlasts a look at another panel or entry. */
const unsent = new Map();

/** Every page of it. The manuscript gets a new `entry` whenever anything happens to that. */
function useDiscussion({ id, entry }) {
  const [state, setState] = useState(/** @type {{ data?: any, error?: any }} */ ({}));
  const latest = useRef(0);
  async function reload() {
    const turn = ++latest.current;
    try {
      const all = [];
      for (let after = null; ; ) {
        const found = (await graphql(DISCUSSION, { id, after })).entry;
        if (!found) throw new Error("This entry is no longer within your rights.");
        all.push(...found.comments.nodes);
        after = found.comments.pageInfo.endCursor;
        if (turn !== latest.current) return;
        if (!found.comments.pageInfo.hasNextPage) return setState({ data: { ...found, all } });
      }
    } catch (error) {
      if (turn === latest.current) setState((last) => ({ ...last, error }));
    }
  }
  useEffect(() => void reload(), [entry]);
  return { ...state, reload };
}

export function Comments({ manuscript, prose }) {
  const query = useDiscussion(manuscript);
  return html`<${Loaded} query=${query}>
    ${({ assignee, colleagues, all }) => {
      const threads = [...Map.groupBy(all, ({ threadId }) => threadId).values()];
      const parts = { manuscript, prose, colleagues, reload: query.reload };
      const list = (resolved) => threads.filter(([first]) => first.resolved === resolved);
      const show = (thread) =>
        html`<${Thread} key=${thread[0].threadId} thread=${thread} ...${parts} />`;
      return html`
        <${Assignment} assignee=${assignee} ...${parts} />
        <section aria-label="Comments">
          <h2>Comments</h2>
          ${list(false).map(show)}
          <${Composer} label="New comment" action="Comment" ...${parts} />
          ${
            list(true).length > 0 &&
            html`<details class="resolved"><summary>${count(list(true).length, "resolved thread")}</summary>${list(true).map(show)}</details>`
          }
        </section>`;
    }}
  <//>`;
}

function Assignee({ options, first }) {
  const [value, setValue] = useState(first);
  return html`<${Field} label="To" name="personId" options=${options} value=${value} onValue=${setValue}
    help="They are told, and can edit it as if it were their own." />`;
}

function Assignment({ assignee, manuscript, reload }) {
  async function assign() {
    const staff = (await graphql(STAFF)).people.nodes.filter(
      ({ role, status }) => role && role !== "READER" && status !== "DEACTIVATED",
    );
    const options = [["", "No one"], ...staff.map(({ id, name }) => [id, name])];
    await ask({
      title: "Assign this entry",
      action: "Assign",
      body: html`<${Assignee} options=${options} first=${assignee?.id ?? ""} />`,
      run: ({ personId }) =>
        graphql(ASSIGN, { entryId: manuscript.id, personId: personId || null }).then(reload),
    });
  }
  return html`<section aria-label="Assignment">
    <h2>Assigned to</h2>
    <div class="row spread">
      <span dir="auto">${assignee?.name ?? "No one"}</span>
      ${can("EDITOR") && html`<${Button} onClick=${assign}>Assign…<//>`}
    </div>
  </section>`;
}

/** Select a passage of the head in the text as it is here, which may have unsaved changes. */
function showPassage({ start, text }, body, prose) {
  const near = [...body].slice(0, start).join("").length;
  const [from] = [body.lastIndexOf(text, near), body.indexOf(text, near)]
    .filter((place) => place >= 0)
    .sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  if (from === undefined) toast("Your unsaved text no longer has this passage.");
  else prose.select(from, from + text.length);
}

function Wording({ first }) {
  const [value, setValue] = useState(first);
  return html`<${Field} label="Comment" name="body" rows="6" required maxlength="10000" dir="auto" value=${value} onValue=${setValue} />`;
}

function Thread({ thread, ...parts }) {
  const { manuscript, prose, reload } = parts;
  const [{ id, threadId, resolved, quote, passage, authorName }] = thread;
  const [isReplying, setReplying] = useState(false);
  const reply = useRef(null);
  const resolve = () => graphql(RESOLVE, { commentId: id, resolved: !resolved }).then(reload);
  const remove = (commentId) =>
    confirm("Delete", "The comment is erased for everyone.", () =>
      graphql(DELETE, { commentId }).then(reload),
    );
  const edit = (comment) =>
    ask({
      title: "Edit your comment",
      action: "Change",
      body: html`<${Wording} first=${comment.body} />`,
      run: ({ body }) => graphql(EDIT, { commentId: comment.id, body }).then(reload),
    });
  const comment = (each) => html`<li key=${each.id}>
    <p class="row">
      <strong dir="auto">${each.authorName}</strong>
      ${STEPS[each.kind] && html`<${Badge} of=${STEPS[each.kind]} />`}
      <span class="muted"><${Time} at=${each.createdAt} />${each.editedAt && ", edited"}</span>
      ${
        each.kind === "COMMENT" &&
        each.author === session.viewer.id &&
        html`<${Button} kind="quiet" onClick=${() => edit(each)}>Edit<//>`
      }
      ${
        each.kind === "COMMENT" &&
        (each.author === session.viewer.id || can("ADMIN")) &&
        html`<${Button} kind="quiet" onClick=${() => remove(each.id)}>Delete<//>`
      }
    </p>
    <p class="note" dir="auto">${each.body}</p>
  </li>`;
  function close() {
    setReplying(false);
    reply.current?.querySelector("button")?.focus();
  }
  return html`<article class="thread" aria-label="Thread by ${authorName}">
    ${
      passage
        ? html`<button type="button" class="quote" title="Show in the text"
            onClick=${() => showPassage(passage, manuscript.content.body, prose)}><span class="excerpt" dir="auto">${passage.text}</span></button>`
        : quote &&
          html`<p class="quote"><s class="excerpt" dir="auto">${quote}</s><small>No longer in the text</small></p>`
    }
    <ol class="list">${thread.map(comment)}</ol>
    <div class="row" ref=${reply}>
      <${Button} aria-expanded=${isReplying} onClick=${() => setReplying(!isReplying)}>Reply<//>
      <${Button} onClick=${resolve}>${resolved ? "Reopen" : "Resolve"}<//>
    </div>
    ${isReplying && html`<${Composer} label="Your reply" action="Send" replyTo=${id} keptAs=${threadId} onSent=${close} ...${parts} />`}
  </article>`;
}

/** A passage must be in a revision, so it is looked for in the one that this text started from. */
function useAnchor(manuscript, prose) {
  const [selection, setSelection] = useState(prose?.selection);
  useEffect(() => prose?.watch(() => setSelection(prose.selection)), [prose]);
  if (!selection?.text.trim()) return {};
  const { number, content } = manuscript.base;
  if (!content.body.includes(selection.text)) return { isUnsaved: true };
  const near = [...content.body.slice(0, selection.from)].length;
  return { anchor: { quote: selection.text, revision: number, near } };
}

function Composer({
  label,
  action,
  manuscript,
  prose,
  colleagues,
  reload,
  replyTo = null,
  keptAs = "",
  onSent = null,
}) {
  const key = `${session.viewer.id} ${manuscript.id} ${keptAs}`;
  const [body, setBody] = useState(unsent.get(key) ?? "");
  const [error, setError] = useState(null);
  const [caret, setCaret] = useState(0);
  const [form, isSending] = [useRef(null), useRef(false)];
  const { anchor, isUnsaved } = useAnchor(manuscript, replyTo ? null : prose);
  useEffect(() => void (replyTo && form.current.elements.body.focus()), []);
  function write(text) {
    unsent.set(key, text);
    setBody(text);
    setCaret(form.current.elements.body.selectionEnd);
  }
  async function send(event) {
    event.preventDefault();
    if (isSending.current) return;
    isSending.current = true;
    try {
      await graphql(ADD, { entryId: manuscript.id, body, replyTo, anchor });
      write("");
      setError(null);
      if (anchor)
        prose.view.dispatch({ selection: { anchor: prose.view.state.selection.main.head } });
      onSent?.();
      await reload();
    } catch (error) {
      setError(error);
    }
    isSending.current = false;
  }

  const typed = body.slice(0, caret).match(/(?<![\p{L}\p{N}])@([^@\n]*)$/u)?.[1];
  const fits = ({ id, name }) =>
    id !== session.viewer.id && name.toLowerCase().startsWith(typed.toLowerCase());
  function mention({ name }) {
    const area = form.current.elements.body;
    area.setRangeText(`${name} `, caret - typed.length, caret, "end");
    area.focus();
    write(area.value);
  }
  return html`<form ref=${form} class="stack composer" onSubmit=${send}
    onKeyDown=${(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.current.requestSubmit()}
  >
    <${Field} label=${label} name="body" rows="3" required maxlength="10000" dir="auto" value=${body} onValue=${write}
      help=${replyTo ? null : "Type @ to mention someone. Select text to comment on it."} />
    <div class="row" role="group" aria-label="People to mention">
      ${
        typed !== undefined &&
        colleagues
          .filter(fits)
          .slice(0, 6)
          .map(
            (person) =>
              html`<button type="button" onClick=${() => mention(person)}>@${person.name}</button>`,
          )
      }
    </div>
    ${anchor && html`<p class="quote"><small>About</small><span class="excerpt" dir="auto">${anchor.quote}</span></p>`}
    ${isUnsaved && html`<small class="warn">Save first, to tie this comment to the selected text.</small>`}
    <${Problem} error=${error} />
    <p class="row"><button class="primary" title="Ctrl-Enter">${action}</button></p>
  </form>`;
}
