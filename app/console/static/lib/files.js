// Stored files, as the console shows them.

import { graphql } from "./api.js";

const FILE = `query FileShown($id: ID!) { media(id: $id) { name type alt previewUrl(width: 640) } }`;
const DESCRIBE = `mutation DescribeFile($id: ID!, $alt: String) { updateMedia(id: $id, input: { alt: $alt }) { id } }`;
/** Less than the life of a preview address. */
const FRESH_MS = 10 * 60_000;

const known = new Map();

/** A file's address on this origin, which need not be that of `base_url`. */
export function local(address) {
  const { pathname, search } = new URL(address, location.href);
  return pathname + search;
}

export function fileOf(id) {
  if (!known.has(id)) {
    const file = graphql(FILE, { id }).then(({ media }) => media);
    known.set(id, file);
    file.catch(() => known.delete(id));
    setTimeout(() => known.delete(id), FRESH_MS);
  }
  return known.get(id);
}

export const forgetFile = (id) => known.delete(id);

/** Give a stored file the alt text that it got in a body, unless it has its own. */
export async function describeFile(id, alt) {
  forgetFile(id);
  const file = await fileOf(id);
  if (!alt || !file.name || file.alt) return;
  await graphql(DESCRIBE, { id, alt });
  forgetFile(id);
}

export function sizeOf(bytes) {
  const [unit, size] = bytes < 1e6 ? ["kilobyte", bytes / 1e3] : ["megabyte", bytes / 1e6];
  return size.toLocaleString(undefined, { style: "unit", unit, maximumFractionDigits: 1 });
}
