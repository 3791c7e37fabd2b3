import { graphql } from "../lib/api.js";
import { ask, confirm, reveal } from "../lib/dialogs.js";
import { useCurrent, useQuery } from "../lib/hooks.js";
import { random, session } from "../lib/session.js";
import { Badge, Button, Field, html, Loaded, Screen, Table } from "../lib/ui.js";

const WEBHOOKS = `query Webhooks {
  webhookEvents
  webhooks { id version url enabled events types destination }
  destinations { name pending failed lastError }
}`;
const UPDATE_WEBHOOK = `mutation UpdateWebhook($id: ID!, $url: String, $enabled: Boolean, $expectedVersion: Int, $events: [String!], $types: [String!]) {
  updateWebhook(id: $id, url: $url, enabled: $enabled, expectedVersion: $expectedVersion, events: $events, types: $types) { id }
}`;
const CREATE_WEBHOOK = `mutation CreateWebhook($url: String!, $events: [String!], $types: [String!]) {
  createWebhook(url: $url, events: $events, types: $types) { secret }
}`;
const ROTATE_WEBHOOK_SECRET = `mutation RotateWebhookSecret($id: ID!) {
  rotateWebhookSecret(id: $id) { secret }
}`;
const DELETE_WEBHOOK = `mutation DeleteWebhook($id: ID!) {
  deleteWebhook(id: $id)
}`;

const Choices = ({ legend, name, all, chosen }) =>
  html`<fieldset>
    <legend>${legend}</legend>
    ${all.map(
      (value) => html`<${Field} type="checkbox" label=${value} name=${name} value=${value}
        defaultChecked=${chosen?.includes(value)} />`,
    )}
    <small>With none ticked, it gets all.</small>
  </fieldset>`;

const showSecret = ({ secret }) =>
  void reveal(
    "Signing secret",
    secret,
    "The receiver checks signatures with it. It is shown only now.",
  );

export function Webhooks() {
  const query = useCurrent(useQuery(WEBHOOKS));
  const update = (changes) => graphql(UPDATE_WEBHOOK, changes);

  const edit = (hook, key = random()) =>
    ask({
      title: hook ? "Edit the webhook" : "New webhook",
      action: "Save",
      body: html`
        <${Field} label="URL" name="url" type="url" required defaultValue=${hook?.url} />
        <${Choices} legend="Events" name="events" all=${query.data.webhookEvents} chosen=${hook?.events} />
        <${Choices} legend="Types" name="types" all=${session.types.map(({ name }) => name)}
          chosen=${hook?.types} />
      `,
      async run({ url }, form) {
        const values = {
          url,
          events: form.getAll("events").map(String),
          types: form.getAll("types").map(String),
        };
        if (hook)
          await update({ id: hook.id, expectedVersion: hook.version, ...values }).finally(
            query.reload,
          );
        else {
          const once = { "Idempotency-Key": key }; // Save may be pressed again after a lost answer
          showSecret((await graphql(CREATE_WEBHOOK, values, once)).createWebhook);
        }
        query.reload();
      },
    });
  const toggle = ({ id, enabled }) => update({ id, enabled: !enabled }).then(query.reload);
  const rotate = ({ id }) =>
    confirm("Replace the secret", "The receiver will need the new one.", () =>
      graphql(ROTATE_WEBHOOK_SECRET, { id }).then((data) => showSecret(data.rotateWebhookSecret)),
    );
  const remove = ({ id, url }) =>
    confirm("Delete", `${url} gets nothing more, and what still waits for it is dropped.`, () =>
      graphql(DELETE_WEBHOOK, { id }).then(query.reload),
    );

  const columns = {
    URL: ({ url, destination, events, types }) => html`
      <a class="name" href="#/deliveries?${new URLSearchParams({ destination })}">${url}</a>
      <small>${events.join(", ") || "All events"} · ${types.join(", ") || "all types"}</small>`,
    State({ enabled, destination }) {
      const queue = query.data.destinations.find(({ name }) => name === destination);
      return html`<${Badge} of=${enabled ? "ON" : "OFF"} />
        ${queue?.lastError && queue.pending + queue.failed > 0 && html` <${Badge} of="FAILING" />`}`;
    },
    Actions: (hook) => html`
      <${Button} onClick=${() => edit(hook)}>Edit<//>
      <${Button} onClick=${() => toggle(hook)}>Switch ${hook.enabled ? "off" : "on"}<//>
      <${Button} onClick=${() => rotate(hook)}>New secret<//>
      <${Button} onClick=${() => remove(hook)}>Delete<//>`,
  };
  return html`<${Screen} title="Webhooks" lead="Signed calls to your services when entries change."
    actions=${query.data && html`<${Button} kind="primary" onClick=${() => edit()}>New webhook<//>`}
  >
    <${Loaded} query=${query}>
      ${({ webhooks }) => html`<${Table} rows=${webhooks} columns=${columns} empty="No webhooks yet." />`}
    <//>
  <//>`;
}
