// One channel: its rules with what they match, its volume, and its messages as they arrive.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { EntryName } from "../editor/picker.js";
import { slugOf, useTerms } from "../editor/terms.js";
import { graphql, subscribe } from "../lib/api.js";
import { confirm } from "../lib/dialogs.js";
import { withFragments } from "../lib/fragments.js";
import { useInterval, useQuery, useSettled } from "../lib/hooks.js";
import { can } from "../lib/session.js";
import {
  Badge,
  Button,
  commaList,
  count,
  Field,
  html,
  Loaded,
  Screen,
  Table,
  Time,
  toast,
} from "../lib/ui.js";

const DAYS = 14;
const SHOWN = 50;
const CHANNEL = `query Channel($name: String!, $shown: Int!) {
  channels {
    id version name redisChannel enabled rules { includeTopics excludeTopics contentTypes languages minQualityScore }
  }
  channelHistory(channel: $name, first: $shown) { nodes { ...Message } }
}`;
const OUTPUT = `subscription ChannelOutput($name: String!, $after: String) {
  channelOutput(channel: $name, after: $after) { ...Message }
}`;
const MATCHES = `query RulesPreview($rules: RulesInput!) {
  rulesPreview(rules: $rules, samples: 8) {
    rules { summary } examined matchCount samples { id title topics }
  }
}`;
const VOLUME = `query ChannelDays(
  $name: String!,
  $t0: DateTime, $t1: DateTime, $t2: DateTime, $t3: DateTime, $t4: DateTime,
  $t5: DateTime, $t6: DateTime, $t7: DateTime, $t8: DateTime, $t9: DateTime,
  $t10: DateTime, $t11: DateTime, $t12: DateTime, $t13: DateTime, $t14: DateTime,
) {
  day0: channelHistory(channel: $name, since: $t0, until: $t1, first: 1) { totalCount }
  day1: channelHistory(channel: $name, since: $t1, until: $t2, first: 1) { totalCount }
  day2: channelHistory(channel: $name, since: $t2, until: $t3, first: 1) { totalCount }
  day3: channelHistory(channel: $name, since: $t3, until: $t4, first: 1) { totalCount }
  day4: channelHistory(channel: $name, since: $t4, until: $t5, first: 1) { totalCount }
  day5: channelHistory(channel: $name, since: $t5, until: $t6, first: 1) { totalCount }
  day6: channelHistory(channel: $name, since: $t6, until: $t7, first: 1) { totalCount }
  day7: channelHistory(channel: $name, since: $t7, until: $t8, first: 1) { totalCount }
  day8: channelHistory(channel: $name, since: $t8, until: $t9, first: 1) { totalCount }
  day9: channelHistory(channel: $name, since: $t9, until: $t10, first: 1) { totalCount }
  day10: channelHistory(channel: $name, since: $t10, until: $t11, first: 1) { totalCount }
  day11: channelHistory(channel: $name, since: $t11, until: $t12, first: 1) { totalCount }
  day12: channelHistory(channel: $name, since: $t12, until: $t13, first: 1) { totalCount }
  day13: channelHistory(channel: $name, since: $t13, until: $t14, first: 1) { totalCount }
}`;
const DELETE_CHANNEL = `mutation DeleteChannel($id: ID!) {
  deleteChannel(id: $id)
}`;
const UPDATE_CHANNEL = `mutation UpdateChannel($id: ID!, $name: String, $enabled: Boolean, $rules: RulesInput, $expectedVersion: Int) {
  updateChannel(id: $id, name: $name, enabled: $enabled, rules: $rules, expectedVersion: $expectedVersion) { id }
}`;

export function Channel({ id }) {
  const name = decodeURIComponent(id);
  const query = useQuery(CHANNEL, { name, shown: SHOWN });
  return html`<${Loaded} query=${query}>
    ${({ channels, channelHistory }) =>
      html`<${Overview} name=${name} history=${channelHistory.nodes} reload=${query.reload}
        channel=${channels.find(({ redisChannel }) => redisChannel === name)} />`}
  <//>`;
}

function Overview({ name, channel, history, reload }) {
  const [messages, setMessages] = useState(history);
  const [isLive, setLive] = useState(false);
  useEffect(() => {
    let after = history[0]?.id;
    return subscribe(() => ({ query: withFragments(OUTPUT), variables: { name, after } }), {
      onConnection: setLive,
      onError: ({ code }) => code === "cursor.expired" && (after = null),
      onResult({ data }) {
        if (!data) return;
        after = data.channelOutput.id;
        setMessages((earlier) => [data.channelOutput, ...earlier].slice(0, SHOWN));
      },
    });
  }, []);

  const remove = () =>
    confirm("Delete", "The channel gets nothing more. Its messages stay in the log.", async () => {
      await graphql(DELETE_CHANNEL, { id: channel.id });
      location.hash = "#/channels";
    });
  const unnamed = messages.length ? "LIVE" : "NEVER_USED";
  const standing = channel ? (channel.enabled ? "LIVE" : "SWITCHED_OFF") : unnamed;
  const columns = {
    Item: ({ item, itemId }) => item?.title ?? html`<${EntryName} id=${itemId} />`,
    Message: ({ kind }) => html`<${Badge} of=${kind} />`,
    At: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
  };
  return html`<${Screen} title=${channel?.name ?? name} lead=${channel && name}
    actions=${channel && can("ADMIN") && html`<${Button} onClick=${remove}>Delete<//>`}
  >
    ${channel && html`<${Rules} channel=${channel} reload=${reload} />`}
    <${Volume} name=${name} latest=${messages[0]?.id} />
    <section class="stack" aria-label="Messages">
      <h2>Messages <${Badge} of=${isLive ? standing : "CONNECTING"} /></h2>
      <${Table} rows=${messages} columns=${columns} empty="None yet. They show here as they arrive." />
    </section>
  <//>`;
}

const LISTS = {
  includeTopics: "Any of these topics",
  excludeTopics: "None of these topics",
  contentTypes: "Content types",
  languages: "Languages",
};

const isScore = (text) => /^(\d{0,2}|100)$/.test(text);

/** A topic that is typed as a term's name stands for its slug. Saved ones stay as they are. */
function rulesOf(form, terms, saved) {
  const list = (key) =>
    commaList(form[key]).map((each) =>
      key.endsWith("Topics") && !saved[key].includes(each) ? slugOf(terms, each) : each,
    );
  return {
    minQualityScore: isScore(form.minQualityScore) ? Number(form.minQualityScore) : 0,
    ...Object.fromEntries(Object.keys(LISTS).map((key) => [key, list(key)])),
  };
}

const formOf = ({ name, enabled, rules }) => ({
  name,
  enabled,
  minQualityScore: rules.minQualityScore,
  ...Object.fromEntries(Object.keys(LISTS).map((key) => [key, rules[key].join(", ")])),
});

function Rules({ channel, reload }) {
  const [form, setForm] = useState(formOf(channel));
  const [isStale, setStale] = useState(false);
  useLayoutEffect(() => setForm(formOf(channel)), [channel.version]);
  const terms = useTerms(null);
  const matches = useQuery(MATCHES, { rules: rulesOf(useSettled(form), terms, channel.rules) });
  const set = (key) => (value) => setForm({ ...form, [key]: value });
  const bound = (key) => ({ value: form[key], onValue: set(key) });
  async function save() {
    if (!form.name.trim() || !isScore(form.minQualityScore))
      throw new Error("First mend the field that is marked.");
    await graphql(UPDATE_CHANNEL, {
      id: channel.id,
      expectedVersion: channel.version,
      name: form.name.trim(),
      enabled: form.enabled,
      rules: rulesOf(form, terms, channel.rules),
    }).catch((error) => {
      setStale(error.current > channel.version);
      throw error;
    });
    toast("Saved. The rules apply from now on.");
    await reload();
  }
  return html`<div class="pair">
    <section class="card stack">
      <h2>Rules</h2>
      ${
        isStale &&
        html`<div class="notice bad" role="alert">
          <span>Someone else has changed this channel, so yours was not saved.</span>
          <${Button} onClick=${() => reload().then(() => setStale(false))}>Load theirs<//>
        </div>`
      }
      <${Field} label="Name" error=${!form.name.trim() && "Give the channel a name."} readonly=${!can("ADMIN")} ...${bound("name")} />
      ${Object.entries(LISTS).map(
        ([key, label]) =>
          html`<${Field} label=${label} placeholder="Separated by commas" ...${bound(key)} />`,
      )}
      <${Field} label="Least quality score" type="number" min="0" max="100"
        error=${!isScore(form.minQualityScore) && "Give a whole number from 0 to 100."} ...${bound("minQualityScore")} />
      ${
        can("ADMIN")
          ? html`<div class="row spread">
            <${Field} label="Switched on" type="checkbox" checked=${form.enabled} onValue=${set("enabled")} />
            <${Button} kind="primary" onClick=${save}>Save rules<//>
          </div>`
          : html`<small>You can try other rules here. Only an admin can save them.</small>`
      }
    </section>
    <section class="card stack" aria-label="Matches" aria-live="polite">
      <${Loaded} query=${matches}>
        ${({ rulesPreview: { rules, examined, matchCount, samples } }) => html`
          <h2>Matches ${matchCount} of the latest ${count(examined, "item")}</h2>
          <p class="muted">${rules.summary}</p>
          <ul class="list">
            ${samples.map(({ title, topics }) => html`<li>${title}<small>${topics.join(", ")}</small></li>`)}
          </ul>`}
      <//>
    </section>
  </div>`;
}

/** The start of a day, so many days from today, in the browser's zone. */
function midnight(offset) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + offset);
}

function Volume({ name, latest }) {
  const offsets = Array.from({ length: DAYS }, (_, index) => index + 1 - DAYS);
  const bounds = [...offsets, 1].map((offset, index) => [
    `t${index}`,
    midnight(offset).toISOString(),
  ]);
  const query = useQuery(VOLUME, { name, ...Object.fromEntries(bounds) });
  const [counted, setCounted] = useState(latest);
  useInterval(() => {
    if (counted !== latest) query.reload();
    setCounted(latest);
  }, 2000);

  function chart(data) {
    const totals = Object.values(data).map(({ totalCount }) => totalCount);
    const bar = (total, index) => html`<li>
      <span>${total ? total.toLocaleString() : html`<span class="unseen">0</span>`}</span>
      <i style=${{ height: `${(7 * total) / Math.max(1, ...totals)}rem` }}></i>
      <small>${midnight(offsets[index]).toLocaleDateString(undefined, { day: "numeric", month: "short" })}</small>
    </li>`;
    return html`<ol class="chart">${totals.map(bar)}</ol>`;
  }
  return html`<section class="card stack" aria-label="Volume">
    <h2>Messages a day</h2>
    <${Loaded} query=${query}>${chart}<//>
  </section>`;
}
