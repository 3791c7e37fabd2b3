import { graphql } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { useCurrent, useQuery } from "../lib/hooks.js";
import { can } from "../lib/session.js";
import { Badge, Button, Field, html, Loaded, Screen, Table, Time, words } from "../lib/ui.js";

const ACTIVITY = `query ChannelActivity {
  channelActivity { name domain count lastAt channel { name enabled rules { summary } } }
}`;
const CREATE_CHANNEL = `mutation CreateChannel($name: String!, $slug: String!, $redisChannel: String!, $enabled: Boolean!) {
  createChannel(name: $name, slug: $slug, redisChannel: $redisChannel, enabled: $enabled) { id }
}`;

const addressOf = (name) => `#/channels/${encodeURIComponent(name)}`;

const newChannel = () =>
  ask({
    title: "New channel",
    action: "Create",
    body: html`
      <${Field} label="Name" name="name" required pattern=".*\\S.*" autocomplete="off" />
      <${Field} label="Channel" name="channel" required placeholder="desk:harbour"
        help="What subscribers ask for. It starts switched off, so that you can set its rules." />
    `,
    async run({ name, channel }) {
      await graphql(CREATE_CHANNEL, {
        name: name.trim(),
        slug: channel,
        redisChannel: channel,
        enabled: false,
      });
      location.hash = addressOf(channel);
    },
  });

const COLUMNS = {
  Channel: ({ name, channel }) =>
    html`<a class="name" href=${addressOf(name)}>${channel?.name ?? name}</a>
      <small>${channel && name}</small>`,
  Gets: ({ domain, channel }) =>
    channel
      ? html`<${Badge} of=${channel.enabled ? "ON" : "OFF"} /> ${channel.rules.summary}`
      : html`<span class="muted">Automatic${domain && `: ${words(domain)}`}</span>`,
  Items: ({ count }) => count.toLocaleString(),
  Latest: ({ lastAt }) => html`<${Time} at=${lastAt} />`,
};

export const Channels = () =>
  html`<${Screen} title="Channels" lead="Where published entries and routed items are announced."
    actions=${can("ADMIN") && html`<${Button} kind="primary" onClick=${newChannel}>New channel<//>`}
  >
    <${Loaded} query=${useCurrent(useQuery(ACTIVITY))}>
      ${({ channelActivity }) =>
        html`<${Table} rows=${channelActivity} columns=${COLUMNS}
          empty="No channels yet. They appear as entries are published." />`}
    <//>
  <//>`;
