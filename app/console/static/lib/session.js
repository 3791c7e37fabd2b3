// Who is signed in: with a password, with a token, or through OpenID Connect's code flow with PKCE.

import { inPlainWords } from "./wording.js";

export const KEY = "masthead:credentials";
const ATTEMPT = "masthead:sign-in";
const ISSUER_TIMEOUT_MS = 10_000;
const ACCOUNT_TIMEOUT_MS = 30_000;
const ROLES = ["READER", "AUTHOR", "EDITOR", "ADMIN"];
/** The path of `base_url`, such as `/blog`, or empty. */
export const BASE = new URL("../..", import.meta.url).pathname.slice(0, -1);
const RETURN_URL = `${location.origin}${BASE}/console`;

/** Filled in at start: `settings.json`, then `viewer`, `types` and `vocabularies`. */
export const session = {};

export const can = (role) => ROLES.indexOf(session.viewer.role) >= ROLES.indexOf(role);

const credentials = () => JSON.parse(localStorage.getItem(KEY)) ?? {};

/** No script can see the session's cookie, so `cookie` only says that one was set. */
export const hasCookie = () => Boolean(credentials().cookie);

export const isSignedIn = () => Boolean(credentials().token) || hasCookie();

export const forgetToken = () => localStorage.removeItem(KEY);

/** Post to one of the routes that sign in and out, and give its answer. */
export async function account(route, values = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(values),
    signal: AbortSignal.timeout(ACCOUNT_TIMEOUT_MS),
  };
  const answer = await fetch(`${BASE}/console/${route}`, request)
    .then((response) => response.json())
    .catch(() => {
      throw new Error("The server cannot be reached.");
    });
  if (!answer.errors) return answer;
  const [{ message, extensions }] = answer.errors;
  throw Object.assign(new Error(), extensions, inPlainWords(message, extensions.field));
}

export async function startSession(route, values) {
  await account(route, values);
  session.hasAccounts = true;
  // A new value each time, by which other tabs learn that it is now someone else.
  localStorage.setItem(KEY, JSON.stringify({ cookie: random() }));
}

/** Only the server can take the cookie away, so this fails if that cannot be reached. */
export const endSession = async () => hasCookie() && account("sign-out");

export function keepToken(token, more) {
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Copy it again, whole.");
  localStorage.setItem(KEY, JSON.stringify({ token, ...more }));
}

export async function loadSettings() {
  Object.assign(session, await (await fetch(`${BASE}/console/settings.json`)).json());
}

/** The Authorization header, after renewing an issuer's token that is about to end. */
export async function authorization() {
  const isDue = () => credentials().refresh && credentials().renewAt < Date.now();
  if (isDue()) {
    // A refresh token may work only once, so tabs take turns.
    await navigator.locks.request(KEY, async () => {
      const { token, refresh } = credentials();
      if (!isDue()) return;
      await redeem({ grant_type: "refresh_token", refresh_token: refresh }).catch((error) => {
        if (!error.isRefusal) throw Object.assign(error, { isTemporary: true });
        keepToken(token);
      });
    });
  }
  const { token } = credentials(); // none with a cookie, or just after signing out
  return token ? `Bearer ${token}` : "";
}

const base64url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

export const random = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

export async function goToIssuer() {
  if (!isSecureContext) throw new Error("Single sign-on needs the console to be on HTTPS.");
  const attempt = { state: random(), verifier: random(), hash: location.hash };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const url = new URL(session.issuer.authorizationEndpoint);
  const request = {
    response_type: "code",
    client_id: session.issuer.clientId,
    redirect_uri: RETURN_URL,
    scope: session.issuer.scope,
    audience: session.issuer.audience,
    state: attempt.state,
    nonce: random(), // an ID token that has one comes from a person's sign-in
    code_challenge: base64url(digest),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(request)) url.searchParams.set(name, value);
  location.assign(url);
}

/** Take the `token` or the `link` that the address holds, and clear it from the address bar. */
export function takeFromAddress(name) {
  const secret = new URLSearchParams(location.hash.slice(1)).get(name);
  if (secret !== null) history.replaceState(null, "", `${BASE}/console`);
  return secret;
}

export const isOtherToken = (token) => isSignedIn() && token !== credentials().token;

/** Finish signing in, if the issuer has just sent the browser back. */
export async function takeIssuersAnswer() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT));
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", `${BASE}/console${attempt?.hash ?? ""}`);
  if (attempt?.state !== answer.get("state")) {
    throw new Error("That sign-in was not started in this tab. Try again.");
  }
  if (answer.has("error")) throw refusal(Object.fromEntries(answer));
  await redeem({
    grant_type: "authorization_code",
    code: answer.get("code"),
    redirect_uri: RETURN_URL,
    code_verifier: attempt.verifier,
  });
}

async function redeem(grant) {
  const body = new URLSearchParams({ ...grant, client_id: session.issuer.clientId });
  const signal = AbortSignal.timeout(ISSUER_TIMEOUT_MS);
  const answer = await fetch(session.issuer.tokenEndpoint, { method: "POST", body, signal })
    .then((response) => response.json())
    .catch(() => {
      throw new Error("The sign-in service did not answer properly. Try again.");
    });
  if (!answer.access_token) throw refusal(answer);
  const token = expiryOf(answer.access_token) ? answer.access_token : answer.id_token;
  if (!token) throw refusal({ error: "invalid_grant", error_description: "it gave no ID token" });
  const ownLife = expiryOf(token) - claimsOf(token).iat;
  keepToken(token, {
    refresh: answer.refresh_token ?? grant.refresh_token,
    renewAt: Date.now() + 0.8 * 1000 * (ownLife || (answer.expires_in ?? 300)),
  });
}

/** Empty for an opaque token, which the server could not check. */
function claimsOf(token) {
  try {
    return JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))) ?? {};
  } catch {
    return {};
  }
}

const expiryOf = (token) => claimsOf(token).exp;

/** @param {Record<string, string>} answer */
function refusal({ error, error_description }) {
  const message = `The sign-in service refused: ${error_description ?? error}`;
  return Object.assign(new Error(message), { isRefusal: error === "invalid_grant" });
}
