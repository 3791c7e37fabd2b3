// What the type check knows of GraphQL operations. scripts/check-console generates `Operations`.

type NameOf<Text> = Text extends `${"query" | "mutation" | "subscription"} ${infer Word} ${string}`
  ? Word extends `${infer Name}(${string}`
    ? Name
    : Word
  : never;

type OperationOf<Text> = Operations[NameOf<Text> & keyof Operations];

/** Refuses text that is put together at run time, since no test has validated it. */
type Known<Text> = [OperationOf<Text>] extends [never] ? "a named operation, written out" : unknown;

type VariablesOf<Text> = OperationOf<Text>["variables"];

type ResultOf<Text> = OperationOf<Text>["result"];

interface Window {
  GraphiQL: any;
  React: any;
  ReactDOM: any;
}

interface WindowEventMap {
  signedout: CustomEvent<Error>;
}
