// Changes of a text, each as one replacement.

/** The one replacement that turns `old` into `next`: `text` from `start` to `end`. */
function spliceOf(old, next) {
  const most = Math.min(old.length, next.length);
  const isLowHalf = (index) => /[\udc00-\udfff]/.test(old[index] ?? "");
  let [start, tail] = [0, 0];
  while (start < most && old[start] === next[start]) start++;
  if (start && isLowHalf(start)) start--;
  while (tail < most - start && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  if (tail && isLowHalf(old.length - tail)) tail--;
  return { start, end: old.length - tail, text: next.slice(start, next.length - tail) };
}

/** Two changes of one text together, or undefined if they touch. */
export function combined(old, ...changed) {
  const [first, second] = changed
    .map((each) => spliceOf(old, each))
    .sort((a, b) => a.start - b.start);
  if (first.end >= second.start) return;
  const between = old.slice(first.end, second.start);
  return old.slice(0, first.start) + first.text + between + second.text + old.slice(second.end);
}
