// The corner of the bar: the inbox, and who is signed in. It also notices a sign-in's end.

import { useEffect } from "preact/hooks";
import { useInterval, useQuery } from "../lib/hooks.js";
import { can, session } from "../lib/session.js";
import { html } from "../lib/ui.js";

const CHECK_MS = 15_000;
const STANDING = `query Standing($writes: Boolean!) {
  viewer { name role scope { types terms languages } }
  notifications(unread: true, first: 0) @include(if: $writes) { totalCount }
}`;

const rightsOf = ({ role, scope }) =>
  JSON.stringify([role, scope?.types, scope?.terms, scope?.languages]);

/** `onRights` is called once the viewer's rights are no longer those that the screens assume. */
export function Corner({ screen, onRights }) {
  const { data, error, poll } = useQuery(STANDING, { writes: can("AUTHOR") }, { key: screen });
  useInterval(poll, CHECK_MS);
  useEffect(() => {
    addEventListener("viewerchanged", poll);
    return () => removeEventListener("viewerchanged", poll);
  }, []);
  const hasChanged =
    error?.code === "auth.forbidden" ||
    (data && rightsOf(data.viewer) !== rightsOf(session.viewer));
  useEffect(() => void (hasChanged && onRights()), [hasChanged]);

  const { name, role } = data?.viewer ?? session.viewer;
  const unread = data?.notifications?.totalCount;
  const current = (to) => (to === screen ? "page" : null);
  return html`<div class="corner">
    ${
      can("AUTHOR") &&
      session.viewer.isPerson &&
      html`<a href="#/inbox" aria-current=${current("inbox")}>
        Inbox${unread > 0 && html` <span class="unread">${unread}<span class="unseen"> unread</span></span>`}
      </a>`
    }
    <a class="viewer" href="#/profile" title="Your profile" aria-current=${current("profile")}>${name} · ${role.toLowerCase()}</a>
  </div>`;
}
