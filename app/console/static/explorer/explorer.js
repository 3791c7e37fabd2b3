// GraphiQL, on a page of its own so that no other screen pays for it.

import { post, subscribe } from "../lib/api.js";
import { loadSettings } from "../lib/session.js";
import { EXAMPLES } from "./examples.js";

const { GraphiQL, React, ReactDOM } = window;

function fetcher(request, { documentAST } = {}) {
  const operation =
    documentAST && GraphiQL.GraphQL.getOperationAST(documentAST, request.operationName);
  if (operation?.operation !== "subscription") return post(request);
  return {
    subscribe(observer) {
      const unsubscribe = subscribe(() => request, {
        onResult: (result) => observer.next(result),
        onError(error) {
          unsubscribe();
          observer.error(error);
        },
      });
      return { unsubscribe };
    },
  };
}

await loadSettings();
ReactDOM.createRoot(document.getElementById("graphiql")).render(
  React.createElement(GraphiQL, {
    fetcher,
    defaultTabs: EXAMPLES.map((query) => ({ query })),
    storage: sessionStorage, // an operation may quote an entry, and a purge would miss it
    isHeadersEditorEnabled: false,
  }),
);
