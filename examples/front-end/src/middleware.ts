// Masthead's refusals, such as of an expired preview link, keep their status.
import { defineMiddleware } from "astro:middleware";
import { Refusal } from "./lib/masthead";

export const onRequest = defineMiddleware(async (_, next) => {
  try {
    return await next();
  } catch (error) {
    if (error instanceof Refusal) return new Response(error.message, { status: error.status });
    throw error;
  }
});
