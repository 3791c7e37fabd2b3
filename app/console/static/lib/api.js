// The GraphQL client: operations over HTTP, and subscriptions over WebSocket.

import { withFragments } from "./fragments.js";
import { authorization, BASE } from "./session.js";
import { inPlainWords } from "./wording.js";

const TIMEOUT_MS = 60_000;
const EARLY_MS = 2000;
const RECONNECT_MS = 2000;

/** Carries the error's `extensions`: `code`, `status` and the details. */
export class ApiError extends Error {
  code = "";
  status = 0;

  constructor({ message, extensions }) {
    super(message);
    Object.assign(this, extensions, inPlainWords(message, extensions?.field));
  }

  get isTemporary() {
    return this.status >= 500 || this.status === 429;
  }
}

/** Send a request, and give the whole result. */
export async function post(request, more) {
  const headers = {
    "Content-Type": "application/json",
    Authorization: await authorization(),
    ...more,
  };
  const [body, signal] = [JSON.stringify(request), AbortSignal.timeout(TIMEOUT_MS)];
  try {
    return await (await fetch(`${BASE}/graphql`, { method: "POST", headers, body, signal })).json();
  } catch {
    throw unreachable();
  }
}

function unreachable() {
  const extensions = { code: "offline", status: 503 };
  return new ApiError({ message: "The server cannot be reached.", extensions });
}

/** Tell the console if the token has stopped working. */
function noteRefusal(error) {
  if (error.status === 401) dispatchEvent(new CustomEvent("signedout", { detail: error }));
  return error;
}

let early = null;

/** Send a query that a screen is about to ask, which then gets this answer. */
export function askEarly(operation, variables) {
  const answer = post({ query: withFragments(operation), variables });
  answer.catch(() => {}); // the screen reports it
  early = { operation, variables: JSON.stringify(variables), answer };
  setTimeout(() => (early = null), EARLY_MS);
}

function takeEarly(operation, variables) {
  if (early?.operation !== operation || early.variables !== JSON.stringify(variables)) return;
  const { answer } = early;
  early = null;
  return answer;
}

/**
 * Run a named operation. Its name gives the types of its variables and of its result.
 * @template {string} Text
 * @param {Text & Known<Text>} operation
 * @param {VariablesOf<Text>} [variables]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<ResultOf<Text>>}
 */
export async function graphql(operation, variables, headers) {
  const { data, errors } = await (takeEarly(operation, variables) ??
    post({ query: withFragments(operation), variables }, headers));
  if (errors) throw noteRefusal(new ApiError(errors[0]));
  return data;
}

let uploads = 0;

export const isUploading = () => uploads > 0;

addEventListener("beforeunload", (event) => isUploading() && event.preventDefault());

/** Store a file, or replace one. Unlike `fetch`, XMLHttpRequest tells how much has gone. */
export async function upload(file, onProgress, replaced = "") {
  const [request, form] = [new XMLHttpRequest(), new FormData()];
  form.set("file", file);
  request.open("POST", `${BASE}/_media${replaced && `/${replaced}`}`);
  request.setRequestHeader("Authorization", await authorization());
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  uploads++;
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  uploads--;
  const { status, response } = request;
  if (status === 200 || status === 201) return response;
  if (!status) throw unreachable();
  const message =
    response?.errors?.[0].message ?? response?.detail ?? `The server answered with HTTP ${status}.`;
  throw noteRefusal(new ApiError({ message, extensions: { status } }));
}

/**
 * Follow a subscription through lost connections, and return a function that ends it.
 * @param {() => { query: string, variables?: object }} request Called for each connection, so
 *   that it can resume from a cursor.
 * @param {{ onResult: (result: any) => void, onConnection?: (isUp: boolean) => void,
 *   onError?: (error: ApiError) => void }} handlers
 */
export function subscribe(request, { onResult, onConnection, onError }) {
  let socket, timer;

  function connect() {
    socket = new WebSocket(
      `${location.origin.replace("http", "ws")}${BASE}/graphql`,
      "graphql-transport-ws",
    );
    const send = (message) => socket.send(JSON.stringify(message));
    socket.onopen = () =>
      authorization().then(
        (Authorization) => send({ type: "connection_init", payload: { Authorization } }),
        () => socket.close(),
      );
    socket.onclose = () => {
      onConnection?.(false);
      timer = setTimeout(connect, RECONNECT_MS);
    };
    socket.onmessage = ({ data }) => {
      const { type, payload } = JSON.parse(data);
      if (type === "connection_ack") {
        send({ type: "subscribe", id: "1", payload: request() });
        onConnection?.(true);
      } else if (type === "next") {
        onResult(payload);
      } else if (type === "error" || type === "complete") {
        if (payload) onError?.(new ApiError(payload[0]));
        socket.close();
      }
    };
  }

  connect();
  return () => {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    // A browser reports closing a socket that is not yet open as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}
