import { graphql } from "../lib/api.js";
import { ask, confirm, reveal } from "../lib/dialogs.js";
import { useCurrent, useQuery } from "../lib/hooks.js";
import { hasCookie, session } from "../lib/session.js";
import { isPast, toFutureInstant, toLocal } from "../lib/times.js";
import { Badge, Button, Field, html, Loaded, Screen, Table, Time } from "../lib/ui.js";
import { Rights, RightsFields, rightsIn } from "../team/rights.js";

const TOKENS = `query Tokens { tokens { name subject role scope { ...Limits } isPerson createdAt expiresAt } }`;
const CREATE_TOKEN = `mutation CreateToken($name: String!, $role: Role!, $isService: Boolean!, $expiresAt: DateTime, $scope: ScopeInput) {
  createToken(name: $name, role: $role, isService: $isService, expiresAt: $expiresAt, scope: $scope)
}`;
const SET_TOKEN_EXPIRY = `mutation SetTokenExpiry($name: String!, $expiresAt: DateTime) {
  setTokenExpiry(name: $name, expiresAt: $expiresAt) { name }
}`;
const REVOKE_TOKEN = `mutation RevokeToken($name: String!) {
  revokeToken(name: $name)
}`;

const Expiry = ({ at }) =>
  html`<${Field} label="Ends" name="ends" type="datetime-local" defaultValue=${at && toLocal(at)}
    help="Leave it empty for never." />`;

const hasEnded = ({ expiresAt }) => expiresAt && isPast(expiresAt);

export function Tokens() {
  const query = useCurrent(useQuery(TOKENS));

  const create = () =>
    ask({
      title: "New token",
      action: "Create",
      body: html`
        <${Field} label="Name" name="name" required autocomplete="off" />
        <${RightsFields} role="READER" />
        <${Expiry} />
        <${Field} label="For a program, which cannot review" name="service" type="checkbox" />
      `,
      async run({ name, ends, service }, form) {
        const { createToken: token } = await graphql(CREATE_TOKEN, {
          name,
          ...rightsIn(form),
          isService: Boolean(service),
          expiresAt: toFutureInstant(ends),
        });
        query.reload();
        reveal("New token", token, "It is shown only now.");
      },
    });
  const setExpiry = ({ name, expiresAt }) =>
    ask({
      title: `When ${name} ends`,
      action: "Save",
      body: html`<${Expiry} at=${expiresAt} />`,
      run: ({ ends }) =>
        graphql(SET_TOKEN_EXPIRY, {
          name,
          expiresAt: toFutureInstant(ends),
        }).then(query.reload),
    });
  const isOwn = ({ subject }) => subject === session.viewer.id;
  const isLastAdmin = (token) =>
    !query.data.tokens.some(
      (each) => each.name !== token.name && each.role === "ADMIN" && !hasEnded(each),
    );
  const revoke = (token) =>
    confirm(
      "Revoke",
      isOwn(token) && !hasCookie()
        ? `This is your own token: you will be signed out. ${
            isLastAdmin(token)
              ? "No other admin token is left. “masthead token create” on the server makes one."
              : ""
          }`
        : `${token.name} stops working at once.`,
      () => graphql(REVOKE_TOKEN, { name: token.name }).then(query.reload),
    );

  const columns = {
    Name: (token) => html`<strong>${token.name}</strong>
      <small>${isOwn(token) ? "You" : token.isPerson ? "A person" : "A program"}</small>`,
    Role: (token) => html`<${Rights} ...${token} />`,
    Created: ({ createdAt }) => html`<${Time} at=${createdAt} />`,
    Ends: (token) =>
      token.expiresAt
        ? html`<${Time} at=${token.expiresAt} /> ${hasEnded(token) && html`<${Badge} of="EXPIRED" />`}`
        : "Never",
    Actions: (token) => html`
      <${Button} onClick=${() => setExpiry(token)}>Change end<//>
      <${Button} onClick=${() => revoke(token)}>Revoke<//>`,
  };
  return html`<${Screen} title="Tokens" lead="For programs, and for people who use the API."
    actions=${html`<${Button} kind="primary" onClick=${create}>New token<//>`}
  >
    <${Loaded} query=${query}>
      ${({ tokens }) => html`<${Table} rows=${tokens} columns=${columns} empty="No tokens yet." />`}
    <//>
  <//>`;
}
