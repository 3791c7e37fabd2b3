// Loading data into components. An answer that was overtaken by a later request is dropped.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { graphql } from "./api.js";

const POLL_MS = 3000;
const SLOWEST = 5;

/**
 * Gives `data`, `error` and `reload` for what `read` fetches, which is fetched again when the
 * `inputs` change. The last data stays while the next loads.
 * @template Data
 * @param {() => Promise<Data>} read
 * @param {unknown[]} inputs
 */
function useLoaded(read, inputs) {
  const [state, setState] = useState(/** @type {{ data?: Data, error?: any }} */ ({}));
  const own = useRef({ turn: 0, waiting: 0, read }).current;
  own.read = read;

  async function load(fetch, keepsData) {
    const turn = ++own.turn;
    own.waiting++;
    try {
      const data = await fetch();
      if (turn === own.turn) setState({ data });
    } catch (error) {
      if (turn === own.turn)
        setState((last) => ({ error, data: keepsData ? last.data : undefined }));
    }
    own.waiting--;
  }

  useLayoutEffect(() => void load(read, false), inputs);
  const reload = () => load(own.read, true);
  return { ...state, load, reload, poll: () => own.waiting || reload() };
}

/** Long texts are compared as they are, since encoding them would slow each keystroke. */
const inputsOf = (query, variables = {}) => [
  query,
  Object.keys(variables).join(),
  ...Object.values(variables).map((each) =>
    typeof each === "object" ? JSON.stringify(each) : each,
  ),
];

/**
 * @template {string} Text
 * @template [Data=ResultOf<Text>]
 * @param {Text & Known<Text>} query
 * @param {VariablesOf<Text>} [variables]
 * @param {{ pick?: (data: ResultOf<Text>) => Data, key?: unknown, isWanted?: boolean }} [options]
 *   A new `key` loads again. Nothing loads until it `isWanted`.
 */
export function useQuery(query, variables, { pick, key, isWanted = true } = {}) {
  /** @returns {Promise<Data>} */
  const read = () => graphql(/** @type {any} */ (query), variables).then(/** @type {any} */ (pick));
  return useLoaded(isWanted ? read : async () => undefined, [
    key,
    isWanted,
    ...inputsOf(query, variables),
  ]);
}

/**
 * For a query that takes `$after` and has a connection named `page`. Adds `more`, and `pages`: how
 * many are loaded. A reload fetches as many again.
 * @template {string} Text
 * @template [Data=ResultOf<Text>]
 * @param {Text & Known<Text>} query
 * @param {VariablesOf<Text>} [variables]
 * @param {{ pick?: (data: ResultOf<Text>) => Data, key?: unknown, pages?: number }} [options]
 */
export function usePages(query, variables, { pick, key, pages = 1 } = {}) {
  const inputs = inputsOf(query, variables);
  const wanted = useMemo(() => ({ pages }), inputs);
  /** @returns {Promise<any>} */
  const fetch = (after) =>
    graphql(/** @type {any} */ (query), Object.assign({ after }, variables)).then(
      /** @type {any} */ (pick),
    );

  async function extend(data) {
    const { page } = await fetch(data.page.pageInfo.endCursor);
    return { ...data, page: { ...page, nodes: [...data.page.nodes, ...page.nodes] } };
  }
  /** @returns {Promise<Data>} */
  async function read() {
    let data = await fetch(null);
    for (let had = 1; had < wanted.pages && data.page.pageInfo.hasNextPage; had++)
      data = await extend(data);
    return data;
  }
  const result = useLoaded(read, [key, ...inputs]);
  function more() {
    wanted.pages++;
    return result.load(() => extend(result.data), true);
  }
  const hasMore = /** @type {any} */ (result.data)?.page.pageInfo.hasNextPage;
  return { ...result, pages: wanted.pages, more: hasMore ? more : null };
}

/**
 * Keep a query's result current. A list of several pages is fetched that much less often.
 * @template {{ poll: () => unknown, pages?: number }} Query
 * @param {Query} query
 */
export function useCurrent(query, ms = POLL_MS) {
  const ticks = useRef(0);
  useInterval(() => ++ticks.current % Math.min(query.pages ?? 1, SLOWEST) || query.poll(), ms);
  return query;
}

/** The value, once it has stopped changing for a moment. */
export function useSettled(value, ms = 250) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** Call the latest `action` again and again while the tab is visible. */
export function useInterval(action, ms) {
  const latest = useRef(null);
  latest.current = action;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || latest.current(), ms);
    return () => clearInterval(timer);
  }, []);
}
