// Who is signed in: with a token, or through OpenID Connect's code flow with PKCE.

export const KEY = "masthead:credentials";
const ATTEMPT = "masthead:sign-in";
const ISSUER_TIMEOUT_MS = 10_000;
const ROLES = ["READER", "AUTHOR", "EDITOR", "ADMIN"];
/** The path of `base_url`, such as `/blog`, or empty. */
export const BASE = new URL("../..", import.meta.url).pathname.slice(0, -1);
const RETURN_URL = `${location.origin}${BASE}/console`;

/** Filled in at start: `name` and `issuer`, then `viewer`, `types` and `vocabularies`. */
export const session = {};

export const can = (role) => ROLES.indexOf(session.viewer.role) >= ROLES.indexOf(role);

const credentials = () => JSON.parse(localStorage.getItem(KEY)) ?? {};

export const isSignedIn = () => Boolean(credentials().token);

export const forgetToken = () => localStorage.removeItem(KEY);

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
  return `Bearer ${credentials().token}`;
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

/** Take the token of a sign-in link, and clear it from the address bar. */
export function takeLinkedToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", `${BASE}/console`);
  return token;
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
