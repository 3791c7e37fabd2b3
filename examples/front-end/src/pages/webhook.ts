import type { APIRoute } from "astro";
import { WEBHOOK_SECRET } from "astro:env/server";
import { Webhook } from "standardwebhooks";
import { purge } from "../lib/masthead";

export const POST: APIRoute = async ({ request }) => {
  if (!WEBHOOK_SECRET) return new Response("Set WEBHOOK_SECRET.", { status: 503 });
  const body = await request.text();
  try {
    new Webhook(WEBHOOK_SECRET).verify(body, Object.fromEntries(request.headers));
  } catch {
    return new Response("The signature is wrong.", { status: 401 });
  }
  purge(JSON.parse(body).data.keys);
  return new Response(null, { status: 204 });
};
