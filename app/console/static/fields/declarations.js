// What each type declares, and the names that a writer knows its values by.

import { partsOf } from "../autosave/refusals.js";
import { useQuery } from "../lib/hooks.js";
import { nameOfField } from "../lib/wording.js";

const DECLARATIONS = `query Declarations { types { name form } }`;

export const useDeclarations = () =>
  useQuery(
    DECLARATIONS,
    {},
    { pick: ({ types }) => Object.fromEntries(types.map(({ name, form }) => [name, form])) },
  );

/** `fields.steps[1].text` is "Steps, item 2, Text". */
export function placeOf(path, declarations) {
  const [key, ...parts] = partsOf(path);
  if (key !== "fields" || !parts.length) return nameOfField(key);
  let within = declarations ?? [];
  return parts
    .map((part) => {
      if (/^\d+$/.test(part)) return `item ${Number(part) + 1}`;
      const found = within.find(({ name }) => name === part);
      within = [...(found?.fields ?? []), ...(found?.shapes ?? []).flatMap(({ fields }) => fields)];
      return found?.label ?? nameOfField(part);
    })
    .join(", ");
}
