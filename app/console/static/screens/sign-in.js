// The screens of someone who is not signed in: signing in, a forgotten password, and a link.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { account, BASE, goToIssuer, isSignedIn, session, startSession } from "../lib/session.js";
import { Button, Field, html, Problem } from "../lib/ui.js";

/** A page with one form. `run` gets its values. What it throws is shown, and the form stays. */
function Page({ title, error, retry, action, run, children, below }) {
  const [{ busy, failure }, setState] = useState(
    /** @type {{ busy?: boolean, failure?: any }} */ ({}),
  );
  const form = useRef(null);
  useLayoutEffect(() => {
    document.title = title;
    form.current.querySelector("input:not([readonly]), button")?.focus();
  }, [title]);
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    setState({ busy: true });
    try {
      await run(Object.fromEntries(new FormData(event.target)));
      setState({});
    } catch (failure) {
      setState({ failure });
      form.current.elements[failure.field]?.focus();
    }
  }
  return html`<main class="sign-in">
    <form ref=${form} class="card stack" onSubmit=${submit}>
      <img src="${BASE}/console/icon.svg" alt="" width="40" height="40" />
      <h1>${title}</h1>
      <${Problem} error=${failure ?? error} retry=${!failure && retry} />
      ${children}
      ${action && html`<button class="primary" aria-busy=${busy}>${action}</button>`}
      <div class="row spread">${below}</div>
    </form>
  </main>`;
}

const Address = (props) =>
  html`<${Field} label="Email address" name="email" inputmode="email" autocapitalize="none"
    spellcheck="false" required autocomplete="username" ...${props} />`;

export const NewPassword = ({ label = "New password" }) =>
  html`<${Field} label=${label} name="password" type="password" required minlength="10"
    autocomplete="new-password" help="At least 10 characters." />`;

export function SignIn({ error, start }) {
  const [way, setWay] = useState(session.hasAccounts ? "password" : "token");
  const other = (to, label) =>
    html`<button type="button" class="quiet" onClick=${() => setWay(to)}>${label}</button>`;
  const issuer = session.issuer && html`<${Button} onClick=${goToIssuer}>Use single sign-on<//>`;
  const page = {
    title: `Sign in to ${session.name ?? "the console"}`,
    action: "Sign in",
    retry: isSignedIn() && (() => start()),
    error,
  };
  if (way === "forgot") return html`<${Forgotten} back=${other("password", "Back to sign-in")} />`;
  if (way === "token") {
    return html`<${Page} key=${way} ...${page} run=${({ token }) => start(token.trim())}
      below=${session.hasAccounts && other("password", "Use a password")}
    >
      ${issuer}
      <${Field} label="Token" name="token" type="password" required autocomplete="off"
        help="An admin makes one under Tokens, or with “masthead token create”." />
    <//>`;
  }
  const signIn = (values) => startSession("sign-in", values).then(() => start());
  return html`<${Page} key=${way} ...${page} run=${signIn}
    below=${[other("forgot", "Forgot your password?"), other("token", "Use a token")]}
  >
    ${issuer}
    <${Address} />
    <${Field} label="Password" name="password" type="password" required autocomplete="current-password" />
  <//>`;
}

function Forgotten({ back }) {
  const [isAsked, setAsked] = useState(false);
  if (!session.sendsMail) {
    return html`<${Page} title="Reset your password" below=${back}>
      <p>This site sends no mail. Ask an admin for a link that sets a new password.</p>
    <//>`;
  }
  if (isAsked) {
    return html`<${Page} title="Look in your mail" below=${back}>
      <p role="status">If that address has an account, a link is on its way. It works for an hour.</p>
    <//>`;
  }
  const run = (values) => account("reset", values).then(() => setAsked(true));
  return html`<${Page} title="Reset your password" action="Send me a link" run=${run} below=${back}>
    <${Address} />
  <//>`;
}

const PURPOSES = {
  setup: ["Set up the first account", "Create account"],
  invitation: ["Set up your account", "Create account"],
  reset: ["Choose a new password", "Save and sign in"],
};

/** The link of a first run, an invitation or a reset. `before` ends the work of whoever is here. */
export function UseLink({ link, before, start }) {
  const [{ about, error }, setState] = useState(/** @type {{ about?: any, error?: any }} */ ({}));
  const load = () =>
    account("link", { link }).then(
      (about) => setState({ about }),
      (error) => setState({ error }),
    );
  useEffect(() => void load(), []);
  const leave = html`<${Button} kind="quiet" onClick=${() => start()}>
    ${isSignedIn() ? "Back to the console" : "Go to sign-in"}
  <//>`;
  if (!about) {
    return html`<${Page} title=${session.name} error=${error} retry=${error?.status !== 410 && load}
      below=${error && leave} />`;
  }
  const [title, action] = PURPOSES[about.purpose];
  async function run(values) {
    await before();
    await startSession("password", { ...values, link });
    await start();
  }
  return html`<${Page} title=${title} action=${action} run=${run} below=${isSignedIn() && leave}>
    ${isSignedIn() && html`<p class="notice warn">This ends the sign-in that this browser has now.</p>`}
    ${
      about.purpose !== "reset" &&
      html`<${Field} label="Your name" name="name" required maxlength="100" autocomplete="name"
        defaultValue=${about.name} help="Bylines show it. You can change that in your profile." />`
    }
    <${Address} defaultValue=${about.email} readonly=${Boolean(about.email)} />
    <${NewPassword} label=${about.purpose === "reset" ? "New password" : "Password"} />
  <//>`;
}
