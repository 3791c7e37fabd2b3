// What concerns the person who is signed in.

import { graphql } from "../lib/api.js";
import { useCurrent, usePages } from "../lib/hooks.js";
import { Badge, Button, html, Pages, Screen, Time, toast } from "../lib/ui.js";

const INBOX = `query Inbox($after: String) {
  page: notifications(after: $after) {
    nodes { id summary detail entryId releaseId commentId createdAt readAt }
    pageInfo { ...Page }
  }
}`;
const MARK_READ = `mutation MarkNotificationsRead($ids: [ID!]) { markNotificationsRead(ids: $ids) }`;

async function markRead(ids) {
  await graphql(MARK_READ, { ids });
  dispatchEvent(new Event("viewerchanged"));
}

const placeOf = ({ entryId, releaseId, commentId }) =>
  entryId ? `#/entries/${entryId}${commentId ? "?panel=Comments" : ""}` : `#/releases/${releaseId}`;

export function Inbox() {
  const query = useCurrent(usePages(INBOX));
  const opened = ({ id }) => markRead([id]).catch(({ message }) => toast(message, "bad"));
  const columns = {
    What: (each) => html`
      <a class=${each.readAt ? "name read" : "name"} dir="auto" href=${placeOf(each)} onClick=${() => opened(each)}>${each.summary}</a>
      ${" "}${!each.readAt && html`<${Badge} of="NEW" />`}
      <small class="excerpt" dir="auto">${each.detail}</small>`,
    When: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
  };
  return html`<${Screen} title="Inbox" lead="Reviews, mentions, assignments, and jobs that did not run."
    actions=${html`<${Button} onClick=${() => markRead(null).then(query.reload)}>Mark all as read<//>`}
  >
    <${Pages} query=${query} columns=${columns} empty="Nothing needs you." />
  <//>`;
}
