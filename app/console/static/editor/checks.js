// What the gate and the router would do with a text, in plain words.

import { count, html } from "../lib/ui.js";

const APPROVE = "An editor must read it and approve it under Review.";
const OPEN_UP = "To list it, set its visibility to Public.";

/** For each code: what is the matter, and what to do about it. */
const REASONS = {
  deleted: ["It is deleted", "Restore it."],
  takedown: ["It is taken down", "An editor can lift the takedown."],
  private: ["Only signed-in readers can see it", OPEN_UP],
  gated: ["Only signed-in readers can see it", OPEN_UP],
  unlisted: ["Only people with its address can see it", OPEN_UP],
  ai_generated_unreviewed: ["AI wrote it, and no one has approved it", APPROVE],
  stub_provider: ["A stand-in model wrote it, and no one has approved it", APPROVE],
  unreviewed_sensitive: ["It is sensitive, and no one has approved it", APPROVE],
  retracted: ["It is retracted", "An editor can lift the retraction."],
  expired: ["It has expired", "Change or clear Expires under Details."],
  stale_price: ["Its price is too old", "Have the price checked, and saved with a new date."],
  duplicate_of: [
    "It names another page as the original",
    "If this is the original, clear Canonical URL under Details.",
  ],
  thin: ["It is too short", "Write more, or accept that search engines will skip it."],
  unsourced: ["It cites too few sources", "Add citations under Details."],
  unsupported_claims: [
    "It has claims without a source",
    "Source them, then set Unsupported claims to 0 under Details.",
  ],
  missing_canonical: [
    "Its type has no canonical address",
    "An admin can change that in the type's settings.",
  ],
  noindex_requested: [
    "It asks not to be indexed",
    "Untick “Keep out of search engines” under Details.",
  ],
  "review.approval_required": ["This type needs an approval", APPROVE],
  "field.required": ["A required field is empty", "Fill it in under Fields."],
};

/** Whether the gate keeps it from every reader until it is approved. */
export const isHeld = ({ reasons }) =>
  reasons.some(({ code }) =>
    ["unreviewed_sensitive", "ai_generated_unreviewed", "stub_provider"].includes(code),
  );

function headline(gate, blockers) {
  if (blockers.length) return ["bad", "Cannot be published yet"];
  if (gate.reasons.some(({ code }) => code === "takedown"))
    return ["bad", "Hidden from every reader"];
  if (!gate.listable) return ["bad", "Hidden from lists, feeds and channels"];
  if (!gate.indexable) return ["warn", "Listed, but kept out of search engines"];
  return ["good", "Listed, and open to search engines"];
}

export function Verdict({ gate, blockers }) {
  if (!gate && !blockers.length) return null;
  const [tone, text] = headline(gate, blockers);
  const reasons = [
    ...blockers.map(({ code, message }) => ({ code, detail: message })),
    ...(gate?.reasons ?? []).filter(({ code }) => !blockers.some((each) => each.code === code)),
  ];
  function explain({ code, detail }) {
    const [matter, remedy] = REASONS[code] ?? [code];
    const figures = detail && remedy !== APPROVE ? `: ${detail}` : "";
    return html`<li>${matter}${figures}<small>${remedy}</small></li>`;
  }
  return html`<div class="verdict">
    <strong class=${tone}>${text}</strong>
    <ul class="list">${reasons.map(explain)}</ul>
  </div>`;
}

export const Reach = ({ routing: { routes, misses } }) =>
  html`${
    routes.length
      ? html`<p>It reaches ${count(routes.length, "channel")}:</p>
          <ul class="chips">${routes.map(({ channel }) => html`<li>${channel}</li>`)}</ul>`
      : html`<p class="muted">It reaches no channel.</p>`
  }
    ${
      misses.length > 0 &&
      html`<details>
      <summary>Why not the others?</summary>
      <ul class="list">${misses.map(({ channel, reason }) => html`<li>${channel}<small>${reason}</small></li>`)}</ul>
    </details>`
    }`;
