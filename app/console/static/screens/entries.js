// The lists of entries: all of them, and those that wait for review.

import { useEffect, useState } from "preact/hooks";
import { slugOf, TermOptions, useTerms } from "../editor/terms.js";
import { askEarly } from "../lib/api.js";
import { useCurrent, usePages, useQuery, useSettled } from "../lib/hooks.js";
import { can, session } from "../lib/session.js";
import {
  Badge,
  count,
  EntryLink,
  Field,
  html,
  Loaded,
  Pages,
  Screen,
  StateBadges,
  Table,
  Time,
  words,
} from "../lib/ui.js";
import { languageName } from "../lib/wording.js";
import { Pick, SelectionBar, useSelection } from "./selection.js";
import { Starters } from "./starting.js";

const STATES = ["DRAFT", "SCHEDULED", "PUBLISHED", "UNPUBLISHED", "DELETED"];
const MARKS = {
  IN_REVIEW: "In review",
  UNSAVED: "With unsaved text",
  TAKEN_DOWN: "Taken down",
  RETRACTED: "Retracted",
};
const ENTRIES = `query Entries(
  $text: String, $state: EntryState, $mark: EntryMark, $type: String, $term: String,
  $language: String, $isSearch: Boolean!, $after: String
) {
  page: entries(
    text: $text, state: $state, mark: $mark, type: $type, term: $term, language: $language, first: 30, after: $after
  ) { nodes { ...Row } pageInfo { ...Page } }
  retitled: entries(
    draftTitle: $text, state: $state, mark: $mark, type: $type, term: $term, language: $language
  ) @include(if: $isSearch) { nodes { ...Row } }
}`;
const TOTAL = `query EntryCount(
  $text: String, $state: EntryState, $mark: EntryMark, $type: String, $term: String, $language: String
) {
  entries(text: $text, state: $state, mark: $mark, type: $type, term: $term, language: $language, first: 1) { totalCount }
}`;
const QUEUE = `query ReviewQueue($after: String) {
  page: reviewQueue(first: 30, after: $after) {
    nodes { revision note submittedAt submittedBy entry { id head { title } people { id name } } }
    pageInfo { ...Page }
  }
}`;

export const nameIn = (entry, id) => entry.people.find((person) => person.id === id)?.name ?? id;

function verdictBadge(reviews) {
  const last = reviews.toSorted((a, b) => a.reviewedAt.localeCompare(b.reviewedAt)).at(-1);
  return last && html`<${Badge} of=${last.approved ? "APPROVED" : "CHANGES_ASKED"} />`;
}

function Title({ entry }) {
  const retitled = entry.drafts.find(({ title }) => title !== entry.head.title);
  return html`<div>
    <${EntryLink} entry=${entry} />
    <small>${retitled ? `Unsaved title: ${retitled.title}` : entry.slug}</small>
  </div>`;
}

const COLUMNS = {
  State: (entry) => html`<div class="row">
    <${StateBadges} entry=${entry} />
    ${entry.submission && html`<${Badge} of="IN_REVIEW" />`}
    ${entry.live?.number !== entry.head.number && verdictBadge(entry.head.reviews)}
    ${entry.drafts.length > 0 && html`<${Badge} of="UNSAVED_TEXT" />`}
    ${entry.live && entry.live.number !== entry.head.number && html`<${Badge} of="EDITED" />`}
  </div>`,
  Type: ({ type, language }) =>
    html`${words(type)}${session.languages.length > 1 && html`<small>${languageName(language)}</small>`}`,
  Terms: (entry) => html`<small>${entry.head.terms.map(({ name }) => name).join(", ")}</small>`,
  Changed: (entry) => html`<${Time} at=${entry.updatedAt} />`,
};

const isAtList = () => /^(#\/entries(\?.*)?)?$/.test(location.hash);

/** The plain list need not wait to learn who is signed in. */
export function askForList() {
  if (isAtList() && !location.hash.includes("?"))
    askEarly(ENTRIES, { after: null, isSearch: false });
}

/** The filters are in the address, and the number of pages in its history entry, for Back. */
function useAddress(search, pages) {
  useEffect(() => {
    if (!isAtList()) return;
    history.replaceState({ search, pages }, "", `#/entries${search && "?"}${search}`);
  }, [search, pages]);
}

/** The page's rows, after those that a search finds only by an autosaved title. */
function rowsOf({ page, retitled }, text) {
  const isElsewhere = ({ id, head }) =>
    !page.nodes.some((each) => each.id === id) &&
    !head.title.toLowerCase().includes(text.toLowerCase());
  return [...(retitled?.nodes ?? []).filter(isElsewhere), ...page.nodes];
}

export function Entries({ params }) {
  const [filters, setFilters] = useState(params);
  const given = Object.entries(useSettled(filters, 200)).filter(([, value]) => value.trim());
  const search = new URLSearchParams(given).toString();
  const { text, state, type, term, language } = Object.fromEntries(given);
  const [wantsTerms, setWantsTerms] = useState(Boolean(params.term));
  const terms = useTerms(null, wantsTerms);
  const variables = {
    [state in MARKS ? "mark" : "state"]: state,
    text: text?.trim(),
    term: term && slugOf(terms, term.trim()).toLowerCase().replace(/\s+/g, "-"),
    type,
    language,
  };
  const pages = history.state?.search === search ? history.state.pages : 1;
  const entries = useCurrent(
    usePages(ENTRIES, { ...variables, isSearch: Boolean(text) }, { pages }),
  );
  useAddress(search, entries.pages);
  const rows = entries.data ? rowsOf(entries.data, variables.text ?? "") : [];
  const counted = useQuery(TOTAL, variables, {
    key: rows.map(({ id }) => id).join(),
    isWanted: Boolean(entries.data), // counting would hold up the rows
  }).data;
  const total =
    counted && counted.entries.totalCount + rows.length - (entries.data?.page.nodes.length ?? 0);
  const selection = useSelection(search);

  const bound = (name) => ({
    value: filters[name] ?? "",
    onValue: (value) => setFilters({ ...filters, [name]: value }),
  });
  const any = (options) => [["", "Any"], ...options];
  const title = (entry) => html`<div class="pick">
    ${can("EDITOR") && html`<${Pick} entry=${entry} rows=${rows} selection=${selection} />`}<${Title} entry=${entry} />
  </div>`;
  const list = () => html`
    ${can("EDITOR") && rows.length > 0 && html`<${SelectionBar} ...${{ selection, rows, total }} filters=${variables} />`}
    <${Table} rows=${rows} more=${entries.more} columns=${{ Title: title, ...COLUMNS }}
      empty=${search ? "No entry matches these filters." : "No entries yet. Start with New entry."} />`;

  return html`<${Screen} title="Entries" actions=${html`<${Starters} />`}
    lead=${total === undefined ? "…" : count(total, "entry", "entries")}
  >
    <div class="filters" role="search">
      <${Field} label="Search" type="search" placeholder='Words or "a phrase"' ...${bound("text")} />
      <${Field} label="State" options=${any([...STATES, ...Object.entries(MARKS)])} ...${bound("state")} />
      <${Field} label="Type" options=${any(session.types.map(({ name }) => name))} ...${bound("type")} />
      ${
        session.languages.length > 1 &&
        html`<${Field} label="Language" ...${bound("language")}
        options=${any(session.languages.map((each) => [each, languageName(each)]))} />`
      }
      <${Field} label="Term" type="search" list="terms" placeholder="Any"
        onFocus=${() => setWantsTerms(true)} ...${bound("term")} />
      <${TermOptions} id="terms" terms=${terms} />
    </div>
    <${Loaded} query=${entries}>${list}<//>
  <//>`;
}

export function Review() {
  const columns = {
    Title: ({ entry, note }) =>
      html`<${EntryLink} entry=${entry} /><small class="note">${note}</small>`,
    Revision: ({ revision }) => revision,
    From: ({ entry, submittedBy }) => nameIn(entry, submittedBy),
    Since: ({ submittedAt }) => html`<${Time} at=${submittedAt} />`,
  };
  return html`<${Screen} title="Review" lead="What waits for an editor, oldest first.">
    <${Pages} query=${useCurrent(usePages(QUEUE))} columns=${columns} empty="Nothing waits for review." />
  <//>`;
}
