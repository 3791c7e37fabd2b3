// One's own profile, mail, password and sessions.

import { useState } from "preact/hooks";
import { graphql, upload } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { local } from "../lib/files.js";
import { useQuery } from "../lib/hooks.js";
import { can, session } from "../lib/session.js";
import {
  Badge,
  Button,
  Empty,
  Field,
  html,
  Loaded,
  Problem,
  Screen,
  Table,
  Time,
  toast,
} from "../lib/ui.js";
import { FileInput } from "../media/parts.js";
import { NewPassword } from "../screens/sign-in.js";
import { Rights } from "./rights.js";

const PROFILE = `query Profile {
  viewer { role scope { ...Limits } person { name email biography pictureId isPublic hasAccount mailedKinds } }
}`;
const PORTRAIT = `query Portrait($id: ID!) { media(id: $id) { previewUrl(width: 320) } }`;
const UPDATE = `mutation UpdateProfile($profile: ProfileInput!) { updateProfile(profile: $profile) { name } }`;
const CHOOSE_MAIL = `mutation ChooseMail($kinds: [NotificationKind!]!) { chooseMail(kinds: $kinds) { id } }`;
const CHANGE_PASSWORD = `mutation ChangePassword($current: String!, $password: String!) {
  changePassword(current: $current, password: $password)
}`;
const SESSIONS = `query Sessions { sessions { id userAgent createdAt lastSeenAt isCurrent } }`;
const END_SESSION = `mutation EndSession($id: ID!) { endSession(id: $id) }`;

const KINDS = {
  REVIEW_REQUESTED: "Someone asks for a review",
  APPROVED: "My entry is approved",
  CHANGES_REQUESTED: "My entry needs changes",
  MENTIONED: "Someone mentions me",
  REPLIED: "Someone replies in my thread",
  ASSIGNED: "An entry is assigned to me",
  JOB_FAILED: "A scheduled job fails",
  JOB_SKIPPED: "A scheduled job is skipped",
};
// Each browser also names those that it descends from, so the first that fits counts.
const BROWSERS = {
  Edg: "Edge",
  OPR: "Opera",
  Firefox: "Firefox",
  Chrome: "Chrome",
  Safari: "Safari",
};
const SYSTEMS = {
  Android: "Android",
  iPhone: "iPhone",
  iPad: "iPad",
  Windows: "Windows",
  Mac: "macOS",
  Linux: "Linux",
};

function browserOf(agent) {
  const among = (names) => Object.entries(names).find(([sign]) => agent.includes(sign))?.[1];
  return [among(BROWSERS), among(SYSTEMS)].filter(Boolean).join(" on ") || agent || "Unknown";
}

export function Profile() {
  const query = useQuery(PROFILE);
  return html`<${Screen} title="Your profile">
    <${Loaded} query=${query}>
      ${({ viewer: { person, ...rights } }) =>
        person
          ? html`<div class="pair">
              <${About} person=${person} />
              <div class="stack">
                <section class="card stack" aria-label="Your rights"><h2>Your rights</h2><p><${Rights} ...${rights} /></p></section>
                ${person.hasAccount && can("AUTHOR") && html`<${Mail} person=${person} />`}
              </div>
            </div>
            ${person.hasAccount && html`<${Sessions} email=${person.email} />`}`
          : html`<${Empty}>A program's token has no profile.<//>`}
    <//>
  <//>`;
}

/** A card whose `run` gets its FormData. */
function Saved({ title, action, run, children }) {
  const [error, setError] = useState(null);
  async function submit(event) {
    event.preventDefault();
    try {
      await run(new FormData(event.target));
      setError(null);
      toast("Saved.");
    } catch (error) {
      setError(error);
    }
  }
  return html`<form class="card stack" aria-label=${title} onSubmit=${submit}>
    <h2>${title}</h2>
    ${children}
    <${Problem} error=${error} />
    <p><button class="primary">${action}</button></p>
  </form>`;
}

function Portrait({ id }) {
  const address = useQuery(PORTRAIT, { id }).data?.media.previewUrl;
  return (
    address && html`<img class="portrait" src=${local(address)} alt="You" width="96" height="96" />`
  );
}

function About({ person }) {
  const [pictureId, setPicture] = useState(person.pictureId);
  const [isSending, setSending] = useState(false);
  async function choose([file]) {
    if (!file) return;
    setSending(true);
    await upload(file, () => {}).then(
      ({ id }) => setPicture(id),
      ({ message }) => toast(message, "bad"),
    );
    setSending(false);
  }
  async function run(form) {
    if (isSending) throw new Error("The picture is still on its way. Save again in a moment.");
    const [name, biography] = ["name", "biography"].map((each) => form.get(each));
    const profile = { name, biography, pictureId, isPublic: form.has("isPublic") };
    await graphql(UPDATE, { profile });
    dispatchEvent(new Event("viewerchanged"));
  }
  return html`<${Saved} title="About you" action="Save profile" run=${run}>
    <${Field} label="Name" name="name" required maxlength="100" dir="auto" autocomplete="name" defaultValue=${person.name} />
    <${Field} label="Biography" name="biography" rows="4" maxlength="2000" dir="auto" defaultValue=${person.biography} />
    ${
      pictureId &&
      html`<div class="row"><${Portrait} id=${pictureId} /><${Button} onClick=${() => setPicture(null)}>Remove picture<//></div>`
    }
    ${can("AUTHOR") && html`<${FileInput} label="Picture" accept="image/*" onFiles=${choose} help=${isSending && "Uploading…"} />`}
    ${
      (can("AUTHOR") || person.isPublic) &&
      html`<${Field} type="checkbox" name="isPublic" defaultChecked=${person.isPublic}
        label="Show these in bylines and on my author page" />`
    }
    <small>Readers never see your address.</small>
  <//>`;
}

const Mail = ({ person }) =>
  session.sendsMail &&
  html`<${Saved} title="Mail me when" action="Save choice"
    run=${(form) => graphql(CHOOSE_MAIL, { kinds: form.getAll("kinds") })}
  >
    ${Object.entries(KINDS).map(
      ([kind, label]) => html`<${Field} type="checkbox" name="kinds" value=${kind} label=${label}
        defaultChecked=${person.mailedKinds.includes(kind)} />`,
    )}
    <small>Mail goes to ${person.email}. Your inbox here always has everything.</small>
  <//>`;

function Sessions({ email }) {
  const query = useQuery(SESSIONS);
  const changePassword = () =>
    ask({
      title: "Change your password",
      action: "Change",
      body: html`
        <input hidden readonly autocomplete="username" value=${email} />
        <${Field} label="Current password" name="current" type="password" required autocomplete="current-password" />
        <${NewPassword} />
        <p class="muted">Your other sessions end.</p>
      `,
      async run({ current, password }) {
        await graphql(CHANGE_PASSWORD, { current, password });
        toast("Your password is changed.");
        query.reload();
      },
    });
  const columns = {
    Browser: ({ userAgent }) => html`<strong title=${userAgent}>${browserOf(userAgent)}</strong>`,
    "Signed in": ({ createdAt }) => html`<${Time} at=${createdAt} />`,
    "Last used": ({ lastSeenAt }) => html`<${Time} at=${lastSeenAt} />`,
    Actions: ({ id, isCurrent }) =>
      isCurrent
        ? html`<${Badge} of="THIS_ONE" />`
        : html`<${Button} onClick=${() => graphql(END_SESSION, { id }).then(query.reload)}>End session<//>`,
  };
  return html`<section class="stack" aria-label="Sessions">
    <div class="row spread">
      <h2>Where ${email} is signed in</h2>
      <${Button} onClick=${changePassword}>Change password<//>
    </div>
    <${Loaded} query=${query}>
      ${({ sessions }) => html`<${Table} rows=${sessions} columns=${columns} empty="Nowhere." />`}
    <//>
  </section>`;
}
