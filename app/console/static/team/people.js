// The team: inviting people, and their rights.

import { graphql } from "../lib/api.js";
import { ask, confirm, reveal } from "../lib/dialogs.js";
import { usePages } from "../lib/hooks.js";
import { session } from "../lib/session.js";
import { fullTime } from "../lib/times.js";
import { Badge, Button, Field, html, Pages, Screen } from "../lib/ui.js";
import { Rights, RightsFields, rightsIn } from "./rights.js";

const PEOPLE = `query People($after: String) {
  page: people(after: $after) {
    nodes { id name email status role hasAccount fromIssuer scope { ...Limits } }
    pageInfo { ...Page }
  }
}`;
const INVITE = `mutation Invite($email: String!, $role: Role!, $scope: ScopeInput, $name: String, $personId: ID) {
  invite(email: $email, role: $role, scope: $scope, name: $name, personId: $personId) { url expiresAt mailed }
}`;
const SET_RIGHTS = `mutation SetRights($personId: ID!, $role: Role!, $scope: ScopeInput) {
  setRights(personId: $personId, role: $role, scope: $scope) { id }
}`;
const SET_EMAIL = `mutation SetEmail($personId: ID!, $email: String!) {
  setEmail(personId: $personId, email: $email) { id }
}`;
const RESET_LINK = `mutation CreateResetLink($personId: ID!) {
  createResetLink(personId: $personId) { url expiresAt mailed }
}`;
const DEACTIVATE = `mutation DeactivatePerson($personId: ID!) { deactivatePerson(personId: $personId) { id } }`;
const REACTIVATE = `mutation ReactivatePerson($personId: ID!) { reactivatePerson(personId: $personId) { id } }`;

function showLink(label, { url, expiresAt, mailed }) {
  const way = mailed ? "It is also on its way by mail." : "Hand it over yourself.";
  reveal(label, url, `${way} It is shown only now, and works once, until ${fullTime(expiresAt)}.`);
}

const Address = ({ email }) =>
  html`<${Field} label="Email address" name="email" type="email" required autocomplete="off" defaultValue=${email} />`;

export function Team() {
  const query = usePages(PEOPLE);

  const invite = (person) =>
    ask({
      title: person ? `Invite ${person.name}` : "Invite someone",
      action: "Invite",
      body: html`
        <${Address} email=${person?.email} />
        ${!person && html`<${Field} label="Name" name="name" autocomplete="off" help="They can change it." />`}
        <${RightsFields} role=${person?.role ?? "AUTHOR"} scope=${person?.scope} />
      `,
      async run({ email, name }, form) {
        const whom = { email, name: name?.trim() || null, personId: person?.id };
        const made = await graphql(INVITE, { ...whom, ...rightsIn(form) });
        query.reload();
        showLink("Invitation link", made.invite);
      },
    });
  const change = ({ id: personId, name, role, scope, email }) =>
    ask({
      title: `Change ${name}`,
      action: "Save",
      body: html`${email && html`<${Address} email=${email} />`}<${RightsFields} role=${role} scope=${scope} />`,
      async run(values, form) {
        const rights = rightsIn(form);
        if (email && values.email !== email)
          await graphql(SET_EMAIL, { personId, email: values.email });
        await graphql(SET_RIGHTS, { personId, ...rights });
        if (personId === session.viewer.id) location.reload();
        else query.reload();
      },
    });
  const reset = async ({ id }) =>
    showLink("Password link", (await graphql(RESET_LINK, { personId: id })).createResetLink);
  const deactivate = ({ id, name }) =>
    confirm(
      "Deactivate",
      `${id === session.viewer.id ? "You are" : `${name} is`} signed out everywhere, and all tokens and links end. Entries, history and bylines stay.`,
      () => graphql(DEACTIVATE, { personId: id }).then(query.reload),
    );
  const reactivate = ({ id }) => graphql(REACTIVATE, { personId: id }).then(query.reload);

  function actions(person) {
    const button = (label, run) => html`<${Button} onClick=${() => run(person)}>${label}<//>`;
    if (person.status === "DEACTIVATED") return button("Reactivate", reactivate);
    const isIssuers = person.fromIssuer && !person.email;
    return [
      person.role && !isIssuers && button("Change", change),
      person.hasAccount && button("Password link", reset),
      !person.hasAccount &&
        !isIssuers &&
        button(person.email ? "Invite again" : "Give an account", invite),
      button("Deactivate", deactivate),
    ];
  }
  const wayIn = ({ email, fromIssuer, role }) =>
    email ?? (fromIssuer ? "Single sign-on" : role ? "A token only" : "A revoked token");
  const columns = {
    Name: (person) =>
      html`<strong dir="auto">${person.name}</strong><small>${wayIn(person)}</small>`,
    Role: (person) => html`<${Rights} ...${person} />`,
    Status: ({ status }) => html`<${Badge} of=${status} />`,
    Actions: actions,
  };
  return html`<${Screen} title="Team" lead="Who works here, and on what."
    actions=${html`<${Button} kind="primary" onClick=${() => invite()}>Invite someone<//>`}
  >
    <${Pages} query=${query} columns=${columns} empty="No one yet." />
  <//>`;
}
