// A typed client whose cache is emptied by Masthead's webhooks.
import { MASTHEAD_URL, WEBHOOK_SECRET } from "astro:env/server";
import type { TypedDocumentString } from "../generated/graphql";

const MAX_ANSWERS = 1000;
// Imports, changes of settings and expiry dates send no webhook.
const MAX_AGE_MS = 5 * 60_000;

const cache = new Map<string, { data: unknown; keys: string[]; until: number }>();
let purges = 0;

export class Refusal extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

export async function query<Data, Variables>(
  document: TypedDocumentString<Data, Variables>,
  variables: Variables,
  { cached = Boolean(WEBHOOK_SECRET) } = {},
): Promise<Data> {
  const body = JSON.stringify({ query: document, variables });
  const kept = cache.get(body);
  if (kept && kept.until > Date.now()) return kept.data as Data;

  const purgesBefore = purges;
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${MASTHEAD_URL}/graphql`, { method: "POST", headers, body });
  const { data, errors } = await response.json();
  if (errors) throw new Refusal(errors[0].message, errors[0].extensions.status);

  // An answer that crossed a purge may be older than the change.
  if (cached && purges === purgesBefore) {
    if (cache.size >= MAX_ANSWERS) cache.delete(cache.keys().next().value!);
    const keys = response.headers.get("surrogate-key")?.split(" ") ?? ["any"];
    cache.set(body, { data, keys, until: Date.now() + MAX_AGE_MS });
  }
  return data;
}

export function purge(keys: string[]): void {
  purges += 1;
  for (const [request, kept] of cache) {
    if (kept.keys.some((key) => keys.includes(key))) cache.delete(request);
  }
}
