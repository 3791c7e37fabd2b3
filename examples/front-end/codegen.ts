import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  // A running product's schema has the types of the fields that it declares.
  schema: `${process.env.MASTHEAD_URL ?? "http://127.0.0.1:8000"}/graphql`,
  documents: "src/lib/queries.ts",
  generates: {
    "src/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: {
        documentMode: "string",
        enumsAsTypes: true,
        useTypeImports: true,
        scalars: { DateTime: "string", JSON: "unknown" },
      },
    },
  },
} satisfies CodegenConfig;
