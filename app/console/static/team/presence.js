// Who else has the entry open.

import { useEffect, useState } from "preact/hooks";
import { graphql } from "../lib/api.js";
import { useInterval } from "../lib/hooks.js";
import { isSignedIn, session } from "../lib/session.js";
import { html } from "../lib/ui.js";

const BEAT_MS = 10_000;
const NOTE_OPEN = `mutation NoteOpen($entryId: ID!, $isOpen: Boolean!) {
  noteOpen(entryId: $entryId, isOpen: $isOpen) { openBy { name } }
}`;

export function Presence({ entryId }) {
  const [names, setNames] = useState([]);
  async function note(isOpen) {
    if (!(session.viewer.isPerson && isSignedIn())) return;
    // The editor itself says what is wrong when the server cannot be reached.
    const answer = await graphql(NOTE_OPEN, { entryId, isOpen }).catch(() => null);
    setNames(answer?.noteOpen.openBy.map(({ name }) => name) ?? []);
  }
  useInterval(() => note(true), BEAT_MS);
  useEffect(() => {
    note(true);
    return () => void note(false);
  }, []);
  const who = new Intl.ListFormat("en").format(names);
  return html`<span class="present info" aria-live="polite">
    ${who && `${who} ${names.length > 1 ? "have" : "has"} this open too`}
  </span>`;
}
