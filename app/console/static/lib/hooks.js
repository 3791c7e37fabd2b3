// Loading data into components. An answer that was overtaken by a later request is dropped.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { graphql } from "./api.js";

const POLL_MS = 3000;

/**
 * Gives `data`, `error` and `reload`. The last data stays while the next loads.
 * @template {string} Text
 * @template [Data=ResultOf<Text>]
 * @param {Text & Known<Text>} query
 * @param {VariablesOf<Text>} [variables]
 * @param {{ pick?: (data: ResultOf<Text>) => Data, key?: unknown }} [options] A new `key` loads again.
 */
export function useQuery(query, variables, { pick, key } = {}) {
  const [state, setState] = useState(/** @type {{ data?: Data, error?: any }} */ ({}));
  const latest = useRef(0);
  const waiting = useRef(0);

  async function load(more = {}, combine = (data) => data, isPoll = false) {
    if (isPoll && waiting.current) return;
    const turn = ++latest.current;
    waiting.current++;
    try {
      const result = /** @type {ResultOf<Text>} */ (
        await graphql(/** @type {any} */ (query), Object.assign({}, variables, more))
      );
      const data = combine(pick ? pick(result) : result);
      if (turn === latest.current) setState({ data });
    } catch (error) {
      if (turn === latest.current)
        setState((last) => ({ error, data: isPoll ? last.data : undefined }));
    }
    waiting.current--;
  }

  // Long texts are compared as they are, since encoding them would slow each keystroke.
  const values = Object.values(variables ?? {}).map((v) =>
    typeof v === "object" ? JSON.stringify(v) : v,
  );
  useLayoutEffect(() => void load(), [query, key, Object.keys(variables ?? {}).join(), ...values]);
  return { ...state, load, reload: () => load(), poll: () => load({}, undefined, true) };
}

/**
 * For a query that takes `$after` and has a connection named `page`. Adds `more`.
 * @template {string} Text
 * @template [Data=ResultOf<Text>]
 * @param {Text & Known<Text>} query
 * @param {VariablesOf<Text>} [variables]
 * @param {{ pick?: (data: ResultOf<Text>) => Data, key?: unknown }} [options]
 */
export function usePages(query, variables, options) {
  const result = useQuery(query, variables, options);
  const page = /** @type {any} */ (result.data)?.page;
  const append = (data) => ({
    ...data,
    isExtended: true,
    page: { ...data.page, nodes: [...page.nodes, ...data.page.nodes] },
  });
  const more = () => result.load({ after: page.pageInfo.endCursor }, append);
  return { ...result, more: page?.pageInfo.hasNextPage ? more : null };
}

/**
 * Keep a query's result current, unless that would drop rows that were loaded with `more`.
 * @template {{ data?: any, poll: () => unknown }} Query
 * @param {Query} query
 */
export function useCurrent(query) {
  useInterval(() => query.data?.isExtended || query.poll(), POLL_MS);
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
