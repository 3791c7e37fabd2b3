import { useState } from "preact/hooks";
import { mutate } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { PAGE_INFO, useInterval, usePages } from "../lib/hooks.js";
import { Badge, Button, count, Field, html, Pages, Screen, Table, Time, toast } from "../lib/ui.js";

const PAGE = 30;
const DELIVERIES = `query($status: DeliveryStatus, $destination: String, $after: String) {
  destinations { name enabled pending failed done lastError pausedUntil }
  webhooks { url destination }
  page: deliveries(status: $status, destination: $destination, first: ${PAGE}, after: $after) {
    nodes {
      id destination event entryId status attempts lastError createdAt nextAttemptAt
      history { at status note answer }
    }
    ${PAGE_INFO}
  }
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
  const [status, setStatus] = useState("");
  const [destination, setDestination] = useState(params.destination ?? "");
  const query = usePages(DELIVERIES, { status: status || null, destination: destination || null });
  const { destinations = [], webhooks = [], page } = query.data ?? {};
  useInterval(() => page?.nodes.length <= PAGE && query.reload(), 3000);

  const nameOf = (name) => webhooks.find((hook) => hook.destination === name)?.url ?? name;
  const retry = ({ id }) => mutate("retryDelivery(id: ID!) { id }", { id }).then(query.reload);
  async function retryAll() {
    const signature = "retryFailedDeliveries(destination: String)";
    const queued = await mutate(signature, { destination: destination || null });
    toast(`${count(queued, "delivery", "deliveries")} queued again.`);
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
      <small>${nameOf(destination)}</small>`,
    Status: ({ status, lastError, nextAttemptAt }) => html`<${Badge} of=${status} />
      <small class="bad">${explained(lastError)}</small>
      ${status === "PENDING" && html`<small>Next try <${Time} at=${nextAttemptAt} /></small>`}`,
    Queued: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
    Actions: (delivery) => html`
      <${Button} onClick=${() => showAttempts(delivery)}>${count(delivery.attempts, "attempt")}<//>
      ${delivery.status !== "DONE" && html`<${Button} onClick=${() => retry(delivery)}>Retry<//>`}`,
  };
  const anyFailed = destinations.some(({ failed }) => failed);

  return html`<${Screen} title="Deliveries" lead="What was sent to webhooks, search and other services."
    actions=${html`<${Button} onClick=${retryAll} disabled=${!anyFailed}>Retry all failed<//>`}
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
