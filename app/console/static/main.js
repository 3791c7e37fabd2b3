// Signs in, and then shows the screen that the address names.

import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { erasePurgedCopies, sendAll } from "./editor/copies.js";
import { graphql, post } from "./lib/api.js";
import { closeDialogs } from "./lib/dialogs.js";
import { withFragments } from "./lib/fragments.js";
import * as auth from "./lib/session.js";
import { can, session } from "./lib/session.js";
import { Button, Empty, html, Loaded, Screen, toast, words } from "./lib/ui.js";
import { askForList, Entries, Review } from "./screens/entries.js";
import { SignIn, UseLink } from "./screens/sign-in.js";
import { Corner } from "./team/corner.js";

const LAST_VIEWER = "masthead:viewer";
const VIEWER = `query Viewer { viewer { id name role isPerson scope { ...Limits } } }`;
const PRODUCT = `query Product {
  vocabularies
  languages
  types { name isDefault singleton path }
}`;

const Explorer = () =>
  html`<${Screen} title="API" lead="Operations run as you, on the real data.">
    <iframe class="explorer" title="GraphiQL" src="${auth.BASE}/console/explorer/graphiql.html"></iframe>
  <//>`;

/** A screen whose code is fetched when it is first shown, so that the list opens sooner. */
function lazy(path, name) {
  let loaded;
  return function Lazy(props) {
    const [{ View, error }, setState] = useState({ View: loaded, error: null });
    useLayoutEffect(() => {
      if (View) return;
      import(path).then(
        (module) => {
          loaded = module[name];
          setState({ View: loaded, error: null });
        },
        () => setState({ View: null, error: new Error("This screen could not be loaded.") }),
      );
    }, []);
    const query = { data: View, error, reload: () => location.reload() };
    return html`<${Loaded} query=${query}>${() => html`<${View} ...${props} />`}<//>`;
  };
}

const isUnscoped = () => !session.viewer.scope;

/** @type {Record<string, { role: string, list: Function, one?: Function, label?: string, isWanted?: () => boolean, inCorner?: boolean }>} */
const SECTIONS = {
  entries: { role: "AUTHOR", list: Entries, one: lazy("./editor/screen.js", "Editor") },
  review: { role: "AUTHOR", list: Review },
  schedule: {
    role: "EDITOR",
    list: lazy("./screens/jobs.js", "Schedule"),
    one: lazy("./screens/calendar.js", "Calendar"),
  },
  releases: {
    role: "EDITOR",
    list: lazy("./screens/releases.js", "Releases"),
    one: lazy("./screens/releases.js", "Release"),
  },
  media: {
    role: "AUTHOR",
    list: lazy("./media/library.js", "Library"),
    one: lazy("./media/file.js", "File"),
  },
  terms: { role: "EDITOR", isWanted: isUnscoped, list: lazy("./screens/terms.js", "Terms") },
  translations: {
    role: "AUTHOR",
    list: lazy("./screens/translations.js", "Translations"),
    isWanted: () => session.languages.length > 1,
  },
  redirects: {
    role: "EDITOR",
    isWanted: isUnscoped,
    list: lazy("./screens/redirects.js", "Redirects"),
  },
  channels: {
    role: "READER",
    list: lazy("./screens/channels.js", "Channels"),
    one: lazy("./screens/channel.js", "Channel"),
  },
  deliveries: { role: "ADMIN", list: lazy("./screens/deliveries.js", "Deliveries") },
  webhooks: { role: "ADMIN", list: lazy("./screens/webhooks.js", "Webhooks") },
  team: { role: "ADMIN", list: lazy("./team/people.js", "Team") },
  tokens: { role: "ADMIN", list: lazy("./screens/tokens.js", "Tokens") },
  api: { role: "READER", list: Explorer, label: "API" },
  inbox: { role: "AUTHOR", inCorner: true, list: lazy("./team/inbox.js", "Inbox") },
  profile: { role: "READER", inCorner: true, list: lazy("./team/profile.js", "Profile") },
};

const Missing = () =>
  html`<${Screen} title="Not here"><${Empty}>There is no such screen for your role.<//><//>`;

function Console() {
  const [hash, setHash] = useState(location.hash);
  const main = useRef(null);
  useLayoutEffect(() => {
    const follow = () => {
      setHash(location.hash);
      main.current?.focus();
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  useLayoutEffect(() => {
    document
      .querySelector("nav [aria-current]")
      ?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [hash]);

  const open = Object.entries(SECTIONS).filter(
    ([, { role, isWanted }]) => can(role) && (isWanted?.() ?? true),
  );
  const [path, search] = hash.slice(2).split("?");
  const [name, id] = (path || open[0][0]).split("/");
  const View = new Map(open).get(name)?.[id ? "one" : "list"] ?? Missing;
  const link = ([to, section]) =>
    html`<a href="#/${to}" aria-current=${to === name ? "page" : null}>${section.label ?? words(to)}</a>`;

  return html`
    <button class="skip" onClick=${() => main.current.focus()}>Skip to content</button>
    <header class="bar">
      <a class="brand" href="/" target="_blank" title="Open the site">
        <img src="${auth.BASE}/console/icon.svg" alt="" width="22" height="22" />${session.name}
      </a>
      <nav aria-label="Sections">${open.filter(([, { inCorner }]) => !inCorner).map(link)}</nav>
      <${Corner} screen=${name} onRights=${() => start()} />
      <${Button} kind="quiet" onClick=${() => leave().then(() => signOut())}>Sign out<//>
    </header>
    <main ref=${main} tabindex="-1">
      <${View} key=${hash} id=${id} params=${Object.fromEntries(new URLSearchParams(search))} />
    </main>
  `;
}

const show = (view) => render(view, document.getElementById("app"));

function showSignIn(error) {
  closeDialogs();
  show(html`<${SignIn} error=${error} start=${start} />`);
}

const leave = () => sendAll().then(auth.endSession);

function signOut(error) {
  if (error && !auth.isSignedIn()) return; // a late answer, while the sign-in page shows already
  const reason = error && auth.hasCookie() ? new Error("Your session has ended.") : error;
  auth.forgetToken();
  showSignIn(reason);
}

/** A link replaces a sign-in only if its token works, and the person agrees. */
async function followLink(token) {
  if (token === null) return;
  if (!auth.isOtherToken(token)) return auth.keepToken(token);
  const { data } = await post(
    { query: withFragments(VIEWER) },
    { Authorization: `Bearer ${token}` },
  ).catch(() => ({}));
  if (!data?.viewer)
    return toast("That sign-in link does not work. You are still signed in.", "bad");
  if (!confirm("You are signed in. Sign in with this link instead?")) return;
  await leave();
  auth.keepToken(token);
}

/** The API screen keeps its operations in the tab, and they are one person's. */
function forgetOthersOperations() {
  if (sessionStorage.getItem(LAST_VIEWER) !== session.viewer.id) sessionStorage.clear();
  sessionStorage.setItem(LAST_VIEWER, session.viewer.id);
}

async function start(token) {
  try {
    const link = auth.takeFromAddress("link");
    await followLink(auth.takeFromAddress("token"));
    await auth.loadSettings();
    if (link !== null)
      return show(html`<${UseLink} key=${link} link=${link} before=${sendAll} start=${start} />`);
    await auth.takeIssuersAnswer();
    if (token) auth.keepToken(token);
    if (!auth.isSignedIn()) return showSignIn();
    askForList();
    const product = graphql(PRODUCT).catch((error) => {
      if (error.code !== "auth.forbidden") throw error; // a reader has no need of it
    });
    Object.assign(session, ...(await Promise.all([graphql(VIEWER), product])));
    forgetOthersOperations();
    show(html`<${Console} key=${session.viewer.id} />`);
    erasePurgedCopies();
  } catch (error) {
    // A session that has ended has been reported in better words than the API's.
    if (error.status !== 401) showSignIn(error);
  }
}

addEventListener("signedout", ({ detail }) => signOut(detail));
addEventListener("hashchange", () => /^#(token|link)=/.test(location.hash) && start());
// Tabs share one sign-in, so each follows when another signs in or out.
addEventListener("storage", ({ key }) => key === auth.KEY && start());
start();
