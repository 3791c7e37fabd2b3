import node from "@astrojs/node";
import { defineConfig, envField } from "astro/config";

export default defineConfig({
  output: "server",
  adapter: node({ mode: "standalone" }),
  env: {
    // Secret variables are read when the server starts, so one build serves any product.
    schema: {
      MASTHEAD_URL: envField.string({
        context: "server",
        access: "secret",
        default: "http://127.0.0.1:8000",
      }),
      WEBHOOK_SECRET: envField.string({ context: "server", access: "secret", optional: true }),
    },
  },
});
