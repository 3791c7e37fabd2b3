import { useState } from "preact/hooks";
import { EntryName } from "../editor/picker.js";
import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, usePages } from "../lib/hooks.js";
import { Badge, Button, count, Field, html, Pages, Screen, Table, Time, toast } from "../lib/ui.js";

const DELIVERIES = `query Deliveries($status: DeliveryStatus, $destination: String, $after: String) {
  destinations { name enabled pending failed done lastError pausedUntil }
  webhooks { url destination }
  page: deliveries(status: $status, destination: $destination, first: 30, after: $after) {
    nodes {
      id destination event entryId status attempts lastError createdAt nextAttemptAt
      history { at status note answer }
    }
    pageInfo { ...Page }
  }
}`;
const RETRY_DELIVERY = `mutation RetryDelivery($id: ID!) {
  retryDelivery(id: $id) { id }
}`;
const RETRY_FAILED_DELIVERIES = `mutation RetryFailedDeliveries($destination: String) {
  retryFailedDeliveries(destination: $destination)
}`;

const explained = (error) => (/^\d{3}$/.test(error) ? `It answered with HTTP ${error}.` : error);

function showAttempts({ event, history }) {
  const columns = {
    At: ({ at }) => html`<${Time} at=${at} />`,
    Status: ({ status }) => status ?? "—",
    Answer: ({ note, answer }) => html`${note}<small><code>${answer}</code></small>`,
  };
  const body = html`<${Table} rows=${history} columns=${columns} empty="It has not been tried yet." />`;
  return ask({ title: `Attempts at ${event}`, body, wide: true });
}

export function Deliveries({ params }) {
  const [status, setStatus] = useState(params.status ?? "");
  const [destination, setDestination] = useState(params.destination ?? "");
  const query = usePages(DELIVERIES, { status: status || null, destination: destination || null });
  const { destinations = [], webhooks = [] } = query.data ?? {};
  useCurrent(query);

  const nameOf = (name) => webhooks.find((hook) => hook.destination === name)?.url ?? name;
  function warnIfOff(name) {
    const off = destinations.filter(
      (each) => !each.enabled && (name ? each.name === name : each.failed + each.pending),
    );
    if (off.length)
      toast(`Nothing is sent to ${nameOf(off[0].name)} until it is switched on.`, "bad");
  }
  async function retry({ id, destination }) {
    await graphql(RETRY_DELIVERY, { id });
    warnIfOff(destination);
    await query.reload();
  }
  async function retryAll() {
    const { retryFailedDeliveries: queued } = await graphql(RETRY_FAILED_DELIVERIES, {
      destination: destination || null,
    });
    toast(
      `${count(queued, "failed delivery", "failed deliveries")} queued again. Those that wait are tried now.`,
    );
    warnIfOff(destination);
    await query.reload();
  }

  const summary = (each) => html`<li class="card">
    <strong>${nameOf(each.name)}</strong>
    <span>
      ${each.done} done · ${each.pending} pending ·${" "}
      <span class=${each.failed ? "bad" : null}>${each.failed} failed</span>
    </span>
    ${!each.enabled && html`<small>Switched off</small>`}
    ${each.pausedUntil && html`<small>Paused until <${Time} at=${each.pausedUntil} /></small>`}
    <small class="bad">${explained(each.lastError)}</small>
  </li>`;
  const columns = {
    Event: ({ event, entryId, destination }) => html`
      ${entryId ? html`<a class="name" href="#/entries/${entryId}">${event}</a>` : event}
      ${entryId && html`<small><${EntryName} id=${entryId} /></small>`}
      <small>${nameOf(destination)}</small>`,
    Status: ({ status, lastError, nextAttemptAt }) => html`<${Badge} of=${status} />
      <small class="bad">${explained(lastError)}</small>
      ${status === "PENDING" && html`<small>Next try <${Time} at=${nextAttemptAt} /></small>`}`,
    Queued: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
    Actions: (delivery) => html`
      <${Button} onClick=${() => showAttempts(delivery)}>${count(delivery.attempts, "attempt")}<//>
      ${delivery.status !== "DONE" && html`<${Button} onClick=${() => retry(delivery)}>Retry<//>`}`,
  };
  const anyUnsent = destinations.some(({ failed, pending }) => failed || pending);

  return html`<${Screen} title="Deliveries" lead="What was sent to webhooks, search and other services."
    actions=${html`<${Button} onClick=${retryAll} disabled=${!anyUnsent}>Send all now<//>`}
  >
    ${destinations.length > 0 && html`<ul class="cards">${destinations.map(summary)}</ul>`}
    <div class="filters">
      <${Field} label="Destination" value=${destination} onValue=${setDestination}
        options=${[["", "Any"], ...destinations.map(({ name }) => [name, nameOf(name)])]} />
      <${Field} label="Status" value=${status} onValue=${setStatus}
        options=${[["", "Any"], "PENDING", "FAILED", "DONE"]} />
    </div>
    <${Pages} query=${query} columns=${columns} empty="No deliveries here." />
  <//>`;
}
